"""Cells to and from NumPy, which is imported only when it is used."""

from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Error, LimitError, WrongTypeError
from ._geometry import Bounds

if TYPE_CHECKING:
    from numpy import bool_, uint8
    from numpy.typing import ArrayLike, NDArray


def grid(array: "ArrayLike") -> "NDArray[Any]":
    """The array, if it has two dimensions and a number in every cell."""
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
    return values


def first_refused(values: "NDArray[Any]", is_allowed: "NDArray[bool_]") -> str:
    """Says where the first value that is not allowed lies, and what it is."""
    row, column = divmod(int(is_allowed.argmin()), values.shape[1])
    return f"array[{row}, {column}] is {values[row, column]}"


def require_room(width: int, height: int, advice: str) -> None:
    most = _native.Pattern.most_cells()
    if max(width * height, width, height) > most:
        raise LimitError(f"the array would pass the limit of {most} `cells`; {advice}")


def read(array: "ArrayLike", rule: _native.Rule) -> _native.Pattern:
    """The cells of an array of states, with its first at (0, 0), under `rule` without its grid."""
    import numpy as np

    values, last = grid(array), rule.states() - 1
    # A value that is no state may turn into any byte, but not into one that is equal to it.
    with np.errstate(invalid="ignore"):
        states = values.astype(np.uint8)
    is_state = (states == values) & (states <= last)
    if not is_state.all():
        allowed = "0 or 1" if last == 1 else f"a whole number from 0 to {last}"
        raise Error(
            f"{first_refused(values, is_state)}, "
            f"but a cell is {allowed} under the rule {rule.name()}"
        )
    return _native.Pattern.from_bytes(rule.without_grid(), states.tobytes(), values.shape[1])


def write(cells: _native.Pattern, window: Bounds) -> "NDArray[uint8]":
    """The array of the states in `window`, which holds all of `cells`."""
    import numpy as np

    x, y, width, height = window
    require_room(width, height, "give smaller bounds")
    if cells.occupied_bounds() is None:
        return np.zeros((height, width), np.uint8)
    # Without its grid, which the move might leave.
    flat = cells.with_rule(cells.rule().without_grid()).moved(-x, -y).to_bytes(width, height)
    return np.frombuffer(flat, np.uint8).reshape(height, width)
