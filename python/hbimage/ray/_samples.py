"""The samples of a folder: its first pictures, each with its label and what goes with it."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, TypedDict

from ._pairing import USUAL_COMPANIONS, Pairing
from ._tables import TABLE_NAMES, Row, classes_of, fields_of_rows, read_table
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


class _Tables:
    """`rows` are by picture. `labelled` has every row with that column in the `used` tables."""

    def __init__(self, pictures: Collection[Path]) -> None:
        self._pictures = set(pictures)
        self.rows: dict[Path, list[Row]] = defaultdict(list)
        self.labelled: list[Row] = []
        self.used: set[Path] = set()

    def take(self, table: Path, rows: list[tuple[Path, Row]], is_above: bool = False) -> None:
        strays = []
        for picture, row in rows:
            if picture in self._pictures:
                self.rows[picture].append(row)
                self.used.add(table)
            else:
                strays.append(picture)
        if table in self.used:
            self.labelled += (row for _, row in rows if "label" in row.cells)
        if strays and not (is_above and table in self.used):
            _log.warning("%s: %d rows name no image, such as %s", table, len(strays), strays[0])

    def take_those_above(self, root: Path) -> None:
        """Such a table may have nothing to do with the pictures, so a bad one is no error."""
        real = root.resolve() if ".." in root.parts else root
        for table in (folder / name for folder in real.parents for name in TABLE_NAMES):
            try:
                rows = read_table(table) if table.is_file() else []
            except (OSError, ValueError) as error:
                _log.warning("passed over: %s", error)
                continue
            self.take(table, [(_moved(path, real, root), row) for path, row in rows], is_above=True)


def _moved(path: Path, old: Path, new: Path) -> Path:
    return new / path.relative_to(old) if path.is_relative_to(old) else path


def _table_sources(
    fields: dict[str, bytes], taken: set[str], wanted: Collection[str]
) -> list[Source]:
    sources = []
    for field, contents in fields.items():
        name = "metadata.json" if field == "json" and field in taken else field
        if field in wanted and name not in taken:
            sources.append(Source(field=name, path=None, contents=contents, is_picture=False))
    return sources


def find_samples(root: Path, chosen: Collection[str] | None, hidden: bool) -> list[Sample]:
    fields = USUAL_COMPANIONS if chosen is None else chosen
    walk = Walk(root, hidden)
    unknown = {path for path in walk.unreadable if not is_named_like_image(path.name)}
    pictures = [path for path, _ in walk.images if path not in unknown]
    tables = _Tables(pictures)
    if fields:
        for table in sorted((it for it in walk.others if it.name in TABLE_NAMES), key=os.fsencode):
            tables.take(table, read_table(table))
        tables.take_those_above(root)
    pairing = Pairing(pictures, [*walk.others, *unknown], chosen, tables.rows)
    carried, classes = pairing.carried | tables.used, classes_of(tables.labelled)

    samples = []
    for path, label in walk.images:
        if path in carried or path in pairing.further:
            continue
        files = pairing.companions.get(path, [])
        sources = [file_source(field, file, file in pairing.further) for field, file in files]
        if path in tables.rows:
            given = fields_of_rows(tables.rows[path], classes)
            sources += _table_sources(given, {field for field, _ in files}, fields)
        samples.append(Sample(path, None if tables.labelled else label, sources))

    if masks := pairing.further - carried:
        _log.warning("masks that companions= does not name are passed over, such as %s", min(masks))
    if others := [path for path in walk.others if path not in carried]:
        _log.warning("%d passed over (not images), such as %s", len(others), others[0])
    if walk.hidden_folder_count:
        _log.warning("%d hidden folders passed over (see hidden=)", walk.hidden_folder_count)
    return samples
