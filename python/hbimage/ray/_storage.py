"""A folder on any file system that Ray takes."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

import pyarrow as pa
import pyarrow.fs

# Ray has no public name for the way in which its readers and writers understand a location.
from ray.data.datasource.path_util import _resolve_paths_and_filesystem

Location = Union[str, "os.PathLike[str]"]


def absolute(location: Location, filesystem: Any) -> str:
    """Workers do not share the driver's working folder."""
    name = os.fspath(location)
    return name if filesystem is not None or "://" in name else str(Path(name).absolute())


@dataclass(frozen=True)
class Folder:
    filesystem: pyarrow.fs.FileSystem
    path: str

    @staticmethod
    def at(location: Location, filesystem: Any) -> Folder:
        name = absolute(location, filesystem)
        if filesystem is None and name.startswith("/"):  # Ray would parse it as a URI
            return Folder(pyarrow.fs.LocalFileSystem(), name)
        paths, resolved = _resolve_paths_and_filesystem(name, filesystem)
        if not paths:
            raise ValueError(f"no file system is known for {name}; give filesystem=")
        return Folder(resolved, paths[0].rstrip("/"))

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}"

    def subfolder(self, name: str) -> Folder:
        return Folder(self.filesystem, self.path_of(name))

    def make(self) -> None:
        self.filesystem.create_dir(self.path)

    def names(self) -> list[str]:
        selector = pyarrow.fs.FileSelector(self.path, allow_not_found=True)
        return sorted(entry.base_name for entry in self.filesystem.get_file_info(selector))

    def has(self, name: str) -> bool:
        kind = self.filesystem.get_file_info(self.path_of(name)).type
        return bool(kind != pyarrow.fs.FileType.NotFound)

    def open(self, name: str) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path_of(name))

    def write(self, name: str, parts: Iterable[bytes]) -> str:
        """Returns the file's digest. It is not atomic, so the name should be a new one."""
        digest = hashlib.sha256()
        with self.filesystem.open_output_stream(self.path_of(name), None, 1 << 20) as file:
            for part in parts:
                digest.update(part)
                file.write(part)
        if isinstance(self.filesystem, pyarrow.fs.LocalFileSystem):
            with Path(self.path_of(name)).open("rb") as written:
                os.fsync(written)
        return digest.hexdigest()

    def digest_of(self, name: str) -> str:
        digest = hashlib.sha256()
        with self.open(name) as file:
            while part := file.read(1 << 20):
                digest.update(part)
        return digest.hexdigest()

    def move(self, name: str, folder: Folder, new_name: str) -> None:
        self.filesystem.move(self.path_of(name), folder.path_of(new_name))

    def remove(self, name: str) -> None:
        self.filesystem.delete_file(self.path_of(name))

    def remove_all(self) -> None:
        self.filesystem.delete_dir(self.path)
