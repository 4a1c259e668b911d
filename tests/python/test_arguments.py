"""No default pads a picture, and no argument is silently ignored."""

import pickle

import numpy as np
import pytest

import hbimage

WHITE = np.full((100, 150, 3), 255, np.uint8)


@pytest.fixture(name="file")
def white_file():
    return hbimage.encode(WHITE, "png")


@pytest.mark.parametrize("resize", [128, (300, 200), None])
def test_a_crop_that_was_not_asked_for_does_not_pad(file, resize):
    with pytest.raises(ValueError, match="crop="):
        hbimage.load(file, resize=resize)
    assert hbimage.load(file, resize=resize, crop=None).min() == 255
    padded = hbimage.load(file, resize=resize, crop=224)
    assert (padded.shape, padded.min()) == ((224, 224, 3), 0)


def test_a_loader_refuses_at_once_and_a_pickled_one_knows_what_was_asked_for(file):
    with pytest.raises(ValueError, match="crop="):
        hbimage.Loader(128)
    with pytest.raises(ValueError, match="crop="):
        pickle.loads(pickle.dumps(hbimage.Loader(None)))(file)


def test_a_resize_that_was_not_asked_for_does_not_pad(file):
    with pytest.raises(ValueError, match="resize="):
        hbimage.load(file, crop=300)
    assert hbimage.load(file, crop=(384, 256)).min() == 255
    assert hbimage.load(file, resize=224).shape == (224, 224, 3)


@pytest.mark.parametrize("levels", [{"mean": (123.7, 116.3, 103.5)}, {"std": (58.4, 57.1, 57.4)}])
def test_means_and_deviations_in_levels_are_refused(levels):
    with pytest.raises(ValueError, match="divide levels by 255"):
        hbimage.normalise(WHITE, **levels)


def test_one_mean_serves_all_three_colours():
    assert np.all(hbimage.normalise(WHITE, 0.5, [0.25]) == 2)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"background": "red"}, "background="),
        ({"like": None, "mask": True, "background": "red"}, "background="),
        ({"like": None, "pillow": "13"}, "pillow="),
        ({"mask": True, "filter": "bicubic"}, "filter="),
        ({"mask": True, "icc": "convert"}, "icc="),
    ],
)
def test_an_option_that_loading_would_ignore_is_refused(file, options, name):
    with pytest.raises(ValueError, match=name):
        hbimage.load(file, **options)


def test_an_option_that_resizing_or_convolving_would_ignore_is_refused():
    with pytest.raises(ValueError, match="pillow="):
        hbimage.resize(WHITE, (8, 8), pillow="13")
    with pytest.raises(ValueError, match="no tolerance"):
        hbimage.convolve(WHITE, [1], tolerance=2, general=True)
    with pytest.raises(ValueError, match="no tolerance"):
        hbimage.convolve(WHITE.astype(np.float32), [1], tolerance=2)


@pytest.mark.parametrize("like", [None, "pillow"])
def test_scratch_memory_counts_against_the_limit(like):
    thin = hbimage.encode(np.zeros((1, 1_000_000), np.uint8), "png")
    with pytest.raises(hbimage.BadImageError, match="max_memory="):
        hbimage.load(thin, (8, 8), None, like, max_memory=16 << 20)


def test_denoising_refuses_a_tall_thin_picture():
    with pytest.raises(hbimage.BadImageError, match="too thin"):
        hbimage.denoise(np.zeros((70_000, 1, 3), np.uint8), 10)
