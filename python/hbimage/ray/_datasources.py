"""Tars and parquet files, on Ray's reader of files, which finds them, opens them and retries.

Ray's readers of these two formats end the job at a damaged file, and that of parquet moves row
groups out of order, so that the keys would not be hbprep's.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.fs import LocalFileSystem
from ray.data import DataContext
from ray.data.datasource import FileBasedDatasource

from ._columns import (
    CLASS_NAME,
    CLASSES,
    PROBLEM,
    ROLE,
    SOURCES,
    URL,
    class_labels_in,
    free_names,
    holds_pickles,
    with_classes,
    with_label_as_cls,
)
from ._finder import Finder
from ._listing import ListedSample, Listing, columns_of

_ROWS_AT_ONCE = 256
_BYTES_AT_ONCE = 32 << 20


class FilesInOrder(FileBasedDatasource):  # type: ignore[misc]
    suffixes: tuple[str, ...]

    def __init__(self, paths: list[str], filesystem: Any) -> None:
        self.finder = Finder(len(paths), self.is_wanted, self.suffixes[0])
        super().__init__(paths, filesystem=filesystem, meta_provider=self.finder)

    @classmethod
    def is_wanted(cls, path: PurePosixPath) -> bool:
        """macOS puts a file's attributes beside it, with "._" before its name."""
        return path.name.lower().endswith(cls.suffixes) and not path.name.startswith("._")


def _in_batches(samples: Iterable[ListedSample]) -> Iterator[list[ListedSample]]:
    batch, size = [], 0
    for sample in samples:
        batch.append(sample)
        size += len(sample.contents) + sum(len(it["contents"] or b"") for it in sample.sidecars)
        if len(batch) == _ROWS_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _leave_only_class_names(samples: list[ListedSample]) -> None:
    """A class's number within one tar would mean another class in the next."""
    for sample in samples:
        if sample.class_name:
            sample.label = None
            sample.sidecars = [it for it in sample.sidecars if it["field"] != "cls"]


class Tars(FilesInOrder):
    suffixes = (
        *(".tar", ".tgz", ".tbz2", ".txz"),
        *(".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar.lz4"),
    )

    def __init__(self, paths: list[str], filesystem: Any) -> None:
        super().__init__(paths, filesystem)
        self._is_local = isinstance(filesystem, LocalFileSystem) or (
            filesystem is None and paths[0].startswith(("/", "file://"))
        )

    def resolve_compression(self, path: str, open_args: dict[str, Any]) -> None:
        """hbprep undoes it, and keeps what comes before any damage."""

    @contextmanager
    def _on_this_node(self, stream: pa.NativeFile, path: str) -> Iterator[Path]:
        """hbprep reads a tar twice. A copy has no name, so a worker that is killed leaves none."""
        if self._is_local:
            yield Path(path).absolute()
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy, 1 << 20)
            copy.flush()
            yield Path(f"/proc/{os.getpid()}/fd/{copy.fileno()}")

    def _read_stream(self, f: pa.NativeFile, path: str) -> Iterator[pa.Table]:
        """hbprep gets a link among the same folders as the tar, since they may be classes."""
        is_alone, (name, classes) = self.finder.count == 1, self.finder.place_of(path)
        with self._on_this_node(f, path) as tar, tempfile.TemporaryDirectory() as folder:
            link = Path(folder, name)
            for each in (str(name.parent), *classes) if name.parent.name else ():
                Path(folder, each).mkdir(parents=True, exist_ok=True)
            link.symlink_to(tar)
            listing = Listing(
                ["tar" if is_alone else "shard"],
                Path(folder) if name.parent.name else link,
                disguise=(bytes(link), os.fsencode(path)),
            )
            for samples in _in_batches(listing):
                yield with_classes(self._block_of(samples, is_alone), listing.classes)

    def _block_of(self, samples: list[ListedSample], is_alone: bool) -> pa.Table:
        columns = {
            "bytes": pa.array([it.contents for it in samples], pa.large_binary()),
            ROLE: pa.array([it.role for it in samples], pa.string()),
        }
        if not is_alone:
            _leave_only_class_names(samples)
            columns[CLASS_NAME] = pa.array([it.class_name for it in samples], pa.string())
        return pa.table(columns_of(samples) | columns)


def _failed_row(path: str, where: str, error: Exception) -> pa.Table:
    """Raises the error again if the storage is at fault, and not the file."""
    is_passing = any(it in str(error) for it in DataContext.get_current().retried_io_errors)
    if is_passing or getattr(error, "errno", None):
        raise error
    return pa.table({URL: [path], PROBLEM: [f"{where} cannot be read: {str(error).strip()}"]})


def _blocks_of_row_group(file: pq.ParquetFile, group: int, path: str) -> Iterator[pa.Table]:
    sizes, classes = file.metadata.row_group(group), class_labels_in(file.schema_arrow)
    fitting = _BYTES_AT_ONCE * sizes.num_rows // max(sizes.total_byte_size, 1)
    for batch in file.iter_batches(max(1, min(fitting, _ROWS_AT_ONCE)), row_groups=[group]):
        block = pa.Table.from_batches([batch])
        # Through our own columns, a stranger's file could have a node's files put in a shard.
        block = free_names(block, (SOURCES, PROBLEM, ROLE, CLASS_NAME, CLASSES))
        block = with_label_as_cls(block, classes)
        has_url = URL in block.column_names
        yield block if has_url else block.append_column(URL, pa.repeat(path, len(block)))


class Parquet(FilesInOrder):
    suffixes = (".parquet",)

    @classmethod
    def is_wanted(cls, path: PurePosixPath) -> bool:
        """Spark and its kin keep their logs and unfinished files under such names."""
        return super().is_wanted(path) and not any(it.startswith(("_", ".")) for it in path.parts)

    def _open_input_source(self, filesystem: Any, path: str, **open_args: Any) -> pa.NativeFile:
        return filesystem.open_input_file(path)

    def _read_stream(self, f: pa.NativeFile, path: str) -> Iterator[pa.Table]:
        try:
            file = pq.ParquetFile(f, page_checksum_verification=True)
            if any(map(holds_pickles, file.schema_arrow.types)):
                raise pa.ArrowInvalid("it holds pickled objects, which could run any code")
        except (pa.ArrowInvalid, OSError) as error:
            yield _failed_row(path, path, error)
            return
        for group in range(file.num_row_groups):
            try:
                yield from _blocks_of_row_group(file, group, path)
            except (pa.ArrowInvalid, OSError) as error:
                yield _failed_row(path, f"row group {group} of {path}", error)
