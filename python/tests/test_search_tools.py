"""Tests the helpers for search scripts: subsets, `grown`, `envelope`, `dead` and shape keys."""

import pickle
from itertools import product

import pytest
import reference
from reference import BLOCK

import sparselife as sl


def test_subsets(glider):
    part = glider[1:, :]
    assert part.is_subset(glider)
    assert part <= glider <= glider
    assert glider >= part
    assert not glider <= part
    assert not glider.moved(1, 0).is_subset(glider)


@pytest.mark.parametrize("radius", [0, 1, 11])
def test_growing(glider, radius):
    steps = product(range(-radius, radius + 1), repeat=2)
    expected = set().union(*(reference.moved(reference.GLIDER, *step) for step in steps))
    assert set(glider.grown(radius)) == expected


def test_the_envelope_has_every_generation(glider):
    assert set(glider.envelope(9)) == set().union(*map(reference.glider_at, range(10)))


def test_a_match_with_dead_cells():
    block = sl.Pattern(BLOCK)
    blocks = block | block.moved(3, 0) | block.moved(10, 0)
    assert sl.find(blocks, block).count == 3
    alone = pickle.loads(pickle.dumps(sl.find(blocks, block, dead=block.grown(2))))
    assert [match.x for match in alone] == [10]


def test_keys_are_equal_exactly_when_shapes_are():
    square = list(product(range(3), repeat=2))
    sets = [{cell for n, cell in enumerate(square) if bits >> n & 1} for bits in range(1, 512)]
    pairs = {(sl.Pattern(cells).shape_key(), reference.shape(cells)) for cells in sets}
    keys, shapes = map(set, zip(*pairs, strict=True))
    assert len(pairs) == len(keys) == len(shapes)


def test_a_key_has_its_rule_and_pickles(glider):
    key = glider.shape_key()
    assert pickle.loads(pickle.dumps(key)) in {glider.oriented("flip-x").moved(9, 4).shape_key()}
    assert glider.with_rule("B36/S23").shape_key() != key != glider
    assert repr(key) == "<ShapeKey B3/S23, population 5>"
