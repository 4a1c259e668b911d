"""The columns that the stages share, and where a block of any reader has its images."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import pyarrow as pa

# A column with a name such as these never becomes a field of a sample.
KEY = "__key__"
INPUT_KEY = "__input_key__"  # from Ray's own reader of tars, where it is unique only in one tar
URL = "__url__"  # the tar or parquet file, under the name that Ray's own reader gives it
PROBLEM = "__problem__"  # why a reader knows already that the row fails
ROLE = "__role__"  # "left", for a main image whose field is "left.jpg"
CLASS_NAME = "__class_name__"  # stands for `cls` until the classes of all tars are known
CLASSES = "__classes__"  # all their names, in the first row of a block

SOURCES = "companion_sources"  # a list of Sidecar, which `prepare` uses up
FORMATS = ("jpg", "png", "webp")
ARRAY = "array"
SIDECARS = ("txt", "json")  # these have columns of their own
REPORT = {
    "status": pa.string(),
    "width": pa.int32(),
    "height": pa.int32(),
    "original_width": pa.int32(),
    "original_height": pa.int32(),
    "message": pa.string(),
}

_IMAGE_FIELDS = ("jpg", "jpeg", "webp", "png")  # a PNG beside one of the others is likely a mask


class Sidecar(TypedDict):
    """It has either a `path` or `contents`. A field that ends in a dot lacks its extension."""

    field: str
    path: bytes | None
    contents: bytes | None
    is_picture: bool


SIDECAR_LIST = pa.list_(
    pa.struct(
        {
            "field": pa.string(),
            "path": pa.binary(),
            "contents": pa.large_binary(),
            "is_picture": pa.bool_(),
        }
    )
)


class Input(NamedTuple):
    """What one row gives to make a sample of. The `path` is read only if there are no contents."""

    path: str | bytes | None
    contents: bytes | None
    sidecars: list[Sidecar] | None  # None if rows of its kind have none
    problem: str | None


def key_of(index: int) -> str:
    return f"{index:09d}"


def label_in(file: bytes) -> int | None:
    """The number in a `cls` file. pandas writes 3 as 3.0 in a column that has gaps."""
    try:
        number = int(file.decode("utf-8-sig").strip().removesuffix(".0"))
    except ValueError:
        return None
    return number if number.bit_length() < 64 else None


def renamed(block: pa.Table, names: dict[str, str]) -> pa.Table:
    return block.rename_columns([names.get(name, name) for name in block.column_names])


def with_classes(block: pa.Table, names: list[str]) -> pa.Table:
    """Ray loses a schema's metadata when it joins blocks, so the names travel in a column."""
    if not names or len(block) == 0:
        return block
    cells = [names] + [None] * (len(block) - 1)
    return block.append_column(CLASSES, pa.array(cells, pa.list_(pa.string())))


def _is_image_struct(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}


def _class_labels_in(schema: pa.Schema) -> dict[str, list[str]]:
    """The names of the classes of each ClassLabel column, from Hugging Face's metadata."""
    described = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    return {
        column: feature.get("names") or []
        for column, feature in described.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def with_label_as_cls(block: pa.Table) -> pa.Table:
    """Renames the label of Hugging Face's rows. A test split has -1 there, which is no label."""
    schema, classes = block.schema, _class_labels_in(block.schema)
    numbers = [field.name for field in schema if pa.types.is_integer(field.type)]
    column = next((name for name in ("label", *classes) if name in numbers), None)
    if column is None or "cls" in schema.names or not any(map(_is_image_struct, schema.types)):
        return block
    labels = [None if label == -1 else label for label in block[column].to_pylist()]
    block = block.set_column(schema.names.index(column), "cls", pa.array(labels, pa.int64()))
    return with_classes(block, classes.get(column, []))


def _holds_images(field: pa.Field) -> bool:
    is_binary = field.type in (pa.binary(), pa.large_binary(), pa.binary_view())
    is_named = field.name == "image" or field.name.rpartition(".")[2].lower() in _IMAGE_FIELDS
    return _is_image_struct(field.type) or (is_binary and is_named)


def _image_columns(schema: pa.Schema, chosen: str | None) -> list[str]:
    """The fittest for the main image comes first."""
    if chosen is None and "bytes" in schema.names:
        return ["bytes"]
    preferred = [chosen, "image", *_IMAGE_FIELDS]
    names = [field.name for field in schema if field.name == chosen or _holds_images(field)]
    return sorted(names, key=lambda name: [*preferred, name].index(name))


def _file_in(cell: Any, column: str) -> tuple[str | None, bytes | None]:
    """The path and the contents."""
    if isinstance(cell, dict) and cell.keys() == {"bytes", "path"}:
        return cell["path"], cell["bytes"]
    if cell is None or isinstance(cell, bytes):
        return None, cell
    raise TypeError(f"the column {column!r} must hold files' bytes, not {type(cell).__name__}")


def _sidecars_beside(image: Path) -> list[Sidecar]:
    """For a path that no listing gave, and so with no more than a look at its own stem."""
    sidecars = []
    for field in (*SIDECARS, "cls", "caption"):
        paths = image.parent / f"{image.stem}.{field}", image.parent / f"{image.name}.{field}"
        found = filter(os.path.isfile, dict.fromkeys(paths))
        for name, path in zip([field, f"{image.suffix[1:].lower()}.{field}"], found):
            sidecars.append(Sidecar(field=name, path=bytes(path), contents=None, is_picture=False))
    return sidecars


def _further_picture(column: str, cell: Any) -> Sidecar:
    path, contents = _file_in(cell, column)
    return Sidecar(
        field=column if column.rpartition(".")[2].lower() in _IMAGE_FIELDS else f"{column}.",
        path=os.fsencode(path) if path and contents is None else None,
        contents=contents,
        is_picture=True,
    )


def _input_of(row: dict[str, Any], images: list[str]) -> Input:
    sidecars, has_several = row.get(SOURCES), len(images) > 1
    if sidecars is None and not images and row.get("path"):
        sidecars = _sidecars_beside(Path(os.fsdecode(row["path"])))
    # In a WebDataset, one sample may have a jpg and the next a png.
    if images and images[0] in _IMAGE_FIELDS:
        images = [name for name in images if row[name] is not None]
    path, contents = _file_in(row[images[0]], images[0]) if images else (None, None)
    if has_several:
        further = [_further_picture(it, row[it]) for it in images[1:] if row[it] is not None]
        sidecars = (sidecars or []) + further
    return Input(path or row.get("path"), contents, sidecars, row.get(PROBLEM))


def _check_has_images(block: pa.Table, images: list[str], chosen: str | None) -> None:
    names = block.column_names
    if PROBLEM in names and block[PROBLEM].null_count == 0:
        return
    if chosen is not None and chosen not in names:
        raise ValueError(f"there is no column {chosen!r} among {names}")
    if not images and "path" not in names:
        raise ValueError(
            f"none of {names} is 'path' or 'bytes', or is known to hold files of images; name one "
            "with column=, and give ray.data.read_webdataset decoder=None"
        )


def split_block(block: pa.Table, column: str | None) -> tuple[list[Input], pa.Table]:
    """The input of each row, and the columns that stay."""
    block = with_label_as_cls(block)
    images = _image_columns(block.schema, column)
    _check_has_images(block, images, column)
    names = block.column_names
    used = [name for name in (*images, SOURCES, PROBLEM) if name in names]
    rows = block.select(used + ["path"] * ("path" in names)).to_pylist()
    inputs = [_input_of(row, images) for row in rows]
    kept = block.drop_columns(used)
    if "path" not in names and images and _is_image_struct(block[images[0]].type):
        kept = kept.append_column("path", pa.array([it.path for it in inputs], pa.string()))
    return inputs, renamed(kept, {KEY: INPUT_KEY}) if URL in names else kept
