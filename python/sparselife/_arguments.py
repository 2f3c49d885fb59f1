"""Checks and converts the arguments of public functions.

Each check returns the value in the form that the native module takes, or raises an `Error` that
names the argument and the problem. A `name` parameter is what that message calls the argument.
"""

import math
import numbers
import operator
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from ._errors import Error, WrongTypeError

T = TypeVar("T")
Path = str | os.PathLike[str]
Folders = Path | Iterable[Path]
Limits = Mapping[str, int]

U64_MAX = 2**64 - 1


def to_decimal(number: int) -> str:
    """Returns `number` in decimal. Unlike `str`, this works beyond 4,300 digits."""
    return str(Decimal(number))


def wrong_type(name: str, expected: str, value: object) -> Error:
    """Returns the error for a wrong type. `expected` is a phrase, as in "an int"."""
    return WrongTypeError(f"{name} must be {expected}, not {type(value).__name__}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, f"a {kind.__name__}", value)
    return value


def text(name: str, value: object) -> str:
    return instance(name, value, str)


def integer(name: str, value: Any, minimum: int | None = None, maximum: int | None = None) -> int:
    """Accepts any integer type, including NumPy's. `minimum` and `maximum` are inclusive."""
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an int", value) from None
    if minimum is not None and number < minimum:
        raise Error(f"{name} must be at least {to_decimal(minimum)}, not {to_decimal(number)}")
    if maximum is not None and number > maximum:
        raise Error(f"{name} must be at most {to_decimal(maximum)}, not {to_decimal(number)}")
    return number


def u64(name: str, value: object, minimum: int = 0) -> int:
    """Accepts an int from `minimum` to `U64_MAX`."""
    return integer(name, value, minimum, U64_MAX)


def optional_u64(name: str, value: object, minimum: int = 0) -> int | None:
    """Accepts an int from `minimum` to `U64_MAX`, or None, which selects the default."""
    return None if value is None else u64(name, value, minimum)


def threads(value: object) -> int | None:
    """Accepts None or an int from 1 up. A huge int is lowered so that it fits Rust's `usize`."""
    return None if value is None else min(integer("threads", value, minimum=1), sys.maxsize)


def seconds(name: str, value: object) -> float:
    """Accepts a number that is not negative or NaN. A huge number becomes infinity."""
    if not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number of seconds", value)
    # Only NaN differs from itself. `math.isnan` would overflow on a huge int.
    if value < 0 or value != value:
        raise Error(f"{name} must be at least 0, not {value}")
    return float(value) if value < sys.maxsize else math.inf


def timeout(value: object) -> float | None:
    """Returns the timeout in seconds, or None if there is no limit."""
    limit = math.inf if value is None else seconds("timeout", value)
    return None if limit == math.inf else limit


def fraction(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    # `not value <= 1` is also true for NaN.
    if value < 0 or not value <= 1:
        raise Error(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def path(name: str, value: Any) -> str:
    try:
        return os.fsdecode(value)
    except TypeError:
        raise wrong_type(name, "a str or a path", value) from None


def folders(value: Folders | None) -> list[str]:
    """Accepts the `rules` argument, which is None, one folder, or an iterable of folders."""
    if value is None:
        return []
    if isinstance(value, str | bytes | os.PathLike):
        return [path("rules", value)]
    listed = iterate("rules", value, "a folder or a list of folders")
    return [path(f"rules[{n}]", folder) for n, folder in enumerate(listed)]


def limits(value: Limits | None) -> dict[str, int]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise wrong_type("limits", "a mapping of names to ints", value)
    return {
        text("a limit's name", name): u64(f"the limit {name!r}", limit)
        for name, limit in value.items()
    }


def iterate(name: str, value: Iterable[T], expected: str) -> Iterator[T]:
    """Returns an iterator over `value`, or raises an error that says it must be `expected`."""
    try:
        return iter(value)
    except TypeError:
        raise wrong_type(name, expected, value) from None
