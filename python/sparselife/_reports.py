"""What an analysis found. Generations count from the pattern as it was given."""

from dataclasses import dataclass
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
