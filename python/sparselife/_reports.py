"""What an analysis found. Generations count from the pattern as it was given."""

from dataclasses import dataclass, field, fields
from typing import Literal

from ._geometry import Bounds
from ._pattern import Pattern


@dataclass(frozen=True, kw_only=True)
class Object:
    """A pattern that repeats.

    `apgcode` is Catagolue's name for it, or None under Generations, Larger than Life and rule
    tables. `name` is the common one, if it is well known. It moves right and down by `displacement`
    in a `period`. A ship has a `speed`, as in "c/4 diagonal".
    """

    apgcode: str | None
    name: str | None
    kind: Literal["still life", "oscillator", "spaceship"]
    period: int
    displacement: tuple[int, int]
    speed: str | None


@dataclass(frozen=True, kw_only=True)
class Identity:
    """A pattern is "periodic" as it stands, or "becomes" an object or "dies" in `generations`.

    `object` is None if it dies.
    """

    outcome: Literal["periodic", "becomes", "dies"]
    generations: int
    object: Object | None


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """One object where it lies. `phase` counts generations from its phase with the fewest cells."""

    object: Object
    bounds: Bounds
    phase: int


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """The `objects` of a pattern, in reading order, and the `rest` of its cells."""

    objects: tuple[Sighting, ...]
    rest: Pattern


@dataclass(frozen=True, kw_only=True)
class Ash:
    """What is left after `lifespan` generations: the `pattern` then, and its `objects`.

    `counts` is how many there are of each apgcode, the commonest first. On a finite grid the ash is
    not divided, and `cycle` is the period of the whole.
    """

    lifespan: int
    pattern: Pattern
    counts: dict[str, int]
    objects: tuple[Sighting, ...]
    cycle: int | None


@dataclass(frozen=True, kw_only=True)
class GrowthSource:
    """A gun, a puffer or a rake. `emits` counts, by apgcode, what it leaves in a `period`."""

    period: int
    displacement: tuple[int, int]
    speed: str | None
    emits: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Growth:
    """A population stays "bounded", or is "linear" from the generation `since`, by `sources`."""

    outcome: Literal["linear", "bounded"]
    since: int | None
    sources: tuple[GrowthSource, ...]


@dataclass(frozen=True, kw_only=True)
class Description:
    """What a pattern is. A fact that does not apply is None, and `str` gives the `summary`.

    A still life, an oscillator or a spaceship has an `apgcode`, a `name`, a `period` and a `speed`
    as an `Object` does, and moves by `dx` and `dy` in a period. Unless it is vast, it also has:

    mod: The first generation at which the cells are back in any orientation.
    heat: The mean number of cells that change in a generation.
    volatility: Of an oscillator's cells that are ever alive, the share that change.
    strict_volatility: The share of those cells that change with the full period.
    min_population, max_population: The least and the greatest among its phases.
    symmetry: What every phase has, as Catagolue names it.
    min_rule, max_rule: The range of isotropic rules, without B0, that give the same phases.

    A gun or a puffer has `since` and `sources`, as a `Growth` does. If there is one source, its
    `period`, `dx`, `dy`, `speed` and `emits` are here too.

    What settles has a `lifespan` and a `census`, which counts its ash by apgcode. Where the ash is
    not divided, as on a finite grid, `becomes` is the whole of it, in place of the census.

    What is undecided was run for `generations`.
    """

    kind: Literal["still life", "oscillator", "spaceship", "gun", "puffer", "settles", "undecided"]
    summary: str = field(repr=False)
    apgcode: str | None = None
    name: str | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    mod: int | None = None
    heat: float | None = None
    volatility: float | None = None
    strict_volatility: float | None = None
    min_population: int | None = None
    max_population: int | None = None
    symmetry: str | None = None
    min_rule: str | None = None
    max_rule: str | None = None
    emits: dict[str, int] | None = None
    since: int | None = None
    sources: tuple[GrowthSource, ...] | None = None
    lifespan: int | None = None
    census: dict[str, int] | None = None
    becomes: Object | None = None
    generations: int | None = None

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        facts = ((it.name, getattr(self, it.name)) for it in fields(self) if it.repr)
        shown = ", ".join(f"{name}={value!r}" for name, value in facts if value is not None)
        return f"Description({shown})"
