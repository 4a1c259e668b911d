"""From a prepared row to the members of a shard, with the bytes that hbprep writes."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._columns import ARRAY, FORMATS, KEY, REPORT, ROLE, label_in

_BLOCK_SIZE = 512
_MAX_NAME_SIZE = 100
_NOT_FIELDS = ("path", "companions", *REPORT)

END_OF_TAR = bytes(2 * _BLOCK_SIZE)


def _for_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else str(value)


def _field_of(column: str, value: Any) -> tuple[str, bytes]:
    """WebDataset decodes a field by its extension, so an array or a list is given one."""
    name = column.lower().replace("/", "_")
    if isinstance(value, np.ndarray):
        file = io.BytesIO()
        np.save(file, value, allow_pickle=False)
        return "npy" if name in (ARRAY, "npy") else f"{name}.npy", file.getvalue()
    if isinstance(value, (list, dict)):
        text = json.dumps(value, ensure_ascii=False, default=_for_json)
        return name if name.rpartition(".")[2] == "json" else f"{name}.json", text.encode()
    return name, value if isinstance(value, bytes) else str(value).encode()


def _fields_of(row: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    cells = {
        column: value
        for column, value in row.items()
        if value is not None and column not in _NOT_FIELDS and not column.startswith("__")
    }
    for companion in row.get("companions") or []:
        if companion["field"] == "cls":
            # A label's own file is copied as it is, unless the row has been given another label.
            if cells.get("cls") not in (None, label_in(companion["contents"])):
                continue
            cells.pop("cls", None)
        yield _field_of(companion["field"], companion["contents"])
    for column, value in cells.items():
        name, contents = _field_of(column, value)
        has_role = row.get(ROLE) and column in (*FORMATS, ARRAY)
        yield _field_of(f"{row[ROLE]}.{name}" if has_role else name, contents)


def _header_of(name: bytes, size: int) -> bytes:
    """It is ustar, with libarchive's way of ending numbers, which tarfile does not have."""
    zero = b"000000 \0"
    start = (
        name.ljust(_MAX_NAME_SIZE, b"\0") + b"000444 \0" + 2 * zero + b"%011o %011o " % (size, 0)
    )
    end = b"0" + bytes(100) + b"ustar\x0000" + bytes(64) + 2 * zero
    checksum = sum(start + b" " * 8 + end)
    return (start + b"%06o\0 " % checksum + end).ljust(_BLOCK_SIZE, b"\0")


def members_of(row: dict[str, Any]) -> bytes:
    """It is a ValueError if a shard cannot hold the row."""
    parts, last = list[bytes](), None
    for field, contents in sorted(_fields_of(row)):
        name = f"{row[KEY]}.{field}".encode()
        if field == last:
            raise ValueError(f"its sample would have two fields named {field}")
        if len(name) > _MAX_NAME_SIZE:
            raise ValueError(f"cannot put {name.decode()} in a shard: the name is too long")
        parts += _header_of(name, len(contents)), contents, bytes(-len(contents) % _BLOCK_SIZE)
        last = field
    return b"".join(parts)
