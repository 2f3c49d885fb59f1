"""Each call here would run for years. Only Ctrl-C ends it, and only a freed GIL lets that come."""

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
    """Sends Ctrl-C from another thread, as soon as this one gives up the GIL."""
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
    # Never by turns, then.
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


def test_ctrl_c_leaves_a_universe_whole_and_no_other_thread_can_meddle(glider):
    universe, refusals = sl.Universe(glider, engine="sparse"), []

    def meddle():
        with pytest.raises(RuntimeError) as caught:
            universe[0, 0] = True
        refusals.append(str(caught.value))

    with interrupted(meddle):
        universe.advance(10**18)
    assert refusals == ["the universe is in use by another call"]
    assert set(universe.to_pattern()) == reference.glider_at(universe.generation)
    universe.advance(5)
    assert set(universe.to_pattern()) == reference.glider_at(universe.generation)


CHAOS = sl.Pattern(reference.soup("any", 0), rule="B2/S23:T97,89")
EXPLOSION = sl.Pattern("b2o$2o$bo!", rule="B2/S23")
# With a timeout of its own, so that a call which cannot be interrupted fails in the end.
PATIENT = {"timeout": 600}


@pytest.mark.parametrize(
    "call",
    [
        lambda: CHAOS.advanced(10**18, **PATIENT),
        lambda: EXPLOSION.advanced(10**18, **PATIENT),
        lambda: CHAOS.envelope(10**18, **PATIENT),
        lambda: sl.advance_all([CHAOS] * 3, 10**18, **PATIENT),
        lambda: sl.settle_all([CHAOS] * 3, max_generations=2**60, **PATIENT),
        lambda: sl.describe(CHAOS, max_generations=2**60, **PATIENT),
        lambda: sl.identify(CHAOS, max_generations=2**60, **PATIENT),
        lambda: sl.settle(CHAOS, max_generations=2**60, **PATIENT),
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
    file, shard_done = tmp_path / "census.json", threading.Event()
    # This leaves one short shard, and then an endless one.
    sl.census("k_abc", range(40, 42), file=file)
    with interrupted(shard_done.wait):
        sl.census(
            "k_abc", 10**15, file=file, shard_size=10**15, progress=lambda _: shard_done.set()
        )
    assert sl.Census.open(file).ranges[0].stop >= 42
    end = max(81, sl.Census.open(file).ranges[-1].stop)
    assert sl.census("k_abc", end, file=file) == single_run + sl.census("k_abc", range(81, end))


def test_ctrl_c_calls_off_the_shards_that_wait():
    futures, full = [], threading.Event()

    class Idle(Executor):
        def submit(self, *task):
            futures.append(Future())
            if len(futures) == 4096:
                full.set()
            return futures[-1]

    with interrupted(full.wait):
        sl.census("k_abc", 10**15, executor=Idle())
    assert len(futures) == 4096
    assert all(future.cancelled() for future in futures)
