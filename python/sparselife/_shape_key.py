"""A key that ignores a pattern's position and orientation."""

from . import _native
from ._errors import WrongTypeError


class ShapeKey:
    """What `Pattern.shape_key` gives, to keep in a set or a dict.

    It holds all of the cells and is no digest, so two patterns never share a key by chance.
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
