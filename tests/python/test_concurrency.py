"""Threads and forks."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageCms
from support import file_of, noise, open_files, photo

import hbimage

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

LARGE = photo(1000, 800)
JPEG = file_of(LARGE, "JPEG")
SIGNAL = np.ones(400, np.float32)  # too short for NumPy to release the GIL itself


@pytest.mark.parametrize(
    "call",
    [
        lambda: hbimage.resize(LARGE, (500, 400)),
        lambda: hbimage.gaussian_blur(LARGE, 3),
        lambda: hbimage.denoise(LARGE, 10),
        lambda: hbimage.convolve(LARGE, [[0.04] * 5] * 5, general=True),
        lambda: hbimage.estimate_noise(LARGE),
        lambda: hbimage.normalise(LARGE),
        lambda: hbimage.encode(LARGE),
        lambda: hbimage.thumbnail(JPEG),
        lambda: hbimage.load(JPEG),
        lambda: hbimage.load(JPEG, mean=0.5),
        lambda: hbimage.load_batch([JPEG] * 2, threads=2),
        lambda: hbimage.sosfilt([[1, 0, 0, 1, 0.5, 0]] * 50, SIGNAL),
    ],
)
def test_the_gil_is_released(call):
    """Python is told not to switch threads, so the other one runs only if the call lets it."""
    call()
    may_start, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_start.wait() and has_run.set())
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        may_start.set()
        for _ in range(300):
            call()
            if has_run.is_set():
                return
        pytest.fail("the other thread never ran")
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_do_not_share_scratch_memory():
    loader = hbimage.Loader()

    def work(seed):
        array = noise(100 + seed, 300 - seed, 3, seed=seed)
        sizes = [hbimage.resize(array, (50 + seed, 70), like=like) for like in (None, "pillow")]
        return [it.tobytes() for it in (*sizes, loader(hbimage.encode(array)).pixels)]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(120))) == list(map(work, range(120)))


@contextmanager
def repeating(call, threads):
    is_over = threading.Event()

    def repeat():
        while not is_over.is_set():
            call()

    with ThreadPoolExecutor(threads) as pool:
        runs = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            is_over.set()
    for run in runs:
        run.result()


def passes_in_child(check):
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(30)  # ends a deadlock
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


def test_a_child_works_though_other_threads_were_in_calls():
    """Little CMS takes a global lock at each step of reading a profile."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    files = [
        file_of(noise(4, 4, 3), "PNG", icc_profile=profile[:83] + bytes([it]) + profile[84:])
        for it in range(20)
    ]

    def results():
        converted = [hbimage.load(file, 2, None, icc="convert") for file in files]
        return [it.tobytes() for it in (*converted, hbimage.resize(LARGE, (90, 90), threads=2))]

    expected = results()
    with repeating(results, threads=3):
        for _ in range(10):
            assert passes_in_child(lambda: results() == expected)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fork_waits_for_the_calls_of_other_threads(tmp_path, threads):
    """The library has the file open only during a call, so the child must not find it open."""
    path = tmp_path / "picture"
    path.write_bytes(file_of(LARGE, "PNG", compress_level=1))

    def is_open():
        return str(path) in open_files()

    with repeating(lambda: hbimage.load_batch([path] * 3, threads=threads), threads=1):
        for _ in range(3):
            while not is_open():
                pass
            assert passes_in_child(lambda: not is_open())


def test_a_child_loads_batches_with_the_workers_of_its_parent():
    expected = hbimage.load_batch([JPEG] * 4, threads=3)
    assert passes_in_child(lambda: (hbimage.load_batch([JPEG] * 4, threads=3) == expected).all())
