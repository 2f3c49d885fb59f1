"""Exact, fast Conway's Life on huge and unbounded grids.

Start with `Pattern`, which is immutable, or with `Universe`, which is advanced in place. Every call
returns an exact answer or raises an error. x grows right, y grows down, and numbers are plain ints.
`capture` and `Map` are unrelated to Life: they fill in the enclosed regions of a grid of X and O.

>>> universe = Universe(Pattern.built_in("gosper-gun"))
>>> universe.advance(10**9)
>>> universe.population
166666713
"""

from . import _native
from ._analysis import components, describe, growth, identify, objects, settle
from ._batch import advance_all, settle_all
from ._capture import Map, Region, capture
from ._census import Census
from ._collection import read_all
from ._errors import Error, FileWarning, LimitError, ParseError, UndecidedError
from ._find import Match, Matches, find
from ._geometry import Bounds
from ._pattern import Pattern
from ._pictures import Picture, animate, draw
from ._reports import Ash, Description, Growth, GrowthSource, Identity, Inventory, Object, Sighting
from ._search import census
from ._shape_key import ShapeKey
from ._universe import Universe

__version__: str = _native.VERSION

__all__ = [
    "Ash",
    "Bounds",
    "Census",
    "Description",
    "Error",
    "FileWarning",
    "Growth",
    "GrowthSource",
    "Identity",
    "Inventory",
    "LimitError",
    "Map",
    "Match",
    "Matches",
    "Object",
    "ParseError",
    "Pattern",
    "Picture",
    "Region",
    "ShapeKey",
    "Sighting",
    "UndecidedError",
    "Universe",
    "advance_all",
    "animate",
    "capture",
    "census",
    "components",
    "describe",
    "draw",
    "find",
    "growth",
    "identify",
    "objects",
    "read_all",
    "settle",
    "settle_all",
]

# A pickle records the module of each class. Recording the public module keeps old pickles loadable
# when the private modules are reorganized.
for _name in __all__:
    globals()[_name].__module__ = __name__
