"""Masks in NumPy arrays, to and from maps. NumPy is imported only when it is used."""

import numbers
from typing import TYPE_CHECKING, Any

from . import _arrays, _native
from ._errors import Error, WrongTypeError

if TYPE_CHECKING:
    from numpy import bool_
    from numpy.typing import ArrayLike, NDArray


def is_mask(value: Any) -> bool:
    """Whether it is an array or an image, and not of text, which is taken as rows."""
    if not hasattr(value, "__array__") and not hasattr(value, "__array_interface__"):
        return False
    import numpy as np

    return np.asarray(value).dtype.kind not in "OSTU"


def captured(mask: "ArrayLike", marks: tuple[Any, Any] | None, diagonal: bool) -> "NDArray[Any]":
    """The captured mask, with the type and the marks of `mask`."""
    import numpy as np

    values = _arrays.grid(mask)
    walls = _walls(values, marks)
    if walls.size == 0:
        return values.copy()
    # Capture treats rows and columns alike, and to reorder a large array takes longer than it does.
    if np.isfortran(walls):
        filled = write(_map_of(walls.T).captured(diagonal, {})).T
    else:
        filled = write(_map_of(walls).captured(diagonal, {}))
    if walls is values:
        return filled
    # The mark is taken from the first wall, so it has the array's own type. With none, none is set.
    return np.where(filled, values.flat[walls.argmax()], values).astype(values.dtype, copy=False)


def read(mask: "ArrayLike", marks: tuple[Any, Any] | None) -> _native.Map:
    return _map_of(_walls(_arrays.grid(mask), marks))


def write(field: _native.Map) -> "NDArray[bool_]":
    import numpy as np

    _, _, width, height = field.bounds()
    return np.frombuffer(field.to_mask(), np.bool_).reshape(height, width)


def _map_of(walls: "NDArray[bool_]") -> _native.Map:
    return _native.Map.from_mask(walls.tobytes(), walls.shape[1])


def _walls(values: "NDArray[Any]", marks: tuple[Any, Any] | None) -> "NDArray[bool_]":
    """Where `values` has the mark for X. Every other cell must have the mark for O."""
    import numpy as np

    if marks is None and values.dtype == np.bool_:
        return values
    x, o = marks or (1, 0)
    if not all(isinstance(mark, numbers.Real | np.bool_) for mark in (x, o)):
        raise WrongTypeError(f"the marks of an array must be numbers, not {x!r} and {o!r}")
    walls: NDArray[np.bool_] = values == x
    is_mark = walls | (values == o)
    if not is_mark.all():
        raise Error(
            f"{_arrays.first_refused(values, is_mark)}, but X is {x} and O is {o}; "
            "name others with `marks=`"
        )
    return walls
