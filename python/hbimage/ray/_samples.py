"""The samples of a folder: its first pictures, each with its label and what goes with it."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, TypedDict

from ._pairing import Pairing
from ._tables import TABLE_NAMES, Row, fields_of_rows, read_table
from ._walk import Walk, is_named_like_image

_log = logging.getLogger("hbimage")


class Source(TypedDict):
    """Where a field comes from. Only one from a table has its `contents`, and it has no `path`."""

    field: str
    path: bytes | None
    contents: bytes | None
    is_picture: bool


class Sample(NamedTuple):
    path: Path
    label: int | None
    sources: list[Source]


def file_source(field: str, path: Path, is_picture: bool = False) -> Source:
    return Source(field=field, path=os.fsencode(path), contents=None, is_picture=is_picture)


def _rows_by_picture(tables: list[Path], pairing: Pairing) -> dict[Path, list[Row]]:
    rows = defaultdict(list)
    for table in tables:
        strays = []
        for picture, row in read_table(table):
            if picture in pairing.companions:
                rows[picture].append(row)
                pairing.carried.add(table)
            else:
                strays.append(picture)
        if strays:
            _log.warning("%s: %d rows name no image, such as %s", table, len(strays), strays[0])
    return rows


def _table_sources(rows: list[Row], taken: set[str], wanted: Collection[str]) -> list[Source]:
    sources = []
    for field, contents in fields_of_rows(rows).items():
        name = "metadata.json" if field == "json" and field in taken else field
        if field in wanted and name not in taken:
            sources.append(Source(field=name, path=None, contents=contents, is_picture=False))
    return sources


def find_samples(root: Path, fields: Collection[str], hidden: bool) -> list[Sample]:
    walk = Walk(root, hidden)
    unknown = {path for path in walk.unreadable if not is_named_like_image(path.name)}
    pictures = [path for path, _ in walk.images if path not in unknown]
    pairing = Pairing(pictures, [*walk.others, *unknown], fields)
    tables = [path for path in walk.others if path.name in TABLE_NAMES and fields]
    rows = _rows_by_picture(sorted(tables, key=os.fsencode), pairing)

    samples = []
    for path, label in walk.images:
        if path in pairing.carried:
            continue
        files = pairing.companions.get(path, [])
        sources = [file_source(field, file, file in pairing.further) for field, file in files]
        if path in rows:
            sources += _table_sources(rows[path], {field for field, _ in files}, fields)
        samples.append(Sample(path, label, sources))

    if others := [path for path in walk.others if path not in pairing.carried]:
        _log.warning("%d passed over (not images), such as %s", len(others), others[0])
    if walk.hidden_folder_count:
        _log.warning("%d hidden folders passed over (see hidden=)", walk.hidden_folder_count)
    return samples
