"""A dataset with a row for each image of a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import ray.data

from ._samples import Sample, find_samples

_SOURCE = pa.struct(
    {"field": pa.string(), "path": pa.binary(), "contents": pa.binary(), "is_picture": pa.bool_()}
)


def _block(samples: list[Sample], first: int) -> pa.Table:
    return pa.table(
        {
            "__key__": [f"{first + index:09d}" for index in range(len(samples))],
            "path": [os.fsencode(sample.path) for sample in samples],
            "cls": pa.array([sample.label for sample in samples], pa.int64()),
            "companion_sources": pa.array([it.sources for it in samples], pa.list_(_SOURCE)),
        }
    )


def read_folder(
    folder: str | os.PathLike[str],
    *,
    shard_size: int = 1000,
    companions: Iterable[str] | None = None,
    hidden: bool = False,
) -> ray.data.Dataset:
    """Lists the samples below a folder that every node sees, in blocks of `shard_size` rows.

    The columns are `__key__`, `path` and `cls`, with hbprep's keys and classes, and
    `companion_sources` for `prepare`. Paths are bytes, since a name need not be UTF-8.
    `companions` and `hidden` are as hbprep's options.
    """
    if shard_size < 1:
        raise ValueError(f"shard_size must be at least 1, not {shard_size}")
    names = companions.split(",") if isinstance(companions, str) else companions
    root = Path(folder).absolute()
    chosen = None if names is None else {name.lstrip(".").lower() for name in names}
    samples = find_samples(root, chosen, hidden)
    if not samples:
        raise FileNotFoundError(f"there are no images in {root}")
    starts = range(0, len(samples), shard_size)
    return ray.data.from_arrow([_block(samples[at : at + shard_size], at) for at in starts])
