"""Advancing and settling many patterns at once."""

from collections.abc import Iterable

from . import _arguments, _native
from ._analysis import analyzer, ash
from ._pattern import Pattern, unwrap_each, wrap
from ._reports import Ash


def advance_all(
    patterns: Iterable[Pattern],
    generations: int,
    *,
    threads: int | None = None,
    timeout: float | None = None,
) -> list[Pattern]:
    """Each of the patterns so many generations later, in order. Their rules may differ.

    `threads` is the most to use, and by default every core. `timeout` is for the whole run, which
    starts once all the patterns are taken. If one fails, the error gives its index.

    >>> [len(row) for row in advance_all([Pattern("2o!"), Pattern("3o!"), Pattern("4o!")], 10)]
    [0, 3, 6]
    """
    generations = _arguments.integer("generations", generations, 0)
    options = _arguments.threads(threads), _arguments.timeout(timeout)
    return list(map(wrap, _native.advance_all(list(unwrap_each(patterns)), generations, *options)))


def settle_all(
    patterns: Iterable[Pattern],
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    threads: int | None = None,
    timeout: float | None = None,
) -> list[Ash | None]:
    """What `settle` gives for each of the patterns, in order, or None where it gives up.

    The limits are for each pattern, as in `settle`, and the rest is as in `advance_all`. If only
    the totals of the objects are wanted, `Census.of_patterns` is faster.

    >>> [ash.counts for ash in settle_all([Pattern("2o!"), Pattern("4o!")])]
    [{}, {'xs6_696': 1}]
    """
    settler = analyzer(timeout, max_generations, max_growth, threads)
    found = settler.settle_all(list(unwrap_each(patterns)))
    return [None if facts is None else ash(facts) for facts in found]
