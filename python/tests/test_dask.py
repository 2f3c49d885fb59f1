"""A real cluster of two worker processes, on this machine alone."""

import os
import signal
from concurrent.futures import Executor, wait

import dask
import pytest
from distributed import Client, Event, LocalCluster

import sparselife as sl

# A busy machine must not pass for a dead one.
PATIENCE = {
    "distributed.comm.timeouts.connect": "10 minutes",
    "distributed.comm.timeouts.tcp": "10 minutes",
    "distributed.scheduler.worker-ttl": None,
}


@pytest.fixture
def client(tmp_path):
    with (
        dask.config.set({**PATIENCE, "temporary-directory": str(tmp_path)}),
        LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            memory_limit=None,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.wait_for_workers(2)
        yield client


def die_if_first(grave, task, *arguments):
    """The first worker to finish one of these is killed before it can hand in the result."""
    result = task(*arguments)
    try:
        with open(grave, "x") as file:
            file.write(str(os.getpid()))
    except FileExistsError:
        return result
    os.kill(os.getpid(), signal.SIGKILL)


class Lethal(Executor):
    """Dask's executor, but once three shards are in, the next to be done kills its worker."""

    def __init__(self, executor, grave):
        self.executor, self.grave, self.futures = executor, grave, []

    def submit(self, task, *arguments):
        if len(self.futures) < 3:
            self.futures.append(self.executor.submit(task, *arguments))
        else:
            wait(self.futures[:3])
            self.futures.append(self.executor.submit(die_if_first, self.grave, task, *arguments))
        return self.futures[-1]


def test_killing_a_worker_midway_loses_and_repeats_nothing(client, tmp_path, single_run):
    workers = set(client.run(os.getpid).values())
    grave, file = tmp_path / "grave", tmp_path / "census.json"
    executor = Lethal(client.get_executor(), str(grave))

    census = sl.census("k_abc", 81, executor=executor, file=file, shard_size=6)

    assert len(workers - {os.getpid()}) == 2
    assert int(grave.read_text()) in workers
    assert len(executor.futures) == 8
    assert census.ranges == [range(81)]
    assert census == single_run == sl.Census.open(file)

    # What is left of the cluster goes on from the file, through Dask's executor as it comes.
    more = sl.census("k_abc", 90, executor=client.get_executor(), file=file)
    assert more == single_run + sl.census("k_abc", range(81, 90))


def wait_for(name):
    Event(name).wait()


class Announcing(Executor):
    """Dask's executor, which calls `then` once it has been given so many shards."""

    def __init__(self, executor, shards, then):
        self.executor, self.shards, self.then = executor, shards, then

    def submit(self, task, *arguments):
        future = self.executor.submit(task, *arguments)
        self.shards -= 1
        if self.shards == 0:
            self.then()
        return future


def test_stopping_one_search_leaves_another_with_the_same_shards_running(client, single_run):
    # Both workers are kept busy, so that the shards of both searches are waiting at the stop.
    blockers = [
        client.submit(wait_for, "go", workers=[worker], pure=False, priority=1)
        for worker in client.nthreads()
    ]

    def stop():
        raise KeyboardInterrupt

    def start_and_stop_another():
        another = Announcing(client.get_executor(), 8, stop)
        with pytest.raises(KeyboardInterrupt):
            sl.census("k_abc", 81, executor=another, shard_size=6)
        Event("go").set()

    executor = Announcing(client.get_executor(), 8, start_and_stop_another)
    assert sl.census("k_abc", 81, executor=executor, shard_size=6) == single_run
    client.gather(blockers)
