"""Device arrays, under tools/emulate. NumPy makes and reads the capsules of the other side."""

import ctypes
import os
import sys

import numpy as np
import pytest
from support import assert_same, noise, pillow_resize

import hbimage
from hbimage import DeviceArray

CPU, CUDA = 1, 2
PICTURE = noise(24, 32, 3)

driver = ctypes.CDLL("libcuda.so.1")
driver.emulator_count.restype = ctypes.c_uint64
capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.restype, capsule_pointer.argtypes = (
    ctypes.c_void_p,
    [ctypes.py_object, ctypes.c_char_p],
)


def count(name):
    return driver.emulator_count(f"cuda.{name}".encode())


class TensorStart(ctypes.Structure):
    _fields_ = (("data", ctypes.c_uint64), ("device_type", ctypes.c_int32))


def tensor_in(capsule, is_versioned):
    name, offset = (b"dltensor_versioned", 32) if is_versioned else (b"dltensor", 0)
    return TensorStart.from_address(capsule_pointer(capsule, name) + offset)


class Foreign:
    """Another library's view of an array on the GPU."""

    def __init__(self, array, view=lambda array: array, device=(CUDA, 0)):
        self.base, self.view, self.device = array, view(array), device
        self.memory = DeviceArray.from_numpy(array)
        self.streams = []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.streams.append(stream)
        capsule = self.view.__dlpack__(max_version=max_version)
        tensor = tensor_in(capsule, max_version is not None)
        tensor.data += self.memory.address - self.base.ctypes.data
        tensor.device_type = CUDA
        return capsule


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


class Relabelled:
    """Lets NumPy consume a capsule of the GPU. The result's values cannot be read."""

    def __init__(self, array, max_version):
        self.capsule = array.__dlpack__(stream=7, max_version=max_version)
        tensor = tensor_in(self.capsule, max_version is not None)
        assert tensor.device_type == CUDA
        tensor.device_type = CPU

    def __dlpack__(self, **wishes):
        return self.capsule


def resize(array, **options):
    return hbimage.resize(array, (13, 11), **{"schedule": "cuda", **options})


@pytest.mark.parametrize("schedule", ["cuda", "tensorcore"])
@pytest.mark.parametrize("producer", [DeviceArray.from_numpy, Foreign, OldForeign])
def test_pixels_stay_on_the_device(schedule, producer):
    array = producer(PICTURE.copy())
    downloaded, launches = count("bytes_to_host"), count("launches")
    result = resize(array, schedule=schedule)
    assert count("bytes_to_host") == downloaded and count("launches") > launches
    assert result.__dlpack_device__() == (CUDA, 0)
    assert_same(result.to_numpy(), resize(PICTURE, schedule="auto"))


@pytest.mark.parametrize("schedule", ["cuda", "tensorcore", "amx"])
def test_a_host_array_comes_back_to_the_host(schedule):
    if obstacle := hbimage.schedules()[schedule]:
        pytest.skip(obstacle)
    assert_same(resize(PICTURE, schedule=schedule), resize(PICTURE, schedule="auto"))


def test_faint_alpha_on_the_device_has_the_bytes_of_the_host():
    faint = noise(40, 50, 4) // np.uint8([1, 1, 1, 32])
    assert_same(resize(Foreign(faint)).to_numpy(), resize(faint, schedule="auto"))


def test_of_a_picture_with_alpha_only_the_result_visits_the_host():
    array = Foreign(noise(40, 50, 4) | np.uint8([0, 0, 0, 255]))
    downloaded = count("bytes_to_host")
    result = resize(array)
    assert count("bytes_to_host") - downloaded < array.base.nbytes // 4
    assert result.__dlpack_device__() == (CUDA, 0)


@pytest.mark.parametrize(
    ("view", "is_copied"),
    [
        (lambda array: array[3:-2, 5:-4], False),
        (lambda array: array[::-1], False),
        (lambda array: array[::-2, ::-1, ::-1], True),
        (lambda array: array.swapaxes(0, 1), True),
        (lambda array: array[..., 1], True),
    ],
)
def test_a_device_array_may_have_any_strides(view, is_copied):
    downloaded = count("bytes_to_host")
    result = resize(Foreign(PICTURE, view))
    assert (count("bytes_to_host") > downloaded) == is_copied
    assert_same(result.to_numpy(), resize(view(PICTURE), schedule="auto"))


def test_the_exact_resize_on_the_device_equals_pillow():
    result = resize(Foreign(PICTURE), like="pillow")
    assert_same(result.to_numpy(), pillow_resize(PICTURE, (13, 11), "lanczos3"))


@pytest.mark.parametrize(
    ("call", "tolerance"),
    [
        (lambda array, **on: hbimage.gaussian_blur(array, 1.5, **on), 1),
        (hbimage.denoise, 1),
        (lambda array, **on: hbimage.convolve(array, [[0.25, 0.75]], **on), 1),
        (hbimage.normalise, 1e-6),
    ],
)
def test_each_call_returns_a_device_array(call, tolerance):
    small = PICTURE[:16, :16].copy()
    result, expected = call(Foreign(small), schedule="cuda").to_numpy(), call(small)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert abs(result - expected.astype(float)).max() <= tolerance


def test_a_signal_returns_to_the_device():
    result = hbimage.sosfilt(
        [1, 0, 0, 1, -0.5, 0], Foreign(np.float32([8, 0, 0, 0])), schedule="cuda"
    )
    np.testing.assert_allclose(result.to_numpy(), [8, 4, 2, 1], rtol=1e-5)


def test_encode_takes_a_device_array():
    assert hbimage.encode(Foreign(PICTURE)) == hbimage.encode(PICTURE)


def test_the_producer_is_asked_for_the_default_stream_and_gets_its_tensor_back():
    array = Foreign(PICTURE.copy())
    references = sys.getrefcount(array.view)
    resize(array)
    assert array.streams == [1]
    references_afterwards = sys.getrefcount(array.view)
    assert references_afterwards == references


@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_memory_lasts_until_its_last_owner_lets_go(max_version):
    before = count("live_allocations")
    array = DeviceArray((5, 4, 3), np.uint16)
    unused = array.__dlpack__(max_version=max_version)
    consumer = np.from_dlpack(Relabelled(array, max_version))
    layout = consumer.ctypes.data, consumer.shape, consumer.strides, consumer.dtype
    assert layout == (array.address, (5, 4, 3), (24, 6, 2), np.uint16)
    del array, unused
    assert count("live_allocations") == before + 1
    del consumer
    assert count("live_allocations") == before


def test_a_device_array_is_copied_on_request():
    array = DeviceArray.from_numpy(PICTURE)
    assert_same(np.from_dlpack(array, device="cpu"), PICTURE)
    copy = array.__dlpack__(copy=True)
    assert tensor_in(copy, is_versioned=False).data != array.address
    with pytest.raises(BufferError):
        array.__dlpack__(dl_device=(CPU, 0), copy=False)


def test_misused_device_arrays_are_refused():
    with pytest.raises(ValueError, match="needs a GPU schedule"):
        resize(Foreign(PICTURE), schedule="auto")
    with pytest.raises(ValueError, match="first CUDA device"):
        resize(Foreign(PICTURE, device=(CUDA, 1)))
    with pytest.raises(TypeError, match="float32"):
        resize(Foreign(np.zeros((4, 4), np.float32)))
    with pytest.raises(MemoryError):
        DeviceArray((1 << 40,), np.uint8)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_is_told_that_cuda_does_not_survive_a_fork():
    resize(PICTURE)
    child = os.fork()
    if child == 0:
        try:
            with pytest.raises(hbimage.ScheduleError, match="fork"):
                resize(PICTURE)
            resize(PICTURE, schedule="auto")
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
