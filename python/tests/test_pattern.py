"""Tests `Pattern` under two-state rules."""

import copy
import operator
import pickle
import struct
import zlib

import pytest
import reference
from reference import GLIDER

import sparselife as sl

FAR = 10**30


def test_text_cells_and_apgcodes_make_patterns(glider):
    assert set(glider) == GLIDER
    assert sl.Pattern(iter(GLIDER)) == glider
    assert set(sl.Pattern("xs4_33")) == reference.BLOCK
    assert (glider.population, len(glider), glider.rule, glider.generation) == (5, 5, "B3/S23", 0)
    assert glider.moved(-4, 7).bounds == sl.Bounds(x=-4, y=7, width=3, height=3)
    assert repr(glider) == "<Pattern B3/S23, generation 0, population 5>"


def test_an_empty_pattern_is_false_and_has_no_bounds(glider):
    empty = sl.Pattern()
    assert (bool(empty), empty.bounds, list(empty), empty[:, :]) == (False, None, [], empty)
    assert glider


@pytest.mark.parametrize(("rule", "birth"), [("B3/S23", (3,)), ("B36/S23", (3, 6))])
def test_advancing_matches_the_reference(rule, birth):
    cells = reference.soup("any", 0)
    later = sl.Pattern(cells, rule=rule).advanced(40)
    assert set(later) == reference.advanced(cells, 40, birth)
    assert (later.rule, later.generation) == (rule, 40)


@pytest.mark.parametrize("operation", [operator.or_, operator.and_, operator.sub, operator.xor])
def test_set_operators_act_as_on_sets(operation):
    one, other = reference.soup("one", 0), reference.moved(reference.soup("other", 0), -5, 3)
    result = operation(sl.Pattern(one).with_generation(7), sl.Pattern(other))
    assert (set(result), result.generation) == (operation(one, other), 7)


@pytest.mark.parametrize(
    ("name", "turn"),
    [
        ("identity", lambda x, y: (x, y)),
        ("rotate-90", lambda x, y: (-y, x)),
        ("rotate-180", lambda x, y: (-x, -y)),
        ("rotate-270", lambda x, y: (y, -x)),
        ("flip-x", lambda x, y: (-x, y)),
        ("flip-y", lambda x, y: (x, -y)),
        ("transpose", lambda x, y: (y, x)),
        ("anti-transpose", lambda x, y: (-y, -x)),
    ],
)
def test_each_orientation(glider, name, turn):
    assert set(glider.oriented(name)) == {turn(*cell) for cell in GLIDER}


@pytest.mark.parametrize("kind", [sl.Pattern, lambda cells: sl.Universe(sl.Pattern(cells))])
def test_indices_are_coordinates(kind):
    cells = reference.moved(reference.soup("any", 0), -8, -8)
    board = kind(cells)
    assert set(board[-3:4, -6:2]) == {(x, y) for x, y in cells if -3 <= x < 4 and -6 <= y < 2}
    assert set(board[:-2, 3:]) == {(x, y) for x, y in cells if x < -2 and y >= 3}
    assert set(board[:, -1]) == {(x, y) for x, y in cells if y == -1}
    assert set(board[-FAR:FAR, -FAR:FAR]) == cells
    assert board[4:-3, 0:5] == board[2:2, 0:5] == board[100:, :] == sl.Pattern()
    square = [(x, y) for x in range(-9, 9) for y in range(-9, 9)]
    assert {cell for cell in square if board[cell]} == cells
    assert {cell for cell in square if cell in board} == cells


def test_an_empty_slice_keeps_the_rule_and_generation(glider):
    nothing = glider.with_rule("B36/S23").with_generation(9)[50:, :]
    assert (nothing.population, nothing.rule, nothing.generation) == (0, "B36/S23", 9)


@pytest.mark.parametrize("dx", [FAR, -FAR, 2**63 - 2, -(2**63) - 1])
def test_cells_beyond_64_bits_are_exact(glider, dx):
    far = glider.moved(dx, 5)
    assert set(far) == reference.moved(GLIDER, dx, 5)
    assert (far[dx + 2, 6], far[dx, 5], (dx + 1, 5) in sl.Universe(far)) == (True, False, True)
    assert set(far[dx + 1 :, :7]) == {(dx + 1, 5), (dx + 2, 6)}


def test_a_pattern_too_wide_to_list_can_be_sliced(glider):
    pair = glider | glider.moved(FAR, 0)
    with pytest.raises(sl.Error, match="spans more than"):
        list(pair)
    assert set(pair[FAR:, :]) == reference.moved(GLIDER, FAR, 0)


def test_ints_may_have_more_digits_than_str_allows(glider):
    old = glider.with_generation(10**5000 + 1)
    assert pickle.loads(pickle.dumps(old)).generation == 10**5000 + 1
    assert "1" + "0" * 4999 + "1" in repr(old)


def test_iteration_passes_the_end_of_a_batch():
    assert sorted(sl.Pattern("9000o!")) == [(x, 0) for x in range(9000)]


def test_equality_is_of_cells_and_rule(glider):
    assert len({glider, sl.Pattern(GLIDER), glider.moved(1, 0).moved(-1, 0)}) == 1
    block = sl.Pattern(reference.BLOCK)
    assert block.advanced(1) == block
    assert block.advanced(FAR + 1) in {block}
    assert glider.with_rule("B36/S23") != glider
    assert glider.with_rule("B36/S23").has_same_cells(glider)
    assert not glider.has_same_cells(glider.moved(1, 0))
    assert glider != GLIDER


@pytest.mark.parametrize(("rule", "kinds"), [("B0/S2", 2), ("B0/S8", 1), ("BriansBrain", 1)])
def test_the_generation_counts_only_where_the_background_flashes(rule, kinds):
    patterns = [sl.Pattern(GLIDER, rule=rule).with_generation(n) for n in range(4)]
    assert len(set(patterns)) == kinds
    assert (patterns[1] == patterns[3], patterns[0] == patterns[1]) == (True, kinds == 1)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickles_keep_everything(glider, protocol):
    pattern = glider.with_rule("B36/S23").moved(FAR, -3).with_generation(FAR)
    for duplicate in pickle.loads(pickle.dumps(pattern, protocol)), copy.deepcopy(pattern):
        assert (duplicate, duplicate.generation) == (pattern, FAR)


def test_a_notebook_gets_a_picture(glider):
    png = glider._repr_png_()
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    assert png[29:33] == struct.pack(">I", zlib.crc32(png[12:29]))
    assert sl.Universe(glider)._repr_png_() == png != glider.advanced(1)._repr_png_()
