"""Tests where rule tables are looked up, and that a pattern keeps its own table."""

import pickle

import pytest
from reference import DRIFT_TABLE, state_picture

import sparselife as sl

RLE = "x = 2, y = 1, rule = Drift\nAB!\n"
# A table that is also named Drift, but moves cells to the left.
LEFTWARD_TABLE = DRIFT_TABLE.replace("a,b,c,b", "a,b,c,c")


def drifts_right(pattern):
    return dict(pattern.advanced(3).states()) == state_picture("...12")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/Drift.rule").write_text(DRIFT_TABLE)
    return tmp_path / "rules"


@pytest.fixture(params=["embedded", "from a folder"])
def drifting(request, folder):
    """A pattern whose rule table no longer exists in any file."""
    pattern = sl.Pattern(RLE + DRIFT_TABLE * (request.param == "embedded"), rules=folder)
    (folder / "Drift.rule").unlink()
    return pattern


def test_a_table_is_found_in_the_file_then_beside_it_then_in_the_folders(tmp_path, folder):
    path = tmp_path / "a.rle"
    path.write_text(RLE)
    assert drifts_right(sl.Pattern.open(path, rules=[tmp_path / "missing", str(folder)]))
    (tmp_path / "Drift.rule").write_text(LEFTWARD_TABLE)
    assert sl.Pattern.open(path, rules=folder).advanced(3).bounds.x == -3
    path.write_text(RLE + DRIFT_TABLE)
    assert drifts_right(sl.Pattern.open(path))


def test_only_a_file_looks_beside_itself(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "a.rle").write_text(RLE)
    assert drifts_right(sl.Pattern.open("a.rle"))
    with pytest.raises(sl.Error, match=r"Drift.* is not known.*`rules=`"):
        sl.Pattern(RLE)


def test_every_way_to_make_a_pattern_takes_folders(folder):
    options = {"rule": "Drift", "rules": folder}
    assert drifts_right(sl.Pattern("AB!", **options))
    assert drifts_right(sl.Pattern([(0, 0)], **options).with_states({(1, 0): 2}))
    assert drifts_right(sl.Pattern.from_states(state_picture("12"), **options))
    assert drifts_right(sl.Pattern.from_numpy([[1, 2]], **options))
    assert drifts_right(sl.Pattern("AB!", rule="WireWorld").with_rule(**options))
    assert sl.Pattern.soup((0, 0, 4, 4), seed=1, **options).rule == "Drift"


def test_a_given_rule_replaces_one_that_cannot_be_found(tmp_path):
    (tmp_path / "a.rle").write_text(RLE)
    pattern = sl.Pattern.open(tmp_path / "a.rle", rule="WireWorld")
    assert (pattern.rule, dict(pattern.states())) == ("WireWorld", state_picture("12"))


def test_a_pickle_and_a_saved_file_hold_the_table(tmp_path, drifting):
    assert drifts_right(pickle.loads(pickle.dumps(drifting)))
    assert drifts_right(pickle.loads(pickle.dumps(sl.Universe(drifting))).to_pattern())
    assert pickle.loads(pickle.dumps(sl.find(drifting, drifting))).count == 1
    assert drifts_right(sl.Pattern(drifting.to_rle()))
    for name in ["a.json", "a.rle", "a.mc"]:
        drifting.save(tmp_path / name)
        assert drifts_right(sl.Pattern.open(tmp_path / name))


def test_a_table_takes_the_place_of_a_built_in_name(folder):
    (folder / "Move.rule").write_text(DRIFT_TABLE)
    assert drifts_right(sl.Pattern("AB!", rule="Move", rules=folder))


def test_a_keyword_that_can_have_no_effect_is_rejected(folder):
    with pytest.raises(sl.Error, match="`rules` has no effect"):
        sl.Pattern([(0, 0)], rules=folder)
    with pytest.raises(sl.Error, match="`read_as` has no effect"):
        sl.Pattern([(0, 0)], read_as="grid")


def test_a_pattern_can_be_passed_as_a_rule(drifting):
    assert sl.Pattern.from_numpy(drifting.to_numpy(), rule=drifting) == drifting
    assert sl.Pattern("AB!", rule=drifting) == drifting


def test_a_pattern_keeps_its_table_on_another_grid(drifting):
    ring = drifting.with_rule("Drift:T6,1")
    assert dict(ring.advanced(2).states()) == {(2, 0): 1, (-3, 0): 2}
    assert ring.with_rule("Drift") == drifting
    with pytest.raises(sl.ParseError, match="Drift:Q"):
        drifting.with_rule("Drift:Q")


def test_a_broken_rule_file_is_named(folder):
    (folder / "Drift.rule").write_text(DRIFT_TABLE + "1,2,9,0\n")
    with pytest.raises(sl.ParseError) as caught:
        sl.Pattern(RLE, rules=folder)
    assert (caught.value.path, caught.value.line) == (str(folder / "Drift.rule"), 9)
