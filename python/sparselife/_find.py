"""Finds and replaces copies of one pattern, the needle, inside another, the haystack."""

from collections.abc import Iterator
from dataclasses import dataclass

from . import _arguments, _native
from ._errors import Error, WrongTypeError
from ._pattern import Pattern, unwrap, wrap

MATCHES_PER_BATCH = 1024

# The arguments of `find`: (haystack, needle, any_orientation, any_phase, loose, dead). A pickle of
# `Matches` holds this tuple, and loading the pickle repeats the search.
FindArguments = tuple[Pattern, Pattern, bool, bool, bool, Pattern]
# The tuple in pickles from release 1.1.0, which has no `dead`.
FindArgumentsWithoutDead = tuple[Pattern, Pattern, bool, bool, bool]

NO_CELLS = Pattern()


@dataclass(frozen=True, kw_only=True)
class Match:
    """One place where `find` found the needle.

    To reproduce the match, advance the needle by `phase` generations, apply
    `oriented(orientation)`, and move the top-left corner of its `occupied_bounds` to (x, y).

    >>> block = Pattern("2o$2o!")
    >>> list(find(block.moved(5, 7), block))
    [Match(x=5, y=7, orientation='identity', phase=0)]
    """

    x: int
    y: int
    orientation: str
    phase: int


class Matches:
    """The result of `find`. Iterating over it yields each `Match`, in no particular order.

    The matches are stored in compressed form, so there may be any number of them.

    >>> block = Pattern("2o$2o!")
    >>> sorted(match.x for match in find(block | block.moved(10, 0), block))
    [0, 10]
    """

    __slots__ = ("_find_arguments", "_inner")

    def __init__(self) -> None:
        raise WrongTypeError("Matches are made by `find`")

    def _search(self, arguments: FindArguments, timeout: float | None) -> None:
        haystack, needle, any_orientation, any_phase, loose, dead = arguments
        self._find_arguments = arguments
        patterns = unwrap("haystack", haystack), unwrap("needle", needle), unwrap("dead", dead)
        self._inner = _native.Matches(*patterns, (any_orientation, any_phase, loose), timeout)

    @property
    def count(self) -> int:
        """The number of matches. Unlike `len`, it can exceed 2^63."""
        return self._inner.count()

    def replaced(self, replacement: Pattern) -> Pattern:
        """Returns the haystack with `replacement` in place of every match.

        The replacement keeps its offset from the needle: if it starts 2 cells to the right of the
        needle, it starts 2 cells to the right of each match. It is also advanced and oriented as
        the needle was for that match.

        >>> block = Pattern("2o$2o!")
        >>> list(find(block.moved(10, 0), block).replaced(Pattern([(2, 0)])))
        [(12, 0)]
        """
        return wrap(self._inner.replaced(unwrap("replacement", replacement)))

    def __iter__(self) -> Iterator[Match]:
        listed = 0
        listing = self._inner.listing()
        while batch := listing.take(MATCHES_PER_BATCH):
            listed += len(batch)
            for x, y, orientation, phase in batch:
                yield Match(x=x, y=y, orientation=orientation, phase=phase)
        if listed != self.count:
            raise Error("some matches are beyond 64-bit coordinates; move the haystack nearer")

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __getstate__(self) -> FindArguments:
        return self._find_arguments

    def __setstate__(self, arguments: FindArguments | FindArgumentsWithoutDead) -> None:
        with_dead = arguments if len(arguments) == 6 else (*arguments, NO_CELLS)
        self._search(with_dead, timeout=None)

    def __repr__(self) -> str:
        return f"<Matches, count {_arguments.to_decimal(self.count)}>"


def find(
    haystack: Pattern,
    needle: Pattern,
    *,
    any_orientation: bool = False,
    any_phase: bool = False,
    loose: bool = False,
    dead: Pattern | None = None,
    timeout: float | None = None,
) -> Matches:
    """Finds every place where `needle` occurs in `haystack`. Matches may overlap.

    The cells that touch the needle must be dead, unless `loose` is true. `any_orientation` also
    matches rotations and reflections. `any_phase` also matches the other phases of the needle,
    which must be periodic. Cell states must match, with one exception: under History and Super
    rules, a needle that uses only states 0 and 1 matches live cells of any state.

    `dead` gives more cells that must be dead; those that belong to the needle are ignored. For
    example, `dead=needle.grown(3)` requires a clear margin of three cells. `dead` keeps its offset
    from the needle and is oriented with it, but is not advanced with it.

    The R-pentomino produces six gliders:

    >>> ash = Pattern.built_in("r-pentomino").advanced(1103)
    >>> find(ash, Pattern("bo$2bo$3o!"), any_orientation=True, any_phase=True).count
    6
    """
    dead = NO_CELLS if dead is None else dead
    arguments = haystack, needle, bool(any_orientation), bool(any_phase), bool(loose), dead
    matches = Matches.__new__(Matches)
    matches._search(arguments, _arguments.timeout(timeout))
    return matches
