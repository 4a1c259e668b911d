"""The folder of a dataset, which gets all of its files or none, and loses none that are not ours.

A job works in a hidden folder, and moves its files out of that at the end. It first writes down
their names and digests. If it dies among the moves, the next job can so tell which files are only a
part of a dataset, and removes those.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable
from fnmatch import fnmatch
from typing import NamedTuple

from ._storage import Folder

_PARTS_OF_A_DATASET = ("*.tar", "manifest*.jsonl", "classes.txt", "images*.npy", "labels*.npy")
_WORK = ".hbimage-unfinished-shards"
_RECORD = "moving.json"
# As in apps/batch/inputs/output_folders.c.
MARKER, _MARKER_TEXT = ".hbimage-outputs", b"hbimage output folder, version 1\n"


class StagedFile(NamedTuple):
    name: str
    digest: str


class Output:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._work = folder, folder.subfolder(_WORK)
        self.pieces, self.staged = self._work.subfolder("pieces"), self._work.subfolder("staged")

    def _recorded(self) -> dict[str, str]:
        if not self._work.has(_RECORD):
            return {}
        with self._work.open(_RECORD) as file:
            return dict(json.loads(file.read()))

    def _check_files(self, recorded: dict[str, str]) -> list[str]:
        """Returns the parts of a dataset that are there, all of which are on record."""
        names = self._folder.names()
        found = [name for name in names if any(fnmatch(name, it) for it in _PARTS_OF_A_DATASET)]
        for name in found:
            if name not in recorded or recorded[name] != self._folder.digest_of(name):
                path = self._folder.path_of(name)
                raise FileExistsError(f"{path} is there already, and would mix with the new shards")
        return found

    def open(self) -> None:
        """Of an earlier job that did not finish, it keeps only the pieces."""
        for name in self._check_files(self._recorded()):
            self._folder.remove(name)
        if self._work.has(_RECORD):
            self._work.remove(_RECORD)
        if self.staged.names():
            self.staged.remove_all()
        # It may lie among the inputs, and no later job must take it for more of them.
        if not self._folder.names():
            self._folder.make()
            self._folder.write(MARKER, [_MARKER_TEXT])
        self.pieces.make()
        self.staged.make()

    def publish(self, files: dict[str, StagedFile]) -> None:
        """Gives each staged file the name that it has in `files`."""
        self._check_files({})
        record = json.dumps({name: file.digest for name, file in files.items()})
        self.staged.move(stage_file(self.staged, [record.encode()]).name, self._work, _RECORD)
        for name, file in files.items():
            self.staged.move(file.name, self._folder, name)
        self._work.remove(_RECORD)
        self._work.remove_all()


def stage_file(staged: Folder, parts: Iterable[bytes]) -> StagedFile:
    """The name is a new one, since a task that Ray has given up on may still be writing."""
    name = uuid.uuid4().hex
    return StagedFile(name, staged.write(name, parts))
