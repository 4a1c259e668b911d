"""The stage that decodes, resizes, crops and encodes."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import ray.data

from .. import _native
from .._loading import Loader, LoadOptions, Size
from .._pictures import Likeness, encode
from ._pairing import USUAL_COMPANIONS, names_a_mask
from ._samples import Source, file_source
from ._tables import class_number_in

if TYPE_CHECKING:
    from typing_extensions import Unpack

FORMATS = ("jpg", "png", "webp")
SIDECARS = ("txt", "json")  # these have columns of their own
REPORT = {"status": pa.string(), "width": pa.int32(), "height": pa.int32(), "message": pa.string()}

_USUAL_PILLOW = "{}.{}".format(*divmod(_native.USUAL_PILLOW, 100))
_COMPANIONS = pa.list_(pa.struct({"field": pa.string(), "contents": pa.large_binary()}))
_UNSET_QUALITY = 0
_log = logging.getLogger("hbimage")


def _sources_beside(image: Path) -> list[Source]:
    """For a row that did not come from read_folder."""
    sources: list[Source] = []
    for field in USUAL_COMPANIONS:
        paths = image.with_suffix(f".{field}"), image.with_name(f"{image.name}.{field}")
        found = [path for path in dict.fromkeys(paths) if path.is_file()]
        sources += map(file_source, [field, f"{image.suffix[1:].lower()}.{field}"], found)
    return sources


class _Preparer:
    def __init__(self, loader: Loader, masks: Loader, format: str, quality: int) -> None:
        self.loader, self.masks, self.format, self.quality = loader, masks, format, quality

    def prepare_images(self, block: pa.Table) -> pa.Table:
        columns = dict(zip(block.column_names, block.columns))
        if not columns.keys() & {"bytes", "path"}:
            raise ValueError(f"a column must be 'path' or 'bytes'; these are {block.column_names}")
        added = {self.format: pa.large_binary()}
        if "bytes" not in columns or "companion_sources" in columns:
            added |= {name: pa.large_binary() for name in SIDECARS if name not in columns}
            added["companions"] = _COMPANIONS
        absent = pa.nulls(len(block))
        inputs = (
            columns.get("path", absent),
            columns.pop("bytes", absent),
            columns.pop("companion_sources", absent),
        )
        rows = [self.row_for(*cells) for cells in zip(*(it.to_pylist() for it in inputs))]
        for name, kind in (added | REPORT).items():
            columns[name] = pa.array([row.get(name) for row in rows], kind)
        labels = columns.get("cls", absent.cast(pa.int64()))
        if "companions" in added and labels.type == pa.int64():
            pairs = zip(rows, labels.to_pylist())
            columns["cls"] = pa.array([row.get("cls", label) for row, label in pairs], pa.int64())
        return pa.table(columns)

    def row_for(
        self, path: str | bytes | None, contents: bytes | None, sources: list[Source] | None
    ) -> dict[str, Any]:
        """A fault of the set-up, such as a ScheduleError, would fail every row, and is raised."""
        try:
            if contents is None and path is not None:
                image = Path(os.fsdecode(path))
                contents = image.read_bytes()
                sources = _sources_beside(image) if sources is None else sources
            return self.sample_of(contents or b"", sources or [])
        except (OSError, MemoryError, ValueError) as error:
            message = str(error).encode(errors="backslashreplace").decode()
            _log.warning("failed: %r: %s", path, message)
            return {"status": "failed", "message": message}

    def field_of(self, source: Source, first: bytes) -> tuple[bytes, str]:
        """Its contents, and notes on them."""
        path = source["path"]
        contents = Path(os.fsdecode(path)).read_bytes() if path else source["contents"] or b""
        if not source["is_picture"]:
            return contents, ""
        is_mask = names_a_mask(source["field"]) and contents.startswith(b"\x89PNG")
        loader = self.masks if is_mask else self.loader
        try:
            file, _, _, notes = loader._encoded(contents, first, self.format, self.quality)
        except ValueError as error:
            raise ValueError(f"its {source['field']}: {error}") from None
        return file, notes and f"its {source['field']}: {notes}"

    def sample_of(self, picture: bytes, sources: list[Source]) -> dict[str, Any]:
        file, width, height, notes = self.loader._encoded(picture, None, self.format, self.quality)
        row: dict[str, Any] = {self.format: file, "status": "ok", "width": width, "height": height}
        fields, all_notes = {}, [notes]
        for source in sources:
            if source["field"] in fields:
                raise ValueError(f"its sample would have two fields named {source['field']}")
            fields[source["field"]], notes = self.field_of(source, picture)
            all_notes.append(notes)
        row |= {name: fields.pop(name) for name in SIDECARS if name in fields}
        if "cls" in fields:
            row["cls"] = class_number_in(fields["cls"])
        row["companions"] = [{"field": name, "contents": it} for name, it in fields.items()]
        row["message"] = "; ".join(filter(None, all_notes))
        return row


def _format_for(format: str | None, quality: int | None, like: str | None, is_mask: bool) -> str:
    """The exact pixels are the point of a likeness, and JPEG would lose them."""
    chosen = format or ("png" if is_mask or (like and quality is None) else "jpg")
    if chosen not in FORMATS:
        raise ValueError(f"the format can be jpg, png or webp, not {format!r}")
    if is_mask and chosen != "png":
        raise ValueError("only png keeps a mask's indices, so give no other format")
    if quality is not None and chosen == "png":
        raise ValueError("png is exact, so give no quality")
    if quality is not None and not 1 <= quality <= 100:
        raise ValueError(f"the quality goes from 1 to 100, not {quality}")
    return chosen


def prepare(
    dataset: ray.data.Dataset,
    resize: Size = None,
    crop: Size = None,
    like: Likeness | None = None,
    *,
    format: Literal["jpg", "png", "webp"] | None = None,
    quality: int | None = None,
    remote_args: dict[str, Any] | None = None,
    **options: Unpack[LoadOptions],
) -> ray.data.Dataset:
    """Makes an encoded sample of each row's `bytes`, or else of the file at its `path`.

    It adds a column named after the format, `status`, `width`, `height` and `message`; from paths,
    also `txt`, `json`, `cls` and the other `companions`. A bad file keeps its row, with the status
    "failed". The format is jpg, or png for a mask and for a likeness with no `quality`. The other
    arguments are those of `hbimage.load`, with hbprep's defaults. `remote_args` go to
    `map_batches`.
    """
    if like:
        options["pillow"] = options.get("pillow") or _USUAL_PILLOW
    chosen = _format_for(format, quality, like, options.get("mask", False))
    loader = Loader(resize, crop, like, **options)
    for_masks = options.copy()
    for_masks["mask"], for_masks["linear"] = True, False
    for_masks["filter"] = for_masks["background"] = for_masks["icc"] = None
    masks = Loader(resize, crop, like, **for_masks)
    # So that a wrong count of threads is one exception now, not a failure in each row.
    encode(np.zeros((1, 1), np.uint8), chosen, threads=options.get("threads", 1))
    arguments = dict(remote_args or {})
    # Ray wants a size along with a GPU. With any above 1, it would join blocks, and so shards.
    arguments.setdefault("batch_size", 1 if arguments.get("num_gpus") else None)
    return dataset.map_batches(
        _Preparer(loader, masks, chosen, quality or _UNSET_QUALITY).prepare_images,
        batch_format="pyarrow",
        **arguments,
    )
