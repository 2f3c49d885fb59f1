"""The `census` function, which runs a soup search.

A soup is a random pattern, made from a seed and a number as the online census Catagolue makes it.
The search is split into shards, which are ranges of soup numbers. Shards run in this process or on
an executor, and each result is merged into the total as it arrives.
"""

import math
import os
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

from . import _arguments, _native
from ._arguments import Path
from ._census import Census
from ._checkpoint import Checkpoint
from ._errors import Error
from ._pattern import LIFE

# A half-open range of soup numbers: (start, end).
Span = tuple[int, int]

# The number of soups that are run first to check whether the rule is explosive, which means that
# its soups keep growing instead of settling. The Rust library decides from the first 32 soups, but
# only if at least one more follows them.
TRIAL_SOUPS = 33
# An executor does not report its number of workers. This many submitted shards can keep thousands
# of cores busy, while memory stays bounded.
MAX_PENDING_SHARDS = 4096
# The largest default shard size under an executor.
MAX_SHARD_SOUPS = 100_000
# Without an executor, the default shard has this many soups for each thread.
LOCAL_SHARD_SOUPS_PER_THREAD = MAX_SHARD_SOUPS // 2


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
    """Runs Catagolue's random soups for `seed`, and counts the objects that they settle into.

    `soups` is either a count, which starts at soup 0, or a `range` of soup numbers. `symmetry` is
    the kind of soup, by Catagolue's name. The arguments below control how the work is done, and
    never change what a soup contributes.

    executor: A `concurrent.futures.Executor` that runs the shards, which are ranges of soups. It is
        not shut down afterward.
    file: The file that progress is saved to, both during the search and when it ends for any
        reason. Soups that are already in the file are not run again, and the result includes all of
        them. Searches of different soups may share a file.
    shard_size: The number of soups in a shard. Under an executor, the default grows with the size
        of the search.
    threads: The maximum number of threads for one shard. The default is every core, or one thread
        under an executor.
    progress: A function that is called on this thread after each shard, with the number of soups in
        the census so far.

    The most common object is the block:

    >>> next(iter(census("k_abc", 100).counts))
    'xs4_33'
    """
    result = Census(seed, rule=rule, symmetry=symmetry)
    total = result._inner
    start, end = _soup_range(soups)
    shard_size = _arguments.optional_u64("shard_size", shard_size, minimum=1)
    threads = _arguments.threads(threads)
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
        # Shards never reject an explosive rule. Running the first soups here rejects exactly the
        # rules that an unsharded search would reject.
        if end - start >= TRIAL_SOUPS:
            trial_threads = threads or (None if executor is None else 1)
            total.search((start, start + TRIAL_SOUPS), trial_threads)
        missing = total.missing((start, end))
        if executor is None:
            if shard_size is None:
                shard_size = LOCAL_SHARD_SOUPS_PER_THREAD * (threads or os.cpu_count() or 1)
            for shard in _split_into_shards(missing, shard_size):
                total.search_shard(shard, threads)
                after_shard()
        else:
            shards = _split_into_shards(missing, shard_size or _default_shard_size(missing))
            _run_on_executor(executor, shards, threads or 1, total, after_shard)
    finally:
        if checkpoint is not None:
            checkpoint.close()
    return result


def _soup_range(soups: int | range) -> Span:
    if not isinstance(soups, range):
        return 0, _arguments.u64("soups", soups)
    if soups.step != 1:
        raise Error("the range of soups cannot have a step")
    start = _arguments.u64("the start of soups", soups.start)
    return start, _arguments.u64("the stop of soups", soups.stop, minimum=start)


def _default_shard_size(missing: list[Span]) -> int:
    """Returns a shard size that grows with the square root of the number of soups.

    Small shards pay their fixed cost more often, and large shards leave workers idle while the last
    one finishes. The square root balances the two.
    """
    soups = sum(end - start for start, end in missing)
    return min(max(10 * math.isqrt(soups), 1), MAX_SHARD_SOUPS)


def _split_into_shards(missing: list[Span], size: int) -> Iterator[Span]:
    for start, end in missing:
        for first in range(start, end, size):
            yield first, min(first + size, end)


def _run_on_executor(
    executor: Executor,
    shards: Iterator[Span],
    threads: int,
    total: _native.Census,
    after_shard: Callable[[], None],
) -> None:
    """Runs the shards on `executor`, and merges each result into `total`.

    A shard whose worker dies is run again only if the executor itself retries it.
    """
    settings = total.seed(), total.rule(), total.symmetry()
    # Dask's executor merges identical calls into one task. Without a unique argument, canceling a
    # shard would also cancel the same shard of another search.
    search_id = uuid.uuid4().hex
    pending: set[Future[Census]] = set()
    # A queue is used because `concurrent.futures.wait` scans every pending future on each call.
    finished: SimpleQueue[Future[Census]] = SimpleQueue()
    try:
        while True:
            for shard in islice(shards, MAX_PENDING_SHARDS - len(pending)):
                future = executor.submit(search_shard, *settings, shard, threads, search_id)
                pending.add(future)
                future.add_done_callback(finished.put)
            if not pending:
                return
            future = _next_finished(finished)
            pending.remove(future)
            total.merge(future.result()._inner)
            after_shard()
    finally:
        # After a failure or Ctrl-C: cancel the waiting shards, and keep the finished ones.
        for future in pending:
            if not future.cancel() and future.done() and future.exception() is None:
                total.merge(future.result()._inner)


def _next_finished(finished: "SimpleQueue[Future[Census]]") -> "Future[Census]":
    while True:
        # On Windows, Ctrl-C cannot end a wait that has no timeout.
        with suppress(Empty):
            return finished.get(timeout=0.1)


def search_shard(
    seed: str, rule: str, symmetry: str, shard: Span, threads: int, _search_id: str = ""
) -> Census:
    """Runs one shard on a worker. It has no side effects, so it is safe to run twice.

    Executors pickle this function by name, so its name and module must not change. `_search_id`
    only makes the calls of different searches distinct.
    """
    part = Census(seed, rule=rule, symmetry=symmetry)
    part._inner.search_shard(shard, threads)
    return part
