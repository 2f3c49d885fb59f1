"""Reads collections, which are files that hold several patterns."""

from collections.abc import Callable, Iterator

from . import _arguments, _native
from ._arguments import Folders, Limits, Path
from ._errors import warn
from ._pattern import Pattern, Reading, RuleLike, file_reader, wrap


def read_all(
    path: Path,
    *,
    rule: "RuleLike | None" = None,
    rules: Folders | None = None,
    read_as: Reading | None = None,
    limits: Limits | None = None,
    on_error: Callable[[Exception], object] | None = None,
) -> Iterator[Pattern]:
    """Returns an iterator that reads the patterns of a file one at a time.

    The file may hold several RLEs or a list of apgcodes, or be a zip archive. Any other file yields
    its single pattern. `Pattern.open` explains `rule`, `rules`, `read_as` and `limits`.

    A broken pattern is skipped with a `FileWarning` that says which it is and why. If every pattern
    is broken, the first error is raised at the end. `on_error` replaces both behaviors: it is
    called with each error, and may raise the error to stop reading.

    >>> with open("codes.txt", "w") as file:
    ...     print("xs4_33", "xq4_153", sep="\\n", file=file)
    >>> [pattern.population for pattern in read_all("codes.txt")]
    [4, 5]
    """
    path = _arguments.path("path", path)
    if on_error is not None and not callable(on_error):
        raise _arguments.wrong_type("on_error", "callable", on_error)
    # The file is opened outside the generator, so that a missing file raises an error at once.
    collection = file_reader(path, rule, rules, read_as, limits).open_all(path)
    return _patterns(collection, path, on_error)


def _patterns(
    collection: _native.Collection, path: str, on_error: Callable[[Exception], object] | None
) -> Iterator[Pattern]:
    first_error = None
    has_pattern = False
    # `member` is the name of the file within a zip archive, or None. `content` is the native
    # pattern with its warnings, or the exception from reading it.
    for number, name, member, content in iter(collection.take, None):
        label = f"pattern {number}" if name is None else f"pattern {number} ({name})"
        if not isinstance(content, Exception):
            inner, warnings = content
            file = path if member is None else f"{path}: {member}"
            warn([f"{file}: {label}: {warning}" for warning in warnings])
            has_pattern = True
            yield wrap(inner)
        elif on_error is not None:
            on_error(content)
        else:
            warn([f"{label} is left out: {content}"])
            first_error = first_error or content
    if first_error is not None and not has_pattern:
        raise first_error
