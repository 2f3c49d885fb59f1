"""Tests region capture on NumPy masks, and on rows and files that use other marks than X and O."""

import random

import numpy as np
import pytest
import reference

import sparselife as sl

RING = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
FILLED = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]


def noise():
    rng = random.Random(7)
    return np.array([rng.choices([True, False], [3, 2], k=150) for _ in range(40)])


def captured(mask, diagonal=False):
    rows = ["".join("X" if cell else "O" for cell in row) for row in mask]
    return [[mark == "X" for mark in row] for row in reference.captured(rows, diagonal)]


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(
    "view",
    [
        np.asarray,
        np.asfortranarray,
        np.transpose,
        lambda mask: mask[::-1, 3::2],
        lambda mask: mask[:1],
        lambda mask: mask[:, :1],
        lambda mask: (mask * np.uint8(2)).view(bool),
    ],
)
def test_a_mask_in_any_layout_matches_the_reference(view, diagonal):
    mask = view(noise())
    result = sl.capture(mask, diagonal=diagonal)
    assert (result.dtype, result.tolist()) == (bool, captured(mask, diagonal))
    result[:] = False
    assert mask.tolist() == view(noise()).tolist()


@pytest.mark.parametrize(
    ("dtype", "marks"),
    [("u1", None), (">i4", None), ("f4", None), ("u1", (255, 0)), ("i8", (0, -7)), ("?", (0, 1))],
)
def test_an_array_comes_back_in_its_own_type_and_marks(dtype, marks):
    x, o = marks or (1, 0)
    result = sl.capture(np.where(RING, x, o).astype(dtype), marks=marks)
    assert (result.dtype, result.tolist()) == (dtype, np.where(FILLED, x, o).tolist())


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 3)])
def test_a_mask_with_no_walls_is_left_as_it_is(shape):
    for mask in np.zeros(shape, bool), np.zeros(shape, int):
        np.testing.assert_array_equal(sl.capture(mask), mask, strict=True)


@pytest.mark.parametrize(
    ("mask", "marks", "message"),
    [
        (np.zeros(3, bool), None, "2 dimensions, not 1"),
        (np.zeros((3, 3, 3), bool), None, "2 dimensions, not 3"),
        (np.array(RING) * 255, None, r"array\[0, 1\] is 255.*`marks=`"),
        (np.full((2, 2), np.nan), None, r"array\[0, 0\] is nan"),
        (np.zeros((2, 2), complex), None, "bools or numbers"),
        (np.ma.array(RING, mask=RING), None, "masked cells"),
        (np.array(RING), "10", "must be numbers"),
        (np.array(RING), (1, True), "must differ"),
        (np.array(RING), 1, "must be a pair"),
        (["#.", "#X"], "#.", r"rows\[1\]\[1\] is 'X'"),
    ],
)
def test_an_invalid_mask_is_rejected(mask, marks, message):
    with pytest.raises(sl.Error, match=message):
        sl.capture(mask, marks=marks)


def test_rows_come_back_in_their_marks():
    assert sl.capture(RING, marks=(1, 0)) == FILLED
    assert sl.capture(["OXO", "XXX"], marks="OX") == ["OXO", "XXX"]
    assert sl.capture([" # ", "# #", " # "], marks="# ") == [" # ", "###", " # "]


def test_an_array_of_text_is_still_taken_as_rows():
    assert sl.capture(np.array(["XXX", "XOX", "XXX"])) == ["XXX"] * 3


def test_the_regions_of_a_mask_are_listed():
    mask = np.ones((4, 7), bool)
    mask[1:3, 1] = mask[2, 3:6] = False
    field = sl.Map.from_numpy(mask)
    regions = [(region.area, region.bounds) for region in field.regions()]
    assert regions == [(2, (1, 1, 1, 2)), (3, (3, 2, 3, 1))]
    assert field.to_numpy().tolist() == mask.tolist()
    with pytest.raises(sl.LimitError):
        sl.Map((0, 0, 2**40, 2**40)).to_numpy()


def test_a_file_is_saved_in_the_marks_that_it_was_read_in(tmp_path):
    (tmp_path / "ring.txt").write_text(".#.\n#.#\n.#.\n")
    sl.Map.open(tmp_path / "ring.txt", marks="#.").captured().save(tmp_path / "filled.txt")
    assert (tmp_path / "filled.txt").read_text() == ".#.\n###\n.#.\n"

    (tmp_path / "ring.pbm").write_text("P1\n3 3\n010\n101\n010\n")
    with pytest.raises(sl.ParseError, match="`marks=`"):
        sl.Map.open(tmp_path / "ring.pbm")
    ring = sl.Map.open(tmp_path / "ring.pbm", marks=("black", "white"))
    ring.captured().save(tmp_path / "filled.png")
    assert sl.Map.open(tmp_path / "filled.png", marks=(0, 255)).to_numpy().tolist() == FILLED
    with pytest.raises(FileNotFoundError, match=r"missing\.png"):
        sl.Map.open(tmp_path / "missing.png", marks=(0, 255))
