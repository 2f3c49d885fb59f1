"""A pattern in motion."""

import numbers
from typing import Any, overload

from . import _arguments, _geometry, _native, _states
from ._arguments import Limits
from ._errors import Error
from ._geometry import Bounds, Cell, Slices
from ._pattern import Pattern, representation, unwrap, wrap
from ._states import States


class Universe:
    """A pattern that is advanced and edited in place, and keeps what it learns between runs.

    `engine` is "auto", "hashlife", "streamlife", "tiles", "sparse" or "dense". `threads` is the
    most to use, and `memory` a cap in bytes; the defaults are every core and half of the machine's
    memory. `limits` is as for `Pattern.open`. The cells never depend on any of these.

    It is indexed as a `Pattern` is. `universe[x, y] = True` makes a cell alive, and leaves one that
    is alive in its state; `universe[x, y] = 3` sets its state. `|=`, `&=`, `-=` and `^=` combine a
    pattern with its cells. It takes one call at a time: a second one, from another thread or a
    signal handler, raises RuntimeError.

    >>> universe = Universe(Pattern.built_in("r-pentomino"))
    >>> universe.advance(1103)
    >>> universe.population
    116
    """

    __slots__ = ("_inner", "_options")
    # Or else Python would iterate by asking for universe[0], universe[1] and so on.
    __iter__ = None

    def __init__(
        self,
        pattern: Pattern | None = None,
        *,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._options: dict[str, Any] = {
            "engine": _arguments.text("engine", engine),
            "threads": _arguments.threads(threads),
            "memory": _arguments.amount("memory", memory),
            "limits": _arguments.limits(limits),
        }
        start = unwrap("pattern", Pattern() if pattern is None else pattern)
        self._inner = _native.Universe(start, **self._options)

    def advance(self, generations: int, *, timeout: float | None = None) -> None:
        """Advances by exactly so many generations.

        It raises TimeoutError after `timeout` seconds, MemoryError at the cap and
        KeyboardInterrupt on Ctrl-C. The universe is then at a whole generation, and can go on.
        """
        self._inner.advance(
            _arguments.integer("generations", generations, 0), _arguments.timeout(timeout)
        )

    def advance_to(self, generation: int, *, timeout: float | None = None) -> None:
        """Advances until this generation, so the same call resumes a run that was stopped."""
        now = self.generation
        self.advance(_arguments.integer("generation", generation, now) - now, timeout=timeout)

    def state(self, x: int, y: int) -> int:
        """The state of a cell."""
        x, y = _geometry.cell("the cell", (x, y))
        if _geometry.is_near(x, y):
            return self._inner.state(x, y)
        return self.to_pattern().state(x, y)

    def set_states(self, states: States) -> None:
        """Sets all of these cells, or none. `states` is as for `Pattern.from_states`.

        Up to about a thousand are set in place. More than that cost about as much as a snapshot.
        """
        self._inner.set_states(_states.listed(states))

    def to_pattern(self) -> Pattern:
        """A snapshot, which later changes leave alone, with the name, author and comments."""
        return wrap(self._inner.to_pattern())

    @property
    def population(self) -> int:
        """The number of live cells. It is cheap enough to ask after every generation."""
        return self._inner.population()

    @property
    def populations(self) -> dict[int, int]:
        """A new dict of how many cells are in each state but 0. It costs a snapshot."""
        return self.to_pattern().populations

    @property
    def bounds(self) -> Bounds | None:
        """The smallest rectangle around the live cells, or None if there are none."""
        return _geometry.optional_bounds(self._inner.bounds())

    @property
    def occupied_bounds(self) -> Bounds | None:
        """As `bounds`, around every cell that is not in state 0, so with any markings."""
        return _geometry.optional_bounds(self._inner.occupied_bounds())

    @property
    def rule(self) -> str:
        """The rule, with any bounded grid."""
        return self._inner.rule().name()

    @property
    def generation(self) -> int:
        """The present generation."""
        return self._inner.generation()

    def __contains__(self, cell: Cell) -> bool:
        x, y = _geometry.cell("the cell", cell)
        if _geometry.is_near(x, y):
            return self._inner.contains(x, y)
        return (x, y) in self.to_pattern()

    @overload
    def __getitem__(self, key: Cell) -> bool: ...
    @overload
    def __getitem__(self, key: Slices) -> Pattern: ...
    def __getitem__(self, key: Cell | Slices) -> bool | Pattern:
        if not _geometry.is_slices(key):
            return _geometry.cell("the cell", key) in self
        (left, right), (top, bottom) = _geometry.spans(key)
        if left is not None and right is not None and top is not None and bottom is not None:
            first, last = (left, top), (right - 1, bottom - 1)
            # A window need not pay for a snapshot of everything.
            if left < right and top < bottom and _geometry.is_near(*first, *last):
                return wrap(self._inner.to_pattern_in((first, last)))
        return self.to_pattern()[left:right, top:bottom]

    def __setitem__(self, cell: Cell, value: int) -> None:
        x, y = _geometry.near_cell("the cell", cell)
        is_number = not isinstance(value, bool) and isinstance(value, numbers.Number)
        if is_number and self._inner.rule().states() > 2:
            self._inner.set_states([((x, y), _states.state("the state", value))])
        elif value in (False, True):
            self._inner.set(x, y, bool(value))
        else:
            raise Error(f"a cell is True or False, not {value!r}")

    def __ior__(self, other: Pattern) -> "Universe":
        return self._paste(other, "union")

    def __iand__(self, other: Pattern) -> "Universe":
        return self._paste(other, "intersection")

    def __isub__(self, other: Pattern) -> "Universe":
        return self._paste(other, "difference")

    def __ixor__(self, other: Pattern) -> "Universe":
        return self._paste(other, "xor")

    def _paste(self, other: Pattern, operation: str) -> "Universe":
        self._inner.paste(unwrap("the operand", other), operation)
        return self

    def __getstate__(self) -> tuple[Pattern, dict[str, Any]]:
        return self.to_pattern(), self._options

    def __setstate__(self, state: tuple[Pattern, dict[str, Any]]) -> None:
        Universe.__init__(self, state[0], **state[1])

    def __repr__(self) -> str:
        return representation("Universe", self.rule, self.generation, self.population)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        return self.to_pattern()._repr_png_()
