"""Runs every public call on every pixel format. It needs only hbimage and NumPy.

The other suites hold the results to their references. This shows that nothing is missing, so run it
with warnings as errors. It leaves a PNG of each format in the folder `formats`.
"""

import itertools
import warnings
from pathlib import Path

import numpy as np

import hbimage

HEIGHT, WIDTH = 72, 96
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BOX = (8, 4, 70, 50)
CHECKS = {}


def check_of(*names):
    def enter(check):
        CHECKS.update(dict.fromkeys(names, check))
        return check

    return enter


def noisy_grey(channels, dtype):
    levels = np.random.default_rng(channels).normal(0.5, 0.03, (HEIGHT, WIDTH, channels))
    return (levels * np.iinfo(dtype).max).astype(dtype)


PICTURES = [noisy_grey(channels, dtype) for dtype in ("u1", "u2") for channels in (1, 2, 3, 4)]
RGB = PICTURES[2]
LARGE = np.tile(RGB, (12, 12, 1))  # so that JPEG's shortcuts are taken
FILES = [
    *(hbimage.encode(picture, "png") for picture in PICTURES),
    *(hbimage.encode(picture, "webp") for picture in PICTURES[2:4]),
    *(hbimage.encode(picture, "jpg") for picture in (PICTURES[0], LARGE, LARGE[..., :1])),
    *(hbimage.encode(RGB, "jpg", quality) for quality in (70, 98)),
]
WAYS = [{"like": "torchvision"}, {"like": "pillow"}, {"like": None}, {"like": None, "linear": True}]
# Like Pillow, 16-bit grey is clipped, with a warning.
FILES_AND_WAYS = [
    (file, way) for file in FILES for way in WAYS if not (file is FILES[4] and way["like"])
]


def assert_grey(result, height, width):
    assert result.shape[:2] == (height, width), result.shape
    top = np.iinfo(result.dtype).max if result.dtype.kind == "u" else 1
    assert 0.45 < result.mean() / top < 0.8, result.mean()  # alpha lets in some white


def assert_raises(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind:
        return
    raise AssertionError(f"{call.__name__} raised no {kind.__name__}")


@check_of("encode")
def check_encode():
    Path("formats").mkdir(exist_ok=True)
    for number, picture in enumerate(PICTURES):
        Path(f"formats/{number}.png").write_bytes(hbimage.encode(picture, "png"))
        for format in ("jpg", "webp", "bmp", "tga"):
            assert hbimage.encode(picture, format)


@check_of("resize")
def check_resize():
    filters = ("lanczos3", "bicubic", "bilinear", "box", "nearest")
    for picture, filter, side in itertools.product(PICTURES, filters, (5, 40, 150)):
        for like in (None, "pillow") if picture.dtype == np.uint8 else (None,):
            assert_grey(hbimage.resize(picture, (side, side), filter, like), side, side)


@check_of("gaussian_blur")
def check_gaussian_blur():
    for picture, sigma in itertools.product(PICTURES, (1.5, 30)):
        assert_grey(hbimage.gaussian_blur(picture, sigma), HEIGHT, WIDTH)


@check_of("denoise", "estimate_noise", "Noise")
def check_denoise():
    for picture, fast in itertools.product(PICTURES, (False, True)):
        for sigma in (hbimage.estimate_noise(picture), hbimage.Noise(8)):
            result = hbimage.denoise(picture, sigma, fast=fast)
            assert_grey(result, HEIGHT, WIDTH)
            assert result[..., 0].std() < picture[..., 0].std()


@check_of("convolve")
def check_convolve():
    floats = [picture.astype(np.float32) / 255 for picture in PICTURES[:4]]
    for picture, (down, up) in itertools.product(PICTURES + floats, ((1, 1), (2, 1), (1, 2))):
        box = np.full((2, 2), up * up / 4)
        result = hbimage.convolve(picture, box, down=down, up=up, general=True)
        assert_grey(result, HEIGHT * up // down, WIDTH * up // down)
    # Only a compiler can make code for the caller's own weights. The general code stands in.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "using the general code instead")
        assert_grey(hbimage.convolve(RGB, np.full((9, 9), 1 / 81)), HEIGHT, WIDTH)


@check_of("sosfilt")
def check_sosfilt():
    for dtype in (np.float32, np.float64):
        result = hbimage.sosfilt([0.5, 0, 0, 1, -0.5, 0], np.ones((2, 500), dtype))
        np.testing.assert_allclose(result[:, -1], 1, 1e-5)


@check_of("normalise")
def check_normalise():
    expected = ((RGB / 255 - MEAN) / STD).transpose(2, 0, 1)
    np.testing.assert_allclose(hbimage.normalise(RGB, MEAN, STD), expected, atol=1e-5)


@check_of("load", "Loader", "Sample")
def check_load():
    for file, way in FILES_AND_WAYS:
        assert_grey(hbimage.load(file, 40, 32, **way), 32, 32)
        sample = hbimage.Loader(40, 32, **way)(file)
        assert isinstance(sample, hbimage.Sample) and not sample.notes
        tensor = hbimage.load(file, (32, 24), None, box=BOX, flip=True, mean=0, std=1, **way)
        assert_grey(tensor.transpose(1, 2, 0), 24, 32)
    assert_grey(hbimage.load(FILES[0], 40, 32, mask=True), 32, 32)


@check_of("load_batch", "BatchError")
def check_load_batch():
    batch = hbimage.load_batch(FILES[5:], 40, 32, mean=MEAN, std=STD)
    for tensor, file in zip(batch, FILES[5:]):
        np.testing.assert_array_equal(tensor, hbimage.load(file, 40, 32, mean=MEAN, std=STD))
    assert_raises(hbimage.BatchError, hbimage.load_batch, [FILES[0], b"not a picture"], 40, 32)


@check_of("thumbnail")
def check_thumbnail():
    for file, linear in itertools.product(FILES, (False, True)):
        assert_grey(hbimage.thumbnail(file, 40, linear=linear), 30, 40)
        for format in ("jpg", "png", "webp"):
            made = hbimage.thumbnail(file, 40, format=format, linear=linear, keep="copyright,exif")
            assert hbimage.probe(made)[:2] == (40, 30)


@check_of("probe", "Header")
def check_probe():
    assert hbimage.probe(FILES[3]) == hbimage.Header(WIDTH, HEIGHT, 4, "png")
    assert {hbimage.probe(file).format for file in FILES} == {"jpg", "png", "webp"}


@check_of("schedules")
def check_schedules():
    obstacles = hbimage.schedules()
    assert obstacles["portable"] is None
    assert {"avx2", "avx512", "amx", "cuda", "tensorcore", "blas"} < set(obstacles)
    assert not any("cannot load schedule" in str(obstacle) for obstacle in obstacles.values())


@check_of("BadImageError", "ImageWarning", "ScheduleError")
def check_errors():
    assert_raises(hbimage.BadImageError, hbimage.load, b"not a picture")
    assert_raises(hbimage.ImageWarning, hbimage.load, FILES[-1][:-500], 40, 32, salvage=True)
    assert_raises(hbimage.ScheduleError, hbimage.resize, RGB, (9, 9), schedule="absent")


@check_of("DeviceArray")
def check_that_there_is_no_gpu():
    assert_raises(hbimage.ScheduleError, hbimage.DeviceArray.from_numpy, RGB)


if __name__ == "__main__":
    unchecked = set(hbimage.__all__) - set(CHECKS)
    assert not unchecked, f"every_call.py needs a check of {sorted(unchecked)}"
    for check in dict.fromkeys(CHECKS.values()):
        check()
