"""From the inputs of a block to its samples, as hbprep makes them."""

from __future__ import annotations

import logging
import os
import pickle
from pathlib import Path
from typing import Any

import pyarrow as pa
from ray.data.extensions import ArrowTensorArray

from .. import _native
from .._loading import Loader
from .._sources import about
from .._workers import worker_for
from ._columns import ARRAY, REPORT, SIDECARS, Sidecar, free_names, label_in
from ._inputs import Input, split_block

_SIDECAR_COLUMNS = {
    **dict.fromkeys(SIDECARS, pa.large_binary()),
    "cls": pa.int64(),
    "companions": pa.list_(pa.struct({"field": pa.string(), "contents": pa.large_binary()})),
}
_KEPT_EXTENSIONS = ("jpg", "jpeg", "jpe", "jfif", "png", "webp")
_UNSET_QUALITY = 0
_log = logging.getLogger("hbimage")


def _contents_of(path: str | bytes | None, contents: bytes | None) -> bytes:
    return Path(os.fsdecode(path)).read_bytes() if path and contents is None else contents or b""


def _arrays_of(rows: list[dict[str, Any]]) -> pa.Array:
    """A column of tensors cannot be built with gaps, but one can be picked from it."""
    arrays = [row[ARRAY] for row in rows if ARRAY in row]
    if not arrays:
        return pa.nulls(len(rows))
    tensors, places = ArrowTensorArray.from_numpy(arrays), iter(range(len(arrays)))
    if len(arrays) == len(rows):
        return tensors
    return tensors.take(pa.array([next(places) if ARRAY in row else None for row in rows]))


class Preparer:
    """`loading` has the arguments of a Loader. `ignore_index` is for the further pictures."""

    def __init__(
        self,
        loading: dict[str, Any],
        format: str,
        quality: int | None,
        ignore_index: int,
        column: str | None,
    ) -> None:
        self._loader = Loader(**loading)
        self._format, self._quality = format, quality or _UNSET_QUALITY
        self._ignore_index, self._column = ignore_index, column
        # Every schedule gives the same bytes, at any count of threads.
        bearing = sorted(it for it in loading.items() if it[0] not in ("schedule", "threads"))
        self.fingerprint = pickle.dumps(
            (_native.VERSION, bearing, format, quality, ignore_index, column)
        )

    def split(self, block: pa.Table) -> tuple[list[Input], pa.Table]:
        return split_block(block, self._column)

    def prepare_images(self, block: pa.Table) -> pa.Table:
        """No array can stand for a bad file without being trained on, so its row is left out."""
        prepared = self.prepare(*self.split(block))
        if self._format != ARRAY:
            return prepared
        return prepared.filter([status == "ok" for status in prepared["status"].to_pylist()])

    def prepare(self, inputs: list[Input], kept: pa.Table) -> pa.Table:
        rows = [self._row_for(it) for it in inputs]
        kept = free_names(kept, (self._format, "companions", "shard", *REPORT))
        optional = _SIDECAR_COLUMNS if any(it.sidecars is not None for it in inputs) else {}
        # A column that the dataset has already takes the place of a sidecar.
        kinds = {name: kind for name, kind in optional.items() if name not in kept.column_names}
        kinds |= REPORT
        added = {name: pa.array([row.get(name) for row in rows], kinds[name]) for name in kinds}
        if self._format == ARRAY:
            images = _arrays_of(rows)
        else:
            images = pa.array([row.get(self._format) for row in rows], pa.large_binary())
        return pa.table(dict(zip(kept.column_names, kept.columns)) | {self._format: images} | added)

    def _row_for(self, source: Input) -> dict[str, Any]:
        """A fault of the set-up, such as a ScheduleError, would fail every row, and is raised."""
        try:
            if source.problem:
                raise ValueError(source.problem)
            picture = _contents_of(source.path, source.contents)
            return self._sample_of(picture, source.sidecars or [])
        except (OSError, MemoryError, ValueError) as error:
            message = about(b"", str(error)).encode(errors="backslashreplace").decode()
            _log.warning("failed: %r: %s", source.path, message)
            return {"status": "failed", "message": message}

    def _worker_and_settings(self) -> tuple[_native.Worker, _native.LoadSettings]:
        preparation = self._loader._of_pictures
        return worker_for(*preparation.runs_on), preparation.settings

    def _main_image(self, picture: bytes) -> tuple[dict[str, Any], str]:
        """Its columns, and notes on it."""
        image: Any
        if self._format == ARRAY:
            image, original, _, notes = self._loader(picture)
            # Floats have their channels first.
            height, width = image.shape[1:] if image.dtype.kind == "f" else image.shape[:2]
        else:
            worker, settings = self._worker_and_settings()
            image, _, (width, height), original, noted = _native.prepare_coded(
                worker, settings, self._quality, picture, self._format
            )
            notes = noted.decode(errors="replace")
        row = {self._format: image, "status": "ok", "width": width, "height": height}
        row["original_width"], row["original_height"] = original
        return row, notes

    def _field_of(self, sidecar: Sidecar, first: bytes) -> tuple[str, bytes, str]:
        """Its name, its contents, and notes on them."""
        field, contents = sidecar["field"], _contents_of(sidecar["path"], sidecar["contents"])
        if not sidecar["is_picture"]:
            return field, contents, ""
        worker, settings = self._worker_and_settings()
        try:
            file, extension, _, _, notes = _native.prepare_further(
                worker, settings, self._quality, contents, first, field, self._ignore_index
            )
        except (_native.BadImageError, ValueError) as error:
            raise ValueError(f"its {field.rstrip('.')}: {error}") from None
        stem, dot, given = field.rpartition(".")
        if given.lower() not in _KEPT_EXTENSIONS:
            field = stem + dot + extension
        return field, file, f"its {field}: {notes.decode(errors='replace')}" if notes else ""

    def _sample_of(self, picture: bytes, sidecars: list[Sidecar]) -> dict[str, Any]:
        row, notes = self._main_image(picture)
        fields, all_notes = {}, [notes]
        for sidecar in sidecars:
            field, contents, notes = self._field_of(sidecar, picture)
            if field in fields:
                raise ValueError(f"its sample would have two fields named {field}")
            fields[field] = contents
            all_notes.append(notes)
        row |= {name: fields.pop(name) for name in SIDECARS if name in fields}
        if "cls" in fields:
            row["cls"] = label_in(fields["cls"])
        row["companions"] = [{"field": name, "contents": it} for name, it in fields.items()]
        row["message"] = "; ".join(filter(None, all_notes))
        return row
