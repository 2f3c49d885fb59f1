"""Tests `draw`, `animate` and notebook previews, by decoding the images that they produce."""

import base64
import pickle
import struct
import zlib

import pytest

import sparselife as sl

WHITE = (255, 255, 255)


def chunks(png):
    offset = 8
    while offset < len(png):
        length, kind = struct.unpack_from(">I4s", png, offset)
        yield kind, png[offset + 8 : offset + 8 + length]
        offset += 12 + length


def predicted(method, left, up, corner):
    """Returns the byte that PNG filter number `method` predicts from the neighboring bytes."""
    paeth = min(left, up, corner, key=lambda near: abs(left + up - corner - near))
    return [0, left, up, (left + up) // 2, paeth][method]


def pixels(png):
    """Decodes a PNG that has a palette and one byte per pixel into rows of RGB colors."""
    parts = dict(chunks(png))
    (width,) = struct.unpack_from(">I", parts[b"IHDR"])
    palette = list(struct.iter_unpack("BBB", parts[b"PLTE"]))
    data = zlib.decompress(b"".join(part for kind, part in chunks(png) if kind == b"IDAT"))
    rows = [[0] * (width + 1)]
    for start in range(0, len(data), width + 1):
        above = rows[-1]
        row = [0]
        for x, byte in enumerate(data[start + 1 : start + 1 + width]):
            row.append((byte + predicted(data[start], row[x], above[x + 1], above[x])) % 256)
        rows.append(row)
    return [[palette[ink] for ink in row[1:]] for row in rows[1:]]


def delays(gif):
    """Returns the duration of each frame of a GIF, in hundredths of a second."""
    found = []
    # Skip the 13-byte header and the palette. Then "!" starts an extension, and ";" ends the file.
    offset = 13 + 3 * 2 ** (gif[10] % 8 + 1)
    while gif[offset] != ord(";"):
        if gif[offset : offset + 2] == b"!\xf9":
            found.extend(struct.unpack_from("<H", gif, offset + 4))
        offset += 2 if gif[offset] == ord("!") else 11
        while gif[offset]:
            offset += 1 + gif[offset]
        offset += 1
    return found


def test_a_picture_has_the_cells_of_its_region(glider):
    rows = pixels(sl.draw(glider, region=(-1, 0, 4, 3), zoom=0, theme="light").data)
    sketch = ["".join("." if color == WHITE else "O" for color in row) for row in rows]
    assert sketch == ["..O.", "...O", ".OOO"]
    assert sl.draw(glider, size=(320, 200)).size == (320, 200)


def test_shading_dims_a_sparse_pixel():
    cells = sl.Pattern("2o2bo$2o!")
    view = {"region": (0, 0, 6, 2), "zoom": -1}
    [[full, empty, sparse]] = pixels(sl.draw(cells, **view).data)
    assert len({full, empty, sparse}) == 3
    assert pixels(sl.draw(cells, **view, shading=False).data) == [[full, empty, full]]


def test_a_counter_is_a_strip_under_the_cells(glider):
    view = {"region": (0, 0, 100, 3), "zoom": 0}
    counted = pixels(sl.draw(glider, **view, counter=True).data)
    assert counted[:3] == pixels(sl.draw(glider, **view).data)
    assert len(counted) > 3


def test_a_notebook_shows_the_ash_of_acorn_without_its_gliders():
    late = sl.Pattern("acorn").advanced(100_000)
    ash = late[-1000:1000, -1000:1000]
    assert len(ash) == 633 - 13 * 5
    assert late._repr_png_() == sl.Universe(late)._repr_png_() == sl.draw(ash).data
    assert sl.draw(late, ignore_ships=True) == sl.draw(ash) != sl.draw(late)


@pytest.mark.parametrize(
    "pattern",
    [
        sl.Pattern("x = 600, y = 1, rule = WireWorld\nBA598C!"),
        sl.Pattern("x = 600, y = 1, rule = LifeHistory\nA598.F!"),
        sl.Pattern("o598bo!").moved(2**200, 0),
    ],
)
def test_a_notebook_shows_everything_if_ships_cannot_be_detected(pattern):
    with pytest.raises(sl.Error, match="ships"):
        sl.draw(pattern, ignore_ships=True)
    assert pattern._repr_png_() == sl.draw(pattern).data


def test_an_animation_has_one_period_or_the_frames_asked_for():
    oscillator = sl.Pattern("pentadecathlon")
    assert delays(sl.animate(oscillator).data) == [10] * 15
    assert delays(sl.animate(oscillator, step=3, frame_time=0.25).data) == [25] * 5
    assert delays(sl.animate(oscillator, frames=7).data) == [10] * 7
    assert len(delays(sl.animate(sl.Pattern("gosper-gun"), ignore_ships=True).data)) == 30
    assert sl.animate(oscillator, size=(60, 40)).size == (60, 40)


def test_the_view_travels_with_a_ship(glider):
    followed = sl.animate(glider, follow=True, zoom=0)
    assert len(delays(followed.data)) == 4
    assert followed == sl.animate(glider, velocity=(1, 1, 4), zoom=0)
    assert len(delays(sl.animate(glider, velocity=(1, -1, 4), zoom=0).data)) == 100


def test_a_picture_is_shown_saved_and_pickled(glider, tmp_path):
    png, gif = sl.draw(glider), sl.animate(glider, frames=2)
    assert (png._repr_png_(), png._repr_html_(), gif._repr_png_()) == (png.data, None, None)
    assert f"data:image/gif;base64,{base64.b64encode(gif.data).decode()}" in gif._repr_html_()
    for picture, name, signature in (png, "a.png", b"\x89PNG"), (gif, "a.GIF", b"GIF89a"):
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes() == picture.data
        assert picture.data.startswith(signature)
        assert pickle.loads(pickle.dumps(picture)) == picture
    with pytest.raises(sl.Error, match=r"only as \.gif"):
        gif.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == png.data


@pytest.mark.parametrize("make", [sl.draw, sl.animate])
def test_limits_and_timeouts_apply(make, glider):
    with pytest.raises(sl.LimitError, match="pixels"):
        make(glider, size=(100, 100), limits={"pixels": 9_999})
    with pytest.raises(TimeoutError):
        make(glider, timeout=0)
