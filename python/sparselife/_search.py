"""Cutting a search into shards, and adding them up as they come."""

import math
import os
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

from . import _arguments, _native
from ._arguments import U64_MAX, Path
from ._census import Census
from ._checkpoint import Checkpoint
from ._errors import Error
from ._pattern import LIFE

# The first soup, and the one after the last.
Span = tuple[int, int]

# The crate judges whether a rule explodes by a search's first 32 soups, if there are more to come.
TRIAL = 33
# An executor does not tell its size. This keeps thousands of cores busy, and bounds the memory.
MOST_PENDING = 4096
LARGEST_SHARD = 100_000


def census(
    seed: str,
    soups: int | range,
    *,
    rule: str = LIFE,
    symmetry: str = "C1",
    executor: Executor | None = None,
    file: Path | None = None,
    shard_size: int | None = None,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Census:
    """Settles Catagolue's soups for `seed`, and counts what they leave.

    `soups` is how many, from number 0, or a `range` of numbers. The result never depends on the
    arguments below.

    executor: Any `concurrent.futures.Executor`, to be given the shards. It is left running.
    file: Where progress is saved, as the search goes and when it ends, however it ends. Soups that
        the file has are not done again, and the result includes them all. Searches of
        different soups may share a file.
    shard_size: The soups in a shard. By default it grows with their number.
    threads: The most for one shard. The default is every core, or one under an executor.
    progress: Called after each shard, on this thread, with the number of soups in the census.

    >>> next(iter(census("k_abc", 100).counts))
    'xs4_33'
    """
    result = Census(seed, rule=rule, symmetry=symmetry)
    total, (start, end) = result._inner, _span(soups)
    size, threads = _arguments.amount("shard_size", shard_size, 1), _arguments.threads(threads)
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise _arguments.wrong_type("executor", "a concurrent.futures.Executor", executor)
    if progress is not None and not callable(progress):
        raise _arguments.wrong_type("progress", "callable", progress)
    checkpoint = None if file is None else Checkpoint(_arguments.path("file", file), total)

    def after_shard() -> None:
        if checkpoint is not None:
            checkpoint.save_if_due()
        if progress is not None:
            progress(total.soups())

    try:
        # Here, so that a rule is refused just when a search in one piece would refuse it.
        if end - start >= TRIAL:
            total.search((start, start + TRIAL), threads or (None if executor is None else 1))
        missing = total.missing((start, end))
        if executor is None:
            size = size or LARGEST_SHARD // 2 * (threads or os.cpu_count() or 1)
            for shard in _cut(missing, size):
                total.search_shard(shard, threads)
                after_shard()
        else:
            shards = _cut(missing, size or _usual_size(missing))
            _share(executor, shards, threads or 1, total, after_shard)
    finally:
        if checkpoint is not None:
            checkpoint.close()
    return result


def _span(soups: int | range) -> Span:
    if not isinstance(soups, range):
        return 0, _arguments.integer("soups", soups, 0, U64_MAX)
    if soups.step != 1:
        raise Error("the range of soups cannot have a step")
    start = _arguments.integer("the start of soups", soups.start, 0, U64_MAX)
    return start, _arguments.integer("the stop of soups", soups.stop, start, U64_MAX)


def _usual_size(missing: list[Span]) -> int:
    """The square root weighs the fixed cost of each shard against the wait for the last."""
    soups = sum(end - start for start, end in missing)
    return min(max(10 * math.isqrt(soups), 1), LARGEST_SHARD)


def _cut(missing: list[Span], size: int) -> Iterator[Span]:
    for start, end in missing:
        for first in range(start, end, size):
            yield first, min(first + size, end)


def _share(
    executor: Executor,
    shards: Iterator[Span],
    threads: int,
    total: _native.Census,
    after_shard: Callable[[], None],
) -> None:
    """Has `executor` do the shards. Whether a lost one is run again is up to it."""
    recipe = total.seed(), total.rule(), total.symmetry()
    # Dask takes equal calls for one task, so to cancel a shard would cancel another search's too.
    search_id = uuid.uuid4().hex
    pending: set[Future[Census]] = set()
    # `concurrent.futures.wait` would pass over every pending future for each one that ends.
    ended: SimpleQueue[Future[Census]] = SimpleQueue()
    try:
        while True:
            for shard in islice(shards, MOST_PENDING - len(pending)):
                future = executor.submit(search_shard, *recipe, shard, threads, search_id)
                pending.add(future)
                future.add_done_callback(ended.put)
            if not pending:
                return
            future = _next_ended(ended)
            pending.remove(future)
            total.merge(future.result()._inner)
            after_shard()
    finally:
        # After a failure or Ctrl-C: call off what has not begun, and keep what is finished.
        for future in pending:
            if not future.cancel() and future.done() and future.exception() is None:
                total.merge(future.result()._inner)


def _next_ended(ended: "SimpleQueue[Future[Census]]") -> "Future[Census]":
    while True:
        # On Windows, Ctrl-C cannot end a wait that has no timeout.
        with suppress(Empty):
            return ended.get(timeout=0.1)


def search_shard(
    seed: str, rule: str, symmetry: str, shard: Span, threads: int, _search_id: str = ""
) -> Census:
    """A worker's task. It has no side effects, so it is safe to run twice."""
    part = Census(seed, rule=rule, symmetry=symmetry)
    part._inner.search_shard(shard, threads)
    return part
