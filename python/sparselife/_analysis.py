"""What a pattern is, what lies in it, and what becomes of it."""

from functools import lru_cache
from typing import TYPE_CHECKING

from . import _arguments, _native
from ._geometry import Bounds
from ._pattern import Pattern, unwrap, wrap
from ._reports import Ash, Description, Growth, GrowthSource, Identity, Inventory, Object, Sighting

if TYPE_CHECKING:
    from ._native import _Ash, _Object, _Sighting, _Source


def describe(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Description:
    """Says what the pattern is, with no need to choose between `identify`, `settle` and `growth`.

    It looks at 100,000 generations, or fewer for a large pattern, unless `max_generations` is
    given. Where it gives up, the `kind` is "undecided" and nothing is raised.

    >>> glider = describe(Pattern("bo$2bo$3o!"))
    >>> glider.kind, glider.period, glider.mod, glider.heat
    ('spaceship', 4, 2, 4.0)
    """
    facts = analyzer(timeout, max_generations, max_growth).describe(unwrap("pattern", pattern))
    if "object" in facts:
        found = _object(facts.pop("object"))
        facts.update(_motion(found), apgcode=found.apgcode, name=found.name)
    if "sources" in facts:
        facts["sources"] = sources = tuple(map(_source, facts["sources"]))
        if len(sources) == 1:
            facts.update(_motion(sources[0]), emits=sources[0].emits)
    if "census" in facts:
        facts["census"] = dict(facts["census"])
    if "becomes" in facts:
        facts["becomes"] = _object(facts["becomes"])
    return Description(**facts)


def identify(
    pattern: Pattern,
    *,
    period: int | None = None,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Identity:
    """Finds whether the pattern, taken whole, repeats: at once, after a while, or by dying.

    With `period`, it only checks for that period or a divisor of it, in a few long jumps. It gives
    up as `settle` does. Under History and Super, every analysis looks at the live cells.

    >>> identify(Pattern("bo$2bo$3o!")).object.apgcode
    'xq4_153'
    """
    outcome, generations, found = analyzer(timeout, max_generations, max_growth).identify(
        unwrap("pattern", pattern), _arguments.amount("period", period, 1)
    )
    return Identity(
        outcome=outcome, generations=generations, object=None if found is None else _object(found)
    )


def settle(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Ash:
    """Runs the pattern until it is proved to be only objects that never meet again.

    It raises UndecidedError after `max_generations`, or once the pattern has gained `max_growth`
    cells; each is a million by default. It raises TimeoutError after `timeout` seconds. Under
    Generations, Larger than Life and rule tables, it needs a finite grid.

    >>> settle(Pattern.built_in("r-pentomino")).lifespan
    1103
    """
    return ash(analyzer(timeout, max_generations, max_growth).settle(unwrap("pattern", pattern)))


def growth(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Growth:
    """Proves that the pattern ends as guns, puffers or rakes and ash, or that it stays bounded.

    It gives up as `settle` does.

    >>> growth(Pattern.built_in("gosper-gun")).sources[0].emits
    {'xq4_153': 1}
    """
    outcome, since, sources = analyzer(timeout, max_generations, max_growth).growth(
        unwrap("pattern", pattern)
    )
    return Growth(outcome=outcome, since=since, sources=tuple(map(_source, sources)))


def objects(pattern: Pattern, *, timeout: float | None = None) -> Inventory:
    """The objects of the pattern as it stands, up to period 512. They may be about to meet."""
    sightings, rest = analyzer(timeout).objects(unwrap("pattern", pattern))
    return Inventory(objects=tuple(map(_sighting, sightings)), rest=wrap(rest))


def components(pattern: Pattern, *, reach: int = 1, timeout: float | None = None) -> list[Pattern]:
    """The pattern's parts, in reading order. Cells at most `reach` apart in x and y are in one."""
    parts = analyzer(timeout).components(
        unwrap("pattern", pattern), _arguments.integer("reach", reach, 0, _arguments.U64_MAX)
    )
    return list(map(wrap, parts))


def analyzer(
    timeout: float | None,
    max_generations: int | None = None,
    max_growth: int | None = None,
    threads: int | None = None,
) -> _native.Analyzer:
    return _native.Analyzer(
        _arguments.amount("max_generations", max_generations),
        _arguments.amount("max_growth", max_growth),
        _arguments.threads(threads),
        _arguments.timeout(timeout),
    )


def ash(facts: "_Ash") -> Ash:
    lifespan, pattern, counts, sightings, cycle = facts
    return Ash(
        lifespan=lifespan,
        pattern=wrap(pattern),
        counts=dict(counts),
        objects=tuple(map(_sighting, sightings)),
        cycle=cycle,
    )


def _source(facts: "_Source") -> GrowthSource:
    period, displacement, speed, emits = facts
    return GrowthSource(period=period, displacement=displacement, speed=speed, emits=dict(emits))


def _motion(mover: Object | GrowthSource) -> dict[str, object]:
    dx, dy = mover.displacement
    return {"period": mover.period, "dx": dx, "dy": dy, "speed": mover.speed}


# The ash of a large batch has the same few objects again and again, and they are immutable.
@lru_cache(maxsize=1024)
def _object(facts: "_Object") -> Object:
    apgcode, name, kind, period, displacement, speed = facts
    return Object(
        apgcode=apgcode, name=name, kind=kind, period=period, displacement=displacement, speed=speed
    )


def _sighting(facts: "_Sighting") -> Sighting:
    found, bounds, phase = facts
    return Sighting(object=_object(found), bounds=Bounds(*bounds), phase=phase)
