"""From the sources that callers give to the inputs that the library reads."""

from __future__ import annotations

import io
import mmap
import os
import re
import stat
from collections.abc import Coroutine
from typing import Any, NamedTuple, Protocol, Union

import numpy as np

from . import _native


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


Source = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview, BinaryFile]


class FilePath(NamedTuple):
    """A file that the library opens itself."""

    name: bytes


class Span(NamedTuple):
    """A file's contents in memory, and the object that keeps them there."""

    address: int
    size: int
    owner: Any


Input = Union[bytes, FilePath, Span]

_MOST_READ_AT_ONCE = 1 << 20


def is_path(source: object) -> bool:
    return isinstance(source, (str, os.PathLike))


def about(source: Source, message: str) -> str:
    """The library names no input, and names options as the apps have them."""
    message = re.sub(r"--(salvage|max-[a-z]+)", lambda it: it[1].replace("-", "_") + "=", message)
    path = source if is_path(source) else getattr(source, "name", None)
    if not isinstance(path, (str, os.PathLike)):
        return message
    name = os.fsdecode(path)
    return f"{name if name.isprintable() else repr(name)}: {message}"


def named_error(source: Source, error: Exception) -> Exception:
    """The same error of the library, with the source's name if it has one."""
    return type(error)(about(source, str(error)))


def read_some(file: BinaryFile, size: int) -> bytes:
    try:
        piece: bytes | str | Coroutine[Any, Any, bytes] | None = file.read(size)
    except UnicodeDecodeError:
        piece = ""
    if isinstance(piece, str):
        raise TypeError("a file object must be binary, so open it with the mode 'rb'")
    if isinstance(piece, Coroutine):  # as from Starlette's UploadFile
        piece.close()
        raise TypeError("a file object cannot be asynchronous, so give `await file.read()`")
    if piece is None:
        raise BlockingIOError(about(file, "a file object must wait for its data"))
    return piece


def _check_format(file: BinaryFile, start: bytes) -> None:
    try:
        _native.check_format(start)
    except _native.BadImageError as error:
        raise named_error(file, error) from None


def read_to_end(file: BinaryFile, max_memory: int, start: bytes = b"") -> bytes:
    """Reads in pieces, since a stream may give less than it has, be a film, or never end."""
    pieces, size = [start] if start else [], len(start)
    while piece := read_some(file, _MOST_READ_AT_ONCE):
        pieces.append(piece)
        if size < _MOST_READ_AT_ONCE <= size + len(piece):
            _check_format(file, b"".join(pieces))
        size += len(piece)
        if size > max_memory:
            message = f"the stream is longer than the limit of {max_memory} bytes (max_memory=)"
            raise _native.BadImageError(about(file, message))
    if not pieces:
        raise _native.BadImageError(about(file, "it is empty, or has been read to its end"))
    return b"".join(pieces)


def path_input(path: Any) -> FilePath:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(about(path, "a path cannot hold a null byte"))
    return FilePath(name)


def _input_of_path(path: str | os.PathLike[str], max_memory: int, most_read_ahead: int) -> Input:
    with io.FileIO(os.fspath(path)) as file:
        status = os.fstat(file.fileno())
        # A pipe may block for ever, and a fork waits for the library.
        if not stat.S_ISREG(status.st_mode):
            return read_to_end(file, max_memory)
        if status.st_size > most_read_ahead:
            return path_input(path)
        return file.readall()


def _input_of_buffer(buffer: Any) -> Input:
    try:
        view = memoryview(buffer)
    except TypeError:
        kind = type(buffer).__name__
        raise TypeError(
            f"give a path or a file's bytes or a binary file object, not {kind}"
        ) from None
    contents = np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)
    return Span(contents.ctypes.data, contents.size, contents)


def is_file_object(source: object) -> bool:
    """A memory map has `read` too, but is taken whole, as other buffers are."""
    return hasattr(source, "read") and not isinstance(source, (mmap.mmap, os.PathLike))


def input_of(source: Any, max_memory: int, most_read_ahead: int = _MOST_READ_AT_ONCE) -> Input:
    """The result can be read many times. A file object is read from its position to its end.

    A regular file of over `most_read_ahead` bytes is left to the library, which can refuse it by
    its header, or stream it.
    """
    if type(source) is bytes:
        return source
    if is_path(source):
        return _input_of_path(source, max_memory, most_read_ahead)
    if is_file_object(source):
        return read_to_end(source, max_memory)
    return _input_of_buffer(source)
