"""Times `advanced`, the batches and `capture`. It needs a release build, NumPy and SciPy.

Each figure is the lowest CPU time of several runs. Run it on one core, as with `taskset -c 0`.
"""

import random
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage

import sparselife as sl

SMALL_PATTERNS = 2_000
SIDE = 4_000


def seconds(job: Callable[[], object], runs: int = 3) -> float:
    """Returns the lowest CPU time that `job` takes in `runs` runs."""
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=runs))


def small_patterns() -> None:
    rng = random.Random(1)
    soups = [sl.Pattern.soup((0, 0, 5, 5), seed=rng.getrandbits(64)) for _ in range(SMALL_PATTERNS)]
    jobs: dict[str, Callable[[], object]] = {
        "advanced(1)": lambda: [soup.advanced(1) for soup in soups],
        "advanced(100)": lambda: [soup.advanced(100) for soup in soups],
        "Universe, 100": lambda: [in_a_universe(soup, 100, 1) for soup in soups],
        "advance_all, 100": lambda: sl.advance_all(soups, 100),
    }
    for name, job in jobs.items():
        print(f"A random 5x5, {name}: {seconds(job, 30) / SMALL_PATTERNS * 1e6:.1f} µs")


def in_a_loop(pattern: sl.Pattern, generations: int, calls: int) -> sl.Pattern:
    for _ in range(calls):
        pattern = pattern.advanced(generations)
    return pattern


def in_a_universe(pattern: sl.Pattern, generations: int, calls: int) -> sl.Pattern:
    universe = sl.Universe(pattern)
    for _ in range(calls):
        universe.advance(generations)
    return universe.to_pattern()


def in_new_universes(pattern: sl.Pattern, generations: int, calls: int) -> sl.Pattern:
    for _ in range(calls):
        pattern = in_a_universe(pattern, generations, 1)
    return pattern


def loops() -> None:
    patterns = {
        "The puffer, 200 x 1,024": (sl.Pattern("puffer"), 1024, 200),
        "The spacefiller, 200 x 1,024": (sl.Pattern("spacefiller"), 1024, 200),
        "A 512x512 soup, 200 x 64": (sl.Pattern.soup((0, 0, 512, 512), seed=1), 64, 200),
    }
    for name, arguments in patterns.items():
        for method in in_a_loop, in_a_universe, in_new_universes:
            print(f"{name}, {method.__name__}: {seconds(partial(method, *arguments)) * 1e3:.1f} ms")


def masks() -> None:
    noise = np.random.default_rng(1).random((SIDE, SIDE))
    blobs = ndimage.uniform_filter(noise, 15) > 0.5
    masks = {
        "10% walls": noise < 0.1,
        "40% walls": noise < 0.4,
        "60% walls": noise < 0.6,
        "Blobs": blobs,
        "Blobs, in Fortran order": np.asfortranarray(blobs),
    }
    for name, mask in masks.items():
        assert np.array_equal(sl.capture(mask), ndimage.binary_fill_holes(mask))
        ours = seconds(partial(sl.capture, mask))
        theirs = seconds(partial(ndimage.binary_fill_holes, mask))
        print(f"{name}: {ours * 1e3:.0f} ms, and {theirs * 1e3:.0f} ms in SciPy")


if __name__ == "__main__":
    small_patterns()
    loops()
    masks()
