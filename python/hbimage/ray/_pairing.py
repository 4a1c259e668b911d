"""Which files of a folder make one sample, by the rules of apps/hbprep/samples/pairing.c."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

USUAL_COMPANIONS = ("txt", "json", "cls", "caption")

_PICTURE_FIELD = re.compile(r"[^.]+\.(?i:jpe?g|jpe|jfif|png|webp)")
_WORD = re.compile(r"[a-z][a-z_-]*[0-9]{0,2}")
_MASK_WORDS = {
    *("seg", "segmentation", "mask", "masks", "label", "labels"),
    *("semantic", "instance", "instances", "panoptic", "depth"),
}

_Stem = tuple[Path, str]


def names_a_mask(field: str) -> bool:
    return not _MASK_WORDS.isdisjoint(re.findall("[a-z]+", field.lower()))


def _is_png(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _stems_of(path: Path) -> Iterator[_Stem]:
    """From the longest."""
    name = path.name
    while (dot := name.rfind(".")) > 0:
        name = name[:dot]
        yield path.parent, name


class Pairing:
    """`companions` has, for each first picture, the path of each of its fields.

    `chosen` are the fields that the user named, if any. `in_tables` are the pictures with a row.
    """

    def __init__(
        self,
        pictures: list[Path],
        others: Iterable[Path],
        chosen: Collection[str] | None,
        in_tables: Collection[Path],
    ):
        self._fields = USUAL_COMPANIONS if chosen is None else chosen
        self._is_chosen, self._others, self._in_tables = chosen is not None, set(others), in_tables
        self._stems = {(path.parent, path.stem) for path in pictures}
        self._photo_stems = {
            (path.parent, path.stem)
            for path in pictures
            if not _is_png(path) and _PICTURE_FIELD.fullmatch(f"a{path.suffix}")
        }
        texts = {f".{field}" for field in ("txt", "caption", "cls") if field in self._fields}
        self._described = {
            (it.parent, it.stem) for it in self._others if it.suffix.lower() in texts
        }
        self.further = set(filter(self._is_further, pictures))
        self.companions: dict[Path, list[tuple[str, Path]]] = {
            path: [] for path in pictures if path not in self.further
        }
        self._by_stem: dict[_Stem, list[Path]] = defaultdict(list)
        for path in self.companions:
            self._by_stem[path.parent, path.stem].append(path)
        self.carried = {path for path in sorted(self.further | self._others) if self._attach(path)}

    def _is_further(self, path: Path) -> bool:
        stem, _, word = path.stem.rpartition(".")
        field = word + path.suffix
        if (path.parent, stem) not in self._stems or not _PICTURE_FIELD.fullmatch(field):
            return False
        names = (path.parent, path.stem), (path.parent, path.name)
        if path in self._in_tables or not self._described.isdisjoint(names):
            return False
        if field.lower() in self._fields:
            return True
        # A copy, such as "a.flip.jpg", would have the format of its original.
        is_odd_png = _is_png(path) and (path.parent, stem) in self._photo_stems
        is_field = names_a_mask(word) or (is_odd_png and not self._is_chosen)
        return is_field and _WORD.fullmatch(word) is not None

    def _attach(self, path: Path) -> bool:
        stem = next((stem for stem in _stems_of(path) if stem in self._by_stem), None)
        if stem is None:
            return False
        owners, field = self._by_stem[stem], path.name[len(stem[1]) + 1 :]
        extension = path.suffix[1:]
        named = [owner for owner in owners if owner.name == path.stem]
        if path in self.further:
            is_wanted = not self._is_chosen or field.lower() in self._fields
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
