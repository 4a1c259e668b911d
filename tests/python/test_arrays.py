"""What every call makes of its arrays and its common arguments."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import assert_same, noise

import hbimage

CALLS = {
    "resize": lambda array, **common: hbimage.resize(array, (23, 17), **common),
    "exact": lambda array, **common: hbimage.resize(array, (23, 17), like="pillow", **common),
    "blur": lambda array, **common: hbimage.gaussian_blur(array, 2, **common),
    "denoise": lambda array, **common: hbimage.denoise(array, **common),
    "convolve": lambda array, **common: hbimage.convolve(array, [[0.25, 0.75]], **common),
    "normalise": hbimage.normalise,
    "estimate_noise": hbimage.estimate_noise,
    "encode": lambda array, **common: hbimage.encode(array, "png", **common),
    "sosfilt": lambda array, **common: hbimage.sosfilt([1, 2, 1, 2, 0.5, 0.25], array, **common),
}
LAYOUTS = {
    "upside down": lambda array: array[::-1],
    "mirrored": lambda array: array[:, ::-1],
    "channels reversed": lambda array: array[..., ::-1],
    "transposed": lambda array: array.swapaxes(0, 1),
    "cropped": lambda array: array[3:-5, 7:-2],
    "every other": lambda array: array[::2, ::2],
    "one row": lambda array: array[4:5],
    "one column": lambda array: array[:, 4:5],
    "fortran": np.asfortranarray,
    "broadcast": lambda array: np.broadcast_to(array[0], array.shape),
    "read-only": lambda array: np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_array_may_have_any_strides(call, layout):
    array = noise(40, 50, 3)
    view = LAYOUTS[layout](array)
    assert_same(CALLS[call](view), CALLS[call](view.copy(order="C")))
    assert_same(array, noise(40, 50, 3))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_grey_keeps_its_two_axes(layout, dtype):
    view = LAYOUTS[layout](noise(40, 50, dtype=dtype))
    with_channel = CALLS["resize"](view[..., None].copy(order="C"))
    assert with_channel.shape == (17, 23, 1)
    assert_same(CALLS["resize"](view), with_channel[..., 0])


def test_16_bits_may_be_swapped_or_unaligned():
    array = noise(40, 50, dtype=np.uint16)
    unaligned = np.frombuffer(b"\0" + array.tobytes(), np.uint16, offset=1).reshape(array.shape)
    for form in array.astype(">u2"), unaligned:
        assert_same(CALLS["resize"](form), CALLS["resize"](array))


def test_takes_host_arrays_through_dlpack():
    array = noise(40, 50, 3)
    methods = {name: getattr(array, name) for name in ("__dlpack__", "__dlpack_device__")}
    assert_same(CALLS["resize"](type("Foreign", (), methods)()), CALLS["resize"](array))


@pytest.mark.parametrize(
    ("layout", "is_copied"),
    [("read-only", False), ("cropped", False), ("upside down", False), ("mirrored", True)],
)
def test_dense_rows_are_not_copied(layout, is_copied):
    view = LAYOUTS[layout](noise(1000, 1000, 3))
    tracemalloc.start()
    CALLS["resize"](view)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (peak > view.nbytes / 10) == is_copied


@pytest.mark.parametrize("call", [*CALLS, "load"])
def test_every_call_takes_a_schedule_and_threads(call):
    array = noise(300, 200, 3)
    run = CALLS.get(call, lambda it, **common: hbimage.load(hbimage.encode(it), **common))
    assert_same(run(array, schedule="portable", threads=3), run(array, schedule="portable"))
    with pytest.raises(hbimage.ScheduleError, match="no-such"):
        run(array, schedule="no-such")
    with pytest.raises(ValueError, match="threads"):
        run(array, threads=-1)


def test_a_schedule_may_be_a_path(monkeypatch):
    monkeypatch.chdir(Path(hbimage.__file__).parent / "lib/hbimage/schedules")
    array = noise(40, 50, 3)
    assert_same(CALLS["resize"](array, schedule=Path("portable.so")), CALLS["resize"](array))


def test_a_schedule_that_cannot_run_says_why():
    for name, obstacle in hbimage.schedules().items():
        if obstacle:
            with pytest.raises(hbimage.ScheduleError) as caught:
                CALLS["resize"](noise(4, 4), schedule=name)
            assert str(caught.value) == obstacle


@pytest.mark.parametrize(
    ("array", "arguments", "exception", "message"),
    [
        (np.zeros((4, 4), np.float32), [(2, 2)], TypeError, "float32"),
        (np.zeros((4, 4), np.int8), [(2, 2)], TypeError, "int8"),
        (None, [(2, 2)], TypeError, "uint8"),
        (Image.new("P", (4, 4)), [(2, 2)], TypeError, "mode P"),
        (noise(4), [(2, 2)], ValueError, "height x width"),
        (noise(3, 8, 8), [(2, 2)], ValueError, "1 to 4 channels"),
        (noise(0, 4, 3), [(2, 2)], ValueError, "height x width"),
        (noise(4, 4), [(0, 2)], ValueError, "at least 1"),
        (noise(4, 4), [(2.0, 2)], TypeError, "whole numbers"),
        (noise(4, 4), [2], TypeError, "width, height"),
        (noise(4, 4), [(2, 2), Image.Resampling.BICUBIC], TypeError, "such as 'bicubic'"),
        (noise(4, 4), [(2, 2), "cubic"], ValueError, "bicubic"),
        (noise(4, 4), [(2, 2), "box", "opencv"], ValueError, "or transformers"),
        (noise(4, 4, dtype=np.uint16), [(2, 2), "box", "pillow"], ValueError, "16 bits"),
    ],
)
def test_bad_arrays_and_sizes_are_refused(array, arguments, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.resize(array, *arguments)
