"""Runs the examples in the docstrings and the manual, and checks that the manual is complete."""

import doctest
import inspect
import re
import zipfile
from functools import partial
from pathlib import Path

import dask.distributed
import pytest
import reference

import sparselife as sl

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/python.md").read_text("utf-8")
PUBLIC = {name: getattr(sl, name) for name in sl.__all__}
CLASSES = [name for name in PUBLIC if inspect.isclass(PUBLIC[name])]


def section(heading):
    """Returns the manual's text from `heading` up to the next heading."""
    [text] = re.findall(rf"^##+ {re.escape(heading)}\n(.*?)(?=^##|\Z)", MANUAL, re.M | re.S)
    return text


def script(heading):
    """Returns the code of the only `python` block under `heading`."""
    [code] = re.findall(r"```python\n(.*?)```", section(heading), re.S)
    return code


def names_in_table(heading):
    """Returns the names in the first column of the table under `heading`."""
    first_cells = re.findall(r"^\| (.*?) \|", section(heading), re.M)
    return set(re.findall(r"`(\w+)", " ".join(first_cells)))


def docstring_tests():
    """Returns a doctest for the package's docstring, and for each public item and its members.

    `doctest.testmod` would skip the methods, because they belong to private modules.
    """
    tests = doctest.DocTestFinder(recurse=False).find(sl, globs=PUBLIC)
    for name, item in PUBLIC.items():
        tests += doctest.DocTestFinder().find(item, name, module=False, globs=PUBLIC)
    return [test for test in tests if test.examples]


@pytest.mark.parametrize("test", docstring_tests(), ids=lambda test: test.name)
def test_docstring_example(test, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_every_docstring_example_is_collected():
    sources = [path.read_text("utf-8") for path in Path(sl.__file__).parent.glob("*.py")]
    written = sum(source.count(">>> ") for source in sources)
    assert sum(len(test.examples) for test in docstring_tests()) == written > 10


def test_every_public_class_has_an_example():
    assert [name for name in CLASSES if ">>> " not in PUBLIC[name].__doc__] == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_interactive_examples(page):
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    examples = doctest.DocTestParser().get_doctest("".join(blocks), {}, page, page, 0)
    results = doctest.DocTestRunner().run(examples)
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_reference_lists_every_function():
    assert names_in_table("Functions") == set(PUBLIC) - set(CLASSES)


@pytest.mark.parametrize("name", CLASSES)
def test_the_reference_lists_every_member(name):
    assert f"`{name}`" in MANUAL
    # A dataclass field with no default appears only in the annotations.
    declared = [*vars(PUBLIC[name]), *inspect.get_annotations(PUBLIC[name])]
    members = {member for member in declared if not member.startswith("_")}
    if members:
        assert names_in_table(f"`{name}`") == members


def test_every_script_has_a_test():
    """A new `python` block needs a test below, and its heading in this list."""
    tested = ["Collections", "Two gliders", "Rule files", "Many machines"]
    blocks = re.findall(r"```(\w*)\n(.*?)```", MANUAL, re.S)
    scripts = [code for language, code in blocks if language not in ("pycon", "sh")]
    assert scripts == [script(heading) for heading in tested]


def test_the_collections_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    periods = {"blinker": 2, "pentadecathlon": 15, "pulsar": 3}
    with zipfile.ZipFile("oscillators.zip", "w") as archive:
        for name in periods:
            archive.writestr(f"{name}.rle", sl.Pattern(name).with_name(name).to_rle())
    variables = {"sl": sl}
    exec(script("Collections"), variables)
    printed = capsys.readouterr().out
    for name, period in periods.items():
        assert re.search(rf"^{name} .*period {period}\b", printed, re.M)
    assert variables["third"] == sl.Pattern("pulsar")


def test_the_two_gliders_script_prints_what_the_rust_example_does(capsys):
    exec(script("Two gliders"), {})
    lines = capsys.readouterr().out.splitlines()
    # LifeWiki counts 71 collisions.
    assert sum(int(line.split()[0]) for line in lines) == 71
    assert lines == (ROOT / "examples/collisions.txt").read_text("utf-8").splitlines()


def test_the_rule_files_script(tmp_path, monkeypatch):
    # A small table stands in for Langton's Loops, which this repository does not include.
    monkeypatch.chdir(tmp_path)
    Path("golly/Rules").mkdir(parents=True)
    Path("golly/Rules/Drift.rule").write_text(reference.DRIFT_TABLE)
    Path("Langtons-Loops.rle").write_text("x = 2, y = 1, rule = Drift\nAB!\n")
    variables = {"sl": sl}
    exec(script("Rule files"), variables)
    assert variables["again"] == variables["loops"]
    assert dict(variables["again"].advanced(1).states()) == reference.state_picture(".12")


def test_the_dask_script(tmp_path, monkeypatch, capsys, local_cluster_options, single_run):
    monkeypatch.chdir(tmp_path)
    small_cluster = partial(dask.distributed.LocalCluster, **local_cluster_options)
    monkeypatch.setattr(dask.distributed, "LocalCluster", small_cluster)
    code = script("Many machines")
    assert code.count("10**6") == 1
    exec(code.replace("10**6", str(single_run.soups)), {"__name__": "__main__"})
    assert capsys.readouterr().out == f"{single_run.counts['xs4_33']}\n"
    assert sl.Census.open("k_abc.json") == single_run
