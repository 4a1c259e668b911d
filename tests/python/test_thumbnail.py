"""`thumbnail` against hbthumb, and the errors that a web handler must tell apart."""

import io

import numpy as np
import pytest
from PIL import Image
from support import assert_same, file_of, noise, photo, pixels_of, run_app, run_example

import hbimage

ORIENTATION, COPYRIGHT, GPS = 0x0112, 0x8298, 0x8825


def turned_jpeg():
    exif = Image.Exif()
    exif[ORIENTATION], exif[COPYRIGHT], exif[GPS] = 6, "A. Person", {1: "N"}
    return file_of(photo(640, 400), "JPEG", exif=exif)


FILES = {
    "turned.jpg": turned_jpeg(),
    "clear.png": file_of(noise(60, 90, 4), "PNG"),
    "deep.png": hbimage.encode(noise(60, 90, 3, dtype=np.uint16), "png"),
    "palette.gif": file_of(photo(90, 60), "GIF"),
    "scan.tif": file_of(photo(90, 60), "TIFF"),
}
JPEG = FILES["turned.jpg"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, file in FILES.items():
        (folder / name).write_bytes(file)
    return folder


def flags_for(options):
    for name, value in options.items():
        yield f"--{name}" if value is not False else f"--no-{name}"
        if not isinstance(value, bool):
            yield ",".join(map(str, value)) if isinstance(value, (tuple, list)) else value


@pytest.mark.parametrize(
    "options",
    [
        {"size": 40, "format": "jpg"},
        {"size": "40x", "format": "png", "icc": "keep", "rotate": False},
        {"size": "x30", "format": "webp", "quality": 60, "keep": ["copyright"]},
        {"size": 24, "format": "avif"},
        {"size": 40, "format": "jpg", "progressive": True, "keep": "exif,gps", "exact": True},
        {"size": 40, "format": "webp", "lossless": True, "filter": "bicubic", "linear": True},
        {"size": "30x10", "format": "png", "fit": "cover", "focus": (0.3, 0.2)},
        {"size": 30, "format": "png", "fit": "cover", "gravity": "southeast"},
        {"size": 120, "format": "png", "fit": "pad", "background": "transparent", "enlarge": True},
        {"size": 40, "format": "jpg", "fit": "pad", "background": "#123456"},
    ],
    ids=str,
)
def test_the_bytes_are_those_of_hbthumb(inputs, tmp_path, options):
    run_app("hbthumb", inputs, "-o", tmp_path, *flags_for(options))
    for path in inputs.iterdir():
        written = (tmp_path / f"{path.stem}.{options['format']}").read_bytes()
        assert hbimage.thumbnail(path, **options) == written, path.name


@pytest.mark.parametrize("name", ["turned.jpg", "clear.png", "palette.gif", "scan.tif"])
def test_the_pixels_are_those_of_the_file_from_any_source(inputs, name):
    expected = pixels_of(hbimage.thumbnail(FILES[name], "40x30", format="png"))
    for source in inputs / name, FILES[name], io.BytesIO(FILES[name]):
        assert_same(hbimage.thumbnail(source, (40, 30)), expected)


def test_pixels_are_upright_and_keep_their_alpha():
    assert hbimage.thumbnail(JPEG, 64).shape == (64, 40, 3)
    assert hbimage.thumbnail(FILES["clear.png"], 30).shape == (20, 30, 4)


def test_pixels_have_8_bits_unless_more_are_asked_for():
    deep = hbimage.thumbnail(FILES["deep.png"], 30, keep_16_bits=True)
    usual = hbimage.thumbnail(FILES["deep.png"], 30)
    assert (deep.dtype, usual.dtype) == (np.uint16, np.uint8)
    np.testing.assert_allclose(deep / 257, usual, atol=1.5)


def test_metadata_stays_behind_unless_it_is_named():
    def tags(**options):
        file = hbimage.thumbnail(JPEG, 40, format="jpg", **options)
        return set(Image.open(io.BytesIO(file)).getexif()) & {COPYRIGHT, GPS}

    assert tags() == set()
    assert tags(keep="exif") == {COPYRIGHT}
    assert tags(keep=("exif", "gps")) == {COPYRIGHT, GPS}


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        (b"", {}, "empty|not an image"),
        (b"<html>", {}, "not an image"),
        (JPEG[:3000], {}, "truncated"),
        (JPEG, {"max_pixels": 1000}, "max_pixels="),
        (JPEG, {"max_memory": 1000}, "max_memory="),
        (file_of(noise(17_000, 2), "PNG"), {"size": "2x"}, "WebP cannot hold"),
    ],
    ids=["empty", "text", "truncated", "pixels", "memory", "tall"],
)
def test_a_bad_upload_is_a_bad_image_error(file, options, message):
    with pytest.raises(hbimage.BadImageError, match=message):
        hbimage.thumbnail(file, format="webp", **options)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"size": "large"}, ValueError, "not a size"),
        ({"size": 0}, ValueError, "at least 1"),
        ({"size": 1.5}, TypeError, "size"),
        ({"size": "40x", "fit": "cover"}, ValueError, "both sides"),
        ({"fit": "fill"}, ValueError, "fit can be"),
        ({"gravity": "north"}, ValueError, "fit='cover'"),
        ({"fit": "cover", "gravity": "up"}, ValueError, "not a gravity"),
        ({"fit": "cover", "focus": (30, 20)}, ValueError, "top left"),
        ({"fit": "cover", "focus": (0, 0), "gravity": "north"}, ValueError, "either"),
        ({"format": "heic"}, ValueError, "cannot be written"),
        ({"format": "jpg", "quality": 101}, ValueError, "quality"),
        ({"format": "jpg", "lossless": True}, ValueError, "lossless"),
        ({"format": "jpg", "keep": "mtime"}, ValueError, "mtime"),
        ({"format": "jpg", "keep": "all"}, ValueError, "no kind"),
        ({"quality": 80}, ValueError, "format="),
        ({"icc": "keep"}, ValueError, "format="),
        ({"size": None}, TypeError, "needs a size"),
        ({"format": "jpg", "quality": "80"}, TypeError, "quality must be a whole number"),
        ({"format": "jpg", "keep": True}, TypeError, "kinds of metadata"),
        ({"max_memory": 1e9}, TypeError, "max_memory must be a whole number"),
        ({"background": (0, 0, 0)}, TypeError, "background must be a str"),
        ({"crop": 10}, TypeError, "no option 'crop'"),
    ],
    ids=str,
)
def test_a_bad_argument_is_not_blamed_on_the_upload(options, kind, message):
    with pytest.raises(kind, match=message):
        hbimage.thumbnail(b"not a picture", **options)


def test_a_salvaged_picture_comes_with_a_warning():
    with pytest.warns(hbimage.ImageWarning, match="truncated"):
        assert hbimage.thumbnail(JPEG[:9000], 64, salvage=True).shape == (64, 40, 3)


def test_the_handler_of_the_manual_answers():
    handle = run_example("python.md", "Thumbnails", {})["handle_upload"]
    status, body = handle(io.BytesIO(JPEG))
    assert (status, hbimage.probe(body).format) == (200, "webp")
    assert handle(io.BytesIO(JPEG[:3000]))[0] == 400
