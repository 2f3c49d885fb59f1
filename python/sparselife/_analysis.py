"""The analysis functions, which determine what a pattern is, contains and turns into.

The native module returns tuples and dicts. This module converts them to the classes in `_reports`.
"""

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
    """Classifies the pattern, by trying `identify`, `settle` and `growth` as needed.

    It runs at most `max_generations` generations. The default is 100,000, or fewer for a large
    pattern. If it gives up there, or once the pattern has gained `max_growth` cells (as in
    `settle`), the result's `kind` is "undecided". It raises `TimeoutError` after `timeout` seconds.

    >>> glider = describe(Pattern("bo$2bo$3o!"))
    >>> glider.kind, glider.period, glider.mod, glider.heat
    ('spaceship', 4, 2, 4.0)
    """
    analyzer = make_analyzer(timeout, max_generations, max_growth)
    # The native module returns only the fields that apply, with tuples in place of our classes.
    facts = analyzer.describe(unwrap("pattern", pattern))
    if "object" in facts:
        found = _make_object(facts.pop("object"))
        facts.update(_motion_fields(found), apgcode=found.apgcode, name=found.name)
    if "sources" in facts:
        facts["sources"] = sources = tuple(map(_make_source, facts["sources"]))
        if len(sources) == 1:
            facts.update(_motion_fields(sources[0]), emits=sources[0].emits)
    if "census" in facts:
        facts["census"] = dict(facts["census"])
    if "becomes" in facts:
        facts["becomes"] = _make_object(facts["becomes"])
    return Description(**facts)


def identify(
    pattern: Pattern,
    *,
    period: int | None = None,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Identity:
    """Determines whether the pattern as a whole is periodic, becomes periodic, or dies.

    With `period`, it checks only for that period and its divisors, so it can skip over most
    generations. It gives up under the same limits as `settle`, by raising `UndecidedError`. Under
    History and Super rules, this and every other analysis considers only the live cells.

    >>> identify(Pattern("bo$2bo$3o!")).object.apgcode
    'xq4_153'
    """
    analyzer = make_analyzer(timeout, max_generations, max_growth)
    outcome, generations, found = analyzer.identify(
        unwrap("pattern", pattern), _arguments.optional_u64("period", period, minimum=1)
    )
    return Identity(
        outcome=outcome,
        generations=generations,
        object=None if found is None else _make_object(found),
    )


def settle(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Ash:
    """Runs the pattern until it is proved to consist of objects that never interact again.

    It raises `UndecidedError` after `max_generations`, or once the pattern has gained `max_growth`
    cells. Both are a million by default. It raises `TimeoutError` after `timeout` seconds. If the
    rule is a table or is of the Generations or Larger than Life family, the grid must be finite.

    >>> settle(Pattern.built_in("r-pentomino")).lifespan
    1103
    """
    analyzer = make_analyzer(timeout, max_generations, max_growth)
    return make_ash(analyzer.settle(unwrap("pattern", pattern)))


def growth(
    pattern: Pattern,
    *,
    max_generations: int | None = None,
    max_growth: int | None = None,
    timeout: float | None = None,
) -> Growth:
    """Proves that the pattern's population grows linearly, or that it stays bounded.

    A pattern grows linearly if it ends as guns, puffers or rakes, together with any ash. The
    function gives up under the same limits as `settle`, by raising `UndecidedError`.

    >>> growth(Pattern.built_in("gosper-gun")).sources[0].emits
    {'xq4_153': 1}
    """
    analyzer = make_analyzer(timeout, max_generations, max_growth)
    outcome, since, sources = analyzer.growth(unwrap("pattern", pattern))
    return Growth(outcome=outcome, since=since, sources=tuple(map(_make_source, sources)))


def objects(pattern: Pattern, *, timeout: float | None = None) -> Inventory:
    """Returns the objects, up to period 512, that the pattern contains now.

    Unlike `settle`, it does not check whether the objects will collide later.

    >>> pair = Pattern("block") | Pattern("blinker").moved(0, 10)
    >>> [sighting.object.name for sighting in objects(pair).objects]
    ['block', 'blinker']
    """
    sightings, rest = make_analyzer(timeout).objects(unwrap("pattern", pattern))
    return Inventory(objects=tuple(map(_make_sighting, sightings)), rest=wrap(rest))


def components(pattern: Pattern, *, reach: int = 1, timeout: float | None = None) -> list[Pattern]:
    """Splits the pattern into its connected parts, in reading order.

    Two live cells are connected if they are at most `reach` apart in both x and y.

    >>> [len(part) for part in components(Pattern("2ob3o!"))]
    [2, 3]
    >>> [len(part) for part in components(Pattern("2ob3o!"), reach=2)]
    [5]
    """
    analyzer = make_analyzer(timeout)
    parts = analyzer.components(unwrap("pattern", pattern), _arguments.u64("reach", reach))
    return list(map(wrap, parts))


def make_analyzer(
    timeout: float | None,
    max_generations: int | None = None,
    max_growth: int | None = None,
    threads: int | None = None,
) -> _native.Analyzer:
    """Checks the options that the analyses share, and returns a native analyzer that uses them."""
    return _native.Analyzer(
        _arguments.optional_u64("max_generations", max_generations),
        _arguments.optional_u64("max_growth", max_growth),
        _arguments.threads(threads),
        _arguments.timeout(timeout),
    )


def make_ash(facts: "_Ash") -> Ash:
    lifespan, pattern, counts, sightings, cycle = facts
    return Ash(
        lifespan=lifespan,
        pattern=wrap(pattern),
        counts=dict(counts),
        objects=tuple(map(_make_sighting, sightings)),
        cycle=cycle,
    )


def _make_source(facts: "_Source") -> GrowthSource:
    period, displacement, speed, emits = facts
    return GrowthSource(period=period, displacement=displacement, speed=speed, emits=dict(emits))


def _motion_fields(mover: Object | GrowthSource) -> dict[str, object]:
    """Returns the fields of a `Description` that say how `mover` moves."""
    dx, dy = mover.displacement
    return {"period": mover.period, "dx": dx, "dy": dy, "speed": mover.speed}


# The same few objects recur throughout a large batch. They are immutable, so they can be shared.
@lru_cache(maxsize=1024)
def _make_object(facts: "_Object") -> Object:
    apgcode, name, kind, period, displacement, speed = facts
    return Object(
        apgcode=apgcode, name=name, kind=kind, period=period, displacement=displacement, speed=speed
    )


def _make_sighting(facts: "_Sighting") -> Sighting:
    found, bounds, phase = facts
    return Sighting(object=_make_object(found), bounds=Bounds(*bounds), phase=phase)
