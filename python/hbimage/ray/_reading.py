"""Datasets with a row for each image of a folder, of tars or of parquet files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, Union

import pyarrow as pa
import ray.data

from ._columns import KEY, key_of, with_classes
from ._datasources import FilesInOrder, Parquet, Tars
from ._listing import Listing, columns_of, options_for_folder
from ._storage import Location, absolute

Locations = Union[Location, Iterable[Location]]


def read_folder(
    folder: Location,
    *,
    shard_size: int = 1000,
    companions: Iterable[str] | None = None,
    hidden: bool = False,
) -> ray.data.Dataset:
    """Lists the samples below a folder that every node sees, in blocks of `shard_size` rows.

    The columns are `__key__`, `path` and `cls`, with hbprep's keys and classes, and some for
    `prepare`. Paths are bytes, since a name need not be UTF-8. `companions` and `hidden` are as
    hbprep's options.
    """
    if shard_size < 1:
        raise ValueError(f"shard_size must be at least 1, not {shard_size}")
    root = Path(folder).absolute()
    os.scandir(root).close()  # raises, where hbprep would list a sample that fails
    listing = Listing(options_for_folder(companions, hidden), root)
    samples, blocks = iter(listing), list[pa.Table]()
    while batch := list(islice(samples, shard_size)):
        keys = [key_of(len(blocks) * shard_size + index) for index in range(len(batch))]
        blocks.append(with_classes(pa.table({KEY: keys, **columns_of(batch)}), listing.classes))
    if not blocks:
        raise FileNotFoundError(f"there are no images in {root}")
    return ray.data.from_arrow(blocks)


def _read(kind: type[FilesInOrder], paths: Locations, filesystem: Any) -> ray.data.Dataset:
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    files = kind([absolute(path, filesystem) for path in given], filesystem)
    return ray.data.read_datasource(
        files,
        # The blocks then do not depend on the size of the cluster, so a resumed job finds its own.
        override_num_blocks=files.finder.count,
        # Ray fuses stages that need the same, and one core would then decode all of a large file.
        num_cpus=0.9,
    )


def read_tars(paths: Locations, *, filesystem: Any = None) -> ray.data.Dataset:
    """Gives a row for each sample of the tars, by hbprep's rules, with its `path` and `bytes`.

    `paths` are files, folders or URIs, and `filesystem` is any that Ray's readers take. A damaged
    tar gives the samples that can be read, and a row that fails in `prepare`.
    """
    return _read(Tars, paths, filesystem)


def read_parquet(paths: Locations, *, filesystem: Any = None) -> ray.data.Dataset:
    """Gives the rows of Hugging Face's parquet files, in order, with the label as `cls`.

    `paths` and `filesystem` are as for `read_tars`. A damaged file or row group gives a row that
    fails in `prepare`.
    """
    return _read(Parquet, paths, filesystem)
