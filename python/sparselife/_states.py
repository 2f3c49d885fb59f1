"""Cells with their states, as users write them."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _arguments, _geometry
from ._errors import WrongTypeError
from ._geometry import Cell

States = Mapping[Cell, int] | Iterable[tuple[Cell, int]]

LAST_STATE = 255


def state(name: str, value: object) -> int:
    return _arguments.integer(name, value, 0, LAST_STATE)


def listed(value: States) -> list[tuple[Cell, int]]:
    pairs = value.items() if isinstance(value, Mapping) else value
    entries = _arguments.items("states", pairs, "a mapping of (x, y) to states")
    return [_entry(f"cell {n}", entry) for n, entry in enumerate(entries)]


def _entry(name: str, entry: Any) -> tuple[Cell, int]:
    try:
        (x, y), number = entry
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be given as ((x, y), state)") from None
    return _geometry.near_cell(name, (x, y)), state(f"the state of {name}", number)
