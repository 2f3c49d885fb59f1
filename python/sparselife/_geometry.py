"""Cells and rectangles, as users write them."""

from typing import Any, NamedTuple

from . import _arguments
from ._errors import Error, WrongTypeError

Cell = tuple[int, int]
# The top-left cell and the bottom-right one, as the native half takes a rectangle.
Corners = tuple[Cell, Cell]
# What may stand in brackets for a rectangle. An int beside a slice is one row or column.
Slices = tuple[slice, slice] | tuple[slice, int] | tuple[int, slice]
# The first index and the one after the last. None is an open end.
Span = tuple[int | None, int | None]

I64_MIN, I64_MAX = -(2**63), 2**63 - 1


class Bounds(NamedTuple):
    """A rectangle: its top-left cell and its size."""

    x: int
    y: int
    width: int
    height: int


def is_near(*coordinates: int) -> bool:
    """Whether all fit the 64 bits in which the crate takes single cells and rectangles."""
    return min(coordinates) >= I64_MIN and max(coordinates) <= I64_MAX


def pair(name: str, value: Any) -> tuple[Any, Any]:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be a pair, x and y") from None
    return x, y


def cell(name: str, value: object) -> Cell:
    x, y = pair(name, value)
    return _arguments.integer(f"x of {name}", x), _arguments.integer(f"y of {name}", y)


def near_cell(name: str, value: object) -> Cell:
    x, y = cell(name, value)
    if not is_near(x, y):
        raise Error(f"{name} is beyond 64-bit coordinates, where only a whole pattern can be moved")
    return x, y


def optional_bounds(extent: tuple[int, int, int, int] | None) -> Bounds | None:
    return None if extent is None else Bounds(*extent)


def rectangle(name: str, value: Any, least: int) -> Bounds:
    try:
        x, y, width, height = value
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be four ints: x, y, width and height") from None
    return Bounds(
        *cell(name, (x, y)),
        _arguments.integer(f"the width of {name}", width, least),
        _arguments.integer(f"the height of {name}", height, least),
    )


def corners(bounds: Bounds) -> Corners:
    x, y, width, height = bounds
    return (x, y), (x + width - 1, y + height - 1)


def near_corners(name: str, bounds: Bounds) -> Corners:
    first, last = corners(bounds)
    if not is_near(*first, *last):
        raise Error(f"{name} reaches beyond 64-bit coordinates")
    return first, last


def is_slices(key: object) -> bool:
    return any(isinstance(index, slice) for index in pair("the index", key))


def spans(key: object) -> tuple[Span, Span]:
    x, y = pair("the index", key)
    return _span("x", x), _span("y", y)


def _span(axis: str, index: object) -> Span:
    if not isinstance(index, slice):
        start = _arguments.integer(axis, index)
        return start, start + 1
    if index.step is not None and _arguments.integer(f"the step of {axis}", index.step) != 1:
        raise Error(f"the slice of {axis} cannot have a step")
    return _end(f"the start of {axis}", index.start), _end(f"the stop of {axis}", index.stop)


def _end(name: str, value: object) -> int | None:
    return None if value is None else _arguments.integer(name, value)


def closed(key: object, whole: Bounds) -> Bounds | None:
    """The rectangle that `key` names, with open ends at the edges of `whole`. None if empty."""
    (left, right), (top, bottom) = spans(key)
    x = whole.x if left is None else left
    y = whole.y if top is None else top
    width = (whole.x + whole.width if right is None else right) - x
    height = (whole.y + whole.height if bottom is None else bottom) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def overlap(one: Bounds, other: Bounds) -> Bounds | None:
    x, y = max(one.x, other.x), max(one.y, other.y)
    width = min(one.x + one.width, other.x + other.width) - x
    height = min(one.y + one.height, other.y + other.height) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def shift_to_near(name: str, bounds: Bounds) -> Cell:
    """A move that brings `bounds` within 64 bits. It leaves alone an axis that needs none."""
    if max(bounds.width, bounds.height) > 2**64:
        raise Error(f"{name} spans more than 2^64 cells; slice out a smaller part")
    (left, top), (right, bottom) = corners(bounds)
    return (
        0 if is_near(left, right) else I64_MIN - left,
        0 if is_near(top, bottom) else I64_MIN - top,
    )
