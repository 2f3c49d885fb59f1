"""Advancing and settling many patterns at once."""

from collections.abc import Iterable

from . import _arguments, _native
from ._analysis import make_analyzer, make_ash
from ._pattern import Pattern, unwrap_each, wrap
from ._reports import Ash


def advance_all(
    patterns: Iterable[Pattern],
    generations: int,
    *,
    threads: int | None = None,
    timeout: float | None = None,
) -> list[Pattern]:
    """Returns a list of the patterns, each advanced by `generations`. Their rules may differ.

    `threads` is the maximum number of threads; by default every core is used. `timeout` is in
    seconds and covers the whole run, which starts after `patterns` has been read to its end. If a
    pattern fails, the error gives its index.

    >>> [len(row) for row in advance_all([Pattern("2o!"), Pattern("3o!"), Pattern("4o!")], 10)]
    [0, 3, 6]
    """
    generations = _arguments.integer("generations", generations, minimum=0)
    threads = _arguments.threads(threads)
    timeout = _arguments.timeout(timeout)
    results = _native.advance_all(list(unwrap_each(patterns)), generations, threads, timeout)
    return list(map(wrap, results))


def settle_all(
    patterns: Iterable[Pattern],
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    threads: int | None = None,
    timeout: float | None = None,
) -> list[Ash | None]:
    """Settles each pattern, and returns a list with its `Ash`, or None if `settle` would give up.

    `max_generations` and `max_growth` apply to each pattern, as in `settle`. `threads` and
    `timeout` work as in `advance_all`. If you need only the total count of each object,
    `Census.of_patterns` is faster.

    >>> [ash.counts for ash in settle_all([Pattern("2o!"), Pattern("4o!")])]
    [{}, {'xs6_696': 1}]
    """
    analyzer = make_analyzer(timeout, max_generations, max_growth, threads)
    ash_tuples = analyzer.settle_all(list(unwrap_each(patterns)))
    return [None if ash is None else make_ash(ash) for ash in ash_tuples]
