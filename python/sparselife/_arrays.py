"""Converts patterns to and from NumPy arrays. NumPy is optional, so it is imported on first use."""

from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Error, LimitError, WrongTypeError
from ._geometry import Bounds

if TYPE_CHECKING:
    from numpy import bool_, uint8
    from numpy.typing import ArrayLike, NDArray


def as_2d_array(array: "ArrayLike") -> "NDArray[Any]":
    """Converts `array` to a NumPy array, which must be 2-D and hold only bools or numbers."""
    import numpy as np

    if np.ma.is_masked(array):
        raise Error("the array has masked cells; fill them first")
    try:
        values = np.asarray(array)
    except ValueError as error:
        raise Error(f"the array is not a grid: {error}") from None
    if values.ndim != 2:
        raise Error(f"the array must have 2 dimensions, not {values.ndim}")
    # These are NumPy's codes for bools, signed ints, unsigned ints and floats.
    if values.dtype.kind not in "biuf":
        raise WrongTypeError(f"the array must hold bools or numbers, not {values.dtype}")
    return values


def describe_first_invalid(values: "NDArray[Any]", is_allowed: "NDArray[bool_]") -> str:
    """Returns the index and value of the first element for which `is_allowed` is false, as text."""
    # `argmin` gives the row-major index of the first False.
    row, column = divmod(int(is_allowed.argmin()), values.shape[1])
    return f"array[{row}, {column}] is {values[row, column]}"


def check_size(width: int, height: int, advice: str) -> None:
    """Raises `LimitError`, ending in `advice`, if an array of this size would be too large."""
    max_cells = _native.Pattern.max_cells()
    # Each side is checked too, because the product is 0 if the other side is 0.
    if max(width * height, width, height) > max_cells:
        raise LimitError(f"the array would pass the limit of {max_cells} `cells`; {advice}")


def from_array(array: "ArrayLike", rule: _native.Rule) -> _native.Pattern:
    """Returns the pattern of an array of states, with `array[0, 0]` at (0, 0).

    The result uses `rule` without its bounded grid, so that the caller can move it into place.
    """
    import numpy as np

    values = as_2d_array(array)
    last_state = rule.states() - 1
    # The cast changes any value that is not a whole number from 0 to 255. The comparison after it
    # detects that change.
    with np.errstate(invalid="ignore"):
        states = values.astype(np.uint8)
    is_state = (states == values) & (states <= last_state)
    if not is_state.all():
        allowed = "0 or 1" if last_state == 1 else f"a whole number from 0 to {last_state}"
        raise Error(
            f"{describe_first_invalid(values, is_state)}, "
            f"but a cell is {allowed} under the rule {rule.name()}"
        )
    return _native.Pattern.from_bytes(rule.without_grid(), states.tobytes(), values.shape[1])


def to_array(cells: _native.Pattern, window: Bounds) -> "NDArray[uint8]":
    """Returns the states in `window` as an array. `window` must contain all of `cells`."""
    import numpy as np

    x, y, width, height = window
    check_size(width, height, "give smaller bounds")
    if cells.occupied_bounds() is None:
        return np.zeros((height, width), np.uint8)
    # Remove any bounded grid first, because the move could take cells outside it.
    unbounded = cells.with_rule(cells.rule().without_grid())
    flat = unbounded.moved(-x, -y).to_bytes(width, height)
    return np.frombuffer(flat, np.uint8).reshape(height, width)
