"""WebDataset shards. Ray's own writer would give failed rows to the training, and is not atomic."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import ray.data

from ._columns import ARRAY, CLASS_NAME, CLASSES, FORMATS, KEY, ROLE, SIDECARS, key_of
from ._members import END_OF_TAR, members_of
from ._output import Output, StagedFile, stage_file
from ._pieces import Piece, read_piece, store_pieces
from ._storage import Folder, Location

_USUAL_SHARD_SIZE = 10000  # hbprep's
_NOT_IN_MANIFEST = (*FORMATS, ARRAY, *SIDECARS, "companions", ROLE, CLASSES)
_log = logging.getLogger("hbimage")


@dataclass
class _Shard:
    name: str
    first_row: int
    stretches: list[tuple[str, int, int]] = field(default_factory=list)  # piece, start, count


def _plan_shards(pieces: list[Piece], shard_size: int | None) -> list[_Shard]:
    """With no `shard_size`, each block is a shard."""
    shards: list[_Shard] = []
    row = 0
    for piece in pieces:
        start = 0
        while start < piece.size:
            count, is_new = piece.size - start, piece.starts_block
            if shard_size:
                count, is_new = min(count, shard_size - row % shard_size), row % shard_size == 0
            if is_new:
                shards.append(_Shard(f"{len(shards):05d}.tar", row))
            shards[-1].stretches.append((piece.name, start, count))
            start, row = start + count, row + count
    return shards


class _Classes:
    """What the pieces say of the classes, taken in one by one so that no list is held twice."""

    def __init__(self) -> None:
        self._lists: set[tuple[str, ...]] = set()
        self._unnumbered: set[str] = set()
        self._has_labels = False

    def take_from(self, piece: Piece) -> Piece:
        self._lists.update(map(tuple, piece.class_lists))
        if len(self._lists) > 1:
            raise ValueError(
                "the inputs have different lists of classes, so one number in 'cls' would mean "
                f"two; write them apart, or renumber 'cls' and drop the column '{CLASSES}'"
            )
        self._unnumbered.update(piece.class_names)
        self._has_labels |= piece.has_labels
        return piece._replace(class_lists=[], class_names=[])

    def settle(self) -> list[str]:
        """Their names, in the order of their numbers."""
        if self._unnumbered:
            # As in hbprep, a lone folder is only wrapping, and folders do not mix with labels.
            names = sorted(self._unnumbered)
            return names if len(names) > 1 and not self._has_labels else []
        return list(*self._lists)


def _text_of_classes(names: list[str]) -> bytes:
    """Control characters are spelled out, so that each name has one line."""
    escapes = {code: f"\\x{code:02x}" for code in (*range(0x20), 0x7F)}
    return "".join(f"{name.translate(escapes)}\n" for name in names).encode()


def _with_column(rows: pa.Table, name: str, cells: list[Any], kind: pa.DataType) -> pa.Table:
    if name in rows.column_names:
        return rows.set_column(rows.column_names.index(name), name, pa.array(cells, kind))
    return rows.append_column(name, pa.array(cells, kind))


def _numbered(rows: pa.Table, first: int, classes: list[str]) -> pa.Table:
    """Gives the rows the keys and labels that depend on all the other rows."""
    if KEY not in rows.column_names:
        rows = rows.add_column(0, KEY, [[key_of(first + index) for index in range(len(rows))]])
    if classes and CLASS_NAME in rows.column_names:
        numbers = {name: number for number, name in enumerate(classes)}
        pairs = zip(rows[CLASS_NAME].to_pylist(), rows["cls"].to_pylist())
        rows = _with_column(rows, "cls", [numbers.get(*pair) for pair in pairs], pa.int64())
    return rows


class _ShardWriter:
    def __init__(self, shard: _Shard) -> None:
        self._shard, self._keys = shard, set[str]()
        self.manifest: list[pa.Table] = []

    def _sample_of(self, row: dict[str, Any]) -> bytes:
        """A row that a shard cannot hold becomes a failed one."""
        if row[KEY] in self._keys:
            raise ValueError(f"two rows have the key {row[KEY]!r}; each needs a unique '__key__'")
        self._keys.add(row[KEY])
        try:
            return members_of(row) if row["status"] == "ok" else b""
        except ValueError as error:
            _log.warning("failed: %r: %s", row.get("path"), error)
            row.update(status="failed", message=str(error))
            return b""

    def _samples_of(self, table: pa.Table) -> Iterator[bytes]:
        rows = table.to_pylist()
        yield from map(self._sample_of, rows)
        table = table.drop_columns([it for it in _NOT_IN_MANIFEST if it in table.column_names])
        for name in "status", "message":
            table = _with_column(table, name, [row.get(name) for row in rows], pa.string())
        shards = [self._shard.name if row["status"] == "ok" else None for row in rows]
        # Taking copies the rows, which would otherwise keep the whole piece in memory.
        table = _with_column(table, "shard", shards, pa.string()).take(list(range(len(rows))))
        self.manifest.append(table)

    def contents(self, pieces: Folder, classes: list[str]) -> Iterable[bytes]:
        first = self._shard.first_row
        for name, start, count in self._shard.stretches:
            rows = read_piece(pieces, name).slice(start, count)
            yield from self._samples_of(_numbered(rows, first, classes))
            first += count
        yield END_OF_TAR


def _write_shard(shard: _Shard, output: Output, classes: list[str]) -> tuple[StagedFile, pa.Table]:
    writer = _ShardWriter(shard)
    file = stage_file(output.staged, writer.contents(output.pieces, classes))
    return file, pa.concat_tables(writer.manifest, promote_options="permissive")


def write_shards(
    dataset: ray.data.Dataset,
    folder: Location,
    *,
    shard_size: int | None = None,
    filesystem: Any = None,
) -> ray.data.Dataset:
    """Runs the job, and writes the rows of `prepare` in order, as 00000.tar and so on.

    Each shard is for `shard_size` rows. Without that, each block is a shard if the rows have a
    `__key__`, and otherwise the size is 10,000. Rows with no key are numbered. Other columns become
    fields. `folder` may be a URI, and `filesystem` is any that Ray's writers take.

    It returns the manifest: all the rows, the failed ones too, without their files and with the
    name of their `shard`. The shards appear once the whole job is done. After one that fails or is
    killed, the same call goes on from the work that was stored.
    """
    if shard_size is not None and shard_size < 1:
        raise ValueError(f"shard_size must be at least 1, not {shard_size}")
    output, found = Output(Folder.at(folder, filesystem)), _Classes()
    output.open()
    pieces = [found.take_from(piece) for piece in store_pieces(dataset, output.pieces)]
    if not all(piece.has_keys for piece in pieces):
        if any(piece.has_keys for piece in pieces):
            raise ValueError("only some rows have a '__key__'; drop it, and all will be numbered")
        shard_size = shard_size or _USUAL_SHARD_SIZE
    shards, classes = _plan_shards(pieces, shard_size), found.settle()

    write = ray.remote(num_returns=2, retry_exceptions=[OSError])(_write_shard)
    shared = ray.put(output), ray.put(classes)
    tasks: list[Any] = [write.remote(shard, *shared) for shard in shards]
    files = dict(zip((it.name for it in shards), ray.get([file for file, _ in tasks])))
    if classes:
        files["classes.txt"] = stage_file(output.staged, [_text_of_classes(classes)])
    output.publish(files)
    return ray.data.from_arrow_refs([rows for _, rows in tasks]) if tasks else ray.data.range(0)
