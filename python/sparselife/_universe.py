"""The `Universe` class, which holds a pattern that is advanced and edited in place."""

import numbers
from typing import Any, overload

from . import _arguments, _geometry, _native, _states
from ._arguments import Limits
from ._errors import Error
from ._geometry import Bounds, Cell, Slices
from ._pattern import Pattern, format_repr, unwrap, wrap
from ._states import States


class Universe:
    """A mutable pattern that is advanced in place, and reuses cached results between runs.

    `engine` is "auto", "hashlife", "streamlife", "tiles", "sparse" or "dense". `threads` is the
    maximum number of threads; by default every core is used. `memory` is a cap in bytes; the
    default is half of the machine's memory. `Pattern.open` explains `limits`. None of these options
    affects the resulting cells.

    A universe is indexed like a `Pattern`. `universe[x, y] = True` makes a dead cell alive, and
    leaves a live one in its current state. `universe[x, y] = 3` sets a cell's state. `|=`, `&=`,
    `-=` and `^=` combine a pattern with the universe's cells.

    A universe allows one call at a time. A concurrent call, from another thread or a signal
    handler, raises `RuntimeError`.

    >>> universe = Universe(Pattern.built_in("r-pentomino"))
    >>> universe.advance(1103)
    >>> universe.population
    116
    """

    __slots__ = ("_inner", "_options")
    # Disables iteration, which Python would otherwise attempt with universe[0], universe[1], ...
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
            "memory": _arguments.optional_u64("memory", memory),
            "limits": _arguments.limits(limits),
        }
        start = unwrap("pattern", Pattern() if pattern is None else pattern)
        self._inner = _native.Universe(start, **self._options)

    def advance(self, generations: int, *, timeout: float | None = None) -> None:
        """Advances the universe by exactly `generations`.

        It raises `TimeoutError` after `timeout` seconds, `MemoryError` at the memory cap, and
        `KeyboardInterrupt` on Ctrl-C. The universe then holds a complete generation, and can be
        advanced further.
        """
        self._inner.advance(
            _arguments.integer("generations", generations, minimum=0), _arguments.timeout(timeout)
        )

    def advance_to(self, generation: int, *, timeout: float | None = None) -> None:
        """Advances the universe until it reaches `generation`.

        Repeating the call resumes a run that was stopped. It raises the same errors as `advance`.

        >>> universe = Universe(Pattern("glider"))
        >>> universe.advance(3)
        >>> universe.advance_to(10)
        >>> universe.generation
        10
        """
        current = self.generation
        target = _arguments.integer("generation", generation, minimum=current)
        self.advance(target - current, timeout=timeout)

    def state(self, x: int, y: int) -> int:
        """Returns the state of the cell at (x, y)."""
        x, y = _geometry.cell("the cell", (x, y))
        if _geometry.fits_i64(x, y):
            return self._inner.state(x, y)
        return self.to_pattern().state(x, y)

    def set_states(self, states: States) -> None:
        """Sets the given cells. If any of them is invalid, no cell is changed.

        `states` has the same form as in `Pattern.from_states`. Up to about a thousand cells are set
        in place. Setting more costs about as much as `to_pattern`.

        >>> universe = Universe(Pattern(rule="WireWorld"))
        >>> universe.set_states({(0, 0): 1, (1, 0): 3})
        >>> universe.state(1, 0)
        3
        """
        self._inner.set_states(_states.to_list(states))

    def to_pattern(self) -> Pattern:
        """Returns a snapshot of the cells, which later changes to the universe do not affect.

        The snapshot has the name, author and comments of the initial pattern.
        """
        return wrap(self._inner.to_pattern())

    @property
    def population(self) -> int:
        """The number of live cells. It is cheap enough to read after every generation."""
        return self._inner.population()

    @property
    def populations(self) -> dict[int, int]:
        """A new dict from each nonzero state to its cell count. This costs a full `to_pattern`."""
        return self.to_pattern().populations

    @property
    def bounds(self) -> Bounds | None:
        """The bounding box of the live cells, or None if there are none."""
        return _geometry.optional_bounds(self._inner.bounds())

    @property
    def occupied_bounds(self) -> Bounds | None:
        """The bounding box of all cells that are not in state 0, or None if there are none.

        Unlike `bounds`, it includes the dead cells that History and Super rules mark with a nonzero
        state, such as those that were once alive.
        """
        return _geometry.optional_bounds(self._inner.occupied_bounds())

    @property
    def rule(self) -> str:
        """The name of the rule, including any bounded grid."""
        return self._inner.rule().name()

    @property
    def generation(self) -> int:
        """The current generation."""
        return self._inner.generation()

    def __contains__(self, cell: Cell) -> bool:
        x, y = _geometry.cell("the cell", cell)
        if _geometry.fits_i64(x, y):
            return self._inner.contains(x, y)
        return (x, y) in self.to_pattern()

    @overload
    def __getitem__(self, key: Cell) -> bool: ...
    @overload
    def __getitem__(self, key: Slices) -> Pattern: ...
    def __getitem__(self, key: Cell | Slices) -> bool | Pattern:
        if not _geometry.has_slice(key):
            return _geometry.cell("the cell", key) in self
        (left, right), (top, bottom) = _geometry.spans(key)
        if left is not None and right is not None and top is not None and bottom is not None:
            top_left, bottom_right = (left, top), (right - 1, bottom - 1)
            # Copy only the requested rectangle, which is cheaper than a full snapshot.
            if left < right and top < bottom and _geometry.fits_i64(*top_left, *bottom_right):
                return wrap(self._inner.to_pattern_in((top_left, bottom_right)))
        return self.to_pattern()[left:right, top:bottom]

    def __setitem__(self, cell: Cell, value: int) -> None:
        x, y = _geometry.i64_cell("the cell", cell)
        is_number = not isinstance(value, bool) and isinstance(value, numbers.Number)
        # Under a rule with two states, 0 and 1 are treated as False and True.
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
        pattern, options = state
        Universe.__init__(self, pattern, **options)

    def __repr__(self) -> str:
        return format_repr("Universe", self.rule, self.generation, self.population)

    def _repr_png_(self) -> bytes:
        """Returns the PNG that a notebook shows."""
        return self.to_pattern()._repr_png_()
