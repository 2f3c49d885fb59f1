"""Cells to and from NumPy, which is imported only when it is used."""

from typing import TYPE_CHECKING

from . import _native
from ._errors import Error, LimitError, WrongTypeError
from ._geometry import Bounds

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import ArrayLike, NDArray


def read(array: "ArrayLike", rule: _native.Rule) -> _native.Pattern:
    """The cells of an array of states, with its first at (0, 0), under `rule` without its grid."""
    import numpy as np

    if np.ma.is_masked(array):
        raise Error("the array has masked cells; fill them first")
    try:
        values = np.asarray(array)
    except ValueError as error:
        raise Error(f"the array is not a grid: {error}") from None
    if values.ndim != 2:
        raise Error(f"the array must have 2 dimensions, not {values.ndim}")
    if values.dtype.kind not in "biuf":
        raise WrongTypeError(f"the array must hold bools or numbers, not {values.dtype}")
    last = rule.states() - 1
    # A value that is no state may turn into any byte, but not into one that is equal to it.
    with np.errstate(invalid="ignore"):
        states = values.astype(np.uint8)
    is_state = (states == values) & (states <= last)
    if not is_state.all():
        row, column = np.unravel_index(is_state.argmin(), values.shape)
        allowed = "0 or 1" if last == 1 else f"a whole number from 0 to {last}"
        raise Error(
            f"array[{row}, {column}] is {values[row, column]}, "
            f"but a cell is {allowed} under the rule {rule.name()}"
        )
    return _native.Pattern.from_bytes(rule.without_grid(), states.tobytes(), values.shape[1])


def write(cells: _native.Pattern, window: Bounds) -> "NDArray[uint8]":
    """The array of the states in `window`, which holds all of `cells`."""
    import numpy as np

    x, y, width, height = window
    most = _native.Pattern.most_cells()
    if max(width * height, width, height) > most:
        raise LimitError(f"the array would pass the limit of {most} `cells`; give smaller bounds")
    if cells.occupied_bounds() is None:
        return np.zeros((height, width), np.uint8)
    # Without its grid, which the move might leave.
    flat = cells.with_rule(cells.rule().without_grid()).moved(-x, -y).to_bytes(width, height)
    return np.frombuffer(flat, np.uint8).reshape(height, width)
