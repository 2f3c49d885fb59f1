"""The immutable `Pattern` class, and helpers that convert it to and from the native pattern."""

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
CELLS_PER_BATCH = 4096

RuleLike: TypeAlias = "str | Pattern"
Reading = Literal["grid", "coordinates"]


class Pattern:
    """An immutable, hashable set of cells, with a rule and a generation.

    `source` is the text of a file in any format, an apgcode with an optional rule
    ("xs6_696/b36s23"), a name that `built_in` knows, or the (x, y) pairs of the cells in state 1.
    If the text could be either rows of cells or a list of coordinates, set `read_as` to "grid" or
    "coordinates".

    `rule` overrides any rule that the text names; the default is Life. It may be a rule's name, the
    text of a `.rule` file, or another pattern whose rule is to be used. A rule table is looked up
    first in the text, then in the folder or folders given as `rules`, and then among the built-in
    rules.

    A pattern acts as the set of its live cells. It supports `in`, `len`, iteration in no particular
    order, `<=`, and the operators `|`, `&`, `-` and `^`, whose result has the generation of the
    left operand. `pattern[x, y]` returns whether a cell is alive. `pattern[x0:x1, y0:y1]` returns
    the cells in a rectangle, without moving them. Negative indices are coordinates, and do not
    count from the end.

    Under History and Super rules, such as LifeHistory, the live cells are the cells in odd states;
    the states also record markings. Under any other rule, every state but 0 is alive. Under a rule
    with B0 (birth with no neighbors), the live cells are those that differ from the background,
    which is the state of empty space. Every operation preserves states, which you can read with
    `state`, `states` and `populations`.

    Two patterns are equal if their states and rules are equal. The generation matters only under a
    B0 rule whose background alternates, and then only whether it is odd or even. `name`, `author`
    and `comments` do not affect equality. They are kept when a pattern is advanced, moved, sliced
    or edited, but the result of a set operator has none.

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
            reader = _reader(rule, _arguments.folders(rules), read_as, limits=None)
            self._inner, warnings = reader.parse(source)
            warn(warnings)
            return
        if read_as is not None:
            raise Error("`read_as` has no effect, since `source` is not text")
        if rules is not None and rule is None:
            raise Error("`rules` has no effect without `rule`, since `source` is not text")
        if isinstance(source, Pattern):
            inner = source._inner
        else:
            pairs = _arguments.iterate("source", source, "text or (x, y) pairs")
            cells = [_geometry.i64_cell(f"cell {n}", pair) for n, pair in enumerate(pairs)]
            inner = _native.Pattern.from_cells(cells)
        if rule is not None:
            inner = inner.with_rule(_find_rule(rule, rules, current=inner.rule()))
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
        """Reads a pattern file, which may be gzipped. The format is detected from the content.

        If the file holds several patterns, `pick` selects one by its name or its number, counting
        from 1. Without `pick`, the first is read, and a `FileWarning` says how many there are.
        `read_all` reads them all.

        A rule table is looked up first in the file, then in the file's folder, and then in `rules`.
        `Pattern` explains `rule` and `read_as`. `limits` overrides the limits on the file's size,
        as in `{"nodes": 2**26}`.

        >>> Pattern("glider").save("glider.rle")
        >>> Pattern.open("glider.rle").population
        5
        """
        path = _arguments.path("path", path)
        if not isinstance(pick, str):
            pick = _arguments.optional_u64("pick", pick, minimum=1)
        inner, warnings = file_reader(path, rule, rules, read_as, limits).open(path, pick)
        warn(warnings)
        return wrap(inner)

    @staticmethod
    def built_in(name: str) -> "Pattern":
        """Returns a bundled pattern, such as "acorn", or a common object, such as "beehive".

        Every object name that an analysis reports is accepted. Case, spaces and hyphens are
        ignored.

        >>> Pattern.built_in("R pentomino").population
        5
        """
        return wrap(_native.Pattern.built_in(_arguments.text("name", name)))

    @staticmethod
    def from_states(states: States, *, rule: RuleLike, rules: Folders | None = None) -> "Pattern":
        """Builds a pattern from a mapping of (x, y) to states, or from ((x, y), state) pairs.

        If a cell is given twice, the later state is used.

        >>> Pattern.from_states({(0, 0): 1, (1, 0): 3, (2, 0): 3}, rule="WireWorld").populations
        {1: 1, 3: 2}
        """
        return wrap(_native.Pattern.from_states(_find_rule(rule, rules), _states.to_list(states)))

    @staticmethod
    def soup(
        bounds: tuple[int, int, int, int],
        *,
        seed: int,
        density: float = 0.5,
        rule: RuleLike = LIFE,
        rules: Folders | None = None,
    ) -> "Pattern":
        """Returns a random pattern that fills `bounds`, which is (x, y, width, height).

        Each cell is in state 1 with probability `density`. The cells depend only on the size,
        `density` and `seed`, and are the same in every release.

        >>> Pattern.soup((0, 0, 16, 16), seed=1) == Pattern.soup((0, 0, 16, 16), seed=1)
        True
        >>> Pattern.soup((0, 0, 5, 4), seed=1, density=1).population
        20
        """
        rect = _geometry.rectangle("bounds", bounds, min_side=1)
        corners = _geometry.i64_corners("bounds", rect)
        seed = _arguments.u64("seed", seed)
        density = _arguments.fraction("density", density)
        return wrap(_native.Pattern.soup(_find_rule(rule, rules), corners, density, seed))

    @staticmethod
    def from_numpy(
        array: "ArrayLike",
        *,
        rule: RuleLike = LIFE,
        rules: Folders | None = None,
        origin: Cell | None = None,
    ) -> "Pattern":
        """Builds a pattern from a 2-D array of bools or states, which is indexed `[y, x]`.

        `array[0, 0]` becomes the cell `origin`. The default is (0, 0), or the top-left cell if the
        rule has a finite grid.

        >>> list(Pattern.from_numpy([[0, 1], [0, 0]], origin=(10, 20)))
        [(11, 20)]
        """
        native_rule = _find_rule(rule, rules)
        if origin is None:
            grid = _geometry.optional_bounds(native_rule.grid())
            origin = (0, 0) if grid is None else (grid.x, grid.y)
        placed = _arrays.from_array(array, native_rule).moved(*_geometry.cell("origin", origin))
        return wrap(placed.with_rule(native_rule))

    def to_numpy(self, bounds: tuple[int, int, int, int] | None = None) -> "NDArray[uint8]":
        """Returns a new array of the cells' states, indexed `[y, x]`.

        The array covers `bounds`, which is (x, y, width, height). The default is `occupied_bounds`,
        or the whole grid if the rule has a finite one.

        >>> Pattern("bo$2bo$3o!").to_numpy().tolist()
        [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
        """
        if bounds is None:
            whole = self._inner.rule().grid() or self.occupied_bounds or (0, 0, 0, 0)
            return _arrays.to_array(self._inner, Bounds(*whole))
        window = _geometry.rectangle("bounds", bounds, min_side=0)
        x, y, width, height = window
        return _arrays.to_array(self[x : x + width, y : y + height]._inner, window)

    def save(self, path: Path, *, limits: Limits | None = None) -> None:
        """Saves the pattern in the format that the extension names. A final `.gz` compresses it.

        `.mc` and `.json` can hold any pattern. These two and `.rle` hold every state and the text
        of a rule table. Any other format raises `Error` if the saved pattern would run differently,
        and issues a `FileWarning` for anything else that it omits.

        The file is written completely or not at all. An existing file is not replaced if it holds
        something that the new file could not, such as a second pattern.
        """
        warn(self._inner.save(_arguments.path("path", path), _arguments.limits(limits)))

    def to_rle(self) -> str:
        """Returns the pattern as RLE text, including any rule table. `Pattern(text)` reads it.

        >>> Pattern([(0, 0), (1, 0), (2, 0)]).to_rle().splitlines()[-2:]
        ['x = 3, y = 1, rule = B3/S23', '3o!']
        """
        return self._inner.to_rle().decode()

    @property
    def name(self) -> str | None:
        """The pattern's name, from its file or from `with_name`, or None."""
        return self._inner.name()

    @property
    def author(self) -> str | None:
        """The person who found or built the pattern, or None."""
        return self._inner.author()

    @property
    def comments(self) -> tuple[str, ...]:
        """The pattern's comments, with one string for each line."""
        return tuple(self._inner.comments())

    @property
    def population(self) -> int:
        """The number of live cells. Unlike `len`, it can exceed 2^63."""
        return self._inner.population()

    @property
    def populations(self) -> dict[int, int]:
        """A new dict from each nonzero state that occurs to its number of cells, in state order."""
        return dict(self._inner.populations())

    @property
    def bounds(self) -> Bounds | None:
        """The bounding box of the live cells, or None if there are none."""
        return _geometry.optional_bounds(self._inner.bounds())

    @property
    def occupied_bounds(self) -> Bounds | None:
        """The bounding box of all cells that are not in state 0, or None if there are none.

        Unlike `bounds`, it includes the dead but marked cells of History and Super rules.

        >>> marked = Pattern("x = 3, y = 1, rule = LifeHistory\\nA.B!")
        >>> marked.bounds.width, marked.occupied_bounds.width
        (1, 3)
        """
        return _geometry.optional_bounds(self._inner.occupied_bounds())

    @property
    def rule(self) -> str:
        """The name of the rule, including any bounded grid, as in "B3/S23:T64,64"."""
        return self._inner.rule().name()

    @property
    def generation(self) -> int:
        """The pattern's generation number, which `advanced` increases."""
        return self._inner.generation()

    def state(self, x: int, y: int) -> int:
        """Returns the state of the cell at (x, y).

        >>> Pattern("x = 6, y = 1, rule = WireWorld\\nBA4C!").advanced(3).state(4, 0)
        1
        """
        x, y = _geometry.cell("the cell", (x, y))
        if _geometry.fits_i64(x, y):
            return self._inner.state(x, y)
        # Beyond 64 bits, slice out the cell. Its state is the only key of `populations`, if any.
        return max(self[x : x + 1, y : y + 1].populations, default=0)

    def states(self) -> Iterator[tuple[Cell, int]]:
        """Yields `((x, y), state)` for each cell that is not in state 0, in no particular order."""
        for state in self.populations:
            for cell in self.selected(state):
                yield cell, state

    def selected(self, *states: int) -> "Pattern":
        """Returns the cells that are in any of these states, as a pattern under unbounded Life.

        >>> sorted(Pattern("ABC!", rule="WireWorld").selected(1, 3))
        [(0, 0), (2, 0)]
        """
        numbers = [_arguments.integer("a state", state, 1, _states.MAX_STATE) for state in states]
        return wrap(self._inner.selected(numbers))

    def advanced(self, generations: int, *, timeout: float | None = None) -> "Pattern":
        """Returns the pattern as it is after `generations` more generations.

        It raises `TimeoutError` after `timeout` seconds. A loop of `p = p.advanced(n)` reuses the
        engine's cached results from one call to the next. To advance many patterns on all cores,
        use `advance_all`.

        >>> blinker = Pattern("3o!")
        >>> blinker.advanced(1) == blinker, blinker.advanced(2) == blinker
        (False, True)
        """
        generations = _arguments.integer("generations", generations, minimum=0)
        return wrap(_native.advanced(self._inner, generations, _arguments.timeout(timeout)))

    def envelope(self, generations: int, *, timeout: float | None = None) -> "Pattern":
        """Returns every cell that is alive now or in any of the next `generations`, in state 1.

        >>> len(Pattern("3o!").envelope(1))
        5
        """
        generations = _arguments.u64("generations", generations)
        return wrap(self._inner.envelope(generations, _arguments.timeout(timeout)))

    def grown(self, radius: int) -> "Pattern":
        """Returns every cell within `radius` of a live cell in both x and y, in state 1.

        On a finite grid with walls, the result is clipped to the grid. On any other grid, such as a
        torus, crossing an edge raises `Error`.

        >>> Pattern("o!").grown(2).bounds
        Bounds(x=-2, y=-2, width=5, height=5)
        """
        return wrap(self._inner.grown(_arguments.u64("radius", radius)))

    def moved(self, dx: int, dy: int) -> "Pattern":
        """Returns the pattern moved `dx` cells right and `dy` cells down, by any distance.

        If a cell would leave a bounded grid, even a torus, this raises `Error` instead of wrapping.
        """
        return wrap(self._inner.moved(_arguments.integer("dx", dx), _arguments.integer("dy", dy)))

    def oriented(self, orientation: str) -> "Pattern":
        """Returns the pattern rotated clockwise or reflected, about the cell (0, 0).

        `orientation` is "identity", "rotate-90", "rotate-180", "rotate-270", "flip-x" (which
        negates x), "flip-y", "transpose" or "anti-transpose".

        >>> list(Pattern([(3, 0)]).oriented("rotate-90"))
        [(0, 3)]
        """
        return wrap(self._inner.oriented(_arguments.text("orientation", orientation)))

    def with_states(self, states: States) -> "Pattern":
        """Returns a copy with the given cells set. State 0 clears a cell.

        `states` has the same form as in `from_states`. Each call makes a pass over the whole
        pattern, so set many cells in one call.

        >>> sorted(Pattern("2o!").with_states({(0, 0): 0, (5, 0): 1}))
        [(1, 0), (5, 0)]
        """
        return wrap(self._inner.with_states(_states.to_list(states)))

    def with_rule(self, rule: RuleLike, *, rules: Folders | None = None) -> "Pattern":
        """Returns the same cells and generation under another rule.

        The new rule must have every state that the pattern uses, and its grid must contain the
        cells. As an exception, a History or Super pattern can be given a two-state rule, and then
        keeps only its live cells. If `rule` names the pattern's own rule table and `rules` is not
        given, that table is reused.

        >>> Pattern("glider").with_rule("HighLife").rule
        'B36/S23'
        """
        return wrap(self._inner.with_rule(_find_rule(rule, rules, current=self._inner.rule())))

    def without_markings(self) -> "Pattern":
        """Returns the live cells of a History or Super pattern, under the plain two-state rule.

        The grid is kept. Boundary cells (state 6, which kills its live neighbors) are dropped. A
        pattern under any other rule is returned unchanged.

        >>> plain = Pattern("ABCD!", rule="LifeHistory").without_markings()
        >>> plain.rule, sorted(plain)
        ('B3/S23', [(0, 0), (2, 0)])
        """
        return wrap(self._inner.with_rule(self._inner.rule().without_markings()))

    def with_name(self, name: str | None) -> "Pattern":
        """Returns a copy with this name. None removes the name, and line breaks become spaces."""
        return wrap(self._inner.with_name("" if name is None else _arguments.text("name", name)))

    def with_author(self, author: str | None) -> "Pattern":
        """Returns a copy with this author. None removes it, and line breaks become spaces."""
        author = "" if author is None else _arguments.text("author", author)
        return wrap(self._inner.with_author(author))

    def with_comments(self, comments: str | Iterable[str]) -> "Pattern":
        """Returns a copy with these comments. Each line of each string becomes one comment.

        >>> Pattern("3o!").with_comments(["A blinker.", "Its period is 2."]).comments
        ('A blinker.', 'Its period is 2.')
        """
        if isinstance(comments, str):
            comments = [comments] if comments else []
        listed = _arguments.iterate("comments", comments, "a str or a list of them")
        lines = [_arguments.text(f"comments[{n}]", line) for n, line in enumerate(listed)]
        return wrap(self._inner.with_comments(lines))

    def with_generation(self, generation: int) -> "Pattern":
        """Returns a copy with this generation number. The cells are not advanced."""
        generation = _arguments.integer("generation", generation, minimum=0)
        return wrap(self._inner.with_generation(generation))

    def has_same_cells(self, other: "Pattern") -> bool:
        """Returns whether every cell has the same state in both, ignoring rule and generation.

        >>> life, highlife = Pattern("3o!"), Pattern("3o!", rule="HighLife")
        >>> life == highlife, life.has_same_cells(highlife)
        (False, True)
        """
        return self._inner.has_same_cells(unwrap("other", other))

    def is_subset(self, other: "Pattern") -> bool:
        """Returns whether every live cell is also alive in `other`, in any state, as `<=` does."""
        return self._inner.is_subset(unwrap("other", other))

    def shape_key(self) -> ShapeKey:
        """Returns a hashable key that ignores the pattern's position and orientation.

        Two patterns have equal keys if they have the same rule, and differ only by a move and by a
        rotation or reflection under which the rule is symmetric. Such patterns evolve in the same
        way. A pattern on a bounded grid has no key, and raises `Error`.

        A glider has only two shapes:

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
        if _geometry.fits_i64(x, y):
            return self._inner.contains(x, y)
        return bool(self[x : x + 1, y : y + 1])

    @overload
    def __getitem__(self, key: Cell) -> bool: ...
    @overload
    def __getitem__(self, key: Slices) -> "Pattern": ...
    def __getitem__(self, key: Cell | Slices) -> "bool | Pattern":
        if not _geometry.has_slice(key):
            return _geometry.cell("the cell", key) in self
        whole = self.occupied_bounds or Bounds(0, 0, 0, 0)
        requested = _geometry.index_bounds(key, whole)
        part = None if requested is None else _geometry.intersection(requested, whole)
        if part is None:
            return wrap(self._inner.emptied())
        if part == whole:
            return self
        # The native crop takes 64-bit coordinates, so move the cells into range and then back.
        dx, dy = _geometry.shift_into_i64("the slice", part)
        corners = _geometry.corners(part._replace(x=part.x + dx, y=part.y + dy))
        cropped = _moved(self._inner, dx, dy).cropped(corners)
        return wrap(_moved(cropped, -dx, -dy))

    def __iter__(self) -> Iterator[Cell]:
        bounds = self.bounds
        if bounds is None:
            return
        # The native iterator yields 64-bit coordinates, so move the cells into range first.
        dx, dy = _geometry.shift_into_i64("the pattern", bounds)
        cells = _moved(self._inner, dx, dy).cells()
        while batch := cells.take(CELLS_PER_BATCH):
            if dx or dy:
                batch = [(x - dx, y - dy) for x, y in batch]
            yield from batch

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
        return format_repr("Pattern", self.rule, self.generation, self.population)

    def _repr_png_(self) -> bytes:
        """Returns the PNG that a notebook shows. It leaves out ships that have flown far away."""
        return _native.preview(self._inner)


def wrap(inner: _native.Pattern) -> Pattern:
    """Returns the public `Pattern` for a native one."""
    pattern = Pattern.__new__(Pattern)
    pattern._inner = inner
    return pattern


def unwrap(name: str, pattern: object) -> _native.Pattern:
    """Checks that the argument called `name` is a `Pattern`, and returns its native pattern."""
    return _arguments.instance(name, pattern, Pattern)._inner


def unwrap_each(patterns: Iterable[Pattern]) -> Iterator[_native.Pattern]:
    """Yields the native pattern of each item, and checks each item's type on the way."""
    # A single pattern or string is iterable too, so it has to be rejected explicitly.
    if isinstance(patterns, Pattern | str):
        raise _arguments.wrong_type("patterns", "an iterable of patterns", patterns)
    items = _arguments.iterate("patterns", patterns, "an iterable of patterns")
    for index, pattern in enumerate(items):
        if not isinstance(pattern, Pattern):
            raise _arguments.wrong_type(f"patterns[{index}]", "a Pattern", pattern)
        yield pattern._inner


def file_reader(
    path: str, rule: object, rules: Folders | None, read_as: object, limits: Limits | None
) -> _native.Reader:
    """Returns a reader that looks for rule files in the folder of `path`, and then in `rules`."""
    return _reader(rule, [os.path.dirname(path), *_arguments.folders(rules)], read_as, limits)


def format_repr(kind: str, rule: str, generation: int, population: int) -> str:
    """Returns the `repr` of a pattern or a universe. `kind` is the name of the class."""
    generation_text = _arguments.to_decimal(generation)
    population_text = _arguments.to_decimal(population)
    return f"<{kind} {rule}, generation {generation_text}, population {population_text}>"


def _given_rule(rule: object) -> _native.Rule | str:
    """Returns the rule of a pattern or of `.rule` text. A name is returned as it is, unresolved."""
    if isinstance(rule, Pattern):
        return rule._inner.rule()
    if not isinstance(rule, str):
        raise _arguments.wrong_type("rule", "a str or a Pattern", rule)
    return _native.Rule.from_text(rule) if "@RULE" in rule else rule


def _find_rule(
    rule: object, rules: Folders | None, current: _native.Rule | None = None
) -> _native.Rule:
    """Resolves the `rule` and `rules` arguments to a native rule.

    `current` is the rule that the pattern has now. If `rule` names it and no folders are given, it
    is reused with the grid that `rule` asks for, because its table may not be in any file.
    """
    given = _given_rule(rule)
    folders = _arguments.folders(rules)
    if isinstance(given, _native.Rule):
        return given
    name, colon, grid = given.partition(":")
    if current is not None and not folders and name == current.without_grid().name():
        # The grid is parsed as a suffix of Life. If that fails, the lookup below either finds the
        # rule or raises an error that quotes what the user wrote.
        with suppress(Error):
            return current.with_grid_of(_native.Rule.find(LIFE + colon + grid, []))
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
