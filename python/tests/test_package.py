"""Tests the installed package: its version, its optional dependencies and its type stubs."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

import sparselife as sl


def python(directory, *arguments):
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_version_matches_the_wheel():
    assert sl.__version__ == importlib.metadata.version("sparselife")


def test_numpy_and_dask_are_optional(tmp_path):
    script = """
import sys
sys.modules["numpy"] = sys.modules["dask"] = None
import sparselife as sl
print(sl.Pattern("3o!").advanced(1).bounds.height, sl.census("s", 1).soups)
"""
    assert python(tmp_path, "-c", script) == "3 1\n"


def test_the_stubs_are_shipped_and_match_the_extension(tmp_path):
    assert Path(sl.__file__).with_name("py.typed").exists()
    assert "Success" in python(tmp_path, "-m", "mypy.stubtest", "sparselife._native")
