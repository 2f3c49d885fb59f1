"""Checks arguments that assign states to cells, such as that of `Pattern.from_states`."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _arguments, _geometry
from ._errors import WrongTypeError
from ._geometry import Cell

States = Mapping[Cell, int] | Iterable[tuple[Cell, int]]

MAX_STATE = 255


def state(name: str, value: object) -> int:
    return _arguments.integer(name, value, 0, MAX_STATE)


def to_list(value: States) -> list[tuple[Cell, int]]:
    """Checks a mapping or an iterable of pairs, and returns it as a list of ((x, y), state)."""
    pairs = value.items() if isinstance(value, Mapping) else value
    entries = _arguments.iterate("states", pairs, "a mapping of (x, y) to states")
    return [_entry(f"cell {n}", entry) for n, entry in enumerate(entries)]


def _entry(name: str, entry: Any) -> tuple[Cell, int]:
    try:
        (x, y), number = entry
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be given as ((x, y), state)") from None
    return _geometry.i64_cell(name, (x, y)), state(f"the state of {name}", number)
