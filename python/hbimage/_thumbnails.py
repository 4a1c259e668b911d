"""From a file to the thumbnail that hbthumb makes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union, cast, overload

import numpy as np

from . import _native
from ._options import LoadOptions, check_keywords, load_settings, sides
from ._pictures import Filter, coding_of
from ._preparation import ImageWarning
from ._sources import Source, about, input_of, named_error
from ._tensors import LibraryPixels
from ._workers import Schedule, worker_for

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

ThumbnailSize = Union[int, str, tuple[int, int]]

_FITS = ("inside", "cover", "pad", "stretch")  # as hbi_fit
_MIDDLE = (0.5, 0.5)
_ONLY_FOR_FILES = ("quality", "progressive", "lossless", "keep")


class ThumbnailOptions(TypedDict, total=False):
    fit: Literal["inside", "cover", "pad", "stretch"]
    gravity: str | None
    focus: tuple[float, float] | None
    enlarge: bool
    background: str | None
    filter: Filter | None
    exact: bool
    linear: bool
    use_preview: bool
    rotate: bool
    icc: Literal["convert", "keep", "ignore"] | None
    keep_16_bits: bool
    quality: int | None
    progressive: bool
    lossless: bool
    keep: str | Iterable[str] | None
    salvage: bool
    max_pixels: int | None
    max_memory: int | None
    max_scans: int | None
    schedule: Schedule
    threads: int


_OPTION_NAMES = frozenset([*ThumbnailOptions.__annotations__, "format"])
_AS_IN_LOAD = _OPTION_NAMES.intersection(LoadOptions.__annotations__) - {"fit"}


def _has_clear_padding(options: ThumbnailOptions) -> bool:
    return str(options.get("background")).lower() == "transparent"


def _focus_of(options: ThumbnailOptions) -> tuple[float, float]:
    focus = options.get("focus")
    if focus is None:
        return _MIDDLE
    if options.get("gravity") is not None:
        raise ValueError("give either gravity= or focus=")
    try:
        right, down = focus
        is_inside = 0 <= right <= 1 and 0 <= down <= 1
    except (TypeError, ValueError):
        raise TypeError(f"focus must be two numbers, as in (0.3, 0.2), not {focus!r}") from None
    if not is_inside:
        raise ValueError(f"focus goes from (0, 0) at the top left to (1, 1), not {focus!r}")
    return right, down


def _framing_of(size: ThumbnailSize, options: ThumbnailOptions) -> _native.Framing:
    fit = options.get("fit", "inside")
    if fit not in _FITS:
        raise ValueError(f"fit can be 'inside', 'cover', 'pad' or 'stretch', not {fit!r}")
    if fit not in ("cover", "pad") and (options.get("gravity") or options.get("focus") is not None):
        raise ValueError("gravity= and focus= need fit='cover' or fit='pad'")
    if size is None:
        raise TypeError("a thumbnail needs a size, not None")
    return (
        size if isinstance(size, str) else "{}x{}".format(*sides(size, "the size")),
        _FITS.index(fit),
        options.get("enlarge", False),
        options.get("gravity"),
        _focus_of(options),
        _has_clear_padding(options),
        options.get("use_preview", False),
    )


def _settings_of(options: ThumbnailOptions) -> _native.LoadSettings:
    """Samples have neither a profile nor alpha, so those two values go to the library apart."""
    shared = {name: value for name, value in options.items() if name in _AS_IN_LOAD}
    if options.get("icc") not in (None, "convert", "keep", "ignore"):
        raise ValueError(f"icc can be 'convert', 'keep' or 'ignore', not {options['icc']!r}")
    if options.get("icc") == "keep":
        del shared["icc"]
    if _has_clear_padding(options):
        del shared["background"]
    return load_settings(None, None, None, None, cast("LoadOptions", shared))


def _check_fit_for_pixels(options: ThumbnailOptions) -> None:
    for name in _ONLY_FOR_FILES:
        if options.get(name):
            raise ValueError(f"{name}= is for a file's bytes, so give format=")
    if options.get("icc") == "keep":
        raise ValueError("an array has no place for a profile, so give format=, or icc='ignore'")


def _kinds_to_keep(options: ThumbnailOptions) -> str:
    kinds = options.get("keep") or ""
    if not isinstance(kinds, Iterable):
        raise TypeError(f"keep names kinds of metadata, as in 'copyright,exif', not {kinds!r}")
    return kinds if isinstance(kinds, str) else ",".join(kinds)


def _make(
    source: Source, size: ThumbnailSize, format: str | None, options: ThumbnailOptions
) -> tuple[Any, _native.Findings]:
    framing, settings = _framing_of(size, options), _settings_of(options)
    worker = worker_for(options.get("schedule", "auto"), options.get("threads", 1))
    input = input_of(source, options.get("max_memory") or _native.USUAL_MAX_MEMORY)
    try:
        if format is None:
            is_deep = options.get("keep_16_bits", False)
            pixels, findings = _native.thumbnail_pixels(worker, settings, input, framing, is_deep)
            return np.asarray(LibraryPixels(*pixels)), findings
        switches = options.get("progressive", False), options.get("lossless", False)
        coding = coding_of(format, options.get("quality"), *switches)
        keeping = _kinds_to_keep(options), options.get("icc") == "keep"
        return _native.thumbnail_file(worker, settings, input, framing, coding, *keeping)
    except _native.BadImageError as error:
        raise named_error(source, error) from None


@overload
def thumbnail(
    source: Source,
    size: ThumbnailSize = ...,
    *,
    format: None = ...,
    **options: Unpack[ThumbnailOptions],
) -> NDArray[Any]: ...


@overload
def thumbnail(
    source: Source, size: ThumbnailSize = ..., *, format: str, **options: Unpack[ThumbnailOptions]
) -> bytes: ...


def thumbnail(
    source: Source,
    size: ThumbnailSize = 256,
    *,
    format: str | None = None,
    **options: Unpack[ThumbnailOptions],
) -> Any:
    """Makes hbthumb's thumbnail of a path, bytes or a binary file object.

    `size` is a side, (width, height), or a text as for hbthumb, such as "400x300" or "400x". The
    options are named after hbthumb's.

    The result is an 8-bit array, upright, in sRGB and with any alpha. With `format` it is the bytes
    of the file that hbthumb would write. Whatever is wrong with the source's contents is a
    BadImageError, and anything odd about them is an ImageWarning.
    """
    check_keywords({**options, "format": format}, _OPTION_NAMES)
    if format is None:
        _check_fit_for_pixels(options)
    result, (_, _, notes) = _make(source, size, format, options)
    if notes:
        warnings.warn(about(source, notes.decode(errors="replace")), ImageWarning, stacklevel=2)
    return result
