"""Finding one pattern in another."""

from collections.abc import Iterator
from dataclasses import dataclass

from . import _arguments, _native
from ._errors import Error, WrongTypeError
from ._pattern import Pattern, unwrap, wrap

BATCH = 1024

# The haystack, the needle, any_orientation, any_phase, loose and the cells that must be dead.
Question = tuple[Pattern, Pattern, bool, bool, bool, Pattern]
# What release 1.1.0 pickled.
QuestionWithoutDead = tuple[Pattern, Pattern, bool, bool, bool]

NO_CELLS = Pattern()


@dataclass(frozen=True, kw_only=True)
class Match:
    """The needle, advanced by `phase` and then `oriented`, has its top-left at (x, y).

    That is the corner of its `occupied_bounds`.
    """

    x: int
    y: int
    orientation: str
    phase: int


class Matches:
    """What `find` found. They are held compressed, so there may be any number.

    Iteration gives each `Match`, in no stated order.
    """

    __slots__ = ("_inner", "_question")

    def __init__(self) -> None:
        raise WrongTypeError("Matches are made by `find`")

    def _answer(self, question: Question, timeout: float | None) -> None:
        haystack, needle, any_orientation, any_phase, loose, dead = question
        self._question = question
        patterns = unwrap("haystack", haystack), unwrap("needle", needle), unwrap("dead", dead)
        self._inner = _native.Matches(*patterns, (any_orientation, any_phase, loose), timeout)

    @property
    def count(self) -> int:
        """How many there are. Unlike `len`, it can pass 2^63."""
        return self._inner.count()

    def replaced(self, replacement: Pattern) -> Pattern:
        """The haystack, with `replacement` in place of every match.

        It lies beside each match as it lies beside the needle, advanced and turned as that was.
        """
        return wrap(self._inner.replaced(unwrap("replacement", replacement)))

    def __iter__(self) -> Iterator[Match]:
        listed, listing = 0, self._inner.listing()
        while batch := listing.take(BATCH):
            listed += len(batch)
            for x, y, orientation, phase in batch:
                yield Match(x=x, y=y, orientation=orientation, phase=phase)
        if listed != self.count:
            raise Error("some matches are beyond 64-bit coordinates; move the haystack nearer")

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __getstate__(self) -> Question:
        return self._question

    def __setstate__(self, question: Question | QuestionWithoutDead) -> None:
        self._answer(question if len(question) == 6 else (*question, NO_CELLS), None)

    def __repr__(self) -> str:
        return f"<Matches, count {_arguments.digits(self.count)}>"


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
    """Every place where `needle` lies in `haystack`. Matches may overlap.

    The cells that touch the needle's must be dead, unless `loose`. `any_phase` needs a needle that
    repeats. States must match, but under History and Super a needle with no markings fits any live
    cells.

    The haystack must also be dead under each cell of `dead` that is not one of the needle's, so
    `dead=needle.grown(3)` asks for a clear margin of three cells. `dead` keeps its offset from the
    needle and is turned with it, but stays where it is while the needle is advanced.

    >>> ash = Pattern.built_in("r-pentomino").advanced(1103)
    >>> find(ash, Pattern("bo$2bo$3o!"), any_orientation=True, any_phase=True).count
    6
    """
    dead = NO_CELLS if dead is None else dead
    question = haystack, needle, bool(any_orientation), bool(any_phase), bool(loose), dead
    matches = Matches.__new__(Matches)
    matches._answer(question, _arguments.timeout(timeout))
    return matches
