"""Tests soup searches, their shards, and the files that they save."""

import copy
import pickle
from collections import Counter
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest
import reference

import sparselife as sl
from sparselife._search import search_shard


class ImmediateExecutor(Executor):
    """Runs each shard as it is submitted. A shard whose index is in `failing` fails instead."""

    def __init__(self, failing=()):
        self.failing = failing
        self.futures = []

    def submit(self, task, *arguments):
        future = Future()
        if len(self.futures) in self.failing:
            future.set_exception(ConnectionError("the worker is gone"))
        else:
            future.set_result(task(*arguments))
        self.futures.append(future)
        return future

    def shards(self):
        return [future.result().ranges for future in self.futures]


def test_counts_match_the_reference():
    numbers = range(6, 9)
    ashes = {n: reference.advanced(reference.soup("k_abc", n), 600) for n in numbers}
    counts = {n: reference.counts(ash) for n, ash in ashes.items()}
    census = sl.census("k_abc", numbers)
    assert census.counts == sum(counts.values(), Counter())
    assert list(census.counts.values()) == sorted(census.counts.values(), reverse=True)
    assert census.samples == {
        code: [n for n in numbers if code in counts[n]] for code in census.counts
    }
    assert (census.seed, census.rule, census.symmetry) == ("k_abc", "B3/S23", "C1")
    assert (census.soups, census.ranges, census.undecided) == (len(numbers), [numbers], [])
    assert sorted(number for number, _ in census.longest) == list(numbers)
    assert set(census.soup(1234)) == reference.soup("k_abc", 1234)


def test_the_programs_file_is_read_and_matched(repository):
    frozen = sl.Census.open(repository / "tests/analysis/frozen/census-v1.json")
    assert sl.census("k_frozen", range(5, 45), rule="B36/S23", symmetry="D2_+1") == frozen


def test_censuses_can_be_added_copied_and_saved(tmp_path, single_run):
    first, second = sl.census("k_abc", 30), sl.census("k_abc", range(30, 81))
    assert {first + second, sum([second, first], sl.Census("k_abc"))} == {single_run}
    assert first.soups == 30
    assert pickle.loads(pickle.dumps(first)) == copy.copy(first) == first != second
    first.save(tmp_path / "first.json.gz")
    assert sl.Census.open(tmp_path / "first.json.gz") == first
    with pytest.raises(sl.Error, match="soups 0 to 29 would be counted twice"):
        single_run + first
    with pytest.raises(sl.Error, match="seed"):
        first + sl.Census("other")


def test_threads_do_shards_and_progress_rises(single_run):
    seen = []
    with ThreadPoolExecutor(2) as pool:
        census = sl.census("k_abc", 81, executor=pool, shard_size=16, progress=seen.append)
        assert pool.submit(abs, -1).result() == 1
    assert (census, seen) == (single_run, [49, 65, 81])


def test_no_soups_need_no_shards():
    executor = ImmediateExecutor()
    assert sl.census("k_abc", 0, executor=executor) == sl.Census("k_abc")
    assert executor.futures == []


def test_a_failure_keeps_the_other_shards_and_a_second_call_fills_the_gap(tmp_path, single_run):
    file = tmp_path / "census.json"
    with pytest.raises(ConnectionError):
        sl.census("k_abc", 81, executor=ImmediateExecutor(failing=[1]), file=file, shard_size=16)
    assert sl.Census.open(file).ranges == [range(49), range(65, 81)]

    executor = ImmediateExecutor()
    assert sl.census("k_abc", 81, executor=executor, file=file, shard_size=10) == single_run
    assert executor.shards() == [[range(49, 59)], [range(59, 65)]]
    assert sl.Census.open(file) == single_run


def test_progress_is_on_disk_before_the_search_ends(tmp_path):
    file = tmp_path / "census.json"
    saved = []
    file.touch()
    sl.census(
        "k_abc", 4, file=file, shard_size=2, progress=lambda _: saved.append(sl.Census.open(file))
    )
    assert saved[0].ranges == [range(2)]


@pytest.mark.parametrize("other", [{"seed": "k_xyz"}, {"rule": "B36/S23"}, {"symmetry": "C2_1"}])
def test_another_searchs_file_is_rejected_and_left_alone(tmp_path, single_run, other):
    file = tmp_path / "census.json"
    single_run.save(file)
    with pytest.raises(sl.Error, match=f"census.json: .*{next(iter(other))}"):
        sl.census(**{"seed": "k_abc", "soups": 1, "file": file, **other})
    assert sl.Census.open(file) == single_run


def test_a_damaged_file_is_rejected_and_left_alone(tmp_path):
    file = tmp_path / "census.json"
    file.write_text("{")
    with pytest.raises(sl.ParseError, match=r"census\.json"):
        sl.census("k_abc", 1, file=file)
    assert file.read_text() == "{"


def test_soups_that_another_search_saves_meanwhile_are_kept(tmp_path, single_run):
    file = tmp_path / "census.json"

    def search_the_rest(soups):
        if soups == 10:
            sl.census("k_abc", range(30, 81), file=file)

    sl.census("k_abc", 30, file=file, shard_size=10, progress=search_the_rest)
    assert sl.Census.open(file) == single_run


def test_searches_that_save_at_once_lose_no_soups(tmp_path, single_run):
    file = tmp_path / "census.json"
    with ThreadPoolExecutor(9) as pool:
        ranges = [range(first, first + 9) for first in range(0, 81, 9)]
        list(pool.map(lambda soups: sl.census("k_abc", soups, file=file, shard_size=1), ranges))
    assert sl.Census.open(file) == single_run
    assert list(tmp_path.iterdir()) == [file]


def test_soups_that_the_file_can_no_longer_take_are_saved_beside_it(tmp_path):
    file = tmp_path / "census.json"
    other = sl.census("k_xyz", 1)

    def replace_the_file(_):
        file.unlink()
        other.save(file)

    with pytest.raises(sl.Error, match=r"census\.json: .*seed.* were saved to") as caught:
        sl.census("k_abc", 2, file=file, shard_size=1, progress=replace_the_file)
    (fallback,) = set(tmp_path.iterdir()) - {file}
    assert str(fallback) in str(caught.value)
    assert (sl.Census.open(file), sl.Census.open(fallback)) == (other, sl.census("k_abc", 2))


def test_a_save_that_would_lose_soups_is_rejected(tmp_path, single_run):
    file = tmp_path / "census.json"
    single_run.save(file)
    with pytest.raises(sl.Error, match="soup 2, which would be lost"):
        sl.census("k_abc", 2).save(file)
    assert sl.Census.open(file) == single_run


def test_an_old_hexagonal_file_opens_but_is_not_continued(repository, tmp_path):
    file = tmp_path / "census.json"
    file.write_bytes((repository / "tests/analysis/frozen/census-v1-hexagonal.json").read_bytes())
    old = sl.Census.open(file)
    assert set(old.soup(0)) == reference.soup("k_abc", 0)
    with pytest.raises(sl.Error, match="mirror images"):
        sl.census("k_abc", 20, rule="B2/S34H", file=file)
    assert sl.Census.open(file) == pickle.loads(pickle.dumps(old)) == old

    # The expected count comes from lifelib.
    new = sl.census("k_abc", 1, rule="B2/S34H")
    assert new.counts == {"xp2_3": 7}
    assert set(new.soup(0)) == {(15 - x, y) for x, y in reference.soup("k_abc", 0)}


def test_a_file_that_cannot_be_written_is_rejected_before_any_work(tmp_path):
    executor = ImmediateExecutor()
    with pytest.raises(FileNotFoundError):
        sl.census("k_abc", 1, executor=executor, file=tmp_path / "missing" / "census.json")
    assert executor.futures == []


def test_a_rule_that_explodes_is_rejected_before_any_shard():
    executor = ImmediateExecutor()
    with pytest.raises(sl.Error, match="explode"):
        sl.census("k_abc", 10**6, rule="B3/S1234", executor=executor)
    assert executor.futures == []


def test_a_shard_never_rejects_an_explosive_rule():
    # Under Mazectric, soups grow without bound.
    shard = search_shard("k_abc", "B3/S1234", "C1", (100, 170), 1)
    assert shard.undecided == list(range(100, 170))
