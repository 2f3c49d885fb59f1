"""Draws patterns as PNG pictures and GIF animations."""

import base64
import os
import struct
from dataclasses import dataclass
from typing import Any, Literal

from . import _arguments, _geometry, _native
from ._arguments import Limits, Path
from ._errors import Error, WrongTypeError
from ._pattern import Pattern, unwrap

Theme = Literal["dark", "light"]

U32_MAX = 2**32 - 1
I16_MIN, I16_MAX = -(2**15), 2**15 - 1


@dataclass(frozen=True, kw_only=True, repr=False)
class Picture:
    """An image from `draw` or `animate`, which a notebook displays.

    format: Either "png" or "gif".
    data: The bytes of the image file.

    >>> picture = draw(Pattern("glider"), size=(40, 30))
    >>> picture.format, picture.size
    ('png', (40, 30))
    """

    format: Literal["png", "gif"]
    data: bytes

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height, in pixels."""
        # A PNG header has two big-endian 32-bit ints at byte 16, and a GIF header has two
        # little-endian 16-bit ints at byte 6.
        layout, offset = (">II", 16) if self.format == "png" else ("<HH", 6)
        width, height = struct.unpack_from(layout, self.data, offset)
        return width, height

    def save(self, path: Path) -> None:
        """Writes the image to a file. If `path` has an extension, it must match `format`."""
        path = _arguments.path("path", path)
        _, extension = os.path.splitext(path)
        if extension.lower() not in ("", f".{self.format}"):
            raise Error(f"{path}: this picture can be saved only as .{self.format}")
        with open(path, "wb") as file:
            file.write(self.data)

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Picture {self.format}, {width} by {height}>"

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_html_(self) -> str | None:
        """Embeds a GIF in HTML, because some notebooks cannot display GIF data directly."""
        if self.format != "gif":
            return None
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'


def draw(
    pattern: Pattern,
    *,
    size: tuple[int, int] | None = None,
    zoom: int | None = None,
    region: tuple[int, int, int, int] | None = None,
    theme: Theme = "dark",
    shading: bool = True,
    counter: bool = False,
    ignore_ships: bool = False,
    limits: Limits | None = None,
    timeout: float | None = None,
) -> Picture:
    """Draws the pattern as a PNG.

    By default the picture is cropped to the cells, and is at most about 1000 pixels a side.

    size: The width and height of the picture, in pixels.
    zoom: The scale. A cell is `2**zoom` pixels wide, and `zoom` may be negative.
    region: The cells to show, as (x, y, width, height).
    theme: Either "dark" or "light".
    shading: Whether a pixel that covers several cells is dimmer when fewer are alive. If false, any
        live cell lights its pixel fully.
    counter: Whether to write the generation below the cells.
    ignore_ships: Whether to leave escaping ships out when fitting the view. This works under
        two-state, History and Super rules.

    `Pattern.open` explains `limits`. Drawing raises `TimeoutError` after `timeout` seconds.

    >>> draw(Pattern("glider"), region=(0, 0, 4, 3), zoom=4)
    <Picture png, 64 by 48>
    """
    if ignore_ships and region is not None:
        raise Error("`ignore_ships` has no effect on a `region`")
    canvas = _canvas(size, zoom, region, theme, shading, counter, ignore_ships, limits)
    data = canvas.png(unwrap("pattern", pattern), _arguments.timeout(timeout))
    return Picture(format="png", data=data)


def animate(
    pattern: Pattern,
    *,
    frames: int | None = None,
    step: int = 1,
    frame_time: float = 0.1,
    follow: bool = False,
    velocity: tuple[int, int, int] | None = None,
    size: tuple[int, int] | None = None,
    zoom: int | None = None,
    region: tuple[int, int, int, int] | None = None,
    theme: Theme = "dark",
    shading: bool = True,
    counter: bool = False,
    ignore_ships: bool = False,
    limits: Limits | None = None,
    timeout: float | None = None,
) -> Picture:
    """Draws the pattern's evolution as a looping GIF.

    frames: The number of frames. The default is the number that makes the loop seamless, or 100 if
        a short search finds no period.
    step: The number of generations between frames.
    frame_time: The number of seconds for which each frame is shown.
    follow: Whether the view moves with the pattern.
    velocity: A fixed motion for the view, as (dx, dy, period). The view moves `dx` cells right and
        `dy` cells down in every `period` generations.

    `draw` explains the other arguments.

    >>> pulsar = Pattern("pulsar")
    >>> animate(pulsar) == animate(pulsar, frames=3)
    True
    """
    if follow and velocity is not None:
        raise Error("give `follow` or `velocity`, not both")
    if ignore_ships and region is not None and not follow:
        raise Error("`ignore_ships` has no effect on a `region`, unless `follow` is also given")
    canvas = _canvas(size, zoom, region, theme, shading, counter, ignore_ships, limits)
    timing = (
        None if frames is None else _arguments.integer("frames", frames, 1, U32_MAX),
        _arguments.integer("step", step, minimum=0),
        _arguments.seconds("frame_time", frame_time),
    )
    motion = bool(follow), None if velocity is None else _velocity(velocity)
    data = canvas.gif(unwrap("pattern", pattern), timing, motion, _arguments.timeout(timeout))
    return Picture(format="gif", data=data)


def _canvas(
    size: object,
    zoom: object,
    region: object,
    theme: object,
    shading: object,
    counter: object,
    ignore_ships: object,
    limits: Limits | None,
) -> _native.Canvas:
    """Checks the options that `draw` and `animate` share, and returns a native canvas."""
    if _arguments.text("theme", theme) not in ("dark", "light"):
        raise Error(f'theme must be "dark" or "light", not {theme!r}')
    bounds = None if region is None else _geometry.rectangle("region", region, min_side=1)
    view = (
        None if size is None else _size(size),
        None if zoom is None else _arguments.integer("zoom", zoom, I16_MIN, I16_MAX),
        None if bounds is None else _geometry.i64_corners("region", bounds),
    )
    style = theme == "light", bool(shading), bool(counter), bool(ignore_ships)
    return _native.Canvas(view, style, _arguments.limits(limits))


def _size(value: Any) -> tuple[int, int]:
    try:
        width, height = value
    except (TypeError, ValueError):
        raise WrongTypeError("size must be two ints: width and height") from None
    return (
        _arguments.integer("the width of size", width, 1, U32_MAX),
        _arguments.integer("the height of size", height, 1, U32_MAX),
    )


def _velocity(value: Any) -> tuple[int, int, int]:
    try:
        dx, dy, period = value
    except (TypeError, ValueError):
        raise WrongTypeError("velocity must be three ints: dx, dy and period") from None
    return (
        _arguments.integer("dx of velocity", dx, _geometry.I64_MIN, _geometry.I64_MAX),
        _arguments.integer("dy of velocity", dy, _geometry.I64_MIN, _geometry.I64_MAX),
        _arguments.u64("the period of velocity", period, minimum=1),
    )
