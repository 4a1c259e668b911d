"""load_batch."""

import gc
import io
import os
import pickle
import resource
import signal
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from references import MEAN, STD
from support import assert_same, file_of, noise, open_files, photo

import hbimage

FILES = [file_of(photo(60 + seed, 50, seed), "JPEG") for seed in range(12)]
CUT = FILES[0][:-200]


@pytest.mark.parametrize("threads", [0, 1, 5, 100])
@pytest.mark.parametrize("options", [{}, {"mean": MEAN, "std": STD}, {"like": None}])
def test_a_batch_is_what_load_gives(tmp_path, threads, options):
    (tmp_path / "0.jpg").write_bytes(FILES[0])
    sources = [tmp_path / "0.jpg", io.BytesIO(FILES[1]), bytearray(FILES[2]), *FILES[3:]]
    batch = hbimage.load_batch(iter(sources), 40, (32, 24), threads=threads, **options)
    assert_same(batch, np.stack([hbimage.load(it, 40, (32, 24), **options) for it in FILES]))


def test_each_source_has_its_box_and_its_flip():
    boxes, flips = np.arange(12)[:, None] + (0, 1, 20, 25), np.arange(12) % 3 == 0
    out = np.empty((12, 3, 230, 240), np.float32)
    assert hbimage.load_batch(FILES, (240, 230), boxes=boxes, flips=flips, mean=0, out=out) is out
    for row, file, box, flip in zip(out, FILES, boxes, flips):
        assert_same(row, hbimage.load(file, (240, 230), box=box, flip=flip, mean=0))


def test_masks_and_pictures_of_one_size_go_into_out():
    masks = noise(4, 6, 8)
    files, out = [file_of(mask, "PNG") for mask in masks], np.empty_like(masks)
    assert_same(hbimage.load_batch(files, None, None, mask=True, out=out), masks)


def test_an_empty_batch_has_its_shape():
    assert_same(hbimage.load_batch([], mean=0), np.empty((0, 3, 224, 224), np.float32))


def test_failures_are_raised_with_the_rest_of_the_batch(tmp_path):
    (tmp_path / "cut.jpg").write_bytes(CUT)
    closed = io.BytesIO()
    closed.close()
    bad = {
        1: (tmp_path / "cut.jpg", hbimage.BadImageError),
        2: (tmp_path / "gone.jpg", FileNotFoundError),
        4: (tmp_path, IsADirectoryError),
        5: (b"", hbimage.BadImageError),
        7: (closed, ValueError),
        8: ("a\0b", ValueError),
        9: (file_of(photo(9, 9), "PNG"), ValueError),  # the box reaches past it
    }
    sources = [bad[index][0] if index in bad else file for index, file in enumerate(FILES)]
    out, box = np.full((12, 8, 8, 3), 7, np.uint8), (0, 0, 50, 50)
    message = r"7 of 12 sources failed: \[1\] .*cut\.jpg: .*\[2\] .*gone\.jpg"
    with pytest.raises(hbimage.BatchError, match=message) as caught:
        hbimage.load_batch(sources, (8, 8), boxes=[box] * 12, out=out, threads=3)
    assert caught.value.batch is out
    error = pickle.loads(pickle.dumps(caught.value))
    assert [(at, type(it)) for at, it in error.failures.items()] == [(at, bad[at][1]) for at in bad]
    assert error.loaded == [0, 3, 6, 10, 11]
    expected = [hbimage.load(FILES[index], (8, 8), box=box) for index in error.loaded]
    assert_same(error.batch[error.loaded], np.stack(expected))
    assert not out[list(bad)].any()


def test_the_failures_do_not_keep_their_batch_alive():
    gc.disable()
    try:
        hbimage.load_batch([FILES[0], CUT, io.BytesIO(), "gone.jpg"])
    except hbimage.BatchError as error:
        batch, failures = weakref.ref(error.batch), error.failures
    finally:
        gc.enable()
    assert len(failures) == 3 and batch() is None


def test_a_default_pads_no_row():
    with pytest.raises(hbimage.BatchError, match=r"1 of 2 .*\[1\] the default crop"):
        hbimage.load_batch([file_of(photo(224, 224), "JPEG"), FILES[0]], resize=None)


def test_what_is_odd_is_a_warning_with_its_index():
    with pytest.warns(hbimage.ImageWarning, match=r"\[1\] .*truncated") as warned:
        hbimage.load_batch([FILES[0], CUT], salvage=True)
    assert [it.filename for it in warned] == [__file__]


def test_a_path_may_be_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[FILES[0]], daemon=True).start()
    assert_same(*hbimage.load_batch([tmp_path / "pipe", FILES[0]]))


def test_many_paths_need_few_descriptors(tmp_path):
    (tmp_path / "a.jpg").write_bytes(FILES[0])
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(open_files()) + 20, limits[1]))
    try:
        batch = hbimage.load_batch([tmp_path / "a.jpg"] * 1000, 8, 8, threads=4)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (batch == hbimage.load(FILES[0], 8, 8)).all()


def test_ctrl_c_stops_a_batch_and_its_threads():
    def count_threads():
        return len(list(Path("/proc/self/task").iterdir()))

    def interrupt_once_begun():
        while not out[:8].any():
            pass
        signal.raise_signal(signal.SIGINT)

    slow = file_of(np.full((1500, 1500), 255, np.uint8), "PNG")
    out, threads = np.zeros((20_000, 1, 1, 3), np.uint8), count_threads()
    other = threading.Thread(target=interrupt_once_begun, daemon=True)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    try:
        other.start()
        with pytest.raises(KeyboardInterrupt):
            hbimage.load_batch([slow] * len(out), 1, 1, out=out, threads=3)
    finally:
        signal.signal(signal.SIGINT, handler)
    other.join()
    assert not out[-1].any()
    assert count_threads() <= threads + 1  # Python's thread may linger after its join
    assert hbimage.load_batch([slow] * 3, 1, 1, threads=3).all()


@pytest.mark.parametrize(
    ("sources", "options", "exception", "message"),
    [
        ("a.jpg", {}, TypeError, "a list of sources"),
        (FILES[0], {}, TypeError, "a list of sources"),
        ([3], {}, TypeError, "a path or"),
        (FILES, {"crop": None}, ValueError, "need one size"),
        (FILES, {"flips": [True]}, ValueError, "12 sources, but 1 flips"),
        (FILES, {"flips": True}, TypeError, "one value for each source"),
        (FILES, {"boxes": [(0, 0, 8, 8)], "resize": (8, 8)}, ValueError, "12 sources, but 1 boxes"),
        (FILES, {"out": np.zeros((11, 224, 224, 3), np.uint8)}, ValueError, "12 x 224 x 224 x 3"),
        (FILES, {"threads": -1}, ValueError, "threads"),
        (FILES, {"schedule": "none"}, hbimage.ScheduleError, "none"),
    ],
    ids=lambda it: "" if isinstance(it, bytes) else None,
)
def test_a_bad_argument_ends_the_call(sources, options, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.load_batch(sources, **options)
