"""A pattern's name, author and comments."""

import copy
import pickle

import pytest

import sparselife as sl

HEADING = "#N Glider\n#O Richard K. Guy\n#C The smallest ship.\n#C Période 4\n"
TEXT = ("Glider", "Richard K. Guy", ("The smallest ship.", "Période 4"))
NO_TEXT = (None, None, ())


def text_of(pattern):
    return pattern.name, pattern.author, pattern.comments


@pytest.fixture
def named():
    return sl.Pattern(HEADING + "x = 3, y = 3\nbo$2bo$3o!")


@pytest.mark.parametrize("name", ["b.rle", "b.mc", "b.json", "b.cells"])
def test_opening_and_saving_keeps_them(tmp_path, name):
    (tmp_path / "a.rle").write_text(HEADING + "x = 3, y = 3\nbo$2bo$3o!", "utf-8")
    sl.Pattern.open(tmp_path / "a.rle").save(tmp_path / name)
    assert text_of(sl.Pattern.open(tmp_path / name)) == TEXT


def test_rle_has_them_as_others_write_them(named):
    assert HEADING + "x = 3, y = 3" in named.to_rle()


def test_a_format_that_cannot_hold_them_warns(tmp_path, named):
    with pytest.warns(sl.FileWarning, match="name, author and comments"):
        named.save(tmp_path / "a.csv")


def edited_and_run(pattern):
    universe = sl.Universe(pattern)
    universe[9, 9] = True
    universe |= sl.Pattern("2o!").with_name("Domino").moved(20, 0)
    universe.advance(4)
    return universe


SAME_PATTERN = {
    "advanced": lambda it: it.advanced(4),
    "moved": lambda it: it.moved(10**30, 1).oriented("flip-x"),
    "sliced": lambda it: it[1:, :],
    "sliced to nothing": lambda it: it[50:, :],
    "relabelled": lambda it: it.with_rule("LifeHistory").without_markings().with_generation(3),
    "edited": lambda it: it.with_states({(9, 9): 1}),
    "constructed": lambda it: sl.Pattern(it, rule="HighLife"),
    "copied": copy.deepcopy,
    "pickled": lambda it: pickle.loads(pickle.dumps(it)),
    "snapshot": lambda it: edited_and_run(it).to_pattern(),
    "window": lambda it: edited_and_run(it)[0:3, 0:3],
    "pickled universe": lambda it: pickle.loads(pickle.dumps(sl.Universe(it))).to_pattern(),
    "ash": lambda it: sl.settle(it).pattern,
    "rest": lambda it: sl.objects(it).rest,
    "replaced": lambda it: sl.find(it, it.with_name("Needle")).replaced(sl.Pattern("o!")),
}


@pytest.mark.parametrize("change", SAME_PATTERN.values(), ids=SAME_PATTERN)
def test_they_stay_with_the_same_pattern(named, change):
    assert text_of(change(named)) == TEXT


def test_a_new_pattern_has_none(named, glider):
    for new in glider, named | named.moved(9, 0), sl.components(named)[0]:
        assert text_of(new) == NO_TEXT


def test_a_built_in_pattern_has_its_name():
    assert sl.Pattern.built_in("gosper-gun").name == "Gosper glider gun"


def test_they_are_set_and_cleared(named, glider):
    made = glider.with_name("Glider").with_author("Richard\nK. Guy")
    assert text_of(made.with_comments(TEXT[2])) == TEXT
    assert text_of(made.with_comments("\n".join(TEXT[2]))) == TEXT
    assert text_of(named.with_name(None).with_author("").with_comments("")) == NO_TEXT
    assert (text_of(named), text_of(glider)) == (TEXT, NO_TEXT)


def test_they_do_not_count_in_equality(named, glider):
    assert named == glider
    assert hash(named) == hash(glider)
