"""Which files of a folder make one sample, by the rules of apps/batch/pairing.c."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

USUAL_COMPANIONS = ("txt", "json", "cls", "caption")

_FURTHER = re.compile(r"(.+)\.[a-z][a-z_-]*[0-9]{0,2}\.(?i:jpe?g|jpe|jfif|png|webp)", re.DOTALL)

_Stem = tuple[Path, str]


def _stems_of(path: Path) -> Iterator[_Stem]:
    """From the longest."""
    name = path.name
    while (dot := name.rfind(".")) > 0:
        name = name[:dot]
        yield path.parent, name


class Pairing:
    """`companions` has, for each first picture, the path of each of its fields."""

    def __init__(self, pictures: list[Path], others: Iterable[Path], fields: Collection[str]):
        self._fields, self._others = fields, set(others)
        self._stems = {(path.parent, path.stem) for path in pictures}
        self.further = set(filter(self._is_further, pictures))
        self.companions: dict[Path, list[tuple[str, Path]]] = {
            path: [] for path in pictures if path not in self.further
        }
        self._by_stem: dict[_Stem, list[Path]] = defaultdict(list)
        for path in self.companions:
            self._by_stem[path.parent, path.stem].append(path)
        self.carried = {path for path in sorted(self.further | self._others) if self._attach(path)}

    def _is_further(self, path: Path) -> bool:
        match = _FURTHER.fullmatch(path.name)
        return match is not None and (path.parent, match[1]) in self._stems

    def _attach(self, path: Path) -> bool:
        stem = next((stem for stem in _stems_of(path) if stem in self._by_stem), None)
        if stem is None:
            return False
        owners, field = self._by_stem[stem], path.name[len(stem[1]) + 1 :]
        extension = path.suffix[1:]
        named = [owner for owner in owners if owner.name == path.stem]
        if path in self.further:
            is_wanted = True
        elif named:  # "q.jpg.txt" has the field txt, unless a "q.txt" has that already
            owners, is_wanted = named, extension.lower() in self._fields
            if path.with_name(f"{stem[1]}.{extension}") not in self._others:
                field = extension
        else:
            is_of_further = (path.parent, path.stem) in self._stems
            is_wanted = (extension if is_of_further else field).lower() in self._fields
            is_wanted = is_wanted or field.lower() in self._fields
        for owner in owners if is_wanted else []:
            self.companions[owner].append((field.lower(), path))
        return is_wanted
