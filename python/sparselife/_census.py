"""The `Census` class, which holds the results of a soup search. `_search` runs the search."""

from collections.abc import Iterable
from itertools import islice

from . import _arguments, _native, _pattern
from ._arguments import Path
from ._pattern import LIFE, Pattern

# The number of patterns that `of_patterns` passes to the Rust library at a time. It matches the
# library's own batch size. The library starts new threads for each batch.
PATTERNS_PER_BATCH = 2**16


class Census:
    """An immutable count of the objects that a set of soups settled into.

    A soup is a random pattern that is determined by a seed and a number. The function `census` runs
    soups and returns a `Census`; `Census(seed)` creates an empty one.

    A census depends only on which soups were run, not on how the work was divided. `a + b` combines
    two censuses. It raises `Error` if they have a soup in common, or differ in seed, rule or
    symmetry.

    >>> total = census("k_abc", 3) + census("k_abc", range(3, 5))
    >>> total.soups, total == census("k_abc", 5)
    (5, True)
    """

    __slots__ = ("_inner",)

    def __init__(self, seed: str, *, rule: str = LIFE, symmetry: str = "C1") -> None:
        self._inner = _native.Census(
            _arguments.text("seed", seed),
            _arguments.text("rule", rule),
            _arguments.text("symmetry", symmetry),
        )

    @staticmethod
    def of_patterns(
        patterns: Iterable[Pattern],
        *,
        name: str = "patterns",
        start: int = 0,
        threads: int | None = None,
    ) -> "Census":
        """Settles your own patterns, which must share a two-state rule, and counts the objects.

        There may be any number of patterns. They become the census's soups, numbered from `start`,
        so by default the result's `samples` holds indices into `patterns`. The result's `seed` is
        `name`, and its `symmetry` is "input". `threads` is the maximum number of threads; by
        default every core is used.

        A row of ten cells becomes a pentadecathlon:

        >>> rows = [Pattern(f"{length}o!") for length in range(1, 11)]
        >>> Census.of_patterns(rows, start=1).samples["xp15_4r4z4r4"]
        [10]
        """
        name = _arguments.text("name", name)
        threads = _arguments.threads(threads)
        number = _arguments.u64("start", start)
        rest = _pattern.unwrap_each(patterns)
        batch = list(islice(rest, PATTERNS_PER_BATCH))
        # With no patterns, the census gets the default rule, which is Life.
        rule = batch[0].rule() if batch else Pattern()._inner.rule()
        total = _native.Census.of_patterns(rule, name)
        while batch:
            total.add_patterns(number, batch, threads)
            number += len(batch)
            batch = list(islice(rest, PATTERNS_PER_BATCH))
        return wrap(total)

    @staticmethod
    def open(path: Path) -> "Census":
        """Reads a census file that this package or the `sparselife` program saved."""
        return wrap(_native.Census.open(_arguments.path("path", path)))

    def save(self, path: Path) -> None:
        """Saves the census as JSON, which is compressed if the name ends in `.gz`.

        The file is written completely or not at all. To avoid losing data, this raises `Error` if
        the file exists and is not a census, or has a soup that this census lacks.
        """
        self._inner.save(_arguments.path("path", path))

    @property
    def seed(self) -> str:
        """The prefix of every soup's ID, or the `name` that was given to `of_patterns`."""
        return self._inner.seed()

    @property
    def rule(self) -> str:
        """The rule that the soups run under."""
        return self._inner.rule()

    @property
    def symmetry(self) -> str:
        """The kind of soup, such as "C1" (no symmetry). It is "input" for a census of patterns."""
        return self._inner.symmetry()

    @property
    def soups(self) -> int:
        """The number of soups that were run, including the undecided ones."""
        return self._inner.soups()

    @property
    def ranges(self) -> list[range]:
        """The numbers of the soups that were run, as ranges in ascending order."""
        return [range(*span) for span in self._inner.ranges()]

    @property
    def counts(self) -> dict[str, int]:
        """A new dict from each apgcode to its number of objects, with the most common first.

        An apgcode is the standard identifier of an object, such as "xs4_33" for the block.
        """
        return dict(self._inner.counts())

    @property
    def samples(self) -> dict[str, list[int]]:
        """A new dict from each apgcode to the lowest few numbers of the soups that produced it."""
        return dict(self._inner.samples())

    @property
    def undecided(self) -> list[int]:
        """The numbers of the soups that were not proved to settle or to grow linearly.

        These soups add nothing to `counts`.
        """
        return self._inner.undecided()

    @property
    def longest(self) -> list[tuple[int, int]]:
        """The (number, lifespan) of the soups that took longest to settle, longest first."""
        return self._inner.longest()

    def soup(self, number: int) -> Pattern:
        """Returns the soup with this number, whether or not it has been run.

        A census from `of_patterns` cannot recreate its patterns, so it raises `Error`.

        >>> Census("k_abc").soup(7).bounds[2:]
        (16, 16)
        """
        number = _arguments.u64("number", number)
        return _pattern.wrap(self._inner.soup(number))

    def __add__(self, other: "Census") -> "Census":
        if not isinstance(other, Census):
            return NotImplemented
        total = self._inner.copy()
        total.merge(other._inner)
        return wrap(total)

    def __eq__(self, other: object) -> bool:
        return self._inner == other._inner if isinstance(other, Census) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.seed, self.symmetry, self.soups))

    def __getstate__(self) -> bytes:
        return self._inner.store()

    def __setstate__(self, state: bytes) -> None:
        self._inner = _native.Census.load(state)

    def __repr__(self) -> str:
        return f"<Census {self.seed!r}, {self.rule}, {self.symmetry}, {self.soups} soups>"


def wrap(inner: _native.Census) -> Census:
    """Returns the public `Census` for a native one."""
    census = Census.__new__(Census)
    census._inner = inner
    return census
