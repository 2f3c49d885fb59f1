"""Tests finding and replacing one pattern in another."""

import pickle
from itertools import islice

import pytest
import reference
from reference import BLOCK, GLIDER

import sparselife as sl

block = sl.Pattern(BLOCK)


def blocks(doublings):
    """Returns a square of 4^doublings blocks, four cells apart."""
    square = block
    for n in range(doublings):
        square |= square.moved(4 << n, 0)
        square |= square.moved(0, 4 << n)
    return square


def test_options_find_other_orientations_and_phases(glider):
    flipped = {(20 - x, y) for x, y in GLIDER}
    later = reference.moved(reference.advanced(GLIDER, 1), 40, 0)
    haystack = sl.Pattern(GLIDER | flipped | later)
    plain = sl.Match(x=0, y=0, orientation="identity", phase=0)
    assert list(sl.find(haystack, glider)) == [plain]
    turned = sl.Match(x=18, y=0, orientation="flip-x", phase=0)
    assert set(sl.find(haystack, glider, any_orientation=True)) == {plain, turned}
    matches = sl.find(haystack, glider, any_phase=True)
    assert set(matches) == {plain, sl.Match(x=40, y=1, orientation="identity", phase=1)}
    assert set(pickle.loads(pickle.dumps(matches))) == set(matches)


def test_only_a_loose_match_may_be_touched():
    slab = sl.Pattern("3o$3o!")
    assert not sl.find(slab, block)
    assert sorted(match.x for match in sl.find(slab, block, loose=True)) == [0, 1]


def test_matches_are_replaced(glider):
    haystack = sl.Pattern(reference.moved(BLOCK, 10, 20) | GLIDER)
    assert set(sl.find(haystack, block).replaced(sl.Pattern([(0, 0)]))) == GLIDER | {(10, 20)}


def test_every_match_is_listed_once():
    matches = sl.find(blocks(6), block)
    assert len(matches) == 4096
    assert sorted((match.x, match.y) for match in matches) == [
        (x, y) for x in range(0, 256, 4) for y in range(0, 256, 4)
    ]


def test_4_to_the_40_matches_are_counted_and_listed_lazily():
    matches = sl.find(blocks(40), block)
    assert matches
    assert matches.count == 4**40
    assert [(match.x % 4, match.y % 4) for match in islice(matches, 3)] == [(0, 0)] * 3


def test_a_match_beyond_64_bits_makes_iteration_raise():
    matches = sl.find(block | block.moved(10**30, 0), block)
    assert matches.count == 2
    with pytest.raises(sl.Error, match="beyond 64-bit"):
        list(matches)
