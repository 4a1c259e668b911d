"""Where a block of any reader has its images."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from .. import _native
from ._columns import (
    INPUT_KEY,
    KEY,
    PROBLEM,
    ROLE,
    SIDECARS,
    SOURCES,
    URL,
    Sidecar,
    holds_pickles,
    types_in,
    with_label_as_cls,
    with_plain_types,
)

_BINARY = (pa.binary(), pa.large_binary(), pa.binary_view())
_USUAL_NAMES = ("image", "img", "pixel_values")
# The fittest to be the main image come first, as in hbprep. The last two are likely to be masks.
_EXTENSIONS = (
    *("jpg", "jpeg", "webp", "avif", "heic", "heif"),
    *("bmp", "pbm", "pgm", "pnm", "ppm", "tga", "tif", "tiff", "png", "gif"),
)


class Input(NamedTuple):
    """What one row gives to make a sample of. The `path` is read only if there are no contents."""

    path: str | bytes | None
    contents: bytes | None
    sidecars: list[Sidecar] | None  # None if rows of its kind have none
    problem: str | None


def _is_image_struct(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}


def _is_image_cell(cell: Any) -> bool:
    return isinstance(cell, dict) and cell.keys() == {"bytes", "path"}


def _has_extension(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _EXTENSIONS


def _holds_images(field: pa.Field) -> bool:
    is_named = field.name.lower() in _USUAL_NAMES or _has_extension(field.name)
    return _is_image_struct(field.type) or (field.type in _BINARY and is_named)


def _main_columns(images: list[str]) -> list[str]:
    """A row takes the first that it has, as one sample of a tar may have a jpg and one a png."""
    usual = [name for name in images if name.lower() in _USUAL_NAMES]
    bare = [name for extension in _EXTENSIONS for name in images if name.lower() == extension]
    if bare and not usual:
        return bare
    fittest = usual or [name for name in images if not _native.names_a_mask(name)] or images
    if len(fittest) > 1:
        raise ValueError(f"any of {fittest} could be the main image; name one with column=")
    return fittest


def _file_in(cell: Any, column: str) -> tuple[str | None, bytes | None]:
    """The path and the contents."""
    if _is_image_cell(cell):
        return cell["path"], cell["bytes"]
    if cell is None or isinstance(cell, bytes):
        return None, cell
    raise TypeError(f"the column {column!r} must hold files' bytes, not {type(cell).__name__}")


def _sidecars_beside(image: Path) -> list[Sidecar]:
    """For a path that no listing gave, and so with no more than a look at its own stem."""
    paths = {field: image.parent / f"{image.stem}.{field}" for field in SIDECARS}
    return [
        Sidecar(field=field, path=bytes(path), contents=None, is_picture=False)
        for field, path in paths.items()
        if os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a name that is too long)
    ]


def _further_picture(name: str, cell: Any) -> Sidecar:
    path, contents = _file_in(cell, name)
    return Sidecar(
        field=name if _has_extension(name) else f"{name}.",
        path=os.fsencode(path) if path and contents is None else None,
        contents=contents,
        is_picture=True,
    )


def _take_pictures(name: str, cell: Any, taken: list[Sidecar]) -> Any:
    """Moves the cell's pictures, at any depth, to `taken`, and returns what is left of it."""
    if _is_image_cell(cell) or (isinstance(cell, bytes) and _native.is_picture(f"a.{name}", cell)):
        taken.append(_further_picture(name, cell))
        return None
    if isinstance(cell, dict):
        return {key: _take_pictures(f"{name}_{key}", it, taken) for key, it in cell.items()}
    if isinstance(cell, (list, tuple)):  # an entry of a map is a tuple
        left = type(cell)(_take_pictures(f"{name}_{at}", it, taken) for at, it in enumerate(cell))
        return left if left == cell or any(it is not None for it in left) else None
    return cell


def _may_hold_files(field: pa.Field) -> bool:
    is_ours = field.name in ("path", "cls", *SIDECARS) or field.name.startswith("__")
    has_bytes = any(it in _BINARY for it in types_in(field.type))
    return has_bytes and not is_ours and not holds_pickles(field.type)


def _without_pictures(block: pa.Table) -> tuple[pa.Table, list[list[Sidecar]]]:
    """A picture that stayed would keep its size and its metadata. Also returns each row's."""
    taken: list[list[Sidecar]] = [[] for _ in range(len(block))]
    for field in filter(_may_hold_files, block.schema):
        before, cells = sum(map(len, taken)), block[field.name].to_pylist()
        left = [_take_pictures(field.name, cell, it) for cell, it in zip(cells, taken)]
        if sum(map(len, taken)) > before:
            place = block.column_names.index(field.name)
            block = block.set_column(place, field.name, pa.array(left, field.type))
    return block, taken


def _input_of(
    row: dict[str, Any], mains: list[str], images: list[str], further: list[Sidecar]
) -> Input:
    sidecars = row.get(SOURCES)
    if sidecars is None and not mains and row.get("path"):
        sidecars = _sidecars_beside(Path(os.fsdecode(row["path"])))
    main = next((name for name in mains if row[name] is not None), None)
    path, contents = _file_in(row[main], main) if main else (None, None)
    others = [name for name in images if name != main and row[name] is not None]
    further = [_further_picture(name, row[name]) for name in others] + further
    if further or len(images) > 1:
        sidecars = (sidecars or []) + further
    return Input(path or row.get("path"), contents, sidecars, row.get(PROBLEM))


def _image_columns(block: pa.Table, chosen: str | None) -> tuple[list[str], list[str]]:
    """Those of the main image, and all."""
    names = block.column_names
    chosen = chosen or ("bytes" if "bytes" in names else None)
    images = [field.name for field in block.schema if field.name == chosen or _holds_images(field)]
    if PROBLEM in names and block[PROBLEM].null_count == 0:
        return [], images
    if chosen and chosen not in names:
        raise ValueError(f"there is no column {chosen!r} among {names}")
    if not images and "path" not in names:
        raise ValueError(
            f"none of {names} is 'path' or 'bytes', or is known to hold files of images; name one "
            "with column=, and give ray.data.read_webdataset decoder=None"
        )
    return [chosen] if chosen else _main_columns(images), images


def _with_origin(kept: pa.Table, main: pa.Field, inputs: list[Input]) -> pa.Table:
    """Adds what hbimage's own reader of tars would say of the main image."""
    names, role = kept.column_names, main.name.rpartition(".")[0]
    if "path" not in names and _is_image_struct(main.type):
        kept = kept.append_column("path", pa.array([it.path for it in inputs], pa.string()))
    if role and _has_extension(main.name) and ROLE not in names:
        kept = kept.append_column(ROLE, pa.repeat(role, len(inputs)))
    return kept


def split_block(block: pa.Table, column: str | None) -> tuple[list[Input], pa.Table]:
    """The input of each row, and the columns that stay."""
    block = with_plain_types(block)
    mains, images = _image_columns(block, column)
    if mains and mains != ["bytes"]:
        block = with_label_as_cls(block, {})
    names = block.column_names
    used = [name for name in (*images, SOURCES, PROBLEM) if name in names]
    rows = block.select(used + ["path"] * ("path" in names)).to_pylist()
    kept, further = _without_pictures(block.drop_columns(used))
    inputs = [_input_of(row, mains, images, it) for row, it in zip(rows, further)]
    if mains:
        kept = _with_origin(kept, block.field(mains[0]), inputs)
    if URL in names:
        kept = kept.rename_columns([INPUT_KEY if it == KEY else it for it in kept.column_names])
    return inputs, kept
