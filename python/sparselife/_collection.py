"""Files that hold several patterns."""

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
    """Each pattern of a file of several RLEs, a list of apgcodes or a zip, read as it is asked for.

    Any other file gives its one pattern. The options are as for `Pattern.open`.

    A broken pattern is left out with a `FileWarning` that says which it is and why, and the rest
    are still read. If all were broken, the first one's error is raised at the end. `on_error` takes
    the place of both: it is called with each error, and may raise it to stop the reading.
    """
    path = _arguments.path("path", path)
    if on_error is not None and not callable(on_error):
        raise _arguments.wrong_type("on_error", "callable", on_error)
    # Not within the generator, so that a missing file is an error of this call.
    collection = file_reader(path, rule, rules, read_as, limits).open_all(path)
    return _patterns(collection, path, on_error)


def _patterns(
    collection: _native.Collection, path: str, on_error: Callable[[Exception], object] | None
) -> Iterator[Pattern]:
    first_error, has_pattern = None, False
    for number, name, member, content in iter(collection.take, None):
        label = f"pattern {number}" if name is None else f"pattern {number} ({name})"
        if not isinstance(content, Exception):
            inner, oddities = content
            file = path if member is None else f"{path}: {member}"
            warn([f"{file}: {label}: {oddity}" for oddity in oddities])
            has_pattern = True
            yield wrap(inner)
        elif on_error is not None:
            on_error(content)
        else:
            warn([f"{label} is left out: {content}"])
            first_error = first_error or content
    if first_error is not None and not has_pattern:
        raise first_error
