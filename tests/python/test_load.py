import io
import os
import pickle
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from references import like_pillow, like_torchvision
from support import ROOT, assert_same, file_of, noise, photo, pillow_resize

import hbimage

REFERENCES = {"torchvision": like_torchvision, "pillow": like_pillow}
KINDS = [
    ("RGB", "JPEG", {}),
    ("RGB", "JPEG", {"progressive": True, "subsampling": 0}),
    ("L", "JPEG", {}),
    ("CMYK", "JPEG", {}),
    ("RGB", "PNG", {"compress_level": 1}),
    ("RGBA", "PNG", {"compress_level": 1}),
    ("LA", "PNG", {"compress_level": 1}),
    ("P", "PNG", {}),
    ("1", "PNG", {}),
    ("RGB", "WEBP", {"method": 0}),
]
# Their excesses over the crop leave each remainder by 4, so halves round both ways.
SIZES = [(500, 375), (333, 500), (257, 256), (256, 259), (258, 256), (100, 75), (3, 90)]
JPEG = file_of(photo(300, 200), "JPEG")


@pytest.mark.parametrize("like", REFERENCES)
@pytest.mark.parametrize(("mode", "format", "options"), KINDS)
def test_load_equals_the_library_that_it_is_like(tmp_path, like, mode, format, options):
    for seed, size in enumerate(SIZES):
        image = Image.fromarray(photo(*size, seed)).convert(mode)
        if mode.endswith("A"):
            image.putalpha(Image.fromarray(noise(*size[::-1])))
        path = tmp_path / "picture"
        path.write_bytes(file_of(image, format, **options))
        assert_same(hbimage.load(path, 256, 224, like), REFERENCES[like](path), size)


@pytest.mark.parametrize("like", REFERENCES)
@pytest.mark.parametrize("crop", [64, 65, 99, 100])
def test_a_small_picture_is_padded(like, crop):
    assert_same(hbimage.load(JPEG, 41, crop, like), REFERENCES[like](io.BytesIO(JPEG), 41, crop))


def pictures_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".jpeg", ".png"))
    return [pytest.param(path, id=path.name) for path in paths]


def public_files():
    if folder := os.environ.get("HB_TEST_FILES"):
        return pictures_in(Path(folder))
    skip = pytest.mark.skip(reason="HB_TEST_FILES does not name the folder of public test files")
    return [pytest.param(None, id="public", marks=skip)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", pictures_in(ROOT / "images") + public_files())
def test_load_equals_pillow_and_torchvision_on_real_files(path):
    try:
        expected = {like: reference(path) for like, reference in REFERENCES.items()}
    except OSError as error:
        pytest.skip(f"Pillow cannot read it: {error}")
    try:
        for like, pixels in expected.items():
            assert_same(hbimage.load(path, like=like), pixels, like)
    except hbimage.BadImageError as error:
        if "lossless JPEG cannot be read" not in str(error):
            raise
        pytest.skip("lossless JPEG needs libjpeg-turbo 3")


def test_takes_paths_buffers_and_pipes(tmp_path):
    expected = like_torchvision(io.BytesIO(JPEG))
    path = tmp_path / os.fsdecode(b"caf\xe9.jpg")
    path.write_bytes(JPEG)
    spread = memoryview(np.frombuffer(JPEG, np.uint8).repeat(2))[::2]
    for source in path, str(path), JPEG, bytearray(JPEG), memoryview(JPEG), spread:
        assert_same(hbimage.load(source), expected)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[JPEG], daemon=True).start()
    assert_same(hbimage.load(tmp_path / "pipe"), expected)


def test_results_are_writable_and_independent():
    row = hbimage.load(JPEG)[100]
    hbimage.load(JPEG)[:] = 0
    assert_same(row, like_torchvision(io.BytesIO(JPEG))[100])


def test_leaks_neither_files_nor_pixels(tmp_path):
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    (tmp_path / "a.jpg").write_bytes(JPEG)
    hbimage.load(tmp_path / "a.jpg", 1000, None)
    files, pages = len(list(Path("/proc/self/fd").iterdir())), resident_pages()
    for _ in range(40):  # of 4.5 MB each
        hbimage.load(tmp_path / "a.jpg", 1000, None)
    assert len(list(Path("/proc/self/fd").iterdir())) == files
    assert (resident_pages() - pages) * os.sysconf("SC_PAGESIZE") < 40e6


def test_sizes_are_width_then_height():
    picture = photo(90, 60)
    file = file_of(picture, "PNG")
    assert_same(hbimage.load(file, None, None), picture)
    assert_same(hbimage.load(file, None, (30, 20)), picture[20:40, 30:60])
    assert_same(
        hbimage.load(file, (20, 70), None, filter="box"), pillow_resize(picture, (20, 70), "box")
    )
    for buckets in [(32, 32), (48, 32)], np.array([(32, 32), (48, 32)]):
        assert hbimage.load(file, None, None, buckets=buckets).shape == (32, 48, 3)


def test_rotates_only_when_asked_or_like_nothing():
    exif = Image.Exif()
    exif[0x0112] = 6
    file = file_of(photo(90, 60), "PNG", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))
    assert_same(hbimage.load(file, None, None), photo(90, 60))
    assert_same(hbimage.load(file, None, None, rotate=True), upright)
    assert_same(hbimage.load(file, None, None, None), upright)
    assert_same(hbimage.load(file, None, None, None, rotate=False), photo(90, 60))


def test_applies_a_profile_only_when_asked_or_like_nothing():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    file = file_of(Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=swapped)
    for like, icc, brightest in [
        ("pillow", None, 0),
        ("pillow", "convert", 2),
        (None, None, 2),
        (None, "ignore", 0),
    ]:
        assert hbimage.load(file, None, None, like, icc=icc)[0, 0].argmax() == brightest


def test_load_follows_the_options_of_its_own_mode():
    clear = file_of(np.zeros((8, 8, 4), np.uint8), "PNG")
    assert hbimage.load(clear, 4, None, None, background="#102030")[0, 0].tolist() == [16, 32, 48]
    assert (
        hbimage.load(JPEG, 20, None, None) != hbimage.load(JPEG, 20, None, None, exact=True)
    ).any()
    stripes = file_of(np.tile(np.uint8([0, 255]), (8, 4)), "PNG")
    assert hbimage.load(stripes, 1, None, None, filter="box", linear=True)[0, 0, 0] == 188


def test_a_mask_keeps_its_indices_and_depth():
    indices = noise(40, 60) % 21
    mask = Image.fromarray(indices)
    mask.putpalette(noise(21 * 3).tolist())
    expected = pillow_resize(indices, (30, 20), "nearest")
    assert_same(hbimage.load(file_of(mask, "PNG"), 20, None, mask=True), expected)
    deep = noise(4, 6, dtype=np.uint16)
    assert_same(hbimage.load(file_of(deep, "PNG"), None, None, mask=True), deep)


def test_a_damaged_file_fails_unless_salvaged(tmp_path):
    path = tmp_path / "cut.jpg"
    path.write_bytes(JPEG[: len(JPEG) // 2])
    with pytest.raises(hbimage.BadImageError, match=r"cut\.jpg: .*truncated") as caught:
        hbimage.load(path)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.warns(hbimage.ImageWarning, match=r"cut\.jpg: .*truncated") as warned:
        assert_same(hbimage.load(path, salvage=True)[:40], hbimage.load(JPEG)[:40])
    assert warned[0].filename == __file__


def test_a_files_name_cannot_drive_the_terminal(tmp_path):
    path = tmp_path / "\x1b[2J\u202e.jpg"
    path.write_bytes(JPEG[:200])
    with pytest.raises(hbimage.BadImageError) as caught:
        hbimage.load(path)
    assert r"\x1b[2J\u202e.jpg" in str(caught.value)


def test_a_loader_returns_its_findings_and_can_be_pickled():
    loader = pickle.loads(pickle.dumps(hbimage.Loader(32, 16, salvage=True)))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        whole, cut = loader(JPEG), loader(JPEG[: len(JPEG) // 2])
    assert whole[1:] == ((300, 200), False, "")
    assert cut.salvaged and "truncated" in cut.notes and cut.pixels.shape == (16, 16, 3)


@pytest.mark.parametrize("limit", [{"max_pixels": 59_999}, {"max_memory": 1000}, {"max_scans": 2}])
def test_load_holds_to_its_limits(limit):
    with pytest.raises(hbimage.BadImageError, match=rf"\({next(iter(limit))}=\)"):
        hbimage.load(file_of(photo(300, 200), "JPEG", progressive=True), **limit)


@pytest.mark.parametrize(
    ("source", "options", "exception", "message"),
    [
        ("no-such.jpg", {}, FileNotFoundError, "no-such.jpg"),
        (ROOT, {}, IsADirectoryError, ROOT.name),
        (b"", {}, hbimage.BadImageError, "empty|not an image"),
        (b"<html>", {}, hbimage.BadImageError, "not an image"),
        (b"GIF89a....", {}, hbimage.BadImageError, "truncated"),
        (3, {}, TypeError, "a path or"),
        (None, {"resize": 0}, ValueError, "at least 1"),
        (None, {"resize": 2.5}, TypeError, "whole numbers"),
        (None, {"crop": (5, -1)}, ValueError, "at least 1"),
        (None, {"buckets": [(8, 8)]}, ValueError, "only one of"),
        (None, {"like": "opencv"}, ValueError, "pillow, torchvision or"),
        (None, {"linear": True}, ValueError, "likeness"),
        (None, {"icc": "keep"}, ValueError, "icc"),
        (None, {"max_pixels": -1}, ValueError, "max_pixels"),
        (None, {"pillow": "new"}, ValueError, "release"),
        (None, {"salvge": True}, TypeError, "salvge"),
    ],
)
def test_load_refuses_bad_arguments_and_files(source, options, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.load(JPEG if source is None else source, **options)
