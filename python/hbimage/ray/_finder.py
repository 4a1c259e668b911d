"""The tars or parquet files that paths stand for, on any file system.

Ray's own listing would drop a class named "_background", and take the copies in "#snapshot".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import filterfalse
from pathlib import PurePosixPath
from typing import Any

from pyarrow.fs import FileInfo, FileSelector, FileSystem, FileType
from ray.data.datasource import DefaultFileMetadataProvider

from .. import _native
from ._output import MARKER


class Finder(DefaultFileMetadataProvider):  # type: ignore[misc]
    """Takes any file that is named, and those of a folder that `is_wanted`, in hbprep's order."""

    def __init__(
        self, given_count: int, is_wanted: Callable[[PurePosixPath], bool], kind: str
    ) -> None:
        self._given_count, self._is_wanted, self._kind = given_count, is_wanted, kind
        self._classes: dict[PurePosixPath, list[str]] = {}  # of each folder that was given
        self.count = 0

    def _walk(self, filesystem: FileSystem, folder: str) -> list[FileInfo]:
        root = PurePosixPath(folder)
        listed = filesystem.get_file_info(FileSelector(folder, recursive=True))
        entries = {PurePosixPath(it.path).relative_to(root): it for it in listed}
        outputs = {path.parent for path in entries if path.name == MARKER and path.parent.name}
        first_level = {it.name for it in entries if len(it.parts) == 1 and not entries[it].is_file}
        classes = first_level - {path.parts[0] for path in outputs}
        self._classes[root] = list(filterfalse(_native.is_hidden_folder, classes))
        return [
            entries[path]
            for path in sorted(filter(self._is_wanted, entries), key=lambda it: it.parts)
            if entries[path].is_file
            and outputs.isdisjoint(path.parents)
            and not any(map(_native.is_hidden_folder, path.parent.parts))
        ]

    def expand_paths(
        self, paths: list[str], filesystem: FileSystem, *arguments: Any, **keywords: Any
    ) -> Iterator[tuple[str, int]]:
        if len(paths) < self._given_count:  # Ray logs such a path, and goes on without it
            raise ValueError("no file system is known for one of the paths; give filesystem=")
        with ThreadPoolExecutor() as pool:
            entries = list(pool.map(filesystem.get_file_info, paths))
        sizes: dict[str, int] = {}
        for path, entry in zip(paths, entries):
            if entry.type == FileType.NotFound:
                raise FileNotFoundError(f"{path} does not exist")
            files = [entry] if entry.is_file else self._walk(filesystem, path)
            sizes |= {it.path: it.size for it in files}
        if not sizes:
            raise FileNotFoundError(f"there are no {self._kind} files in {paths}")
        self.count = len(sizes)
        return iter(sizes.items())

    def place_of(self, name: str) -> tuple[PurePosixPath, list[str]]:
        """A file's path below the folder that was given, and the folders that may be classes."""
        path = PurePosixPath(name)
        root = next((it for it in path.parents if it in self._classes), path.parent)
        return path.relative_to(root), self._classes.get(root, [])
