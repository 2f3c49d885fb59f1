"""Checks and converts the cells, rectangles and slices that users pass in.

Python coordinates may have any size, but the native module takes single cells and rectangles as
signed 64-bit integers. A `name` parameter is what an error message calls the argument.
"""

from typing import Any, NamedTuple

from . import _arguments
from ._errors import Error, WrongTypeError

Cell = tuple[int, int]
# A rectangle as the native module takes it: its top-left cell and its bottom-right cell.
Corners = tuple[Cell, Cell]
# An index that selects a rectangle. An int in place of a slice selects one row or column.
Slices = tuple[slice, slice] | tuple[slice, int] | tuple[int, slice]
# A half-open range on one axis: (start, stop). None leaves that side unbounded.
Span = tuple[int | None, int | None]

I64_MIN, I64_MAX = -(2**63), 2**63 - 1


class Bounds(NamedTuple):
    """A rectangle, given by its top-left cell (x, y) and its size.

    >>> Pattern("3o!").moved(10, 20).bounds
    Bounds(x=10, y=20, width=3, height=1)
    """

    x: int
    y: int
    width: int
    height: int


def fits_i64(*coordinates: int) -> bool:
    """Returns whether every coordinate fits in a signed 64-bit integer."""
    return min(coordinates) >= I64_MIN and max(coordinates) <= I64_MAX


def pair(name: str, value: Any) -> tuple[Any, Any]:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be a pair, x and y") from None
    return x, y


def cell(name: str, value: object) -> Cell:
    """Checks that `value` is a pair of ints of any size."""
    x, y = pair(name, value)
    return _arguments.integer(f"x of {name}", x), _arguments.integer(f"y of {name}", y)


def i64_cell(name: str, value: object) -> Cell:
    """Checks that `value` is a pair of ints that fit in 64 bits."""
    x, y = cell(name, value)
    if not fits_i64(x, y):
        raise Error(f"{name} is beyond 64-bit coordinates; only whole patterns can be moved there")
    return x, y


def optional_bounds(bounds: tuple[int, int, int, int] | None) -> Bounds | None:
    return None if bounds is None else Bounds(*bounds)


def rectangle(name: str, value: Any, min_side: int) -> Bounds:
    """Checks that `value` is (x, y, width, height), with both sides at least `min_side`."""
    try:
        x, y, width, height = value
    except (TypeError, ValueError):
        raise WrongTypeError(f"{name} must be four ints: x, y, width and height") from None
    return Bounds(
        *cell(name, (x, y)),
        _arguments.integer(f"the width of {name}", width, min_side),
        _arguments.integer(f"the height of {name}", height, min_side),
    )


def corners(bounds: Bounds) -> Corners:
    x, y, width, height = bounds
    return (x, y), (x + width - 1, y + height - 1)


def i64_corners(name: str, bounds: Bounds) -> Corners:
    """Returns the corners of `bounds`, which must fit in 64 bits."""
    top_left, bottom_right = corners(bounds)
    if not fits_i64(*top_left, *bottom_right):
        raise Error(f"{name} reaches beyond 64-bit coordinates")
    return top_left, bottom_right


def has_slice(key: object) -> bool:
    """Returns whether the index `key` selects a rectangle rather than one cell."""
    return any(isinstance(index, slice) for index in pair("the index", key))


def spans(key: object) -> tuple[Span, Span]:
    """Returns the ranges of x and of y that the index `key` selects."""
    x, y = pair("the index", key)
    return _span("x", x), _span("y", y)


def _span(axis: str, index: object) -> Span:
    if not isinstance(index, slice):
        start = _arguments.integer(axis, index)
        return start, start + 1
    if index.step is not None and _arguments.integer(f"the step of {axis}", index.step) != 1:
        raise Error(f"the slice of {axis} cannot have a step")
    return (
        _slice_end(f"the start of {axis}", index.start),
        _slice_end(f"the stop of {axis}", index.stop),
    )


def _slice_end(name: str, value: object) -> int | None:
    return None if value is None else _arguments.integer(name, value)


def index_bounds(key: object, whole: Bounds) -> Bounds | None:
    """Returns the rectangle that the index `key` selects, or None if it is empty.

    An end that a slice omits is taken from the matching edge of `whole`.
    """
    (left, right), (top, bottom) = spans(key)
    x = whole.x if left is None else left
    y = whole.y if top is None else top
    width = (whole.x + whole.width if right is None else right) - x
    height = (whole.y + whole.height if bottom is None else bottom) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def intersection(one: Bounds, other: Bounds) -> Bounds | None:
    x, y = max(one.x, other.x), max(one.y, other.y)
    width = min(one.x + one.width, other.x + other.width) - x
    height = min(one.y + one.height, other.y + other.height) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def shift_into_i64(name: str, bounds: Bounds) -> Cell:
    """Returns an offset (dx, dy) that moves `bounds` into the range of 64-bit coordinates.

    The offset is 0 along an axis on which `bounds` is in that range already.
    """
    if max(bounds.width, bounds.height) > 2**64:
        raise Error(f"{name} spans more than 2^64 cells; slice out a smaller part")
    (left, top), (right, bottom) = corners(bounds)
    return (
        0 if fits_i64(left, right) else I64_MIN - left,
        0 if fits_i64(top, bottom) else I64_MIN - top,
    )
