"""What a pattern is, what lies in it, and what becomes of it."""

from typing import TYPE_CHECKING

from . import _arguments, _native
from ._geometry import Bounds
from ._pattern import Pattern, unwrap, wrap
from ._reports import Ash, Growth, GrowthSource, Identity, Inventory, Object, Sighting

if TYPE_CHECKING:
    from ._native import _Object, _Sighting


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
    outcome, generations, found = _analyzer(timeout, max_generations, max_growth).identify(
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
    analyzer = _analyzer(timeout, max_generations, max_growth)
    lifespan, ash, counts, sightings, cycle = analyzer.settle(unwrap("pattern", pattern))
    return Ash(
        lifespan=lifespan,
        pattern=wrap(ash),
        counts=dict(counts),
        objects=tuple(map(_sighting, sightings)),
        cycle=cycle,
    )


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
    analyzer = _analyzer(timeout, max_generations, max_growth)
    outcome, since, found = analyzer.growth(unwrap("pattern", pattern))
    sources = tuple(
        GrowthSource(period=period, displacement=displacement, speed=speed, emits=dict(emits))
        for period, displacement, speed, emits in found
    )
    return Growth(outcome=outcome, since=since, sources=sources)


def objects(pattern: Pattern, *, timeout: float | None = None) -> Inventory:
    """The objects of the pattern as it stands, up to period 512. They may be about to meet."""
    sightings, rest = _analyzer(timeout).objects(unwrap("pattern", pattern))
    return Inventory(objects=tuple(map(_sighting, sightings)), rest=wrap(rest))


def components(pattern: Pattern, *, reach: int = 1, timeout: float | None = None) -> list[Pattern]:
    """The pattern's parts, in reading order. Cells at most `reach` apart in x and y are in one."""
    parts = _analyzer(timeout).components(
        unwrap("pattern", pattern), _arguments.integer("reach", reach, 0, _arguments.U64_MAX)
    )
    return list(map(wrap, parts))


def _analyzer(
    timeout: float | None, max_generations: int | None = None, max_growth: int | None = None
) -> _native.Analyzer:
    return _native.Analyzer(
        _arguments.amount("max_generations", max_generations),
        _arguments.amount("max_growth", max_growth),
        _arguments.timeout(timeout),
    )


def _object(facts: "_Object") -> Object:
    apgcode, name, kind, period, displacement, speed = facts
    return Object(
        apgcode=apgcode, name=name, kind=kind, period=period, displacement=displacement, speed=speed
    )


def _sighting(facts: "_Sighting") -> Sighting:
    found, bounds, phase = facts
    return Sighting(object=_object(found), bounds=Bounds(*bounds), phase=phase)
