"""Tests the conversion of two-state patterns to and from NumPy arrays."""

import numpy as np
import pytest
from reference import GLIDER

import sparselife as sl

ROWS = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_an_array_is_indexed_by_row_then_column():
    array = sl.Pattern([(5, -2), (7, -1)]).to_numpy()
    assert (array.tolist(), array.dtype) == ([[1, 0, 0], [0, 0, 1]], np.uint8)
    array[0, 1] = 1
    assert set(sl.Pattern.from_numpy(array, origin=(5, -2))) == {(5, -2), (6, -2), (7, -1)}


@pytest.mark.parametrize(
    "array",
    [
        ROWS,
        np.array(ROWS, bool),
        np.array(ROWS, float),
        np.array(ROWS, ">i4"),
        np.asfortranarray(ROWS),
        np.repeat(ROWS, 2, axis=1)[:, ::2],
    ],
)
def test_any_layout_and_type_is_read(array):
    assert set(sl.Pattern.from_numpy(array)) == GLIDER


def test_bounds_choose_the_window(glider):
    assert glider.to_numpy((1, -1, 3, 3)).tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert glider.to_numpy((50, 50, 2, 1)).tolist() == [[0, 0]]
    assert glider.moved(10**30, -(10**30)).to_numpy().tolist() == ROWS


def test_empty_patterns_and_arrays_convert_both_ways():
    assert sl.Pattern().to_numpy().shape == (0, 0)
    assert sl.Pattern.from_numpy(np.zeros((3, 0))) == sl.Pattern()


def test_a_torus_keeps_its_shape_and_steps_as_numpy_does():
    board = np.random.default_rng(1).integers(0, 2, (9, 14))
    board[0] = 0
    board[:, 0] = 0
    pattern = sl.Pattern.from_numpy(board, rule="B3/S23:T14,9")
    for generation in range(6):
        assert pattern.advanced(generation).to_numpy().tolist() == board.tolist()
        block = sum(np.roll(board, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        board = ((block == 3) | (block == 4) & (board == 1)).astype(int)


def test_numpy_ints_count_as_ints(glider):
    assert sl.Pattern(np.argwhere(np.transpose(ROWS))) == glider
    assert glider.advanced(np.int64(4)).generation == 4


def test_a_vast_array_is_rejected(glider):
    with pytest.raises(sl.LimitError, match="smaller bounds"):
        (glider | glider.moved(10**6, 10**6)).to_numpy()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([[0, 1, 0], [0, 0, 2]], r"array\[1, 2\] is 2"),
        ([[np.nan]], r"array\[0, 0\] is nan"),
        ([0, 1], "2 dimensions, not 1"),
        ([[0, 1], [0]], "not a grid"),
        ([["O"]], "bools or numbers"),
        (np.ma.array([[1, 1]], mask=[[0, 1]]), "masked"),
    ],
)
def test_an_invalid_array_is_rejected(array, message):
    with pytest.raises(sl.Error, match=message):
        sl.Pattern.from_numpy(array)
