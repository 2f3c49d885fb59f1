"""What some soups settled into, as an immutable value."""

from collections.abc import Iterable
from itertools import islice

from . import _arguments, _native, _pattern
from ._arguments import Path
from ._pattern import LIFE, Pattern

# As many as the crate takes at a time. Its threads start afresh for each lot.
PATTERNS_AT_ONCE = 2**16


class Census:
    """What some of a seed's soups settled into. `census` makes one; `Census(seed)` has no soups.

    It depends only on which soups were done, not on how the work was shared. `a + b` has the soups
    of both. That is refused if they have a soup in common, or differ in seed, rule or symmetry.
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
        """Settles your own patterns, which share a two-state rule, and counts what they leave.

        There may be any number of them. They are the census's soups, numbered from `start`, so its
        `samples` are indices into a list of them. `name` takes the place of the seed, and the
        `symmetry` is "input". `threads` is the most to use, and by default every core.

        >>> rows = [Pattern(f"{length}o!") for length in range(1, 11)]
        >>> Census.of_patterns(rows, start=1).samples["xp15_4r4z4r4"]
        [10]
        """
        name, threads = _arguments.text("name", name), _arguments.threads(threads)
        number = _arguments.integer("start", start, 0, _arguments.U64_MAX)
        rest = _pattern.unwrap_each(patterns)
        lot = list(islice(rest, PATTERNS_AT_ONCE))
        total = _native.Census.of_patterns(lot[0].rule() if lot else Pattern()._inner.rule(), name)
        while lot:
            total.add_patterns(number, lot, threads)
            number += len(lot)
            lot = list(islice(rest, PATTERNS_AT_ONCE))
        return wrap(total)

    @staticmethod
    def open(path: Path) -> "Census":
        """Reads a census file, from this package or from the `sparselife` program."""
        return wrap(_native.Census.open(_arguments.path("path", path)))

    def save(self, path: Path) -> None:
        """Writes it as JSON, whole or not at all. A name that ends in `.gz` compresses it.

        It refuses to replace a file that has a soup which this census lacks, or that is no census.
        """
        self._inner.save(_arguments.path("path", path))

    @property
    def seed(self) -> str:
        """What the id of each soup starts with, or the name of a census of patterns."""
        return self._inner.seed()

    @property
    def rule(self) -> str:
        """The rule that the soups run under."""
        return self._inner.rule()

    @property
    def symmetry(self) -> str:
        """The kind of soup, such as "C1". It is "input" for a census of patterns."""
        return self._inner.symmetry()

    @property
    def soups(self) -> int:
        """How many soups are done, with the undecided ones."""
        return self._inner.soups()

    @property
    def ranges(self) -> list[range]:
        """The numbers of the soups that are done, in order."""
        return [range(*span) for span in self._inner.ranges()]

    @property
    def counts(self) -> dict[str, int]:
        """A new dict of how many objects had each apgcode, the commonest first."""
        return dict(self._inner.counts())

    @property
    def samples(self) -> dict[str, list[int]]:
        """A new dict of the lowest few numbers of the soups that left each apgcode."""
        return dict(self._inner.samples())

    @property
    def undecided(self) -> list[int]:
        """The soups that were proved neither to settle nor to grow linearly, and count nothing."""
        return self._inner.undecided()

    @property
    def longest(self) -> list[tuple[int, int]]:
        """The number and the lifespan of the soups that took longest to settle, longest first."""
        return self._inner.longest()

    def soup(self, number: int) -> Pattern:
        """The soup with this number, whether or not it is done. A census of patterns has none."""
        number = _arguments.integer("number", number, 0, _arguments.U64_MAX)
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
    census = Census.__new__(Census)
    census._inner = inner
    return census
