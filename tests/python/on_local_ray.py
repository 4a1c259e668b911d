"""The Ray stages on a local instance. test_ray.py runs this, in a network namespace."""

import io
import json
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
import ray
from collection import BAD_FILES, GOOD_COUNT, make_collection
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem
from PIL import ExifTags, Image
from ray.data.extensions import ArrowPythonObjectArray
from support import ROOT, assert_same, file_of, members_of, noise, photo, pixels_of, run_app

import hbimage.ray
from hbimage.ray._columns import with_classes
from hbimage.ray._inputs import split_block

if socket.if_nameindex() != [(1, "lo")]:
    pytest.skip("Ray runs only where there is no network but loopback", allow_module_level=True)


@pytest.fixture(scope="module", autouse=True)
def two_workers():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Each process that Ray starts costs seconds of imports, so it starts few and keeps them.
    os.environ["RAY_DATA_PARQUET_FOOTER_NUM_ACTORS"] = "1"
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as short_path:
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=1,  # only a count, for Ray to hand out
            include_dashboard=False,
            object_store_memory=200 << 20,
            _node_ip_address="127.0.0.1",
            _system_config={"kill_idle_workers_interval_ms": 0},
            _temp_dir=short_path,
        )
        yield
        ray.shutdown()


def files_of(folder):
    """All that is in a dataset's folder, but for what only hbprep or the example writes."""
    skipped = ("manifest.jsonl", ".hbimage-journal", ".hbimage-outputs")
    return {it.name: it.read_bytes() for it in folder.iterdir() if not it.name.startswith(skipped)}


def files_of_hbprep(folder, *arguments, status=0):
    run_app("hbprep", *arguments, "-o", folder, "--to", "webdataset", status=status)
    return files_of(folder)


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
    options = ["--resize", 256, "--crop", 224, "--like", "torchvision", "--shard-size", 7]
    expected = files_of_hbprep(tmp_path / "hbprep", images, *options, status=1)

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

    assert files_of(shards) == expected
    names = sorted(path.name for path in shards.iterdir())
    tars = [f"0000{it}.tar" for it in range(4)]
    assert names == [".hbimage-outputs", *tars, "classes.txt", "manifest.jsonl"]
    rows = [json.loads(line) for line in (shards / "manifest.jsonl").read_text().splitlines()]
    failed = {row["path"]: row for row in rows if row["status"] == "failed"}
    assert len(rows) == GOOD_COUNT + len(BAD_FILES)
    assert failed.keys() == {str(images / name) for name in BAD_FILES}
    assert "truncated" in failed[str(images / "cat/cut.jpg")]["message"]
    assert all((row["shard"] in names) == (row["status"] == "ok") for row in rows)
    assert (rows[0]["original_width"], rows[0]["original_height"]) == (300, 260)


def picture(seed, format="JPEG"):
    return file_of(photo(40 + seed, 36, seed), format)


def mask(seed):
    return file_of(Image.fromarray(photo(40 + seed, 36, seed)).quantize(4), "PNG")


def write_tar(path, members, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, mode) as tar:
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            tar.addfile(member, io.BytesIO(contents))


def test_tars_give_the_shards_of_hbprep_through_other_file_systems(tmp_path):
    tars = tmp_path / "tars"
    first = {"a.txt": b"one", "a.jpg": picture(0), "a.seg.png": mask(0), "a.cls": b"3\n"}
    first |= {"b.png": picture(1, "PNG"), "bad.jpg": b"<html>", "notes.md": b"", "b.JSON": b"{}"}
    write_tar(tars / "0.tar", first | {"c.left.jpg": picture(2), "c.right.jpg": picture(2)})
    write_tar(tars / "1.tar.gz", {f"{it}.jpg": picture(it) for it in range(30)}, "w:gz")
    write_tar(tars / "2.tar", {f"{it}.jpg": picture(it) for it in range(4)})
    os.truncate(tars / "1.tar.gz", (tars / "1.tar.gz").stat().st_size - 2000)
    os.truncate(tars / "2.tar", 5000)
    (tars / "3.tar").write_bytes(b"no tar")
    last = {"a.webp": picture(5, "WEBP"), "a.txt": b"the last", "a.dng": picture(5, "TIFF")}
    last |= {"b.bmp": picture(6, "BMP"), "b.seg.gif": picture(6, "GIF")}
    write_tar(tars / "4.tar", last)
    (tars / "4_stats.json").write_text("{}")
    options = ["--resize", 24, "--crop", 28, "--ignore-index", 255, "--shard-size", 5]
    expected = files_of_hbprep(tmp_path / "hbprep", tars, *options, status=1)

    subtree = pyarrow.fs.SubTreeFileSystem(str(tmp_path), pyarrow.fs.LocalFileSystem())
    files = hbimage.ray.read_tars("tars", filesystem=subtree)
    samples = hbimage.ray.prepare(files, 24, 28, ignore_index=255)
    of_fsspec = DirFileSystem(str(tmp_path), LocalFileSystem())
    manifest = hbimage.ray.write_shards(samples, "ray", shard_size=5, filesystem=of_fsspec)
    assert files_of(tmp_path / "ray") == expected
    failed = {row["path"] for row in manifest.take_all() if row["status"] == "failed"}
    assert failed >= {b"tars/0.tar/bad.jpg", b"tars/1.tar.gz", b"tars/2.tar", b"tars/3.tar"}


def test_classes_are_numbered_across_tars_and_unchanged_pictures_copied(tmp_path):
    trees = {"0.tar": ["dog", "eel"], "1.tar": ["ant"], "cat/0.tar": ["."], "cat-2/0.tar": ["."]}
    trees |= {name: ["."] for name in ("#snapshot/0.tar", "cat/.old/0.tar", "cat/._0.tar")}
    for name, folders in (trees | {"_rest/0.tar": ["."]}).items():
        write_tar(tmp_path / "in" / name, {f"{it}/a.jpg": picture(len(name)) for it in folders})
    (tmp_path / "in/cat/._0.tar").write_bytes(b"attributes")
    (tmp_path / "in/bee").mkdir()
    expected = files_of_hbprep(tmp_path / "hbprep", tmp_path / "in")
    for output in tmp_path / "in/runs/first", tmp_path / "ray":  # the first is no input later
        samples = hbimage.ray.prepare(hbimage.ray.read_tars(tmp_path / "in"))
        hbimage.ray.write_shards(samples, output)
        assert files_of(output) == expected
    members = dict(members_of(tmp_path / "ray"))
    assert [int(members[f"00000000{it}.cls"]) for it in range(6)] == [5, 6, 1, 0, 3, 4]
    assert_same(pixels_of(members["000000000.jpg"]), pixels_of(picture(5)))


def write_parquet(path, seeds, bad_seed=None):
    """As Hugging Face's datasets writes one. Returns the same samples as files."""
    rows, files = [], {}
    for seed in seeds:
        image, label = b"<html>" if seed == bad_seed else picture(seed), seed // 4
        rows.append(
            {
                "photo": {"bytes": image, "path": f"{seed}.jpg"},
                "seg": {"bytes": mask(seed), "path": None},
                "kind": label,
                "caption": f"caf\xe9 {seed}",
                "width": seed,
                "tags": ["a", "b"],
            }
        )
        fields = {"jpg": image, "seg.png": mask(seed), "caption": f"caf\xe9 {seed}".encode()}
        fields |= {"input_width": b"%d" % seed, "tags.json": b'["a", "b"]'}
        files |= {f"{'xyz'[label]}/{seed}.{field}": it for field, it in fields.items()}
    features = {"photo": {"_type": "Image"}, "kind": {"names": [*"xyz"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.Table.from_pylist(rows, metadata=metadata), path, row_group_size=2)
    return files


def test_parquet_gives_the_shards_of_hbprep_and_a_bad_file_loses_no_other(tmp_path):
    (tmp_path / "in").mkdir()
    files = write_parquet(tmp_path / "in/0.parquet", range(5), bad_seed=2)
    files |= write_parquet(tmp_path / "in/1.parquet", range(5, 9))
    (tmp_path / "in/2.parquet").write_bytes((tmp_path / "in/1.parquet").read_bytes()[:-20])
    write_tar(tmp_path / "same.tar", files)
    options = ["--resize", 20, "--shard-size", 4]
    expected = files_of_hbprep(tmp_path / "hbprep", tmp_path / "same.tar", *options, status=1)

    of_fsspec = DirFileSystem(str(tmp_path), LocalFileSystem())
    samples = hbimage.ray.prepare(hbimage.ray.read_parquet("in", filesystem=of_fsspec), 20)
    manifest = hbimage.ray.write_shards(samples, f"file://{tmp_path}/ray", shard_size=4)
    assert files_of(tmp_path / "ray") == expected
    failed = [row for row in manifest.take_all() if row["status"] == "failed"]
    assert [(it["__key__"], it["__url__"]) for it in failed] == [
        ("000000002", "in/0.parquet"),
        ("000000009", "in/2.parquet"),
    ]


def test_a_parquet_file_cannot_name_sidecars_or_have_objects_unpickled(tmp_path):
    sidecar = {"field": "txt", "path": __file__.encode(), "contents": b"", "is_picture": False}
    table = pa.table({"image": [picture(0)], "companion_sources": [[sidecar]], "label": [3]})
    pq.write_table(table, tmp_path / "0.parquet")
    objects = ArrowPythonObjectArray.from_objects([range(3)])
    pq.write_table(table.append_column("objects", objects), tmp_path / "1.parquet")
    rows = hbimage.ray.prepare(hbimage.ray.read_parquet(tmp_path)).take_all()
    failed, good = sorted(rows, key=lambda it: it["status"])
    assert (good["status"], good.get("txt"), good["cls"]) == ("ok", None, 3)
    assert "pickled objects" in failed["message"]


def through_numpy(dataset):
    return dataset.map_batches(lambda batch: batch)


def test_every_picture_of_a_row_is_resized_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "home"
    private = file_of(photo(40, 36, 0), "JPEG", exif=exif)
    row = {
        "label": {"bytes": mask(0), "path": None},
        "rgb.jpg": private,
        "original": private,
        "parts": [{"bytes": mask(0), "path": None}] * 2,
        "more": {"thumbnail": private, "count": 2},
        "depth.tif": file_of(photo(40, 36, 0), "TIFF", exif=exif),
        "hash": b"\xff\x0a as a JPEG XL starts",
        "width": 1,
        "input_width": 2,
    }
    rows = ray.data.from_arrow(pa.Table.from_pylist([row, row | {"rgb.jpg": None}]))
    hbimage.ray.write_shards(hbimage.ray.prepare(through_numpy(rows), (9, 8)), tmp_path)
    fields = {name.removeprefix("000000000."): it for name, it in members_of(tmp_path)}
    photos = "rgb.jpg", "original.jpg", "more_thumbnail.jpg"
    for name in *photos, "label.png", "depth.png", "parts_0.png", "parts_1.png":
        file = fields.pop(name)
        assert Image.open(io.BytesIO(file)).size == (9, 8) and b"home" not in file
    assert json.loads(fields.pop("more.json")) == {"thumbnail": None, "count": 2}
    assert fields == {"hash": row["hash"], "input_width": b"2", "input_input_width": b"1"}


def test_the_main_image_is_not_guessed():
    cell = {"bytes": picture(0), "path": None}
    block = pa.Table.from_pylist([{"before": cell, "after": cell}])
    with pytest.raises(ValueError, match="name one with column="):
        split_block(block, None)
    (source,), _ = split_block(block, "after")
    assert [it["field"] for it in source.sidecars] == ["before."]


def test_steps_on_numpy_batches_change_no_sample(tmp_path):
    (tmp_path / "in/cat").mkdir(parents=True)
    files = {"a.jpg": picture(0), "cat/b.jpg": picture(1), "cat/b.seg.png": mask(1)}
    for name, contents in files.items():
        (tmp_path / "in" / name).write_bytes(contents)
    rows = through_numpy(hbimage.ray.read_folder(tmp_path / "in"))
    hbimage.ray.write_shards(through_numpy(hbimage.ray.prepare(rows, 20)), tmp_path / "ray")
    expected = files_of_hbprep(tmp_path / "hbprep", tmp_path / "in", "--resize", 20)
    assert files_of(tmp_path / "ray") == expected


def test_labels_of_different_classes_are_not_mixed(tmp_path):
    blocks = [with_classes(rows_of(1).append_column("cls", [[0]]), [it]) for it in ("ant", "bee")]
    with pytest.raises(ValueError, match="different lists of classes"):
        hbimage.ray.write_shards(hbimage.ray.prepare(ray.data.from_arrow(blocks)), tmp_path)


def test_gives_arrays_for_training_from_the_readers_of_ray(tmp_path):
    write_parquet(tmp_path / "0.parquet", range(3, 6), bad_seed=4)
    levels = {"mean": (0.5, 0.4, 0.3), "std": (0.2, 0.3, 0.4)}
    rows = ray.data.read_parquet(str(tmp_path / "0.parquet")).rename_columns({"kind": "label"})
    batch = hbimage.ray.prepare(rows, 24, (20, 16), **levels).take_batch()
    expected = hbimage.load_batch([picture(3), picture(5)], 24, (20, 16), None, **levels)
    assert_same(batch["array"], expected)
    assert (list(batch["cls"]), list(batch["width"])) == ([0, 1], [20, 20])

    members = {"a.jpg": picture(0), "a.txt": b"one", "b.jpg": b"-", "c.png": picture(9, "PNG")}
    write_tar(tmp_path / "0.tar", members)
    rows = ray.data.read_webdataset(str(tmp_path / "0.tar"), decoder=None)
    hbimage.ray.write_shards(hbimage.ray.prepare(rows, 24, format="array"), tmp_path / "ray")
    options = [tmp_path / "0.tar", "--resize", 24, "--format", "npy"]
    assert files_of(tmp_path / "ray") == files_of_hbprep(tmp_path / "hbprep", *options, status=1)


STALLING_DRIVER = """
import sys, threading
import hbimage.ray, ray.data

one_worker = ray.data.ExecutionResources.for_limits(cpu=1)
ray.data.DataContext.get_current().execution_options.resource_limits = one_worker

def stall_at_the_last_block(block):
    if block["__key__"][0].as_py() == "000000004":
        threading.Event().wait()
    return block

files = hbimage.ray.read_folder(sys.argv[1], shard_size=2)
files = files.map_batches(stall_at_the_last_block, batch_size=None, batch_format="pyarrow")
hbimage.ray.write_shards(hbimage.ray.prepare(files, 20), sys.argv[2])
"""


def kill_a_driver_after_two_pieces(images, shards):
    environment = os.environ | {"RAY_ADDRESS": ray.get_runtime_context().gcs_address}
    command = [sys.executable, "-c", STALLING_DRIVER, images, shards]
    with subprocess.Popen(command, env=environment) as driver:
        try:
            deadline = time.monotonic() + 120
            while len(pieces := list(shards.rglob("*.arrow"))) < 2:
                assert driver.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            driver.kill()
    return pieces


def mark_as_earlier(piece):
    rows = pa.ipc.open_file(piece.read_bytes()).read_all()
    rows = rows.set_column(rows.column_names.index("message"), "message", [["earlier"] * 2])
    with pa.ipc.new_file(piece, rows.schema) as writer:
        writer.write_table(rows)


def test_resumes_after_its_driver_is_killed_and_takes_no_stale_work(tmp_path):
    images, shards = tmp_path / "in", tmp_path / "in/ray"
    images.mkdir()
    for seed in range(6):
        (images / f"{seed}.jpg").write_bytes(picture(seed))
    (images / "2.txt").write_text("old")
    for piece in kill_a_driver_after_two_pieces(images, shards):
        mark_as_earlier(piece)
    assert not list(shards.glob("*.tar"))
    shutil.copytree(shards, tmp_path / "other")
    (images / "2.txt").write_text("new")  # in the second piece, so that only the first still holds

    for folder, size, kept in (tmp_path / "other", 21, 0), (shards, 20, 2):
        options = [images, "--resize", size, "--shard-size", 2]
        expected = files_of_hbprep(tmp_path / f"hbprep-{size}", *options)
        samples = hbimage.ray.prepare(hbimage.ray.read_folder(images, shard_size=2), size)
        rows = hbimage.ray.write_shards(samples, folder).take_all()
        assert [it["message"] for it in sorted(rows, key=lambda it: it["__key__"])] == (
            ["earlier"] * kept + [""] * (6 - kept)
        )
        assert files_of(folder) == expected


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


def test_a_path_of_ones_own_brings_the_caption_of_its_stem(tmp_path):
    (tmp_path / "a.jpg").write_bytes(picture(0))
    (tmp_path / "a.txt").write_text("a cat")
    paths = ray.data.from_arrow(pa.table({"path": [str(tmp_path / "a.jpg")]}))
    (row,) = hbimage.ray.prepare(paths, 8).take_all()
    assert (row["status"], row["txt"], row["json"]) == ("ok", b"a cat", None)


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
    for mistake in {"quality": 0}, {"format": "gif"}, {"resize": 0}, {"threads": -1}, {"std": 0}:
        with pytest.raises(ValueError):
            hbimage.ray.prepare(None, **mistake)
    with pytest.raises(ValueError, match="only png"):
        hbimage.ray.prepare(None, mask=True, format="jpg")
    with pytest.raises(FileNotFoundError, match="no images"):
        hbimage.ray.read_folder(tmp_path)
    with pytest.raises(ValueError, match="cannot name jpg"):
        hbimage.ray.read_folder(tmp_path, companions=["jpg"])
    (tmp_path / "old.tar").touch()
    with pytest.raises(FileNotFoundError, match=r"no \.parquet files"):
        hbimage.ray.read_parquet(tmp_path)
    with pytest.raises(ValueError, match="no file system is known"):
        hbimage.ray.read_tars([tmp_path, "no-such://0.tar"])
    with pytest.raises(FileExistsError):
        hbimage.ray.write_shards(None, tmp_path)


def rows_of(count):
    picture = file_of(noise(4, 4, 3), "JPEG")
    return pa.table({"__key__": [f"{it}" for it in range(count)], "bytes": [picture] * count})


def test_runs_with_a_gpu_and_keeps_a_shard_for_each_block(tmp_path):
    files = ray.data.from_arrow([rows_of(5).slice(0, 2), rows_of(5).slice(2)])
    samples = hbimage.ray.prepare(files, like="pillow", quality=85, remote_args={"num_gpus": 1})
    hbimage.ray.write_shards(samples, tmp_path)
    assert sorted(files_of(tmp_path)) == ["00000.tar", "00001.tar"]
    assert [name for name, _ in members_of(tmp_path)] == [f"{it}.jpg" for it in range(5)]


def test_a_key_that_comes_twice_fails_the_job_and_leaves_no_shard(tmp_path):
    samples = hbimage.ray.prepare(ray.data.from_arrow([rows_of(2), rows_of(3)]))
    with pytest.raises(ValueError, match="unique '__key__'"):
        hbimage.ray.write_shards(samples, tmp_path, shard_size=3)
    assert not list(tmp_path.glob("*.tar"))


def test_steps_may_follow_prepare_and_a_row_that_no_shard_can_hold_fails_alone(tmp_path):
    table = rows_of(3).append_column("x" * 100, [[None, None, "too long a name"]])
    samples = hbimage.ray.prepare(ray.data.from_arrow(table))
    rows = hbimage.ray.write_shards(samples.filter(lambda it: it["__key__"] != "0"), tmp_path)
    assert [(it["status"], it["shard"]) for it in rows.take_all()] == [
        ("ok", "00000.tar"),
        ("failed", None),
    ]
    assert [name for name, _ in members_of(tmp_path)] == ["1.jpg"]


def test_shards_go_beside_no_part_of_another_dataset(tmp_path):
    (tmp_path / "manifest.jsonl").write_text("the user's")
    with pytest.raises(FileExistsError, match=r"manifest\.jsonl"):
        hbimage.ray.write_shards(None, tmp_path)


def test_the_walk_takes_hidden_folders_and_other_companions_if_asked(tmp_path):
    (tmp_path / ".a").mkdir()
    for name in "x.jpg", "x.txt", "x.xmp":
        (tmp_path / ".a" / name).write_bytes(picture(0) if name == "x.jpg" else b"-")
    with pytest.raises(FileNotFoundError):
        hbimage.ray.read_folder(tmp_path)
    (row,) = hbimage.ray.read_folder(tmp_path, hidden=True, companions=["xmp"]).take_all()
    assert [source["field"] for source in row["companion_sources"]] == ["xmp"]
