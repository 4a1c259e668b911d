"""GIF, TIFF, AVIF, BMP, TGA and Netpbm against Pillow, as pictures and as masks."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import assert_same, file_of, members_of, noise, photo, pixels_of, run_app

import hbimage

pytestmark = pytest.mark.filterwarnings("ignore::hbimage.ImageWarning")

# In levels. Pillow rounds a TIFF's 16-bit or premultiplied colours down. For AVIF it has a coarser
# matrix, and does not interpolate the chroma of an odd last column.
TOLERANCES = {".tiff": 1, ".avif": 6}


def as_rgba(pixels):
    """Hidden colours do not count."""
    rgba = np.array(Image.fromarray(pixels).convert("RGBA"))
    rgba[rgba[..., 3] == 0] = 0
    return rgba


def pillows_picture(file):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    if image.mode.startswith("I"):  # Pillow would clip its 16 bits
        return as_rgba(np.rint(np.asarray(image) / 257).astype(np.uint8))
    return as_rgba(np.asarray(image.convert("RGBA")))


def check_picture(file, tolerance=0):
    ours, theirs = as_rgba(hbimage.thumbnail(file, 10000)).astype(int), pillows_picture(file)
    np.testing.assert_allclose(ours, theirs, atol=tolerance)
    assert np.abs(ours - theirs).mean() < 0.5


def check_like_pillow(file):
    rgb = Image.open(io.BytesIO(file)).convert("RGB")
    assert_same(hbimage.load(file, None, None, like="pillow"), np.asarray(rgb))
    small = rgb.resize((9, 7), Image.Resampling.BICUBIC)
    assert_same(hbimage.load(file, (9, 7), None, like="pillow"), np.asarray(small))


def public_files():
    folder = Path(os.environ.get("HB_TEST_FILES", "")) / "../more-formats"
    if "HB_TEST_FILES" not in os.environ or not folder.exists():
        skip = pytest.mark.skip(reason="there is no folder more-formats beside HB_TEST_FILES")
        return [pytest.param(None, None, id="public", marks=skip)]
    with (folder / "expected.tsv").open() as table:
        return [
            pytest.param(
                folder / row["file"],
                (int(row["upright_width"]), int(row["upright_height"])),
                id=row["file"],
            )
            for row in csv.DictReader(table, delimiter="\t")
        ]


@pytest.mark.parametrize(("path", "size"), public_files())
def test_public_files_give_their_size_and_pillows_picture(path, size):
    header = hbimage.probe(path)
    assert (header.width, header.height) == size
    check_picture(path.read_bytes(), TOLERANCES.get(path.suffix, 0))


@pytest.mark.parametrize(("path", "size"), public_files())
def test_public_files_load_as_in_pillow(path, size):
    check_like_pillow(path.read_bytes())


def picture_in(mode):
    rgb = Image.fromarray(photo(45, 31))
    if mode == "I;16":
        return Image.fromarray(noise(31, 45, dtype=np.uint16) >> noise(31, 45) % 12)
    if mode == "P":
        return rgb.quantize(100)
    image = rgb.convert(mode)
    if "A" in mode:
        image.putalpha(Image.fromarray(noise(31, 45, seed=1)))
    return image


WRITTEN = [
    ("BMP", "1 L P RGB RGBA", {}),
    ("TGA", "1 L LA P RGB RGBA", {}),
    ("TGA", "L LA P RGB RGBA", {"rle": True}),
    ("TGA", "P RGBA", {"rle": True, "orientation": 1}),
    ("PPM", "1 L I;16 RGB", {}),
    ("GIF", "1 L P RGB RGBA", {"interlace": True}),
    ("GIF", "L P", {"interlace": False, "transparency": 90}),
    ("TIFF", "1 L LA P I;16 RGB RGBA", {}),
]


def written_files(only=None):
    return [
        pytest.param(file_of(picture_in(mode), format, **options), id=f"{format}-{mode}-{options}")
        for format, modes, options in WRITTEN
        for mode in modes.split()
        if only is None or mode in only
    ]


@pytest.mark.parametrize("file", written_files())
def test_what_pillow_writes_is_read_as_it_reads_it(file):
    check_picture(file)
    check_like_pillow(file)


@pytest.mark.parametrize("maxval", [1, 6, 100, 255, 256, 1000, 65535])
@pytest.mark.parametrize("kind", ["P2", "P3", "P5", "P6"])
def test_netpbm_is_scaled_as_in_pillow(kind, maxval):
    samples = noise(900, dtype=np.uint32) % (maxval + 1)
    width = 30 if kind in ("P2", "P5") else 10
    rows = samples.astype(">u2" if maxval > 255 else "u1").tobytes()
    if kind in ("P2", "P3"):
        rows = "".join(f"{sample}\n" for sample in samples).encode()
    file = f"{kind} {width} 30 {maxval}\n".encode() + rows
    check_picture(file, tolerance=1 if maxval > 255 else 0)
    check_like_pillow(file)


@pytest.mark.parametrize("file", written_files(only=("1", "L", "P", "I;16")))
def test_a_mask_gives_its_stored_values(file):
    stored = pixels_of(file)
    depth = np.uint8 if stored.itemsize == 1 else np.uint16
    assert_same(hbimage.load(file, None, None, mask=True), stored.astype(depth))


def test_a_netpbm_mask_is_not_scaled():
    assert hbimage.load(b"P5 3 1 20\n\0\7\24", None, None, mask=True).tolist() == [[0, 7, 20]]


@pytest.mark.parametrize("extension", ["bmp", "gif", "tga", "tif"])
def test_a_palette_beside_a_photo_is_a_mask(extension, tmp_path):
    for folder in ("photos", "masks"):
        (tmp_path / folder).mkdir()
    picture_in("RGB").save(tmp_path / "photos/a.jpg")
    picture_in("P").save(tmp_path / f"masks/a.{extension}")
    masks = ("--masks", tmp_path / "masks")
    run_app("hbprep", tmp_path / "photos", *masks, "-o", tmp_path / "out", "--to", "webdataset")
    ours = Image.open(io.BytesIO(dict(members_of(tmp_path / "out"))["000000000.seg.png"]))
    theirs = Image.open(tmp_path / f"masks/a.{extension}")
    assert_same(np.asarray(ours), np.asarray(theirs))
    assert_same(np.asarray(ours.convert("RGB")), np.asarray(theirs.convert("RGB")))
