"""The results that the analysis functions return.

Generations are counted from the pattern that was analyzed, whatever its own generation number.
"""

from dataclasses import dataclass, field, fields
from typing import Literal

from ._geometry import Bounds
from ._pattern import Pattern


@dataclass(frozen=True, kw_only=True)
class Object:
    """A periodic pattern: a still life, an oscillator or a spaceship, as `kind` says.

    apgcode: The object's code in the online census Catagolue, such as "xs4_33" for the block. It is
        None for rule tables, and for the rule families Generations and Larger than Life.
    name: The common name, or None if the object is not well known.
    period: The number of generations after which the object repeats.
    displacement: How far the object moves right and down in one period.
    speed: A spaceship's speed, such as "c/4 diagonal", or None for other objects.

    >>> glider = identify(Pattern("bo$2bo$3o!")).object
    >>> glider.name, glider.period, glider.displacement
    ('glider', 4, (1, 1))
    """

    apgcode: str | None
    name: str | None
    kind: Literal["still life", "oscillator", "spaceship"]
    period: int
    displacement: tuple[int, int]
    speed: str | None


@dataclass(frozen=True, kw_only=True)
class Identity:
    """The result of `identify`.

    outcome: Whether the pattern is already "periodic", "becomes" periodic later, or "dies".
    generations: The number of generations until that outcome. It is 0 for "periodic".
    object: The object that the pattern is or becomes, or None if it dies.

    >>> identify(Pattern("diehard"))
    Identity(outcome='dies', generations=130, object=None)
    """

    outcome: Literal["periodic", "becomes", "dies"]
    generations: int
    object: Object | None


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """One object at its place in a pattern.

    object: What the object is.
    bounds: The object's bounding box.
    phase: The number of generations since the object's phase with the fewest cells.

    >>> [sighting] = objects(Pattern("2o$2o!").moved(5, 7)).objects
    >>> sighting.object.name, sighting.bounds
    ('block', Bounds(x=5, y=7, width=2, height=2))
    """

    object: Object
    bounds: Bounds
    phase: int


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """The result of the function `objects`.

    objects: The objects that were found, in reading order.
    rest: The cells that belong to none of those objects.

    >>> inventory = objects(Pattern("2o$2o!") | Pattern([(50, 50)]))
    >>> len(inventory.objects), list(inventory.rest)
    (1, [(50, 50)])
    """

    objects: tuple[Sighting, ...]
    rest: Pattern


@dataclass(frozen=True, kw_only=True)
class Ash:
    """The result of `settle`: what remains once a pattern has settled.

    lifespan: The number of generations that the pattern took to settle.
    pattern: The pattern at that generation.
    counts: The number of objects with each apgcode, with the most common first.
    objects: Each object and its position.
    cycle: On a finite grid, the period of the whole ash, which is then not divided into objects.
        Otherwise it is None.

    A row of four cells becomes a beehive:

    >>> ash = settle(Pattern("4o!"))
    >>> ash.lifespan, ash.counts
    (2, {'xs6_696': 1})
    """

    lifespan: int
    pattern: Pattern
    counts: dict[str, int]
    objects: tuple[Sighting, ...]
    cycle: int | None


@dataclass(frozen=True, kw_only=True)
class GrowthSource:
    """A gun, a puffer or a rake: a pattern that repeats, and produces objects as it does.

    period: The number of generations after which the source repeats.
    displacement: How far the source moves right and down in one period.
    speed: The speed of a moving source, or None for a gun.
    emits: The number of objects with each apgcode that the source produces in one period.

    >>> growth(Pattern("gosper-gun")).sources[0]
    GrowthSource(period=30, displacement=(0, 0), speed=None, emits={'xq4_153': 1})
    """

    period: int
    displacement: tuple[int, int]
    speed: str | None
    emits: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Growth:
    """The result of `growth`.

    outcome: Whether the population's growth is "linear" or "bounded".
    since: The generation from which the growth is linear, or None if it is bounded.
    sources: The guns, puffers and rakes that cause the growth.

    >>> growth(Pattern("glider"))
    Growth(outcome='bounded', since=None, sources=())
    """

    outcome: Literal["linear", "bounded"]
    since: int | None
    sources: tuple[GrowthSource, ...]


@dataclass(frozen=True, kw_only=True)
class Description:
    """The result of `describe`. A field that does not apply to the pattern's `kind` is None.

    `summary` is the description as text, which `str` also returns.

    A still life, an oscillator or a spaceship has `apgcode`, `name`, `period` and `speed`, as an
    `Object` does. It moves by `dx` and `dy` in one period. Unless it is huge, it also has:

    mod: The first generation at which the cells recur in any orientation.
    heat: The mean number of cells that change in a generation.
    volatility: The fraction of an oscillator's cells that change, among those that are ever alive.
    strict_volatility: As `volatility`, but counting only cells that change with the full period.
    min_population, max_population: The lowest and the highest population of any phase.
    symmetry: Catagolue's name for the symmetry that every phase has.
    min_rule, max_rule: The range of isotropic rules that give the same phases, leaving out those
        with birth on zero neighbors (B0).

    A gun or a puffer has `since` and `sources`, as a `Growth` does. If there is only one source,
    `period`, `dx`, `dy`, `speed` and `emits` describe that source. The `kind` is "puffer" if any
    source moves, so a rake counts as a puffer.

    A pattern that settles has a `lifespan`, and a `census` that counts its objects by apgcode. If
    the ash is not divided into objects, as on a finite grid, `census` is None and `becomes`
    describes the whole ash as one object.

    For an undecided pattern, `generations` is the number of generations that were run.

    >>> pulsar = describe(Pattern("pulsar"))
    >>> pulsar.kind, pulsar.period, pulsar.min_population, pulsar.max_population
    ('oscillator', 3, 48, 72)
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
        names = (member.name for member in fields(self) if member.repr)
        facts = ((name, getattr(self, name)) for name in names)
        shown = ", ".join(f"{name}={value!r}" for name, value in facts if value is not None)
        return f"Description({shown})"
