"""The columns that the stages share."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypedDict

import pyarrow as pa
from ray.data.extensions import ArrowPythonObjectType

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


def key_of(index: int) -> str:
    return f"{index:09d}"


def label_in(file: bytes) -> int | None:
    """The number in a `cls` file. pandas writes 3 as 3.0 in a column that has gaps."""
    try:
        number = int(file.decode("utf-8-sig").strip().removesuffix(".0"))
    except ValueError:
        return None
    return number if number.bit_length() < 64 else None


def free_names(block: pa.Table, needed: Iterable[str]) -> pa.Table:
    """Renames the columns that have a needed name, as `width` is to `input_width`."""
    names = block.column_names
    for name in filter(names.__contains__, needed):
        other = name
        while other in names:
            other = f"input_{other}"
        names[names.index(name)] = other
    return block.rename_columns(names)


def types_in(kind: pa.DataType) -> Iterator[pa.DataType]:
    """The type itself, and those that it holds at any depth."""
    yield kind
    if isinstance(kind, pa.BaseExtensionType):
        yield from types_in(kind.storage_type)
    elif pa.types.is_dictionary(kind):
        yield from types_in(kind.value_type)
    else:
        for place in range(kind.num_fields):
            yield from types_in(kind.field(place).type)


def holds_pickles(kind: pa.DataType) -> bool:
    """Ray pickles the cells that it cannot convert, and reading such a cell can run any code."""
    return any(isinstance(it, ArrowPythonObjectType) for it in types_in(kind))


def with_plain_types(block: pa.Table) -> pa.Table:
    """Undoes a step on NumPy batches, which pickles lists and makes floats of labels with gaps."""
    for place, (field, cells) in enumerate(zip(block.schema, block.columns)):
        is_label = field.name == "cls" and pa.types.is_floating(field.type)
        if is_label or holds_pickles(field.type):
            with suppress(pa.ArrowException):  # a fraction or an object of the caller's stays
                plain = pa.array(cells.to_pylist(), from_pandas=True)
                plain = plain.cast(pa.int64()) if is_label else plain
                block = block.set_column(place, field.name, plain)
    return block


def with_classes(block: pa.Table, names: list[str]) -> pa.Table:
    """Ray loses a schema's metadata when it joins blocks, so the names travel in a column."""
    if not names or len(block) == 0:
        return block
    cells = [names] + [None] * (len(block) - 1)
    return block.append_column(CLASSES, pa.array(cells, pa.list_(pa.string())))


def class_labels_in(schema: pa.Schema) -> dict[str, list[str]]:
    """The names of the classes of each ClassLabel column, from Hugging Face's metadata."""
    described = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    return {
        column: feature.get("names") or []
        for column, feature in described.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def with_label_as_cls(block: pa.Table, classes: dict[str, list[str]]) -> pa.Table:
    """Renames the label of Hugging Face's rows. A test split has -1 there, which is no label."""
    schema = block.schema
    numbers = [field.name for field in schema if pa.types.is_integer(field.type)]
    column = next((name for name in ("label", *classes) if name in numbers), None)
    if column is None or "cls" in schema.names:
        return block
    labels = [None if label == -1 else label for label in block[column].to_pylist()]
    block = block.set_column(schema.names.index(column), "cls", pa.array(labels, pa.int64()))
    return with_classes(block, classes.get(column, []))
