"""Tests soup searches on a real Dask cluster of two worker processes on this machine."""

import os
import signal
from concurrent.futures import Executor, wait

import pytest
from distributed import Client, Event, LocalCluster

import sparselife as sl


@pytest.fixture
def client(local_cluster_options):
    with (
        LocalCluster(threads_per_worker=1, **local_cluster_options) as cluster,
        Client(cluster) as client,
    ):
        client.wait_for_workers(2)
        yield client


def die_if_first(pid_file, task, *arguments):
    """Runs `task`. The first worker to finish writes its PID to `pid_file` and kills itself."""
    result = task(*arguments)
    try:
        with open(pid_file, "x") as file:
            file.write(str(os.getpid()))
    except FileExistsError:
        return result
    os.kill(os.getpid(), signal.SIGKILL)


class WorkerKillingExecutor(Executor):
    """Wraps Dask's executor so that, after three shards finish, the next one kills its worker."""

    def __init__(self, executor, pid_file):
        self.executor = executor
        self.pid_file = pid_file
        self.futures = []

    def submit(self, task, *arguments):
        if len(self.futures) < 3:
            self.futures.append(self.executor.submit(task, *arguments))
        else:
            wait(self.futures[:3])
            self.futures.append(self.executor.submit(die_if_first, self.pid_file, task, *arguments))
        return self.futures[-1]


def test_killing_a_worker_midway_loses_and_repeats_nothing(client, tmp_path, single_run):
    workers = set(client.run(os.getpid).values())
    pid_file = tmp_path / "killed.pid"
    file = tmp_path / "census.json"
    executor = WorkerKillingExecutor(client.get_executor(), str(pid_file))

    census = sl.census("k_abc", 81, executor=executor, file=file, shard_size=6)

    assert len(workers - {os.getpid()}) == 2
    assert int(pid_file.read_text()) in workers
    assert len(executor.futures) == 8
    assert census.ranges == [range(81)]
    assert census == single_run == sl.Census.open(file)

    # The same cluster then extends the search from the file, using Dask's executor directly.
    more = sl.census("k_abc", 90, executor=client.get_executor(), file=file)
    assert more == single_run + sl.census("k_abc", range(81, 90))


def wait_for(name):
    Event(name).wait()


class CallbackExecutor(Executor):
    """Wraps Dask's executor, and calls `callback` once `shards` shards have been submitted."""

    def __init__(self, executor, shards, callback):
        self.executor = executor
        self.shards = shards
        self.callback = callback

    def submit(self, task, *arguments):
        future = self.executor.submit(task, *arguments)
        self.shards -= 1
        if self.shards == 0:
            self.callback()
        return future


def test_stopping_one_search_leaves_another_with_the_same_shards_running(client, single_run):
    # Keep both workers busy, so that both searches have shards waiting when one is stopped.
    blockers = [
        client.submit(wait_for, "go", workers=[worker], pure=False, priority=1)
        for worker in client.nthreads()
    ]

    def stop():
        raise KeyboardInterrupt

    def start_and_stop_another():
        another = CallbackExecutor(client.get_executor(), 8, stop)
        with pytest.raises(KeyboardInterrupt):
            sl.census("k_abc", 81, executor=another, shard_size=6)
        Event("go").set()

    executor = CallbackExecutor(client.get_executor(), 8, start_and_stop_another)
    assert sl.census("k_abc", 81, executor=executor, shard_size=6) == single_run
    client.gather(blockers)
