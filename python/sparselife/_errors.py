"""The package's exceptions and warnings. `python/src/error.rs` looks up these classes by name."""

import warnings


class Error(ValueError):
    """The base class of the errors for bad input.

    `path`, `line` and `column` give the location of the problem, or are None if they do not apply.
    Lines and columns count from 1.

    >>> try:
    ...     Pattern("glider").advanced(-1)
    ... except Error as error:
    ...     print(error)
    generations must be at least 0, not -1
    """

    path: str | None = None
    line: int | None = None
    column: int | None = None


class ParseError(Error):
    """A file, a pattern's text, a rule or a name is malformed.

    >>> try:
    ...     Pattern("bo$2b?o!")
    ... except ParseError as error:
    ...     print(error.line, error.column)
    1 6
    """


class LimitError(Error):
    """An input or a result is larger than a limit allows. The message names the limit.

    >>> try:
    ...     draw(Pattern("glider"), size=(100, 100), limits={"pixels": 9_999})
    ... except LimitError as error:
    ...     print("pixels" in str(error))
    True
    """


class UndecidedError(Error):
    """An analysis reached a limit without an answer. This proves nothing about the pattern.

    generations: The number of generations that were run.
    population: The population at that point.

    >>> try:
    ...     settle(Pattern("r-pentomino"), max_generations=100)
    ... except UndecidedError as error:
    ...     print(error.generations)
    100
    """

    generations: int
    population: int


class WrongTypeError(Error, TypeError):
    """An argument has the wrong type. Both `except TypeError` and `except Error` catch this."""


class FileWarning(UserWarning):
    """A file that was read has a harmless flaw, or a file that was saved had to omit something.

    Here the header gives a size that is too small for the cells:

    >>> import warnings
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     glider = Pattern("x = 1, y = 1\\nbo$2bo$3o!")
    >>> caught[0].category is FileWarning
    True
    """


def warn(messages: list[str]) -> None:
    """Issues a `FileWarning` for each message, attributed to the user's line of code.

    Call this directly from the function that the user called, or the wrong line will be blamed.
    """
    for message in messages:
        warnings.warn(message, FileWarning, stacklevel=3)
