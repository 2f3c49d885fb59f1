"""Tests reading files that hold several patterns."""

import zipfile

import pytest
import reference
from reference import BLOCK, GLIDER

import sparselife as sl

ROW = reference.picture("OOO")
SEVERAL = """\
#N Bar
x = 3, y = 1
3o!
#N Broken
x = 1, y = 1
?!
#N Block
x = 2, y = 2, rule = B36/S23
2o$2o!
"""


@pytest.fixture
def several(tmp_path):
    path = tmp_path / "several.rle"
    path.write_text(SEVERAL)
    return path


def test_a_broken_pattern_warns_and_the_rest_are_read(several):
    with pytest.warns(sl.FileWarning, match=r"pattern 2 \(Broken\) is left out.*line 6") as caught:
        patterns = list(sl.read_all(several))
    assert [warning.filename for warning in caught] == [__file__]
    assert [(pattern.name, pattern.rule, set(pattern)) for pattern in patterns] == [
        ("Bar", "B3/S23", ROW),
        ("Block", "B36/S23", BLOCK),
    ]


def test_errors_can_be_collected_as_the_reading_reaches_them(several):
    errors = []
    patterns = sl.read_all(several, rule="B3/S23", on_error=errors.append)
    assert (next(patterns).name, errors) == ("Bar", [])
    assert list(patterns) == [sl.Pattern(BLOCK)]
    assert [(type(error), error.path, error.line) for error in errors] == [
        (sl.ParseError, str(several), 6)
    ]


def test_a_file_with_no_good_pattern_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        sl.read_all(tmp_path / "bad.rle")
    (tmp_path / "bad.rle").write_text("x = 1, y = 1\n?!")
    with pytest.warns(sl.FileWarning), pytest.raises(sl.ParseError, match="line 2"):
        list(sl.read_all(tmp_path / "bad.rle"))


def test_one_pattern_is_picked(several):
    assert set(sl.Pattern.open(several, pick=3)) == BLOCK
    assert set(sl.Pattern.open(several, pick="bar")) == ROW
    with pytest.warns(sl.FileWarning, match="3 patterns.*`pick=`"):
        assert set(sl.Pattern.open(several)) == ROW
    for pick in 0, 2, 4, "Loaf", 1.0:
        with pytest.raises(sl.Error):
            sl.Pattern.open(several, pick=pick)


def test_a_zip_has_its_own_rule_files(tmp_path):
    path = tmp_path / "all.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ships/glider.rle", "x = 3, y = 3\nbo$2bo$3o!")
        archive.writestr("pair.rle", "x = 2, y = 1, rule = Drift\nAB!")
        archive.writestr("Drift.rule", reference.DRIFT_TABLE)
    glider, pair = sl.read_all(path)
    assert set(glider) == set(sl.Pattern.open(path, pick="glider")) == GLIDER
    assert dict(pair.advanced(1).states()) == reference.state_picture(".12")


def test_names_and_apgcodes_with_rules_are_patterns(tmp_path):
    beehive = reference.shape(reference.picture(".OO.", "O..O", ".OO."))
    for pattern in sl.Pattern("beehive"), sl.Pattern.built_in("Beehive"):
        assert (reference.shape(pattern), pattern.name) == (beehive, "beehive")
    for pattern in sl.Pattern("xs6_696/b36s23"), sl.Pattern("beehive", rule="B36/S23"):
        assert (reference.shape(pattern), pattern.rule) == (beehive, "B36/S23")
    (tmp_path / "codes.txt").write_text("xs4_33\nxp2_7/b36s23\n")
    found = [(len(pattern), pattern.rule) for pattern in sl.read_all(tmp_path / "codes.txt")]
    assert found == [(4, "B3/S23"), (3, "B36/S23")]
