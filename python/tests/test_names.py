"""Tests a pattern's metadata: its name, author and comments."""

import copy
import pickle

import pytest

import sparselife as sl

HEADING = "#N Glider\n#O Richard K. Guy\n#C The smallest ship.\n#C Période 4\n"
METADATA = ("Glider", "Richard K. Guy", ("The smallest ship.", "Période 4"))
NO_METADATA = (None, None, ())


def metadata_of(pattern):
    return pattern.name, pattern.author, pattern.comments


@pytest.fixture
def named():
    return sl.Pattern(HEADING + "x = 3, y = 3\nbo$2bo$3o!")


@pytest.mark.parametrize("name", ["b.rle", "b.mc", "b.json", "b.cells"])
def test_opening_and_saving_keeps_metadata(tmp_path, name):
    (tmp_path / "a.rle").write_text(HEADING + "x = 3, y = 3\nbo$2bo$3o!", "utf-8")
    sl.Pattern.open(tmp_path / "a.rle").save(tmp_path / name)
    assert metadata_of(sl.Pattern.open(tmp_path / name)) == METADATA


def test_rle_has_standard_metadata_lines(named):
    assert HEADING + "x = 3, y = 3" in named.to_rle()


def test_a_format_that_cannot_hold_metadata_warns(tmp_path, named):
    with pytest.warns(sl.FileWarning, match="name, author and comments"):
        named.save(tmp_path / "a.csv")


def edited_and_run(pattern):
    universe = sl.Universe(pattern)
    universe[9, 9] = True
    universe |= sl.Pattern("2o!").with_name("Domino").moved(20, 0)
    universe.advance(4)
    return universe


SAME_PATTERN = {
    "advanced": lambda pattern: pattern.advanced(4),
    "moved": lambda pattern: pattern.moved(10**30, 1).oriented("flip-x"),
    "sliced": lambda pattern: pattern[1:, :],
    "sliced to nothing": lambda pattern: pattern[50:, :],
    "relabelled": lambda pattern: (
        pattern.with_rule("LifeHistory").without_markings().with_generation(3)
    ),
    "edited": lambda pattern: pattern.with_states({(9, 9): 1}),
    "constructed": lambda pattern: sl.Pattern(pattern, rule="HighLife"),
    "copied": copy.deepcopy,
    "pickled": lambda pattern: pickle.loads(pickle.dumps(pattern)),
    "snapshot": lambda pattern: edited_and_run(pattern).to_pattern(),
    "window": lambda pattern: edited_and_run(pattern)[0:3, 0:3],
    "pickled universe": lambda pattern: pickle.loads(
        pickle.dumps(sl.Universe(pattern))
    ).to_pattern(),
    "ash": lambda pattern: sl.settle(pattern).pattern,
    "rest": lambda pattern: sl.objects(pattern).rest,
    "replaced": lambda pattern: sl.find(pattern, pattern.with_name("Needle")).replaced(
        sl.Pattern("o!")
    ),
}


@pytest.mark.parametrize("change", SAME_PATTERN.values(), ids=SAME_PATTERN)
def test_derived_patterns_keep_metadata(named, change):
    assert metadata_of(change(named)) == METADATA


def test_a_new_pattern_has_no_metadata(named, glider):
    for new in glider, named | named.moved(9, 0), sl.components(named)[0]:
        assert metadata_of(new) == NO_METADATA


def test_a_built_in_pattern_has_its_name():
    assert sl.Pattern.built_in("gosper-gun").name == "Gosper glider gun"


def test_metadata_is_set_and_cleared(named, glider):
    made = glider.with_name("Glider").with_author("Richard\nK. Guy")
    assert metadata_of(made.with_comments(METADATA[2])) == METADATA
    assert metadata_of(made.with_comments("\n".join(METADATA[2]))) == METADATA
    assert metadata_of(named.with_name(None).with_author("").with_comments("")) == NO_METADATA
    assert (metadata_of(named), metadata_of(glider)) == (METADATA, NO_METADATA)


def test_metadata_does_not_affect_equality(named, glider):
    assert named == glider
    assert hash(named) == hash(glider)
