"""Tests that Ctrl-C stops long calls.

Each call here would run for years. The signal is sent from another thread, so it can arrive only if
the call releases the GIL.
"""

import signal
import sys
import threading
from concurrent.futures import Executor, Future
from contextlib import contextmanager

import pytest
import reference

import sparselife as sl


@contextmanager
def interrupted(meanwhile=lambda: None):
    """Expects the body to be stopped by Ctrl-C, which another thread sends after `meanwhile()`.

    That thread can run only once the body releases the GIL.
    """
    ready = threading.Event()

    def interrupt():
        ready.wait()
        try:
            meanwhile()
        finally:
            signal.raise_signal(signal.SIGINT)

    # A process that was started in the background ignores SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    interval = sys.getswitchinterval()
    # A huge switch interval stops Python from handing the GIL to the other thread by itself.
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=interrupt)
    thread.start()
    try:
        ready.set()
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        thread.join()
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)


def test_ctrl_c_leaves_a_complete_generation_and_concurrent_edits_fail(glider):
    universe = sl.Universe(glider, engine="sparse")
    errors = []

    def edit_concurrently():
        with pytest.raises(RuntimeError) as caught:
            universe[0, 0] = True
        errors.append(str(caught.value))

    with interrupted(edit_concurrently):
        universe.advance(10**18)
    assert errors == ["the universe is in use by another call"]
    assert set(universe.to_pattern()) == reference.glider_at(universe.generation)
    universe.advance(5)
    assert set(universe.to_pattern()) == reference.glider_at(universe.generation)


CHAOS = sl.Pattern(reference.soup("any", 0), rule="B2/S23:T97,89")
EXPLOSION = sl.Pattern("b2o$2o$bo!", rule="B2/S23")
# The timeout makes a call that cannot be interrupted fail instead of running forever.
LONG_TIMEOUT = {"timeout": 600}


@pytest.mark.parametrize(
    "call",
    [
        lambda: CHAOS.advanced(10**18, **LONG_TIMEOUT),
        lambda: EXPLOSION.advanced(10**18, **LONG_TIMEOUT),
        lambda: CHAOS.envelope(10**18, **LONG_TIMEOUT),
        lambda: sl.advance_all([CHAOS] * 3, 10**18, **LONG_TIMEOUT),
        lambda: sl.settle_all([CHAOS] * 3, max_generations=2**60, **LONG_TIMEOUT),
        lambda: sl.describe(CHAOS, max_generations=2**60, **LONG_TIMEOUT),
        lambda: sl.identify(CHAOS, max_generations=2**60, **LONG_TIMEOUT),
        lambda: sl.settle(CHAOS, max_generations=2**60, **LONG_TIMEOUT),
    ],
)
def test_ctrl_c_stops_a_call_on_a_pattern(call):
    raised = []
    with interrupted():
        try:
            call()
        except BaseException as error:
            raised.append((type(error), error.__context__))
            raise
    assert raised == [(KeyboardInterrupt, None)]


def test_ctrl_c_saves_a_census_that_can_be_resumed(tmp_path, single_run):
    file = tmp_path / "census.json"
    shard_done = threading.Event()
    # These soups split the next search into a short shard before them and an endless one after.
    sl.census("k_abc", range(40, 42), file=file)
    with interrupted(shard_done.wait):
        sl.census(
            "k_abc", 10**15, file=file, shard_size=10**15, progress=lambda _: shard_done.set()
        )
    assert sl.Census.open(file).ranges[0].stop >= 42
    end = max(81, sl.Census.open(file).ranges[-1].stop)
    assert sl.census("k_abc", end, file=file) == single_run + sl.census("k_abc", range(81, end))


def test_ctrl_c_cancels_waiting_shards():
    futures = []
    full = threading.Event()

    class IdleExecutor(Executor):
        def submit(self, *task):
            futures.append(Future())
            if len(futures) == 4096:
                full.set()
            return futures[-1]

    with interrupted(full.wait):
        sl.census("k_abc", 10**15, executor=IdleExecutor())
    assert len(futures) == 4096
    assert all(future.cancelled() for future in futures)
