"""Measures the overhead of splitting a soup search into shards.

It needs a release build and Dask. The figures are CPU times, which vary less than wall-clock times
on a busy machine.
"""

import pickle
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from dask.distributed import Client, LocalCluster

import sparselife as sl

SOUPS = 200_000
TINY_SHARDS = 2_000
MERGES = 100


def on_one_thread():
    """Times the same soups in shards of several sizes. Each shard starts with an empty cache."""
    for size in SOUPS, 10_000, 1_000, 100:
        with ThreadPoolExecutor(1) as pool:
            start = time.process_time()
            sl.census("k_abc", SOUPS, executor=pool, shard_size=size)
            seconds = time.process_time() - start
        print(f"Shards of {size}: {seconds / SOUPS * 1e6:.0f} µs a soup")


def merging():
    """Times how long the caller takes to unpickle one large shard and add it to a census."""
    total = sl.census("k_abc", SOUPS)
    part = sl.census("k_abc", range(SOUPS, SOUPS + 100_000))
    stored = pickle.dumps(part)
    start = time.process_time()
    for _ in range(MERGES):
        total + pickle.loads(stored)
    milliseconds = (time.process_time() - start) / MERGES * 1e3
    print(f"A shard of 100,000: {len(stored)} bytes, {milliseconds:.1f} ms to load and add")


def on_dask():
    """Times the caller and Dask's scheduler, which both run in this process, on tiny shards."""
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        executor = client.get_executor()
        file = f"{folder}/census.json"
        start = time.process_time()
        sl.census("k_abc", TINY_SHARDS, executor=executor, file=file, shard_size=1)
        seconds = time.process_time() - start
    print(f"The caller and Dask's scheduler: {seconds / TINY_SHARDS * 1e3:.1f} ms a shard")


if __name__ == "__main__":
    on_one_thread()
    merging()
    on_dask()
