"""A pattern as an immutable value."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, TypeAlias, overload

from . import _arguments, _arrays, _geometry, _native, _states
from ._arguments import Folders, Limits, Path
from ._errors import Error, warn
from ._geometry import Bounds, Cell, Slices
from ._shape_key import ShapeKey, key_of
from ._states import States

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import ArrayLike, NDArray

LIFE = "B3/S23"
CELLS_AT_ONCE = 4096

RuleLike: TypeAlias = "str | Pattern"
Reading = Literal["grid", "coordinates"]


class Pattern:
    """Cells, a rule and a generation: an immutable, hashable value.

    `source` is the text of a file in any format, an apgcode with any rule ("xs6_696/b36s23"), a
    name that `built_in` knows, or the (x, y) of cells in state 1. `read_as` is "grid" or
    "coordinates", for text that could be either.

    `rule` replaces any that the text names; the default is Life. It is a rule's name, the text of a
    `.rule` file, or a pattern whose rule is to be used. A rule table is looked for in the text,
    then in the folder or folders `rules`, and then among the names that are built in.

    A pattern acts as the set of its live cells: it has `in`, `len`, iteration in no stated order,
    `<=`, and the operators `|`, `&`, `-` and `^`, whose result has the left one's generation.
    `pattern[x, y]` is whether a cell is alive, and `pattern[x0:x1, y0:y1]` is the cells in a
    rectangle, where they lie. Negative numbers are coordinates, and do not count from the end.

    Under History and Super the live cells are those in odd states, and under any other rule all but
    state 0. Under a rule with B0, they are those that differ from the background. Every
    operation keeps the states, which `state`, `states` and `populations` give.

    Patterns are equal when their states and rules are. The generation counts only under a B0 rule
    whose background flashes, and then only whether it is odd. The `name`, `author` and `comments`
    do not count. They stay with a pattern that is advanced, moved, sliced or edited, but the result
    of a set operator has none.

    >>> glider = Pattern("bo$2bo$3o!")
    >>> sorted(glider[1:, :2])
    [(1, 0), (2, 1)]
    >>> glider.advanced(4) == glider.moved(1, 1)
    True
    """

    __slots__ = ("_inner",)
    _inner: _native.Pattern

    def __init__(
        self,
        source: str | Iterable[Cell] = (),
        *,
        rule: "RuleLike | None" = None,
        rules: Folders | None = None,
        read_as: Reading | None = None,
    ) -> None:
        if isinstance(source, str):
            reader = _reader(rule, _arguments.folders(rules), read_as, None)
            self._inner, oddities = reader.parse(source)
            warn(oddities)
            return
        if read_as is not None:
            raise Error("`read_as` has no effect, since `source` is not text")
        if rules is not None and rule is None:
            raise Error("`rules` has no effect without `rule`, since `source` is not text")
        if isinstance(source, Pattern):
            inner = source._inner
        else:
            pairs = _arguments.items("source", source, "text or (x, y) pairs")
            cells = [_geometry.near_cell(f"cell {n}", pair) for n, pair in enumerate(pairs)]
            inner = _native.Pattern.from_cells(cells)
        if rule is not None:
            inner = inner.with_rule(_find_rule(rule, rules, own=inner.rule()))
        if isinstance(source, Mapping) and inner.rule().states() > 2:
            raise Error("the values of the mapping would be lost; use `Pattern.from_states`")
        self._inner = inner

    @staticmethod
    def open(
        path: Path,
        *,
        pick: int | str | None = None,
        rule: "RuleLike | None" = None,
        rules: Folders | None = None,
        read_as: Reading | None = None,
        limits: Limits | None = None,
    ) -> "Pattern":
        """Reads a file in any format, gzipped or not. The content decides, not the extension.

        `pick` is the number, from 1, or the name of one pattern in a file that holds several.
        Without it the first is read, and a `FileWarning` says how many there are. See `read_all`.

        A rule table is looked for in the file, then beside it, and then in `rules`. `rule` and
        `read_as` are as for `Pattern`. `limits` changes the bounds on the file's size, as in
        `{"nodes": 2**26}`.
        """
        path = _arguments.path("path", path)
        if not isinstance(pick, str):
            pick = _arguments.amount("pick", pick, 1)
        inner, oddities = file_reader(path, rule, rules, read_as, limits).open(path, pick)
        warn(oddities)
        return wrap(inner)

    @staticmethod
    def built_in(name: str) -> "Pattern":
        """One that comes with the package, such as "acorn", or a common object, such as "beehive".

        Every `name` that an analysis gives is known. Case, blanks and hyphens do not matter.
        """
        return wrap(_native.Pattern.built_in(_arguments.text("name", name)))

    @staticmethod
    def from_states(states: States, *, rule: RuleLike, rules: Folders | None = None) -> "Pattern":
        """The pattern of a mapping of (x, y) to states, or of such pairs. The later pair wins.

        >>> Pattern.from_states({(0, 0): 1, (1, 0): 3, (2, 0): 3}, rule="WireWorld").populations
        {1: 1, 3: 2}
        """
        return wrap(_native.Pattern.from_states(_find_rule(rule, rules), _states.listed(states)))

    @staticmethod
    def soup(
        bounds: tuple[int, int, int, int],
        *,
        seed: int,
        density: float = 0.5,
        rule: RuleLike = LIFE,
        rules: Folders | None = None,
    ) -> "Pattern":
        """A rectangle, (x, y, width, height), in which each cell is in state 1 by chance.

        The cells depend only on the size, `density` and `seed`, in every release.
        """
        corners = _geometry.near_corners("bounds", _geometry.rectangle("bounds", bounds, 1))
        seed = _arguments.integer("seed", seed, 0, _arguments.U64_MAX)
        chance = _arguments.fraction("density", density)
        return wrap(_native.Pattern.soup(_find_rule(rule, rules), corners, chance, seed))

    @staticmethod
    def from_numpy(
        array: "ArrayLike",
        *,
        rule: RuleLike = LIFE,
        rules: Folders | None = None,
        origin: Cell | None = None,
    ) -> "Pattern":
        """The cells of a 2-D array of bools, or of the rule's states, indexed `[y, x]`.

        `array[0, 0]` is the cell `origin`: by default (0, 0), or the top-left of a finite grid.
        """
        found = _find_rule(rule, rules)
        if origin is None:
            grid = found.grid()
            origin = (0, 0) if grid is None else grid[:2]
        placed = _arrays.read(array, found).moved(*_geometry.cell("origin", origin))
        return wrap(placed.with_rule(found))

    def to_numpy(self, bounds: tuple[int, int, int, int] | None = None) -> "NDArray[uint8]":
        """A new array of each cell's state, indexed `[y, x]`: 0 and 1, under a two-state rule.

        It covers `bounds`, given as (x, y, width, height): by default the `occupied_bounds`, or the
        whole of a finite grid.
        """
        if bounds is None:
            whole = self._inner.rule().grid() or self.occupied_bounds or (0, 0, 0, 0)
            return _arrays.write(self._inner, Bounds(*whole))
        x, y, width, height = window = _geometry.rectangle("bounds", bounds, 0)
        return _arrays.write(self[x : x + width, y : y + height]._inner, window)

    def save(self, path: Path, *, limits: Limits | None = None) -> None:
        """Writes the format that the extension names, whole or not at all.

        `.mc` and `.json` hold any pattern, and a last `.gz` compresses. These two and `.rle` hold
        every state, and the text of a rule table. The others refuse a pattern that would then run
        differently, and a `FileWarning` tells of anything else that they leave out. A file that
        holds what the new one could not, such as a second pattern, is not replaced.
        """
        warn(self._inner.save(_arguments.path("path", path), _arguments.limits(limits)))

    def to_rle(self) -> str:
        """The text of an RLE file, with any rule table, from which `Pattern` makes it again."""
        return self._inner.to_rle().decode()

    @property
    def name(self) -> str | None:
        """The name that the file gave it, or None."""
        return self._inner.name()

    @property
    def author(self) -> str | None:
        """Who found or built it, or None."""
        return self._inner.author()

    @property
    def comments(self) -> tuple[str, ...]:
        """The comments, a line each."""
        return tuple(self._inner.comments())

    @property
    def population(self) -> int:
        """The number of live cells. Unlike `len`, it can pass 2^63."""
        return self._inner.population()

    @property
    def populations(self) -> dict[int, int]:
        """A new dict of how many cells are in each state but 0, from the lowest that occurs."""
        return dict(self._inner.populations())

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
        """The rule, with any bounded grid, as in "B3/S23:T64,64"."""
        return self._inner.rule().name()

    @property
    def generation(self) -> int:
        """The generation that the cells belong to."""
        return self._inner.generation()

    def state(self, x: int, y: int) -> int:
        """The state of a cell.

        >>> Pattern("x = 6, y = 1, rule = WireWorld\\nBA4C!").advanced(3).state(4, 0)
        1
        """
        x, y = _geometry.cell("the cell", (x, y))
        if _geometry.is_near(x, y):
            return self._inner.state(x, y)
        return max(self[x : x + 1, y : y + 1].populations, default=0)

    def states(self) -> Iterator[tuple[Cell, int]]:
        """Each cell that is not in state 0, as `((x, y), state)`, in no stated order."""
        for state in self.populations:
            for cell in self.selected(state):
                yield cell, state

    def selected(self, *states: int) -> "Pattern":
        """The cells that are in any of these states, as a pattern under Life with no grid."""
        numbers = [_arguments.integer("a state", it, 1, _states.LAST_STATE) for it in states]
        return wrap(self._inner.selected(numbers))

    def advanced(self, generations: int, *, timeout: float | None = None) -> "Pattern":
        """The pattern so many generations later. Raises TimeoutError after `timeout` seconds.

        A loop of `p = p.advanced(n)` keeps what is learned from one call to the next. For many
        patterns, `advance_all` uses all cores.
        """
        generations = _arguments.integer("generations", generations, 0)
        return wrap(_native.advanced(self._inner, generations, _arguments.timeout(timeout)))

    def envelope(self, generations: int, *, timeout: float | None = None) -> "Pattern":
        """Every cell that is alive now or in any of the next `generations`, in state 1.

        >>> len(Pattern("3o!").envelope(1))
        5
        """
        generations = _arguments.integer("generations", generations, 0, _arguments.U64_MAX)
        return wrap(self._inner.envelope(generations, _arguments.timeout(timeout)))

    def grown(self, radius: int) -> "Pattern":
        """Every cell that is at most `radius` from a live cell in both x and y, in state 1.

        The walls of a finite grid cut it off. To cross any other edge of a grid is an error.
        """
        return wrap(self._inner.grown(_arguments.integer("radius", radius, 0, _arguments.U64_MAX)))

    def moved(self, dx: int, dy: int) -> "Pattern":
        """The pattern moved right and down, by any distance. A move never wraps round a grid."""
        return wrap(self._inner.moved(_arguments.integer("dx", dx), _arguments.integer("dy", dy)))

    def oriented(self, orientation: str) -> "Pattern":
        """The pattern turned clockwise or flipped, about the cell (0, 0).

        `orientation` is "identity", "rotate-90", "rotate-180", "rotate-270", "flip-x" (which
        negates x), "flip-y", "transpose" or "anti-transpose".
        """
        return wrap(self._inner.oriented(_arguments.text("orientation", orientation)))

    def with_states(self, states: States) -> "Pattern":
        """The pattern with some cells set, to state 0 too. `states` is as for `from_states`.

        It costs a pass over the whole pattern, so give it many cells at once.
        """
        return wrap(self._inner.with_states(_states.listed(states)))

    def with_rule(self, rule: RuleLike, *, rules: Folders | None = None) -> "Pattern":
        """The same cells and generation under another rule, which must have their states.

        They must lie within its grid. A History or Super pattern that is given a two-state rule
        keeps only its live cells. Without `rules`, the name of its own rule table means that table.
        """
        return wrap(self._inner.with_rule(_find_rule(rule, rules, own=self._inner.rule())))

    def without_markings(self) -> "Pattern":
        """The live cells of a History or Super pattern, under its two-state rule and on its grid.

        Any boundary is dropped too. A pattern under another rule is returned as it is.
        """
        return wrap(self._inner.with_rule(self._inner.rule().without_markings()))

    def with_name(self, name: str | None) -> "Pattern":
        """The same pattern with another name, or with none. Line breaks become spaces."""
        return wrap(self._inner.with_name("" if name is None else _arguments.text("name", name)))

    def with_author(self, author: str | None) -> "Pattern":
        """The same pattern with another author, or with none. Line breaks become spaces."""
        label = "" if author is None else _arguments.text("author", author)
        return wrap(self._inner.with_author(label))

    def with_comments(self, comments: str | Iterable[str]) -> "Pattern":
        """The same pattern with other comments. Each line of the text, or of each text, is one."""
        if isinstance(comments, str):
            comments = [comments] if comments else []
        listed = _arguments.items("comments", comments, "a str or a list of them")
        lines = [_arguments.text(f"comments[{n}]", line) for n, line in enumerate(listed)]
        return wrap(self._inner.with_comments(lines))

    def with_generation(self, generation: int) -> "Pattern":
        """The same cells and rule, called another generation."""
        return wrap(self._inner.with_generation(_arguments.integer("generation", generation, 0)))

    def has_same_cells(self, other: "Pattern") -> bool:
        """Whether every cell has the same state in both, whatever the rule and generation."""
        return self._inner.has_same_cells(unwrap("other", other))

    def is_subset(self, other: "Pattern") -> bool:
        """Whether every live cell is alive in `other`, in whatever state. `<=` is the same."""
        return self._inner.is_subset(unwrap("other", other))

    def shape_key(self) -> ShapeKey:
        """A key that is equal for patterns of one rule that differ only by a move, turn or flip.

        Only the turns and flips that the rule treats alike count, so patterns with one key have the
        same future. A pattern on a bounded grid has no key.

        >>> glider = Pattern("bo$2bo$3o!")
        >>> len({glider.advanced(n).shape_key() for n in range(100)})
        2
        """
        return key_of(self._inner)

    def __le__(self, other: "Pattern") -> bool:
        return self.is_subset(other) if isinstance(other, Pattern) else NotImplemented

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, "union") if isinstance(other, Pattern) else NotImplemented

    def __and__(self, other: "Pattern") -> "Pattern":
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._combined(other, "intersection")

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, "difference") if isinstance(other, Pattern) else NotImplemented

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, "xor") if isinstance(other, Pattern) else NotImplemented

    def _combined(self, other: "Pattern", operation: str) -> "Pattern":
        return wrap(self._inner.combined(other._inner, operation))

    def __contains__(self, cell: Cell) -> bool:
        x, y = _geometry.cell("the cell", cell)
        if _geometry.is_near(x, y):
            return self._inner.contains(x, y)
        return bool(self[x : x + 1, y : y + 1])

    @overload
    def __getitem__(self, key: Cell) -> bool: ...
    @overload
    def __getitem__(self, key: Slices) -> "Pattern": ...
    def __getitem__(self, key: Cell | Slices) -> "bool | Pattern":
        if not _geometry.is_slices(key):
            return _geometry.cell("the cell", key) in self
        whole = self.occupied_bounds or Bounds(0, 0, 0, 0)
        asked = _geometry.closed(key, whole)
        part = asked and _geometry.overlap(asked, whole)
        if part is None:
            return wrap(self._inner.emptied())
        if part == whole:
            return self
        dx, dy = _geometry.shift_to_near("the slice", part)
        corners = _geometry.corners(part._replace(x=part.x + dx, y=part.y + dy))
        return wrap(_moved(_moved(self._inner, dx, dy).cropped(corners), -dx, -dy))

    def __iter__(self) -> Iterator[Cell]:
        bounds = self.bounds
        if bounds is None:
            return
        dx, dy = _geometry.shift_to_near("the pattern", bounds)
        cells = _moved(self._inner, dx, dy).cells()
        while batch := cells.take(CELLS_AT_ONCE):
            yield from [(x - dx, y - dy) for x, y in batch] if dx or dy else batch

    def __len__(self) -> int:
        return self.population

    def __bool__(self) -> bool:
        return not self._inner.is_empty()

    def __eq__(self, other: object) -> bool:
        return self._inner == other._inner if isinstance(other, Pattern) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._inner)

    def __getstate__(self) -> bytes:
        return self._inner.store()

    def __setstate__(self, state: bytes) -> None:
        self._inner = _native.Pattern.load(state)

    def __repr__(self) -> str:
        return representation("Pattern", self.rule, self.generation, self.population)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows, which leaves out ships that have flown far away."""
        return _native.preview(self._inner)


def wrap(inner: _native.Pattern) -> Pattern:
    pattern = Pattern.__new__(Pattern)
    pattern._inner = inner
    return pattern


def unwrap(name: str, pattern: object) -> _native.Pattern:
    return _arguments.instance(name, pattern, Pattern)._inner


def unwrap_each(patterns: Iterable[Pattern]) -> Iterator[_native.Pattern]:
    # A lone pattern would be iterated for its cells.
    if isinstance(patterns, Pattern | str):
        raise _arguments.wrong_type("patterns", "an iterable of patterns", patterns)
    for index, pattern in enumerate(
        _arguments.items("patterns", patterns, "an iterable of patterns")
    ):
        if not isinstance(pattern, Pattern):
            raise _arguments.wrong_type(f"patterns[{index}]", "a Pattern", pattern)
        yield pattern._inner


def file_reader(
    path: str, rule: object, rules: Folders | None, read_as: object, limits: Limits | None
) -> _native.Reader:
    """A reader that looks for rule files beside `path` first."""
    return _reader(rule, [os.path.dirname(path), *_arguments.folders(rules)], read_as, limits)


def representation(kind: str, rule: str, generation: int, population: int) -> str:
    age, size = _arguments.digits(generation), _arguments.digits(population)
    return f"<{kind} {rule}, generation {age}, population {size}>"


def _given_rule(rule: object) -> _native.Rule | str:
    """The rule itself if the argument holds it, or else the name to look for."""
    if isinstance(rule, Pattern):
        return rule._inner.rule()
    if not isinstance(rule, str):
        raise _arguments.wrong_type("rule", "a str or a Pattern", rule)
    return _native.Rule.from_text(rule) if "@RULE" in rule else rule


def _find_rule(
    rule: object, rules: Folders | None, own: _native.Rule | None = None
) -> _native.Rule:
    """The rule that the arguments give. Without folders, the name of `own` means `own`."""
    given, folders = _given_rule(rule), _arguments.folders(rules)
    if isinstance(given, _native.Rule):
        return given
    name, colon, grid = given.partition(":")
    if own is not None and not folders and name == own.without_grid().name():
        # If this fails, the look-up below gives the rule, or an error that quotes it as written.
        with suppress(Error):
            return own.with_grid_of(_native.Rule.find(LIFE + colon + grid, []))
    return _native.Rule.find(given, folders)


def _reader(
    rule: object, folders: list[str], read_as: object, limits: Limits | None
) -> _native.Reader:
    return _native.Reader(
        None if rule is None else _given_rule(rule),
        folders,
        None if read_as is None else _arguments.text("read_as", read_as),
        _arguments.limits(limits),
    )


def _moved(inner: _native.Pattern, dx: int, dy: int) -> _native.Pattern:
    return inner.moved(dx, dy) if dx or dy else inner
