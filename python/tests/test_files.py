"""Tests saving and opening pattern files, including the errors and warnings."""

import errno
import gzip
import pickle

import pytest
from reference import GLIDER

import sparselife as sl


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.json", "a.rle.gz"])
def test_a_saved_pattern_comes_back(tmp_path, glider, name):
    pattern = glider.with_rule("B36/S23").moved(-70, 9).with_generation(12)
    pattern.save(tmp_path / name)
    opened = sl.Pattern.open(str(tmp_path / name))
    assert (opened, opened.generation) == (pattern, 12)


def test_rle_has_the_standard_syntax(tmp_path, glider):
    assert glider.to_rle().endswith("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n")
    (tmp_path / "misnamed.mc").write_bytes(gzip.compress(b"x = 3, y = 3\r\nbo$2bo$3o!"))
    assert set(sl.Pattern.open(tmp_path / "misnamed.mc")) == GLIDER


def test_a_script_that_adds_cells_is_rejected():
    with pytest.raises(sl.Error, match="PASTE"):
        sl.Pattern("#C [[ PASTE 2o$2o! 9 9 ]]\n3o!")


def test_file_warnings_point_at_the_callers_line(tmp_path, glider):
    with pytest.warns(sl.FileWarning, match="position") as caught:
        glider.moved(5, 5).save(tmp_path / "a.csv")
    assert caught[0].filename == __file__
    assert (tmp_path / "a.csv").read_text() == "0,1,0\n0,0,1\n1,1,1\n"
    with pytest.warns(sl.FileWarning, match="header"):
        assert set(sl.Pattern("x = 1, y = 1\nbo$2bo$3o!")) == GLIDER


def test_a_broken_file_names_the_place_even_after_pickling(tmp_path):
    path = tmp_path / "broken.rle"
    path.write_text("x = 3, y = 3\nbo$2b?o!")
    with pytest.raises(sl.ParseError, match=r"broken.rle: line 2, column 6: .*'\?'") as caught:
        sl.Pattern.open(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.path, error.line, error.column) == (str(path), 2, 6)


@pytest.mark.parametrize(
    "call", [sl.Pattern.open, sl.Map.open, sl.Census.open, sl.Pattern([(0, 0)]).save]
)
def test_a_missing_file_raises_what_open_does(tmp_path, call):
    path = tmp_path / "missing" / "a.rle"
    with pytest.raises(FileNotFoundError) as caught:
        call(path)
    assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, str(path))


def test_limits_apply_to_reading_and_writing(tmp_path, glider):
    path = tmp_path / "a.rle"
    with pytest.raises(sl.LimitError, match="`cells`"):
        glider.save(path, limits={"cells": 4})
    assert not path.exists()
    glider.save(path, limits={"cells": 5})
    with pytest.raises(sl.LimitError, match="`cells`"):
        sl.Pattern.open(path, limits={"cells": 4})


def test_errors_advise_in_terms_of_python(tmp_path, glider):
    with pytest.raises(sl.LimitError, match=r'give `limits=\{"cells": N\}`$'):
        glider.save(tmp_path / "a.rle", limits={"cells": 4})
    with pytest.raises(sl.ParseError, match="take `marks=`"):
        sl.capture(["X0X"])


def test_an_ambiguous_file_is_read_as_its_error_advises(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("0 1\n1 0\n1 1")
    with pytest.raises(sl.ParseError, match='`read_as="grid"`'):
        sl.Pattern.open(path)
    assert set(sl.Pattern.open(path, read_as="grid")) == {(1, 0), (0, 1), (0, 2), (1, 2)}
    assert set(sl.Pattern(path.read_text(), read_as="coordinates")) == {(0, 1), (1, 0), (1, 1)}


def test_opening_a_file_warns_at_the_callers_line(tmp_path):
    (tmp_path / "a.rle").write_text("x = 1, y = 1\nbo$2bo$3o!")
    with pytest.warns(sl.FileWarning, match="header") as caught:
        sl.Pattern.open(tmp_path / "a.rle")
    assert caught[0].filename == __file__


def test_a_file_of_several_patterns_is_not_replaced(tmp_path):
    path = tmp_path / "all.rle"
    text = "x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!\n"
    path.write_text(text)
    with pytest.warns(sl.FileWarning, match="another pattern"):
        first = sl.Pattern.open(path)
    with pytest.raises(sl.Error, match="not replaced"):
        first.moved(1, 1).save(path)
    assert path.read_text() == text
