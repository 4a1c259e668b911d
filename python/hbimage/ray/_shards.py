"""WebDataset shards. Ray's own writer would give failed rows to the training, and is not atomic."""

from __future__ import annotations

import io
import os
import shutil
import tarfile
import uuid
from collections import Counter
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import ray.data

from ._stage import FORMATS, SIDECARS
from ._tables import class_number_in
from ._walk import OWN_FILE_PREFIX

_FILES = (*FORMATS, *SIDECARS, "companions")
_PARTS_OF_A_DATASET = ("*.tar", "manifest*.jsonl", "classes.txt", "images*.npy", "labels*.npy")


def _check_keys(block: pa.Table) -> None:
    if "__key__" not in block.column_names:
        raise ValueError("each row needs a unique '__key__', such as read_folder gives")
    for key in block["__key__"].to_pylist():
        if not isinstance(key, str) or not key or "." in key or "/" in key:
            raise ValueError(f"a key must be text with no dot or slash, not {key!r}")


def _fields_of(sample: dict[str, Any]) -> dict[str, bytes]:
    """A label's own file is copied as it is, unless the row has been given another label."""
    values = {it["field"]: it["contents"] for it in sample.get("companions") or []}
    if "cls" not in values or sample.get("cls") not in (None, class_number_in(values["cls"])):
        values["cls"] = sample.get("cls")
    values |= {field: sample.get(field) for field in (*FORMATS, *SIDECARS)}
    return {
        field: value if isinstance(value, bytes) else str(value).encode()
        for field, value in sorted(values.items())
        if value is not None
    }


def _write_tar(samples: list[dict[str, Any]], file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for sample in samples:
            for field, contents in _fields_of(sample).items():
                member = tarfile.TarInfo(f"{sample['__key__']}.{field}")
                member.size, member.mode = len(contents), 0o444
                tar.addfile(member, io.BytesIO(contents))


def _write_atomically(samples: list[dict[str, Any]], shard: Path) -> None:
    unfinished = shard.with_name(uuid.uuid4().hex)
    with unfinished.open("xb") as file:
        _write_tar(samples, file)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(shard)


def _staged(staging: Path, name: str, sample_count: int) -> Path:
    return staging / f"{name}.{sample_count}"


def _write_shard(block: pa.Table, staging: Path) -> pa.Table:
    """The block decides the name, so a task that Ray runs again replaces its own shard."""
    _check_keys(block)
    rows = block.to_pylist()
    samples = [row for row in rows if row["status"] == "ok"]
    name = f"{rows[0]['__key__']}.tar" if samples else ""
    if samples:
        _write_atomically(samples, _staged(staging, name, len(samples)))
    shards = pa.array([name if row["status"] == "ok" else None for row in rows], pa.string())
    files = [field for field in _FILES if field in block.column_names]
    return block.drop_columns(files).append_column("shard", shards)


def _check_is_free(folder: Path) -> None:
    for pattern in _PARTS_OF_A_DATASET:
        for path in folder.glob(pattern):
            raise FileExistsError(f"{path} is there already, and would mix with the new shards")


def _publish(manifest: ray.data.Dataset, staging: Path, folder: Path) -> None:
    """Takes only the shards that the manifest has, and so none of a task that Ray gave up."""
    counts: Counter[str] = Counter()
    for batch in manifest.iter_batches(batch_size=None, batch_format="pyarrow"):
        counts.update(pa.table(batch)["shard"].drop_null().to_pylist())
    for name, count in counts.items():
        if not _staged(staging, name, count).exists():
            raise ValueError(f"several blocks would be {name}; each row needs a unique '__key__'")
    _check_is_free(folder)
    for name, count in counts.items():
        _staged(staging, name, count).rename(folder / name)


def write_shards(dataset: ray.data.Dataset, folder: str | os.PathLike[str]) -> ray.data.Dataset:
    """Runs the job, and writes each block of `prepare` as a shard named after its first key.

    Every node must see the folder. It returns the manifest: all the rows, the failed ones too,
    without their files and with the name of their `shard`. The shards appear once the whole job is
    done, so one that fails leaves none.
    """
    target = Path(folder).absolute()
    _check_is_free(target)
    staging = target / f"{OWN_FILE_PREFIX}unfinished-shards-{uuid.uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        manifest: ray.data.Dataset = dataset.map_batches(
            partial(_write_shard, staging=staging),
            batch_size=None,
            batch_format="pyarrow",
        ).materialize()
        _publish(manifest, staging, target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return manifest
