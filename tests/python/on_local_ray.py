"""The Ray stages on a local instance. test_ray.py runs this, in a network namespace."""

import json
import os
import runpy
import signal
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pytest
import ray
from collection import BAD_FILES, GOOD_COUNT, make_collection
from support import ROOT, assert_same, file_of, members_of, noise, pixels_of, run_app

import hbimage.ray

if socket.if_nameindex() != [(1, "lo")]:
    pytest.skip("Ray runs only where there is no network but loopback", allow_module_level=True)


@pytest.fixture(scope="module", autouse=True)
def two_workers():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as short_path:
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=1,  # only a count, for Ray to hand out
            include_dashboard=False,
            object_store_memory=200 << 20,
            _node_ip_address="127.0.0.1",
            _temp_dir=short_path,
        )
        yield
        ray.shutdown()


def descendants_of(process):
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            for child in listing.read_text().split():
                yield int(child)
                yield from descendants_of(child)


def has_open(process, path):
    with suppress(OSError):
        return any(link.readlink() == path for link in Path(f"/proc/{process}/fd").iterdir())


class Trap:
    """Puts a pipe in an image's place, which holds up the worker that reads it."""

    def __init__(self, path):
        self.path, self.contents = path, path.read_bytes()

    def set(self):
        self.path.unlink()
        os.mkfifo(self.path)
        self.pipe = self.path.open("r+b", buffering=0)

    def wait_for_worker(self):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            for process in descendants_of(os.getpid()):
                if has_open(process, self.path):
                    return process
            time.sleep(0.1)
        raise TimeoutError(f"no worker opened {self.path}")

    def restore_file(self):
        self.path.unlink()
        self.path.write_bytes(self.contents)


def kill_one_of_two_workers(fatal, harmless):
    with fatal.pipe, harmless.pipe:
        try:
            workers = fatal.wait_for_worker(), harmless.wait_for_worker()
        finally:
            fatal.restore_file()
            harmless.restore_file()
        os.kill(workers[0], signal.SIGKILL)
        harmless.pipe.write(harmless.contents)
    return workers


def test_the_example_equals_hbprep_though_a_worker_is_killed(tmp_path, monkeypatch):
    images, shards = make_collection(tmp_path / "images"), tmp_path / "ray"
    options = ["--resize", 256, "--crop", 224, "--like", "torchvision", "--to", "webdataset"]
    run_app("hbprep", images, "-o", tmp_path / "hbprep", *options, status=1)

    traps = Trap(images / "cat/3.jpeg"), Trap(images / "cat-2/6.jpeg")  # in the first two shards
    read_folder, killings = hbimage.ray.read_folder, []

    def read_folder_and_set_traps(*arguments, **keywords):
        files = read_folder(*arguments, **keywords)
        for trap in traps:
            trap.set()
        killings.append(background.submit(kill_one_of_two_workers, *traps))
        return files

    monkeypatch.setattr(hbimage.ray, "read_folder", read_folder_and_set_traps)
    monkeypatch.setattr("sys.argv", ["make_shards.py", str(images), str(shards), "--shard-size=7"])
    with ThreadPoolExecutor() as background, pytest.raises(SystemExit, match="1"):
        runpy.run_path(ROOT / "examples/ray/make_shards.py", run_name="__main__")
    killed, survivor = killings[0].result()
    assert killed != survivor and killed not in descendants_of(os.getpid())

    assert members_of(shards) == members_of(tmp_path / "hbprep")
    names = sorted(path.name for path in shards.iterdir())
    assert names == [*(f"{first:09d}.tar" for first in (0, 7, 14, 21)), "manifest.jsonl"]
    rows = [json.loads(line) for line in (shards / "manifest.jsonl").read_text().splitlines()]
    failed = {row["path"]: row for row in rows if row["status"] == "failed"}
    assert len(rows) == GOOD_COUNT + len(BAD_FILES)
    assert failed.keys() == {str(images / name) for name in BAD_FILES}
    assert "truncated" in failed[str(images / "cat/cut.jpg")]["message"]
    assert all((row["shard"] in names) == (row["status"] == "ok") for row in rows)


def test_takes_bytes_keeps_other_columns_and_defaults_as_hbprep(monkeypatch):
    monkeypatch.setattr(hbimage._pillow, "_installed_release", lambda: 1203)
    good = file_of(noise(300, 40, 3), "PNG")
    table = pa.table({"bytes": [good, b"<html>", None], "txt": ["a", "b", "c"]})
    stage = hbimage.ray.prepare(ray.data.from_arrow(table), (5, 30), like="pillow", format="png")
    rows = stage.take_all()
    assert [(it["txt"], it["status"]) for it in rows] == [
        ("a", "ok"),
        ("b", "failed"),
        ("c", "failed"),
    ]
    older, usual = (hbimage.load(good, (5, 30), None, "pillow", pillow=it) for it in ("12.3", "13"))
    assert rows[0]["png"] == hbimage.encode(usual, "png") != hbimage.encode(older, "png")
    assert (rows[0]["width"], rows[0]["height"], rows[1]["png"]) == (5, 30, None)


def test_lossless_webp_stays_lossless_unless_a_quality_is_set():
    pixels = noise(20, 30, 3)
    files = ray.data.from_arrow(pa.table({"bytes": [file_of(pixels, "WEBP", lossless=True)]}))
    (kept,) = hbimage.ray.prepare(files, format="webp").take_all()
    assert_same(pixels_of(kept["webp"]), pixels)
    (lossy,) = hbimage.ray.prepare(files, format="webp", quality=85).take_all()
    assert lossy["webp"] == hbimage.encode(pixels, "webp")


def test_a_fault_of_the_set_up_ends_the_job():
    files = ray.data.from_arrow(pa.table({"bytes": [file_of(noise(4, 4), "PNG")]}))
    with pytest.raises(ray.exceptions.RayTaskError, match="no schedule 'no-such'"):
        hbimage.ray.prepare(files, schedule="no-such").take_all()


def test_mistakes_are_found_before_the_job_starts(tmp_path):
    for mistake in {"quality": 0}, {"format": "gif"}, {"resize": 0}, {"threads": -1}:
        with pytest.raises(ValueError):
            hbimage.ray.prepare(None, **mistake)
    with pytest.raises(ValueError, match="only png"):
        hbimage.ray.prepare(None, mask=True, format="jpg")
    with pytest.raises(FileNotFoundError, match="no images"):
        hbimage.ray.read_folder(tmp_path)
    (tmp_path / "old.tar").touch()
    with pytest.raises(FileExistsError):
        hbimage.ray.write_shards(None, tmp_path)


def rows_of(count):
    picture = file_of(noise(4, 4, 3), "JPEG")
    return pa.table({"__key__": [f"{it}" for it in range(count)], "bytes": [picture] * count})


def test_runs_with_a_gpu_and_keeps_a_shard_for_each_block(tmp_path):
    files = ray.data.from_arrow([rows_of(5).slice(0, 2), rows_of(5).slice(2)])
    samples = hbimage.ray.prepare(files, like="pillow", quality=85, remote_args={"num_gpus": 1})
    hbimage.ray.write_shards(samples, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0.tar", "2.tar"]
    assert [name for name, _ in members_of(tmp_path)] == [f"{it}.jpg" for it in range(5)]


def test_a_job_that_would_lose_a_shard_fails_and_leaves_nothing(tmp_path):
    samples = hbimage.ray.prepare(ray.data.from_arrow([rows_of(2), rows_of(3)]))
    with pytest.raises(ValueError, match="unique '__key__'"):
        hbimage.ray.write_shards(samples, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_shards_go_beside_no_part_of_another_dataset(tmp_path):
    (tmp_path / "manifest.jsonl").write_text("the user's")
    with pytest.raises(FileExistsError, match=r"manifest\.jsonl"):
        hbimage.ray.write_shards(None, tmp_path)


def test_the_walk_takes_hidden_folders_and_other_companions_if_asked(tmp_path):
    (tmp_path / ".a").mkdir()
    for name in "x.jpg", "x.txt", "x.xmp":
        (tmp_path / ".a" / name).write_bytes(b"-")
    with pytest.raises(FileNotFoundError):
        hbimage.ray.read_folder(tmp_path)
    (row,) = hbimage.ray.read_folder(tmp_path, hidden=True, companions=["xmp"]).take_all()
    assert [source["field"] for source in row["companion_sources"]] == ["xmp"]
