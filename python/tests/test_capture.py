"""Tests region capture on rows and on sparse maps."""

import copy
import pickle
import random

import pytest
import reference

import sparselife as sl


def test_a_ring_captures_its_inside():
    assert sl.capture(["XXX", "XOX", "XXX"]) == ["XXX", "XXX", "XXX"]
    assert sl.capture([]) == []


def test_rows_of_letters_come_back_as_new_lists():
    board = [list("XXXO"), list("XOXO"), list("XXXO")]
    assert sl.capture(board) == [list("XXXO")] * 3
    assert board[1][1] == "O"


@pytest.mark.parametrize("diagonal", [False, True])
def test_rows_and_maps_match_the_reference(diagonal):
    rng = random.Random(7)
    rows = ["".join(rng.choices("XO", [3, 2], k=70)) for _ in range(20)]
    expected = reference.captured(rows, diagonal)
    assert sl.capture(iter(rows), diagonal=diagonal) == expected != rows

    field = sl.Map.from_rows(rows)
    assert field.captured(diagonal=diagonal).to_rows() == expected
    assert field.to_rows() == rows
    filled = reference.picture(*rows) - reference.picture(*expected)
    assert sum(region.area for region in field.regions(diagonal=diagonal)) == len(filled)


def test_a_vast_map_is_edited_and_captured():
    field = sl.Map((-(2**63), -(2**63), 2**64, 2**64), "X")
    field[-5 : 10**12 - 5, 0:7] = "O"
    hole = sl.Bounds(-5, 0, 10**12, 7)
    assert field.regions() == [sl.Region(area=7 * 10**12, bounds=hole, rects=(hole,))]
    assert field.captured().count("X") == 2**128

    field[:-5, 3] = "O"
    assert field.regions() == []
    field[-9, 3] = "X"
    assert (field[-9, 3], field[-8, 3]) == ("X", "O")
    assert [region.area for region in field.regions()] == [7 * 10**12 + 3]


def test_a_map_is_saved_pickled_and_copied(tmp_path):
    field = sl.Map((-3, 4, 10**18, 10))
    field[0:, 5:7] = "X"
    field.save(tmp_path / "map.json")
    duplicate = copy.copy(field)
    assert (
        sl.Map.open(tmp_path / "map.json")
        == pickle.loads(pickle.dumps(field))
        == duplicate
        == duplicate
    )
    duplicate[-3, 4] = "X"
    assert duplicate != field
    assert duplicate.bounds == (-3, 4, 10**18, 10)


def test_an_invalid_mark_is_reported_with_its_position():
    with pytest.raises(sl.ParseError, match="'é'") as caught:
        sl.capture(["XXX", "XOé"])
    assert (caught.value.line, caught.value.column) == (2, 3)
