"""The samples of a folder or a tar, as hbprep finds them.

apps/hbprep/sample_list.c describes the records. hbprep runs in a process of its own, since it exits
when its memory runs out.
"""

from __future__ import annotations

import logging
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pyarrow as pa

from .. import _native
from ._columns import PROBLEM, SIDECAR_LIST, SOURCES, Sidecar

_HBPREP = Path(_native.__file__).parent / "bin" / "hbprep"
_BAD_USAGE = 2
_log = logging.getLogger("hbimage")


@dataclass
class ListedSample:
    path: bytes
    problem: str | None
    label: int | None
    class_name: str | None
    role: str | None
    contents: bytes
    sidecars: list[Sidecar] = field(default_factory=list)


def _text(value: bytes) -> str:
    return value.decode(errors="backslashreplace")


def _records_in(stream: IO[bytes]) -> Iterator[tuple[bytes, list[bytes]]]:
    for line in stream:
        if line.endswith(b"\n"):  # or else hbprep has died, which its status will show
            kind, *sizes = line.split()
            yield kind, [stream.read(int(size)) for size in sizes]


class Listing:
    """Iterating runs hbprep. The `classes` are known once it has given a sample.

    `disguise` is a start of paths, and what messages should show in its place.
    """

    def __init__(
        self, options: Sequence[str], path: Path, disguise: tuple[bytes, bytes] = (b"", b"")
    ) -> None:
        self._command = [str(_HBPREP), "--list-samples", *options, str(path)]
        self._disguise = disguise
        self.classes: list[str] = []

    def _shown(self, text: bytes) -> bytes:
        return text.replace(*self._disguise)

    def _records(self) -> Iterator[tuple[bytes, list[bytes]]]:
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(self._command, stdout=subprocess.PIPE, stderr=errors) as hbprep:
                assert hbprep.stdout
                yield from _records_in(hbprep.stdout)
            errors.seek(0)
            messages = _text(self._shown(errors.read())).strip()
        if hbprep.returncode == _BAD_USAGE:
            raise ValueError(messages)
        if hbprep.returncode != 0:
            raise RuntimeError(f"hbprep ended with status {hbprep.returncode}: {messages}")
        for line in messages.splitlines():
            _log.warning("%s", line)

    def _sample_of(self, values: list[bytes]) -> ListedSample:
        path, problem, label, class_name, role, contents = values
        return ListedSample(
            self._shown(path),
            _text(self._shown(problem)) or None,
            int(label) if label else None,
            _text(class_name) or None,
            _text(role) or None,
            contents,
        )

    def __iter__(self) -> Iterator[ListedSample]:
        sample = None
        for kind, values in self._records():
            if kind == b"class":
                self.classes.append(_text(values[0]))
            elif kind == b"sample":
                if sample:
                    yield sample
                sample = self._sample_of(values)
            elif sample:
                name, path, contents = values
                sample.sidecars.append(
                    Sidecar(
                        field=_text(name.lower()),
                        path=path or None,
                        contents=None if path else contents,
                        is_picture=kind == b"picture",
                    )
                )
        if sample:
            yield sample


def options_for_folder(companions: Iterable[str] | None, hidden: bool) -> list[str]:
    options = ["folder", *["--hidden"] * hidden]
    if companions is None:
        return options
    names = companions if isinstance(companions, str) else ",".join(companions)
    return [*options, "--companions", names or "none"]


def columns_of(samples: Sequence[ListedSample]) -> dict[str, pa.Array]:
    return {
        "path": pa.array([it.path for it in samples], pa.binary()),
        "cls": pa.array([it.label for it in samples], pa.int64()),
        SOURCES: pa.array([it.sidecars for it in samples], SIDECAR_LIST),
        PROBLEM: pa.array([it.problem for it in samples], pa.string()),
    }
