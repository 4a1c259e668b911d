"""Boxes, flips, tensors and the rules for sizes, which need no PyTorch."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from references import MEAN, STD, like_torchvision, normalised, resized_box
from support import assert_same, file_of, noise, photo, pillow_resize, pixels_of, run_example

import hbimage

JPEG = file_of(photo(300, 200), "JPEG")
BOX = (8, 20, 250, 140)
CROP = like_torchvision(io.BytesIO(JPEG))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_box_is_cut_out_resized_flipped_and_normalised(format):
    file, random = file_of(photo(300, 200), format), np.random.default_rng(0)
    for flip in [False, True] * 10:
        corner = random.integers((300, 200))
        box = np.concatenate([corner, 1 + random.integers((300, 200) - corner)])
        expected = resized_box(io.BytesIO(file), box, (48, 32), flip)
        assert_same(hbimage.load(file, (48, 32), box=box, flip=flip), expected, box)
        planes = hbimage.load(file, (48, 32), box=box, flip=flip, mean=MEAN, std=STD)
        assert_same(planes, normalised(expected), box)


@pytest.mark.parametrize(
    ("sizes", "shape"),
    [
        ({}, (140, 250)),
        ({"resize": (384, 384)}, (384, 384)),
        ({"resize": 280}, (280, 500)),
        ({"crop": 100}, (100, 100)),
        ({"resize": 280, "crop": 224}, (224, 224)),
        ({"resize": None, "crop": 224}, (224, 224)),
    ],
)
def test_a_box_has_no_default_sizes(sizes, shape):
    assert hbimage.load(JPEG, box=BOX, **sizes).shape[:2] == shape
    assert hbimage.load(JPEG, box=BOX, mean=0, **sizes).shape[1:] == shape


def test_one_loader_serves_boxes_and_whole_pictures():
    loader = pickle.loads(pickle.dumps(hbimage.Loader((384, 384), mean=MEAN, std=STD)))
    expected = normalised(resized_box(io.BytesIO(JPEG), BOX, (384, 384), flip=True))
    assert_same(loader(JPEG, box=BOX, flip=True).pixels, expected)
    assert loader(JPEG, box=BOX).original_size == (300, 200)
    assert loader(JPEG).pixels.shape == (3, 224, 224)


def test_a_mean_or_a_deviation_alone_gives_planes():
    assert_same(hbimage.load(JPEG, mean=np.array(MEAN)), normalised(CROP, std=1))
    assert_same(hbimage.load(JPEG, mean=[[[it]] for it in MEAN]), normalised(CROP, std=1))
    assert_same(hbimage.load(JPEG, None, None, std=0.5), normalised(pixels_of(JPEG), 0, 0.5))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, CROP),
        ({"mean": MEAN, "std": STD}, normalised(CROP)),
        ({"resize": None, "crop": None}, pixels_of(JPEG)),
    ],
)
def test_out_is_filled_and_returned_and_its_neighbours_are_left(options, expected):
    batch = np.full((3, *expected.shape), 7, expected.dtype)
    row = batch[1]
    assert hbimage.load(JPEG, out=row, **options) is row
    assert_same(row, expected)
    assert (batch[::2] == 7).all()


def test_a_mask_follows_its_picture_into_out():
    labels = noise(200, 300) % 21
    out = np.empty((32, 48), np.uint8)
    hbimage.load(file_of(labels, "PNG"), (48, 32), box=BOX, flip=True, mask=True, out=out)
    assert_same(out, pillow_resize(labels[20:160, 8:258], (48, 32), "nearest")[:, ::-1])


def zeros(*shape, dtype=np.uint8):
    return np.zeros(shape, dtype)


@pytest.mark.parametrize(
    ("out", "options", "exception", "message"),
    [
        (zeros(224, 223, 3), {}, ValueError, "224 x 224 x 3, not 224 x 223 x 3"),
        (zeros(224, 224, 3, dtype="f4"), {"mean": 0}, ValueError, "3 x 224 x 224, not"),
        (zeros(3, 224, 224, dtype="f4"), {}, TypeError, "without mean= or std=, out must be uint8"),
        (zeros(3, 224, 224, dtype="f8"), {"mean": 0}, TypeError, "float32, not float64"),
        (zeros(3, 224, 224, dtype=">f4"), {"mean": 0}, TypeError, "float32, not >f4"),
        (zeros(224, 448, 3)[:, ::2], {}, ValueError, "contiguous"),
        (np.broadcast_to(zeros(224, 224, 3), (224, 224, 3)), {}, ValueError, "read-only"),
        (bytearray(224 * 224 * 3), {}, TypeError, "not bytearray"),
        (zeros(5), {"crop": None}, ValueError, "height x width x 3, not 5"),
        (zeros(0, 5, 3), {"crop": None}, ValueError, "height x width x 3, not 0 x 5"),
        (zeros(256, 256, 3), {"crop": None}, ValueError, "384 x 256"),
    ],
)
def test_an_unfit_out_is_refused_and_left_alone(out, options, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.load(JPEG, out=out, **options)
    assert not np.any(out)


def test_sizes_that_fit_inside_pad_or_only_shrink():
    def shape(resize, **options):
        return hbimage.load(JPEG, resize, **options).shape[:2]

    assert shape(600, fit="inside") == (400, 600)
    assert shape((600, 100), fit="inside") == (100, 150)
    assert shape(600, fit="inside", shrink_only=True) == (200, 300)
    assert shape(600, shrink_only=True) == (200, 300)
    assert shape(100, shrink_only=True) == (100, 150)
    labels = file_of(np.ones((20, 40), np.uint8), "PNG")
    padded = hbimage.load(labels, 8, fit="pad", mask=True, ignore_index=255)
    assert padded.tolist() == [[value] * 8 for value in (255, 255, 1, 1, 1, 1, 255, 255)]


def test_transformers_has_torchvisions_sizes_and_pillows_crop():
    resized = Image.open(io.BytesIO(JPEG)).resize((67, 45), Image.Resampling.BICUBIC)
    assert_same(hbimage.load(JPEG, 45, 42, "transformers"), np.asarray(resized)[1:43, 12:54])


@pytest.mark.parametrize(
    ("options", "exception", "message"),
    [
        ({"box": (0, 0, 301, 200)}, ValueError, "300 x 200"),
        ({"box": (-1, 0, 10, 10)}, ValueError, "reaches past"),
        ({"box": (0, 0, 2**40, 10)}, ValueError, "reaches past"),
        ({"box": (0, 0, 0, 0)}, ValueError, "at least 1 x 1"),
        ({"box": (0.5, 0, 10, 10)}, TypeError, "whole numbers"),
        ({"box": (0, 0, 10)}, TypeError, "left, top, width, height"),
        ({"box": BOX, "crop": 224}, ValueError, "would pad a box of 250 x 140"),
        ({"mean": (123.7, 116.3, 103.5)}, ValueError, "divide levels by 255"),
        ({"mean": (0, 0)}, ValueError, "one number, or three"),
        ({"std": 0}, ValueError, "deviation"),
        ({"mean": 0, "mask": True}, ValueError, "no mean="),
        ({"fit": "cover", "resize": 8}, ValueError, "'inside' or 'pad'"),
        ({"fit": "inside"}, ValueError, "give resize="),
        ({"shrink_only": True}, ValueError, "give resize="),
        ({"fit": "pad", "resize": 8, "crop": 8}, ValueError, "no crop="),
        ({"ignore_index": 255}, ValueError, "mask=True"),
        ({"ignore_index": -100, "mask": True}, ValueError, "from 0 to"),
    ],
)
def test_bad_arguments_are_refused(options, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.load(JPEG, **options)


def test_the_examples_of_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").write_bytes(file_of(photo(320, 260), "JPEG"))
    names = run_example("python.md", "Loading", {})
    expected = resized_box("photo.jpg", names["box"], (224, 224), flip=True)
    assert_same(names["batch"][0], normalised(expected))
    expected = like_torchvision("photo.jpg")
    assert_same(run_example("python.md", "Batches", names)["batch"], normalised(expected)[None])


def test_importing_the_package_does_not_try_to_import_torch():
    program = "import sys; sys.modules['torch'] = None; import hbimage; print('ok'); hbimage.torch"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )
    assert done.stdout == "ok\n" and "ModuleNotFoundError" in done.stderr
