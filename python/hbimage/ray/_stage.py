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
from .._pictures import Likeness, encode, encode_loaded

if TYPE_CHECKING:
    from typing_extensions import Unpack

FORMATS = ("jpg", "png", "webp")
SIDECARS = ("txt", "json")
REPORT = {"status": pa.string(), "width": pa.int32(), "height": pa.int32(), "message": pa.string()}

_USUAL_PILLOW = "{}.{}".format(*divmod(_native.USUAL_PILLOW, 100))
_log = logging.getLogger("hbimage")


def _sidecars_of(image: Path) -> dict[str, bytes]:
    paths = {field: image.with_suffix(f".{field}") for field in SIDECARS}
    return {field: path.read_bytes() for field, path in paths.items() if path.is_file()}


class _Preparer:
    def __init__(self, loader: Loader, format: str, quality: int | None) -> None:
        self.loader, self.format, self.quality = loader, format, quality

    def prepare_images(self, block: pa.Table) -> pa.Table:
        columns = dict(zip(block.column_names, block.columns))
        if not columns.keys() & {"bytes", "path"}:
            raise ValueError(f"a column must be 'path' or 'bytes'; these are {block.column_names}")
        sidecars = [] if "bytes" in columns else [name for name in SIDECARS if name not in columns]
        absent = pa.nulls(len(block))
        inputs = zip(columns.get("path", absent), columns.pop("bytes", absent))
        rows = [self.row_for(path.as_py(), contents.as_py()) for path, contents in inputs]
        added = {**dict.fromkeys([self.format, *sidecars], pa.large_binary()), **REPORT}
        for name, kind in added.items():
            columns[name] = pa.array([row.get(name) for row in rows], kind)
        return pa.table(columns)

    def row_for(self, path: str | bytes | None, contents: bytes | None) -> dict[str, Any]:
        """A fault of the set-up, such as a ScheduleError, would fail every row, and is raised."""
        try:
            if contents is not None or path is None:
                return self.sample_of(contents or b"")
            image = Path(os.fsdecode(path))
            return {**self.sample_of(image), **_sidecars_of(image)}
        except (OSError, MemoryError, ValueError) as error:
            message = str(error).encode(errors="backslashreplace").decode()
            _log.warning("failed: %s", message if contents is None else f"{path!r}: {message}")
            return {"status": "failed", "message": message}

    def sample_of(self, source: Path | bytes) -> dict[str, Any]:
        sample = self.loader(source)
        height, width = sample.pixels.shape[:2]
        return {
            self.format: encode_loaded(sample.pixels, self.format, self.quality),
            "status": "ok",
            "width": width,
            "height": height,
            "message": sample.notes,
        }


def _check_early(format: str, quality: int | None, threads: int) -> None:
    """So that a wrong argument is one exception now, not a failure in each row."""
    if format not in FORMATS:
        raise ValueError(f"the format can be jpg, png or webp, not {format!r}")
    encode(np.zeros((1, 1), np.uint8), format, quality, threads=threads)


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
    also `txt` and `json`. A bad file keeps its row, with the status "failed". The other arguments
    are those of `hbimage.load`, with hbprep's defaults. `remote_args` go to `map_batches`.
    """
    if like:
        options["pillow"] = options.get("pillow") or _USUAL_PILLOW
    chosen = format or ("png" if options.get("mask") else "jpg")
    if options.get("mask") and chosen != "png":
        raise ValueError("only png keeps a mask's indices, so give no other format")
    loader = Loader(resize, crop, like, **options)
    _check_early(chosen, quality, options.get("threads", 1))
    return dataset.map_batches(
        _Preparer(loader, chosen, quality).prepare_images,
        batch_size=None,
        batch_format="pyarrow",
        **(remote_args or {}),
    )
