"""Tests that each invalid argument raises an error whose message names the problem."""

import pytest

import sparselife as sl

GLIDER = sl.Pattern("bo$2bo$3o!")
FIELD = sl.Map((0, 0, 4, 4))

WRONG_VALUES = [
    (lambda: sl.Pattern("bo$2b?o!"), "line 1, column 6"),
    (lambda: sl.Pattern(rule="B39/S23"), "B39/S23"),
    (lambda: sl.Pattern([(0, 0), (2**63, 0)]), "cell 1 is beyond 64-bit"),
    (lambda: sl.Pattern.built_in("slider"), "choose from .*glider"),
    (lambda: GLIDER.advanced(-1), "generations must be at least 0, not -1"),
    (lambda: GLIDER.advanced(1, timeout=-1), "timeout must be at least 0"),
    (lambda: GLIDER.advanced(1, timeout=float("nan")), "timeout .* not nan"),
    (lambda: GLIDER.moved(2**5000, 0), "`depth` limit"),
    (lambda: GLIDER.oriented("upward"), "choose from .*flip-x"),
    (lambda: GLIDER.with_rule("B3/S23:T2,2"), "grid"),
    (lambda: GLIDER | GLIDER.with_rule("B36/S23"), "different rules"),
    (lambda: GLIDER[::2, :], "slice of x cannot have a step"),
    (lambda: GLIDER.to_numpy((0, 0, -1, 1)), "width of bounds must be at least 0"),
    (lambda: GLIDER.save("glider.doc"), "glider.doc: the extension"),
    (lambda: GLIDER.with_states({(0, 0): 256}), "state of cell 0 must be at most 255"),
    (lambda: GLIDER.grown(-1), "radius must be at least 0"),
    (lambda: GLIDER.with_rule("B3/S23:T9,9").shape_key(), "bounded grid"),
    (lambda: GLIDER.selected(0), "a state must be at least 1"),
    (lambda: sl.Pattern("o!", read_as="list"), "choose from .*coordinates"),
    (lambda: sl.Pattern.soup((0, 0, 4, 4), seed=1, density=2), "density must be from 0 to 1"),
    (lambda: sl.Universe(engine="steam"), "choose from .*tiles"),
    (lambda: sl.Universe(GLIDER, engine="dense"), "needs a grid"),
    (lambda: sl.Universe(threads=0), "threads must be at least 1"),
    (lambda: sl.Universe(memory=2**64), "memory must be at most"),
    (lambda: sl.Universe(limits={"size": 1}), "choose from .*cells"),
    (lambda: sl.Universe(GLIDER.advanced(5)).advance_to(4), "at least 5, not 4"),
    (lambda: sl.Universe().__setitem__((0, 0), 2), "True or False, not 2"),
    (lambda: sl.capture(["XXX", "XO"]), "row 2 has 2 marks"),
    (lambda: sl.capture([["X", "XO"]]), r"rows\[0\]\[1\]"),
    (lambda: sl.Map((0, 0, 0, 4)), "width of bounds must be at least 1"),
    (lambda: sl.Map((1, 0, 2**63, 4)), "bounds reaches beyond"),
    (lambda: FIELD[4, 0], r"\(4, 0\) is outside"),
    (lambda: FIELD.__setitem__((slice(2, 5), 0), "X"), "outside"),
    (lambda: FIELD.count("Y"), "'Y'"),
    (lambda: sl.find(GLIDER, sl.Pattern()), "no cells|empty"),
    (lambda: sl.identify(GLIDER, period=0), "period must be at least 1"),
    (lambda: sl.draw(GLIDER, size=(0, 5)), "width of size must be at least 1"),
    (lambda: sl.draw(GLIDER, zoom=2**15), "zoom must be at most 32767"),
    (lambda: sl.draw(GLIDER, region=(1, 0, 2**63, 4)), "region reaches beyond"),
    (lambda: sl.draw(GLIDER, theme="blue"), '"dark" or "light"'),
    (lambda: sl.draw(GLIDER, region=(0, 0, 4, 4), ignore_ships=True), "no effect"),
    (lambda: sl.animate(GLIDER, region=(0, 0, 4, 4), ignore_ships=True), "no effect"),
    (lambda: sl.animate(GLIDER, frames=0), "frames must be at least 1"),
    (lambda: sl.animate(GLIDER, step=-1), "step must be at least 0"),
    (lambda: sl.animate(GLIDER, frame_time=10**400), "0.01 to 655 seconds"),
    (lambda: sl.animate(GLIDER, velocity=(1, 1, 0)), "period of velocity must be at least 1"),
    (lambda: sl.animate(GLIDER, velocity=(1, 1, 4), follow=True), "not both"),
    (lambda: sl.census("s", -1), "soups must be at least 0"),
    (lambda: sl.census("s", range(0, 9, 2)), "step"),
    (lambda: sl.census("s", range(9, 0)), "stop of soups must be at least 9"),
    (lambda: sl.census("s", 1, symmetry="C3"), "choose from .*C2_1"),
    (lambda: sl.census("s", 1, rule="B3/S23:T64,64"), "T64,64"),
    (lambda: sl.census("s", 1, shard_size=0), "shard_size must be at least 1"),
]

WRONG_TYPES = [
    (lambda: sl.Pattern(5), "source must be text or"),
    (lambda: sl.Pattern([(1, 2, 3)]), "cell 0 must be a pair"),
    (lambda: sl.Pattern([(1, 2.0)]), "y of cell 0 must be an int, not float"),
    (lambda: sl.Pattern.open(None), "path must be"),
    (lambda: GLIDER.advanced(1e9), "generations must be an int, not float"),
    (lambda: GLIDER.advanced(1, timeout="1s"), "timeout must be a number"),
    (lambda: GLIDER.with_states([(0, 0)]), r"cell 0 must be given as \(\(x, y\), state\)"),
    (lambda: GLIDER.with_rule(30), "rule must be a str or a Pattern, not int"),
    (lambda: GLIDER.with_name(5), "name must be a str"),
    (lambda: GLIDER.with_comments([5]), r"comments\[0\] must be a str"),
    (lambda: sl.Pattern("o!", rules=[None]), r"rules\[0\] must be a str or a path"),
    (lambda: GLIDER[0], "index must be a pair"),
    (lambda: sl.Universe("bo$2bo$3o!"), "pattern must be a Pattern, not str"),
    (lambda: sl.Universe(limits=5), "limits must be a mapping"),
    (lambda: sl.capture("XOX"), "rows must be a list of rows, not str"),
    (lambda: sl.capture([[0, 1]]), r"rows\[0\]\[0\] must be a str, not int"),
    (lambda: sl.advance_all(GLIDER, 1), "an iterable of patterns, not Pattern"),
    (lambda: sl.settle_all([GLIDER, "3o!"]), r"patterns\[1\] must be a Pattern, not str"),
    (lambda: sl.read_all("all.rle", on_error="skip"), "on_error must be callable"),
    (lambda: sl.find(GLIDER, GLIDER, dead=1), "dead must be a Pattern"),
    (lambda: sl.draw("glider"), "pattern must be a Pattern, not str"),
    (lambda: sl.draw(GLIDER, size=200), "size must be two ints"),
    (lambda: sl.animate(GLIDER, velocity=(1, 1)), "velocity must be three ints"),
    (lambda: sl.animate(GLIDER, frame_time="1s"), "frame_time must be a number of seconds"),
    (lambda: sl.ShapeKey(), "made by `Pattern.shape_key`"),
    (lambda: sl.Matches(), "made by `find`"),
    (lambda: sl.census(7, 1), "seed must be a str"),
    (lambda: sl.census("s", 1, executor=4), "executor must be"),
    (lambda: sl.census("s", 1, progress=True), "progress must be callable"),
]


@pytest.mark.parametrize(("call", "message"), WRONG_VALUES + WRONG_TYPES)
def test_bad_input_is_a_value_error_that_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call()
    assert isinstance(caught.value, sl.Error)
    assert isinstance(caught.value, TypeError) == ((call, message) in WRONG_TYPES)
