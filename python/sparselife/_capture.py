"""Region capture on rows, arrays and sparse maps.

Every cell is X or O, and capture turns each region of O that cannot reach the edge into X. In this
module, "letters" are X and O themselves, and "marks" are the values that stand for them in the
user's data. The exception is the name `mark` in the methods of `Map`, which always holds a letter.
"""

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
# The value that stands for X, and the value for O. Two characters may be given as one string.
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
    """Returns a copy of the rows or array, with every enclosed region of O turned into X.

    A region is enclosed if it cannot reach the edge. Regions connect through the sides of cells,
    and also through corners if `diagonal` is true.

    Each row is a string or a list of "X" and "O". In a 2-D NumPy array, True or 1 is X, and False
    or 0 is O. `marks` gives two other values to use, with the one for X first, as in "#." or
    (255, 0). The result has the same form and marks as the input. To list the regions, or to work
    on a huge area, use a `Map`.

    >>> capture(["XXXO", "XOXO", "XXXO"])
    ['XXXO', 'XXXO', 'XXXO']
    >>> capture([".#.", "#.#", ".#."], marks="#.")
    ['.#.', '###', '.#.']
    """
    pair = _mark_pair(marks)
    # A "mask" is an image, or an array of numbers or bools.
    if _masks.is_mask(rows):
        return _masks.captured(rows, pair, bool(diagonal))
    given = _row_list(rows)
    captured = _native.capture_rows(_rows_to_letters(given, pair), bool(diagonal))
    return [_restore_row(old, new, pair) for old, new in zip(given, captured, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Region:
    """A connected region of O that cannot reach the edge of its `Map`.

    area: The number of cells in the region.
    bounds: The region's bounding box.
    rects: Rectangles that cover the region exactly, and do not overlap.

    >>> [region] = Map.from_rows(["XXXX", "XOOX", "XXXX"]).regions()
    >>> region.area, region.bounds
    (2, Bounds(x=1, y=1, width=2, height=1))
    """

    area: int
    bounds: Bounds
    rects: tuple[Bounds, ...]


class Map:
    """A rectangle of "X" and "O" cells, whose cost depends on its detail, not on its area.

    `bounds` is (x, y, width, height), and must lie within 64-bit coordinates. Every cell starts as
    `background`. `map[x, y]` returns "X" or "O". To edit the map, assign one of those letters to
    `map[x, y]` or to `map[x0:x1, y0:y1]`. A map allows one call at a time; a concurrent call raises
    `RuntimeError`.

    >>> field = Map((0, 0, 2**60, 2**60))
    >>> field[10:1_000_012, 10:1_000_012] = "X"
    >>> field[11:1_000_011, 11:1_000_011] = "O"
    >>> [region.area for region in field.regions()]
    [1000000000000]
    """

    __slots__ = ("_inner",)
    # Disables iteration, which Python would otherwise attempt with map[0], map[1] and so on.
    __iter__ = None

    def __init__(self, bounds: tuple[int, int, int, int], background: str = "O") -> None:
        rect = _geometry.rectangle("bounds", bounds, min_side=1)
        corners = _geometry.i64_corners("bounds", rect)
        self._inner = _native.Map(corners, _letter("background", background))

    @staticmethod
    def from_rows(rows: Iterable[Sequence[Any]], *, marks: Marks | None = None) -> "Map":
        """Builds a map from rows, with its top-left cell at (0, 0). `capture` explains `marks`.

        >>> Map.from_rows(["#.", ".."], marks="#.").to_rows()
        ['XO', 'OO']
        """
        return _wrap(_native.Map.from_rows(_rows_to_letters(_row_list(rows), _mark_pair(marks))))

    def to_rows(self) -> list[str]:
        """Returns each row of the map as a string."""
        return self._inner.to_text().decode().splitlines()

    @staticmethod
    def from_numpy(array: "ArrayLike", *, marks: Marks | None = None) -> "Map":
        """Builds a map from a 2-D array that is indexed `[y, x]`. `capture` explains `marks`.

        >>> Map.from_numpy([[255, 0]], marks=(255, 0)).to_rows()
        ['XO']
        """
        return _wrap(_masks.mask_to_map(array, _mark_pair(marks)))

    def to_numpy(self) -> "NDArray[bool_]":
        """Returns the whole map as a new array of bools, indexed `[y, x]`, with True for X."""
        _, _, width, height = self.bounds
        _arrays.check_size(width, height, "`regions` and `save` take a map of any size")
        return _masks.map_to_mask(self._inner)

    @staticmethod
    def open(path: Path, *, marks: Marks | None = None, limits: Limits | None = None) -> "Map":
        """Reads a map from a text, CSV, array, JSON, RLE, PNG or PBM file.

        The format is detected from the content. `marks` gives the characters of a grid or the
        colors of an image, with the one for X first, as in "#.", (1, 0) or ("black", "white").
        `save` and `to_rows` then use those marks, both for this map and for the result of
        `captured`. A pickle or a copy does not keep them.
        """
        path = _arguments.path("path", path)
        pair = _mark_pair(marks)
        named_limits = _arguments.limits(limits)
        if pair is None:
            return _wrap(_native.Map.open(path, named_limits))
        x_mark, o_mark = pair
        return _wrap(_native.Map.open_marked(path, f"{x_mark},{o_mark}", named_limits))

    def save(self, path: Path, *, limits: Limits | None = None) -> None:
        """Saves the map in the format that the extension names. `.json` is a sparse format.

        The file is written completely or not at all.
        """
        warn(self._inner.save(_arguments.path("path", path), _arguments.limits(limits)))

    @property
    def bounds(self) -> Bounds:
        """The rectangle that the map covers."""
        return Bounds(*self._inner.bounds())

    def count(self, mark: str) -> int:
        """Returns the number of cells that hold `mark`, which is "X" or "O"."""
        return self._inner.count(_letter("mark", mark))

    def captured(self, *, diagonal: bool = False, limits: Limits | None = None) -> "Map":
        """Returns a new map in which every region of O that cannot reach the edge has become X.

        >>> Map.from_rows(["XXX", "XOX", "XXX"]).captured().count("O")
        0
        """
        return _wrap(self._inner.captured(bool(diagonal), _arguments.limits(limits)))

    def regions(self, *, diagonal: bool = False, limits: Limits | None = None) -> list[Region]:
        """Returns the regions that `captured` would fill, in reading order of their first cells."""
        found = self._inner.regions(bool(diagonal), _arguments.limits(limits))
        return [
            Region(area=area, bounds=Bounds(*bounds), rects=tuple(map(Bounds._make, rects)))
            for area, bounds, rects in found
        ]

    def __getitem__(self, cell: Cell) -> str:
        x, y = _geometry.i64_cell("the cell", cell)
        mark = self._inner.get(x, y)
        if mark is None:
            raise Error(f"the cell ({x}, {y}) is outside the map's {self.bounds}")
        return mark

    def __setitem__(self, key: Cell | Slices, mark: str) -> None:
        letter = _letter("mark", mark)
        if rect := _geometry.index_bounds(key, self.bounds):
            self._inner.fill(_geometry.i64_corners("the index", rect), letter)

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
    """Checks that `value` is one character. The native module checks that it is X or O."""
    letter = _arguments.text(name, value)
    if len(letter) != 1:
        raise Error(f'{name} must be "X" or "O", not {letter!r}')
    return letter


def _mark_pair(marks: Marks | None) -> tuple[Any, Any] | None:
    """Checks the `marks` argument, and returns it as (mark for X, mark for O)."""
    if marks is None:
        return None
    try:
        x_mark, o_mark = tuple(marks)
    except (TypeError, ValueError):
        expected = 'a pair with the mark for X first, as in "#." or (255, 0)'
        raise WrongTypeError(f"marks must be {expected}, not {marks!r}") from None
    if x_mark == o_mark:
        raise Error(f"the marks must differ, but both are {x_mark!r}")
    return x_mark, o_mark


def _row_list(rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    # A single string is iterable, and would be mistaken for rows of one character each.
    if isinstance(rows, str):
        raise _arguments.wrong_type("rows", "a list of rows", rows)
    return list(_arguments.iterate("rows", rows, "a list of rows"))


def _rows_to_letters(rows: list[Sequence[Any]], marks: tuple[Any, Any] | None) -> list[str]:
    """Converts the rows to strings of X and O."""
    if marks is not None:
        return [_marks_to_letters(y, row, marks) for y, row in enumerate(rows)]
    return [row if isinstance(row, str) else _join_letters(y, row) for y, row in enumerate(rows)]


def _marks_to_letters(y: int, row: Sequence[Any], marks: tuple[Any, Any]) -> str:
    """Converts row number `y` from the user's marks to a string of X and O."""
    letters = []
    for x, mark in enumerate(_arguments.iterate(f"rows[{y}]", row, "a str or a list of marks")):
        if mark not in marks:
            raise Error(f"rows[{y}][{x}] is {mark!r}, but X is {marks[0]!r} and O is {marks[1]!r}")
        letters.append("XO"[marks.index(mark)])
    return "".join(letters)


def _restore_row(row: Sequence[Any], letters: str, marks: tuple[Any, Any] | None) -> Sequence[Any]:
    """Converts `letters` back to the user's marks, as a string or a list to match `row`."""
    if marks is None:
        return letters if isinstance(row, str) else list(letters)
    marked = [marks["XO".index(letter)] for letter in letters]
    return "".join(marked) if isinstance(row, str) else marked


def _join_letters(y: int, row: Sequence[str]) -> str:
    """Converts row number `y` from a list of letters to a string."""
    letters = _arguments.iterate(f"rows[{y}]", row, "a str or a list of letters")
    return "".join(_letter(f"rows[{y}][{x}]", letter) for x, letter in enumerate(letters))
