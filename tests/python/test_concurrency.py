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
from references import like_torchvision
from support import assert_same, file_of, noise, photo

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
        lambda: hbimage.load(JPEG),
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


def test_a_fork_waits_for_the_calls_of_other_threads(tmp_path):
    """The call reads a file that it shares with the child, which sees how far it had got."""
    with (tmp_path / "picture").open("w+b", buffering=0) as file:
        size = file.write(file_of(LARGE, "PNG", compress_level=1))
        loader = hbimage.Loader()
        worker = hbimage._native.new_worker(hbimage._native.open_context(b"auto"), 1)
        file.seek(0)
        arguments = worker, loader._settings, file.fileno()
        call = threading.Thread(target=hbimage._native.prepare_file, args=arguments)
        call.start()
        while file.tell() == 0 and call.is_alive():
            pass
        assert passes_in_child(lambda: file.tell() > size - 100)
        call.join()


def test_a_forked_data_loader(tmp_path):
    data = pytest.importorskip("torch.utils.data", reason="PyTorch is not installed")
    paths = [tmp_path / f"{seed}.jpg" for seed in range(12)]
    for seed, path in enumerate(paths):
        path.write_bytes(file_of(photo(300 + seed, 280, seed), "JPEG"))

    class Pictures(data.Dataset):
        def __len__(self):
            return len(paths)

        def __getitem__(self, index):
            return hbimage.load(paths[index], threads=2)

    loader = data.DataLoader(
        Pictures(), batch_size=3, num_workers=2, multiprocessing_context="fork", timeout=60
    )
    with repeating(lambda: hbimage.load(JPEG, threads=2), threads=1):
        assert_same(np.concatenate(list(loader)), np.stack([like_torchvision(it) for it in paths]))
        paths[5].write_bytes(b"not a picture")
        with pytest.raises(hbimage.BadImageError, match=r"5\.jpg"):
            list(loader)
