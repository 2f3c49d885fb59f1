"""Region capture, on rows, arrays and sparse maps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _arguments, _arrays, _geometry, _masks, _native
from ._arguments import Limits, Path
from ._errors import Error, WrongTypeError, warn
from ._geometry import Bounds, Cell, Slices

if TYPE_CHECKING:
    from numpy import bool_, generic
    from numpy.typing import ArrayLike, NDArray

Mark = TypeVar("Mark")
Scalar = TypeVar("Scalar", bound="generic")
# What stands for X, and what for O. Two characters may be given as one string.
Marks = str | tuple[Any, Any]


@overload
def capture(
    rows: "NDArray[Scalar]", *, marks: Marks | None = None, diagonal: bool = False
) -> "NDArray[Scalar]": ...
@overload
def capture(
    rows: Iterable[str], *, marks: Marks | None = None, diagonal: bool = False
) -> list[str]: ...
@overload
def capture(
    rows: Iterable[list[Mark]], *, marks: Marks | None = None, diagonal: bool = False
) -> list[list[Mark]]: ...
def capture(rows: Any, *, marks: Marks | None = None, diagonal: bool = False) -> Any:
    """New rows or a new array, in which every region of O that cannot reach the edge has become X.

    Regions connect through sides, and with `diagonal` through corners too. A row is a string or a
    list of letters. In a 2-D NumPy array, True or 1 is X, and False or 0 is O. `marks` names two
    others, the one for X first, as in "#." or (255, 0). The result has the form and the marks that
    were given. To list the regions, or for a vast box, use a `Map`.

    >>> capture(["XXXO", "XOXO", "XXXO"])
    ['XXXO', 'XXXO', 'XXXO']
    >>> capture([".#.", "#.#", ".#."], marks="#.")
    ['.#.', '###', '.#.']
    """
    pair = _pair(marks)
    if _masks.is_mask(rows):
        return _masks.captured(rows, pair, bool(diagonal))
    given = _listed(rows)
    captured = _native.capture_rows(_spelled(given, pair), bool(diagonal))
    return [_like(old, new, pair) for old, new in zip(given, captured, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Region:
    """Connected cells of O that cannot reach the edge. Its `rects` do not overlap."""

    area: int
    bounds: Bounds
    rects: tuple[Bounds, ...]


class Map:
    """A box of "X" and "O", whose cost follows its description and never its area.

    `bounds` is (x, y, width, height), within 64-bit coordinates, and starts as all `background`.
    `map[x, y]` is a cell's mark. Assigning a mark to it, or to `map[x0:x1, y0:y1]`, edits the map.
    Like a `Universe`, it takes one call at a time.

    >>> field = Map((0, 0, 2**60, 2**60))
    >>> field[10:1_000_012, 10:1_000_012] = "X"
    >>> field[11:1_000_011, 11:1_000_011] = "O"
    >>> [region.area for region in field.regions()]
    [1000000000000]
    """

    __slots__ = ("_inner",)
    # Or else Python would iterate by asking for map[0], map[1] and so on.
    __iter__ = None

    def __init__(self, bounds: tuple[int, int, int, int], background: str = "O") -> None:
        corners = _geometry.near_corners("bounds", _geometry.rectangle("bounds", bounds, 1))
        self._inner = _native.Map(corners, _letter("background", background))

    @staticmethod
    def from_rows(rows: Iterable[Sequence[Any]], *, marks: Marks | None = None) -> "Map":
        """The map that these rows spell, with its top-left cell at (0, 0). See `capture`."""
        return _wrap(_native.Map.from_rows(_spelled(_listed(rows), _pair(marks))))

    def to_rows(self) -> list[str]:
        """Every row, spelled out."""
        return self._inner.to_text().decode().splitlines()

    @staticmethod
    def from_numpy(array: "ArrayLike", *, marks: Marks | None = None) -> "Map":
        """The map of a 2-D array, indexed `[y, x]`, whose marks are as for `capture`."""
        return _wrap(_masks.read(array, _pair(marks)))

    def to_numpy(self) -> "NDArray[bool_]":
        """A new array of the whole box, indexed `[y, x]` from its top-left, with True for X."""
        _arrays.require_room(*self.bounds[2:], "`regions` and `save` take a map of any size")
        return _masks.write(self._inner)

    @staticmethod
    def open(path: Path, *, marks: Marks | None = None, limits: Limits | None = None) -> "Map":
        """Reads a map from text, CSV, an array, JSON, RLE, PNG or PBM. The content decides which.

        `marks` is the characters of a grid or the colors of an image, the one for X first, as in
        "#.", (1, 0) or ("black", "white"). The map, and the one that `captured` gives, are then
        saved and spelled out in those marks. A pickle or a copy does not keep them.
        """
        path, pair, named_limits = (
            _arguments.path("path", path),
            _pair(marks),
            _arguments.limits(limits),
        )
        if pair is None:
            return _wrap(_native.Map.open(path, named_limits))
        return _wrap(_native.Map.open_marked(path, f"{pair[0]},{pair[1]}", named_limits))

    def save(self, path: Path, *, limits: Limits | None = None) -> None:
        """Writes the format that the extension names, whole or not at all. `.json` is sparse."""
        warn(self._inner.save(_arguments.path("path", path), _arguments.limits(limits)))

    @property
    def bounds(self) -> Bounds:
        """The box."""
        return Bounds(*self._inner.bounds())

    def count(self, mark: str) -> int:
        """The number of cells that hold `mark`."""
        return self._inner.count(_letter("mark", mark))

    def captured(self, *, diagonal: bool = False, limits: Limits | None = None) -> "Map":
        """A new map, in which every region of O that cannot reach the edge has become X."""
        return _wrap(self._inner.captured(bool(diagonal), _arguments.limits(limits)))

    def regions(self, *, diagonal: bool = False, limits: Limits | None = None) -> list[Region]:
        """The regions that `captured` would fill, in the reading order of their first cells."""
        found = self._inner.regions(bool(diagonal), _arguments.limits(limits))
        return [
            Region(area=area, bounds=Bounds(*bounds), rects=tuple(map(Bounds._make, rects)))
            for area, bounds, rects in found
        ]

    def __getitem__(self, cell: Cell) -> str:
        x, y = _geometry.near_cell("the cell", cell)
        mark = self._inner.get(x, y)
        if mark is None:
            raise Error(f"the cell ({x}, {y}) is outside the map's {self.bounds}")
        return mark

    def __setitem__(self, key: Cell | Slices, mark: str) -> None:
        letter = _letter("mark", mark)
        if rect := _geometry.closed(key, self.bounds):
            self._inner.fill(_geometry.near_corners("the index", rect), letter)

    def __eq__(self, other: object) -> bool:
        return self._inner.equals(other._inner) if isinstance(other, Map) else NotImplemented

    def __getstate__(self) -> bytes:
        return self._inner.store()

    def __setstate__(self, state: bytes) -> None:
        self._inner = _native.Map.load(state)

    def __repr__(self) -> str:
        x, y, width, height = self.bounds
        return f"<Map {width}x{height} at ({x}, {y})>"


def _wrap(inner: _native.Map) -> Map:
    wrapped = Map.__new__(Map)
    wrapped._inner = inner
    return wrapped


def _letter(name: str, value: object) -> str:
    letter = _arguments.text(name, value)
    if len(letter) != 1:
        raise Error(f'{name} must be "X" or "O", not {letter!r}')
    return letter


def _pair(marks: Marks | None) -> tuple[Any, Any] | None:
    if marks is None:
        return None
    try:
        x, o = tuple(marks)
    except (TypeError, ValueError):
        wanted = 'a pair with the one for X first, as in "#." or (255, 0)'
        raise WrongTypeError(f"marks must be {wanted}, not {marks!r}") from None
    if x == o:
        raise Error(f"the marks must differ, but both are {x!r}")
    return x, o


def _listed(rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    # A lone string would pass for one column.
    if isinstance(rows, str):
        raise _arguments.wrong_type("rows", "a list of rows", rows)
    return list(_arguments.items("rows", rows, "a list of rows"))


def _spelled(rows: list[Sequence[Any]], marks: tuple[Any, Any] | None) -> list[str]:
    """The rows as strings of X and O."""
    if marks is not None:
        return [_unmarked(y, row, marks) for y, row in enumerate(rows)]
    return [row if isinstance(row, str) else _joined(y, row) for y, row in enumerate(rows)]


def _unmarked(y: int, row: Sequence[Any], marks: tuple[Any, Any]) -> str:
    letters = []
    for x, mark in enumerate(_arguments.items(f"rows[{y}]", row, "a str or a list of marks")):
        if mark not in marks:
            raise Error(f"rows[{y}][{x}] is {mark!r}, but X is {marks[0]!r} and O is {marks[1]!r}")
        letters.append("XO"[marks.index(mark)])
    return "".join(letters)


def _like(row: Sequence[Any], letters: str, marks: tuple[Any, Any] | None) -> Sequence[Any]:
    """The letters in the form and the marks of `row`."""
    if marks is None:
        return letters if isinstance(row, str) else list(letters)
    marked = [marks["XO".index(letter)] for letter in letters]
    return "".join(marked) if isinstance(row, str) else marked


def _joined(y: int, row: Sequence[str]) -> str:
    letters = _arguments.items(f"rows[{y}]", row, "a str or a list of letters")
    return "".join(_letter(f"rows[{y}][{x}]", letter) for x, letter in enumerate(letters))
