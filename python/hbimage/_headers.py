"""What a file's header says."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from . import _native
from ._options import load_settings
from ._sources import (
    BinaryFile,
    Input,
    Source,
    input_of,
    is_file_object,
    named_error,
    read_some,
    read_to_end,
)

_USUAL_HEADER_SIZE = 1 << 16
# The start of a file in any other format could give a wrong answer, as its parts lie in any order.
_HEADER_FIRST = ("jpg", "bmp", "pnm")
_ORIENTATION_LAST = ("png", "webp")


class Header(NamedTuple):
    width: int
    height: int
    channels: int
    format: str


@cache
def _settings(rotate: bool) -> _native.LoadSettings:
    """They have no limits, since a caller may probe in order to find what is too large."""
    return load_settings(
        None,
        None,
        None if rotate else "torchvision",
        None,
        {"rotate": rotate, "max_pixels": sys.maxsize, "max_memory": sys.maxsize},
    )


def header_of(source: Source, input: Input, settings: _native.LoadSettings) -> Header:
    try:
        return Header(*_native.probe(settings, input))
    except _native.BadImageError as error:
        raise named_error(source, error) from None


def _read_header(file: BinaryFile, rotate: bool) -> Header:
    start = read_some(file, _USUAL_HEADER_SIZE)
    with suppress(_native.BadImageError):
        header = Header(*_native.probe(_settings(rotate), start))
        if header.format in _HEADER_FIRST or (not rotate and header.format in _ORIENTATION_LAST):
            return header
    return header_of(file, read_to_end(file, _native.USUAL_MAX_MEMORY, start), _settings(rotate))


def _probe_file_object(file: Any, rotate: bool) -> Header:
    if not (hasattr(file, "seekable") and file.seekable()):
        return _read_header(file, rotate)
    position = file.tell()
    try:
        return _read_header(file, rotate)
    finally:
        file.seek(position)


def probe(source: Source, *, rotate: bool = True) -> Header:
    """Gives a picture's width, height, channels and format, which is its usual extension.

    The sides are upright, as `thumbnail` and a browser see them. With `rotate=False` they are as
    Pillow and `load` see them by default: as stored, except in a TIFF. It decodes no pixels, so
    they may yet prove to be damaged. A file object that can seek is left where it was.
    """
    if is_file_object(source):
        return _probe_file_object(source, rotate)
    input = input_of(source, _native.USUAL_MAX_MEMORY, most_read_ahead=0)
    return header_of(source, input, _settings(rotate))
