"""The images below a folder, found and ordered as the apps do it, so that keys agree."""

from __future__ import annotations

import os
from pathlib import Path

from .. import _native

OWN_FILE_PREFIX = ".hbimage-"
_MARKER_HEADING = b"hbimage output folder, version 1\n"

# As in apps/common/hidden_folders.c.
_SYSTEM_FOLDERS = {
    *("__macosx", "network trash folder", "temporary items"),
    *("$recycle.bin", "recycler", "system volume information"),
    *("@eadir", "@tmp", "#recycle", "#snapshot"),
    *("@recycle", "@recently-snapshot", "@__thumb"),
    *("~snapshot", "lost+found", "__pycache__"),
}

_Identity = tuple[int, int]


def _start_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def is_named_like_image(name: str) -> bool:
    is_macos_metadata = name.startswith("._")
    return not is_macos_metadata and _native.is_named_like_image(os.fsencode(name))


def _is_image(path: Path) -> bool:
    if is_named_like_image(path.name):
        return True
    return _native.starts_like_image(_start_of(path, _native.SIGNATURE_SIZE))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def _holds_outputs(folder: Path) -> bool:
    marker = folder / f"{OWN_FILE_PREFIX}outputs"
    try:
        return marker.is_file() and _start_of(marker, len(_MARKER_HEADING)) == _MARKER_HEADING
    except OSError:
        return False


def _identity(folder: Path) -> _Identity:
    status = folder.stat()
    return status.st_dev, status.st_ino


class Walk:
    """`images` has each one's path and label, the number of its first-level folder.

    It includes what cannot be read, and `unreadable` says which. `others` are the other files.
    """

    def __init__(self, root: Path, hidden: bool = False) -> None:
        self.others: list[Path] = []
        self.unreadable: set[Path] = set()
        self.hidden_folder_count = 0
        self._walks_hidden = hidden
        self.images: list[tuple[Path, int | None]] = []
        self._class_count = self._output_count = 0
        self._link_targets: set[_Identity] = set()
        self._above = [_identity(root)]
        self._visit_folder(root, behind_link=False)

    def _add(self, path: Path) -> None:
        self.images.append((path, self._class_count - 1 if len(self._above) > 1 else None))

    def _visit_folder(self, path: Path, behind_link: bool) -> None:
        with os.scandir(path) as listing:
            entries = [entry for entry in listing if not entry.name.startswith(OWN_FILE_PREFIX)]
        for entry in sorted(entries, key=lambda entry: os.fsencode(entry.name)):
            try:
                self._visit_entry(entry, behind_link)
            except OSError:  # it may be an image or a folder of them, so its row must fail
                self._add(path / entry.name)
                self.unreadable.add(path / entry.name)

    def _visit_entry(self, entry: os.DirEntry[str], behind_link: bool) -> None:
        path = Path(entry.path)
        if entry.is_dir():
            self._visit_subfolder(path, behind_link)
        elif not entry.is_file():
            entry.stat()  # raises for a broken link, but not for a pipe or a device
        elif _is_image(path):
            self._add(path)
        else:
            self.others.append(path)

    def _visit_subfolder(self, path: Path, behind_link: bool) -> None:
        """A link behind a link is followed only to somewhere new, or paths would be countless."""
        identity, is_link = _identity(path), path.is_symlink()
        if identity in self._above or (is_link and behind_link and identity in self._link_targets):
            return
        if is_link:
            self._link_targets.add(identity)
        if _holds_outputs(path):
            self._output_count += 1
        elif _is_hidden(path.name) and not self._walks_hidden:
            self.hidden_folder_count += 1
        elif len(self._above) == 1:
            self._visit_class(path, identity, behind_link or is_link)
        else:
            self._enter(path, identity, behind_link or is_link)

    def _visit_class(self, path: Path, identity: _Identity, behind_link: bool) -> None:
        """A folder that only leads to outputs is no class."""
        images, outputs = len(self.images), self._output_count
        self._class_count += 1
        self._enter(path, identity, behind_link)
        self._class_count -= len(self.images) == images and self._output_count > outputs

    def _enter(self, path: Path, identity: _Identity, behind_link: bool) -> None:
        self._above.append(identity)
        try:
            self._visit_folder(path, behind_link)
        finally:
            self._above.pop()
