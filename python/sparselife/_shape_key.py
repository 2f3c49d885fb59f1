"""The `ShapeKey` class, which compares patterns regardless of position and orientation."""

from . import _native
from ._errors import WrongTypeError


class ShapeKey:
    """A hashable key from `Pattern.shape_key`, for use in a set or a dict.

    The key holds all of the cells rather than a digest, so two different shapes never share a key
    by chance.

    >>> row, column = Pattern("3o!"), Pattern("o$o$o!").moved(7, 7)
    >>> row.shape_key() == column.shape_key()
    True
    """

    __slots__ = ("_inner",)
    _inner: _native.ShapeKey

    def __init__(self) -> None:
        raise WrongTypeError("a ShapeKey is made by `Pattern.shape_key`")

    def __eq__(self, other: object) -> bool:
        return self._inner == other._inner if isinstance(other, ShapeKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._inner)

    def __getstate__(self) -> bytes:
        # A key is pickled as its source, the pattern that it was made from.
        return self._inner.source().store()

    def __setstate__(self, state: bytes) -> None:
        self._inner = _native.ShapeKey(_native.Pattern.load(state))

    def __repr__(self) -> str:
        source = self._inner.source()
        return f"<ShapeKey {source.rule().name()}, population {source.population()}>"


def key_of(pattern: _native.Pattern) -> ShapeKey:
    key = ShapeKey.__new__(ShapeKey)
    key._inner = _native.ShapeKey(pattern)
    return key
