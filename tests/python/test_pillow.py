"""The exact resize and decoding against the real Pillow."""

import re
import subprocess
import sys

import numpy as np
import pytest
from support import assert_same, file_of, noise, photo, pillow_resize, pixels_of, run_app

import hbimage

RUNNABLE = [name for name, obstacle in hbimage.schedules().items() if obstacle is None]
ON_PROCESSOR = [name for name in RUNNABLE if name in ("portable", "avx2", "avx512")]


def random_sizes(random, kind):
    """Each is (width, height)."""

    def sides(least, most):
        return tuple(int(side) for side in random.integers(least, most, 2, endpoint=True))

    thin, long = int(random.integers(1, 6)), int(random.integers(700, 3000))
    same = sides(1, 200)
    return [
        (sides(100, 500), sides(1, 100)),
        (sides(1, 80), sides(80, 300)),
        (sides(1, 300), sides(1, 300)),
        ((thin, long), sides(1, 40)),
        ((long, thin), sides(1, 40)),
        (sides(1, 4), (long, thin) if long % 2 else (thin, long)),
        (same, (same[0], thin * 17) if long % 2 else (thin * 17, same[1])),
    ][kind % 7]


def check_case(seed, filter, channels):
    random = np.random.default_rng(seed)
    (width, height), size = random_sizes(random, seed)
    array = noise(height, width, *channels, seed=seed)
    if random.random() < 0.3:  # hard edges overshoot, and are clamped between the passes
        array = (array >> 7) * np.uint8(255)
    expected = pillow_resize(array, size, filter)
    for schedule in ON_PROCESSOR:
        ours = hbimage.resize(array, size, filter, "pillow", schedule=schedule)
        assert_same(ours, expected, (seed, array.shape, size, filter, schedule))


def test_resize_equals_pillow_in_500_random_cases():
    assert "portable" in ON_PROCESSOR
    for seed in range(500):
        filter = ("lanczos3", "bicubic", "bilinear", "box")[seed % 4]
        check_case(seed, filter, (3,) if seed // 4 % 2 else ())


@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_nearest_equals_pillow(channels):
    for seed in range(500, 521):
        check_case(seed, "nearest", channels)


@pytest.mark.parametrize("filter", ["lanczos3", "bicubic", "bilinear", "box"])
@pytest.mark.parametrize("channels", [(2,), (4,)])
def test_resizing_alpha_equals_pillow(filter, channels):
    for seed in range(600, 614):
        check_case(seed, filter, channels)


def in_two_passes(array, size, first):
    """With one side changed at a time, every release of Pillow gives the same."""
    between = (size[0], len(array)) if first == "across" else (array.shape[1], size[1])
    return pillow_resize(pillow_resize(array, between, "bicubic"), size, "bicubic")


VERY_TALL, TALL, SIZE = noise(900, 8), noise(300, 40), (5, 30)


@pytest.mark.parametrize(
    ("release", "very_tall", "tall"),
    [("12.1.1", "across", "across"), ("12.2", "down", "across"), ("13.0", "down", "down")],
)
def test_a_named_release_sets_the_order_of_the_passes(release, very_tall, tall):
    for array, first in (VERY_TALL, very_tall), (TALL, tall):
        assert (in_two_passes(array, SIZE, "across") != in_two_passes(array, SIZE, "down")).any()
        expected = in_two_passes(array, SIZE, first)
        assert_same(hbimage.resize(array, SIZE, "bicubic", "pillow", pillow=release), expected)
        file = hbimage.encode(array, "png")
        assert_same(hbimage.load(file, SIZE, None, "pillow", pillow=release)[..., 0], expected)


def test_hbprep_follows_the_newest_release(tmp_path):
    (tmp_path / "in.png").write_bytes(file_of(TALL, "PNG"))
    options = "--like", "pillow", "--resize", "{}x{}".format(*SIZE), "--format", "png"
    run_app("hbprep", tmp_path / "in.png", "-o", tmp_path / "out", *options)
    sample = (tmp_path / "out/in.png").read_bytes()
    assert_same(pixels_of(sample)[..., 0], in_two_passes(TALL, SIZE, "down"))


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("size", [(7, 5), (16, 24), (30, 33), (75, 72), (50, 96)])
def test_a_progressive_jpeg_that_stops_early_is_smoothed_alike(size, subsampling):
    whole = file_of(photo(*size), "JPEG", progressive=True, subsampling=subsampling)
    _, *later_scans = re.finditer(b"\xff\xda", whole)
    assert len(later_scans) == 9
    for scan in later_scans:
        file = whole[: scan.start()] + b"\xff\xd9"
        with pytest.warns(hbimage.ImageWarning, match="stop short of full detail"):
            ours = hbimage.load(file, None, None, "pillow")
        assert_same(ours, pixels_of(file), scan.start())


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("subsampling", [None, "4:4:4", "4:2:2", "4:2:0"])
def test_jpegs_of_every_size_and_their_crops_equal_pillow(subsampling, progressive):
    random = np.random.default_rng(1)
    small = [(1 + i % 40, 1 + (7 * i + i // 40) % 40) for i in range(80)]
    for seed, (width, height) in enumerate([*small, (701, 333)]):
        array = noise(height, width, 3, seed=seed) if seed % 2 else photo(width, height, seed)
        file = file_of(
            array if subsampling else array[..., 0],
            "JPEG",
            quality=int(random.integers(20, 101)),
            subsampling=subsampling or 0,
            progressive=progressive,
        )
        whole = np.atleast_3d(pixels_of(file)).repeat(1 if subsampling else 3, axis=2)
        assert_same(hbimage.load(file, None, None, "pillow"), whole, seed)
        crop = tuple(int(random.integers(1, side + 1)) for side in (width, height))
        left, top = (width - crop[0]) // 2, (height - crop[1]) // 2
        expected = whole[top : top + crop[1], left : left + crop[0]]
        assert_same(hbimage.load(file, None, crop, "pillow"), expected, (seed, crop))


FIND_RELEASE = """
import sys, numpy, hbimage
sys.path[:] = [sys.argv[1], *(path for path in sys.path if "-packages" not in path)]
arrays = [numpy.load(f"{sys.argv[1]}/{name}.npy") for name in ("very_tall", "tall")]
def results(**release):
    return [hbimage.resize(it, (5, 30), "bicubic", "pillow", **release).tolist() for it in arrays]
print(*(it for it in ("12.1", "12.3", "13.0") if results(pillow=it) == results()))
assert "PIL" not in sys.modules
"""


@pytest.mark.parametrize(
    ("installed", "release"),
    [
        ([], "13.0"),
        (["pillow-12.3.0"], "12.3"),
        (["pillow-13.0.0"], "13.0"),
        (["pillow-11.3.0"], "12.1"),
        (["pillow-13.0.0", "Pillow_SIMD-9.5.0.post2"], "12.1"),
    ],
)
def test_the_installed_release_is_the_default(tmp_path, installed, release):
    np.save(tmp_path / "very_tall.npy", VERY_TALL)
    np.save(tmp_path / "tall.npy", TALL)
    for distribution in installed:
        name, version = distribution.split("-")
        folder = tmp_path / f"{distribution}.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    found = subprocess.check_output([sys.executable, "-c", FIND_RELEASE, tmp_path], text=True)
    assert found.split() == [release]
