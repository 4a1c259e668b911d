"""Hugging Face's metadata.jsonl and metadata.csv, read as hbprep's metadata_tables.c does."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

TABLE_NAMES = ("metadata.jsonl", "metadata.csv")

_CLASS_NUMBER = re.compile(rb"(?:\xef\xbb\xbf)?\s*([+-]?[0-9]{1,18})(?:\.0)?\s*")
_NO_NAME = re.compile(r"[ \t\r\n]*|(?=.*[0-9])[0-9+.eE \t\r\n-]*", re.DOTALL)
_SEPARATOR = re.compile(r'(?i)file_name[" ]*([,;\t|])|([;\t|])[" ]*file_name')


class Row(NamedTuple):
    line: int
    text: str  # an object of JSON
    cells: dict[str, Any]  # by their columns in lower case


def class_number_in(text: bytes) -> int | None:
    match = _CLASS_NUMBER.fullmatch(text)
    return int(match[1]) if match and int(match[1]) != -1 else None


def _row(line: int, text: str) -> Row:
    try:
        cells = json.loads(text)
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from None
    pairs = cells.items() if isinstance(cells, dict) else []
    return Row(line, text, {column.lower(): value for column, value in pairs})


def _json_rows(text: str) -> Iterator[Row]:
    lines = (line.strip("\ufeff \t") for line in text.split("\n"))
    return (_row(number, line) for number, line in enumerate(lines, 1) if line)


def _csv_rows(text: str) -> Iterator[Row]:
    """Lines above the header, such as a title, are left out."""
    match = _SEPARATOR.search(text)
    separator = (match[1] or match[2]) if match else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    records = ([field.rstrip(" ") for field in record] for record in reader)
    header = next((it for it in records if "file_name" in map(str.lower, it)), [])
    for record in filter(any, records):
        if any(record[len(header) :]):
            raise ValueError(f"line {reader.line_num}: it has more fields than the header")
        cells = {column: value for column, value in zip(header, record) if column}
        yield _row(reader.line_num, json.dumps(cells, ensure_ascii=False, separators=(",", ":")))


def read_table(table: Path) -> list[tuple[Path, Row]]:
    """Each row with its picture. A table with no file_name is of another kind, and gives none."""
    try:
        text = table.read_text(encoding="utf-8-sig")
        rows = list((_csv_rows if table.suffix == ".csv" else _json_rows)(text))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{table}: {error}") from None
    if not any("file_name" in row.cells for row in rows):
        return []
    for row in rows:
        if not isinstance(row.cells.get("file_name"), str) or not row.cells["file_name"]:
            raise ValueError(f"{table}: line {row.line}: it has no file_name")
    return [(table.parent / row.cells["file_name"].replace("\\", "/"), row) for row in rows]


def _caption_in(row: Row) -> str:
    cells = (row.cells.get(column) for column in ("text", "caption", "prompt"))
    return next((cell for cell in cells if cell and isinstance(cell, str)), "")


def _label_in(row: Row) -> str | None:
    """A name or a whole number, and not the likes of 0.5."""
    cell = row.cells.get("label")
    if isinstance(cell, str) and not _NO_NAME.fullmatch(cell):
        return cell
    number = class_number_in(str(cell).encode())
    return None if number is None else str(number)


def classes_of(rows: list[Row]) -> dict[str, int]:
    """The number of each label. Beside names, a number is a name too."""
    labels = set(filter(None, map(_label_in, rows)))
    if all(map(_NO_NAME.fullmatch, labels)):
        return {label: int(label) for label in labels}
    return {label: number for number, label in enumerate(sorted(labels))}


def fields_of_rows(rows: list[Row], classes: dict[str, int]) -> dict[str, bytes]:
    """The txt, cls and json that the rows of one picture give."""
    labels = (classes[label] for label in map(_label_in, rows) if label)
    texts = ",".join(row.text for row in rows)
    fields = {
        "txt": "\n".join(filter(None, map(_caption_in, rows))),
        "cls": str(next(labels, "")),
        "json": f"[{texts}]" if len(rows) > 1 else texts,
    }
    return {field: text.encode() for field, text in fields.items() if text}
