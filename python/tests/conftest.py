"""Fixtures that several test files share."""

from pathlib import Path

import dask
import pytest

import sparselife as sl


@pytest.fixture
def local_cluster_options(tmp_path):
    """Configures Dask, and yields the options for a `LocalCluster` of two worker processes."""
    config = {
        # Long timeouts keep Dask from treating the workers on a busy machine as dead.
        "distributed.comm.timeouts.connect": "10 minutes",
        "distributed.comm.timeouts.tcp": "10 minutes",
        "distributed.scheduler.worker-ttl": None,
        "temporary-directory": str(tmp_path),
    }
    with dask.config.set(config):
        yield {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "n_workers": 2,
            "processes": True,
            "memory_limit": None,
        }


@pytest.fixture
def glider():
    return sl.Pattern("bo$2bo$3o!")


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def single_run():
    """A census of 81 soups from one call. Splitting the same soups in any way must give this."""
    return sl.census("k_abc", 81)
