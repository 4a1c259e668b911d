"""The first half of writing shards: prepared rows are stored in pieces, and shards made of those.

A piece is an Arrow file of consecutive rows. It is named by a digest of the options and of those
rows' inputs. So a later job finds just the pieces that it would make itself, and can take no other.
A piece does not depend on the rows before it, and so a tar is read once, though the keys of its
samples are known only when all the tars before it have been counted.
"""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import ray.data

from ._columns import CLASS_NAME, CLASSES, KEY, with_plain_types
from ._inputs import Input
from ._preparer import Preparer
from ._stage import stage_of
from ._storage import Folder

_MOST_ROWS = 1000


class Piece(NamedTuple):
    name: str
    size: int  # in rows
    starts_block: bool
    has_keys: bool
    has_labels: bool
    class_names: list[str]  # of classes that are yet to be numbered
    class_lists: list[list[str]]  # which say what the numbers in `cls` mean


def _serialised(rows: pa.Table) -> bytes:
    stream, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(unify_dictionaries=True)
    with pa.ipc.new_file(stream, rows.schema, options=options) as writer:
        writer.write_table(rows)
    return bytes(stream.getvalue())


def read_piece(folder: Folder, name: str) -> pa.Table:
    with folder.open(name) as file:
        return pa.ipc.open_file(file.read_buffer()).read_all()


def _cut_into_pieces(block: pa.Table) -> Iterator[pa.Table]:
    """Each piece is one row, since Ray gives a task on a GPU only batches of a fixed size."""
    for start in range(0, len(block), _MOST_ROWS):
        rows = _serialised(block.slice(start, _MOST_ROWS))
        yield pa.table({"rows": pa.array([rows], pa.large_binary()), "starts_block": [start == 0]})


def _states_of_files(inputs: list[Input]) -> Iterator[str]:
    """Changes whenever a file that the inputs name does."""
    for source in inputs:
        sidecars = [it["path"] for it in source.sidecars or []]
        for path in filter(None, [source.path if source.contents is None else None, *sidecars]):
            try:
                status = Path(os.fsdecode(path)).stat()
                yield repr((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            except (OSError, ValueError):
                yield repr(path)


def _check_rows(rows: pa.Table) -> None:
    if "status" not in rows.column_names:
        raise ValueError("the rows have no 'status'; write_shards takes what prepare gives")
    for key in rows[KEY].to_pylist() if KEY in rows.column_names else []:
        if not isinstance(key, str) or not key or "." in key or "/" in key:
            raise ValueError(f"a key must be text with no dot or slash, not {key!r}")


def _earlier_piece(folder: Folder, name: str) -> pa.Table | None:
    try:
        return read_piece(folder, name) if folder.has(name) else None
    except pa.ArrowInvalid:  # a node went down before the file was on its disk
        return None


def _describe(name: str, rows: pa.Table, starts_block: bool) -> Piece:
    cells: dict[str, list[Any]] = {
        column: rows[column].drop_null().to_pylist() if column in rows.column_names else []
        for column in ("cls", CLASS_NAME, CLASSES)
    }
    names, lists = set(cells[CLASS_NAME]), set(map(tuple, cells[CLASSES]))
    if CLASS_NAME in rows.column_names:  # each of several tars lists only the classes that it knows
        names, lists = names.union(*lists), set()
    return Piece(
        name,
        len(rows),
        starts_block,
        has_keys=KEY in rows.column_names,
        has_labels=bool(cells["cls"]),
        class_names=sorted(names),
        class_lists=list(map(list, lists)) if "cls" in rows.column_names else [],
    )


def _store_piece(batch: pa.Table, folder: Folder, preparer: Preparer | None) -> pa.Table:
    given = batch["rows"][0].as_buffer()
    rows, digest = pa.ipc.open_file(given).read_all(), hashlib.sha256(given)
    if preparer:
        inputs, kept = preparer.split(rows)
        digest.update(preparer.fingerprint + "".join(_states_of_files(inputs)).encode())
    name = f"{digest.hexdigest()}.arrow"
    prepared = _earlier_piece(folder, name)
    if prepared is None:
        prepared = preparer.prepare(inputs, kept) if preparer else with_plain_types(rows)
        _check_rows(prepared)
        unfinished = uuid.uuid4().hex
        folder.write(unfinished, [_serialised(prepared)])
        folder.move(unfinished, folder, name)
    piece = _describe(name, prepared, batch["starts_block"][0].as_py())
    return pa.table({"piece": [json.dumps(piece)]})


def store_pieces(dataset: ray.data.Dataset, folder: Folder) -> Iterator[Piece]:
    """Runs the dataset, and gives its pieces in order."""
    source, preparer, remote_args = stage_of(dataset)
    job = source.map_batches(_cut_into_pieces, batch_size=None, batch_format="pyarrow").map_batches(
        partial(_store_piece, folder=folder, preparer=preparer),
        batch_size=1,
        batch_format="pyarrow",
        **remote_args,
    )
    options = job.context.execution_options  # which the caller's datasets share
    was_ordered, options.preserve_order = options.preserve_order, True
    try:
        yield from (Piece(*json.loads(row["piece"])) for row in job.iter_rows())
    finally:
        options.preserve_order = was_ordered
