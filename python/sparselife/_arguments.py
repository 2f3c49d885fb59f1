"""Checks on arguments, so that a refusal names the argument and the cause."""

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


def digits(number: int) -> str:
    """The number in decimal, which `str` refuses past 4,300 digits."""
    return str(Decimal(number))


def wrong_type(name: str, wanted: str, value: object) -> Error:
    return WrongTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, f"a {kind.__name__}", value)
    return value


def text(name: str, value: object) -> str:
    return instance(name, value, str)


def integer(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an int", value) from None
    if least is not None and number < least:
        raise Error(f"{name} must be at least {digits(least)}, not {digits(number)}")
    if most is not None and number > most:
        raise Error(f"{name} must be at most {digits(most)}, not {digits(number)}")
    return number


def amount(name: str, value: object, least: int = 0) -> int | None:
    """A number that fits 64 bits, or None for the default."""
    return None if value is None else integer(name, value, least, U64_MAX)


def threads(value: object) -> int | None:
    return None if value is None else min(integer("threads", value, 1), sys.maxsize)


def seconds(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number of seconds", value)
    if value < 0 or value != value:
        raise Error(f"{name} must be at least 0, not {value}")
    return float(value) if value < sys.maxsize else math.inf


def timeout(value: object) -> float | None:
    limit = math.inf if value is None else seconds("timeout", value)
    return None if limit == math.inf else limit


def fraction(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    if value < 0 or not value <= 1:
        raise Error(f"{name} must be from 0 to 1, not {value}")
    return float(value)


def path(name: str, value: Any) -> str:
    try:
        return os.fsdecode(value)
    except TypeError:
        raise wrong_type(name, "a str or a path", value) from None


def folders(value: Folders | None) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str | bytes | os.PathLike):
        return [path("rules", value)]
    listed = items("rules", value, "a folder or a list of folders")
    return [path(f"rules[{n}]", folder) for n, folder in enumerate(listed)]


def limits(value: Limits | None) -> dict[str, int]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise wrong_type("limits", "a mapping of names to ints", value)
    return {
        text("a limit's name", name): integer(f"the limit {name!r}", most, 0, U64_MAX)
        for name, most in value.items()
    }


def items(name: str, value: Iterable[T], wanted: str) -> Iterator[T]:
    try:
        return iter(value)
    except TypeError:
        raise wrong_type(name, wanted, value) from None
