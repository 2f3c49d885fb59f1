"""Converts NumPy masks to and from native maps, for region capture.

A map is a rectangle in which each cell is either X (a wall) or O. Capture turns each region of O
that walls enclose into X. A mask is a 2-D array with two values, called marks: one for X and one
for O. NumPy is optional, so it is imported on first use.
"""

import numbers
from typing import TYPE_CHECKING, Any

from . import _arrays, _native
from ._errors import Error, WrongTypeError

if TYPE_CHECKING:
    from numpy import bool_
    from numpy.typing import ArrayLike, NDArray


def is_mask(value: Any) -> bool:
    """Returns whether `value` is an array or an image.

    An array of text or objects is not a mask: the caller reads it as a sequence of rows.
    """
    if not hasattr(value, "__array__") and not hasattr(value, "__array_interface__"):
        return False
    import numpy as np

    # These are NumPy's `dtype.kind` codes for objects and for its three kinds of strings.
    return np.asarray(value).dtype.kind not in "OSTU"


def captured(mask: "ArrayLike", marks: tuple[Any, Any] | None, diagonal: bool) -> "NDArray[Any]":
    """Returns a copy of `mask` with its enclosed regions filled, in the same dtype and marks."""
    import numpy as np

    values = _arrays.as_2d_array(mask)
    walls = _find_walls(values, marks)
    if walls.size == 0:
        return values.copy()
    # Reordering a large column-major array takes longer than the capture itself. Capture treats
    # rows and columns alike, so work on the transpose, which is already row-major.
    if np.isfortran(walls):
        filled = map_to_mask(_walls_to_map(walls.T).captured(diagonal, limits={})).T
    else:
        filled = map_to_mask(_walls_to_map(walls).captured(diagonal, limits={}))
    # An array of bools with the default marks needs no conversion back.
    if walls is values:
        return filled
    # Taking the mark from the first wall gives it the array's own type. If there are no walls,
    # nothing is filled, so the value is never used.
    wall_mark = values.flat[walls.argmax()]
    return np.where(filled, wall_mark, values).astype(values.dtype, copy=False)


def mask_to_map(mask: "ArrayLike", marks: tuple[Any, Any] | None) -> _native.Map:
    return _walls_to_map(_find_walls(_arrays.as_2d_array(mask), marks))


def map_to_mask(native_map: _native.Map) -> "NDArray[bool_]":
    """Returns the map as an array of bools, with True for X."""
    import numpy as np

    _, _, width, height = native_map.bounds()
    return np.frombuffer(native_map.to_mask(), np.bool_).reshape(height, width)


def _walls_to_map(walls: "NDArray[bool_]") -> _native.Map:
    return _native.Map.from_mask(walls.tobytes(), walls.shape[1])


def _find_walls(values: "NDArray[Any]", marks: tuple[Any, Any] | None) -> "NDArray[bool_]":
    """Returns a bool array that is True at each X. Raises `Error` if a cell has neither mark."""
    import numpy as np

    if marks is None and values.dtype == np.bool_:
        return values
    x_mark, o_mark = marks or (1, 0)
    if not all(isinstance(mark, numbers.Real | np.bool_) for mark in (x_mark, o_mark)):
        raise WrongTypeError(
            f"the marks of an array must be numbers, not {x_mark!r} and {o_mark!r}"
        )
    walls: NDArray[np.bool_] = values == x_mark
    is_mark = walls | (values == o_mark)
    if not is_mark.all():
        raise Error(
            f"{_arrays.describe_first_invalid(values, is_mark)}, "
            f"but X is {x_mark} and O is {o_mark}; "
            "use `marks=` to name other marks"
        )
    return walls
