"""The arguments of `load`: their defaults, their checks, and the settings that they come to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, Union

import numpy as np

from . import _native
from ._arrays import size_of
from ._pictures import Filter, Levels, for_each_colour
from ._pillow import pillow_release
from ._workers import Schedule

Size = Union[int, tuple[int, int], None]

_DEFAULT = -1  # leaves a number or a switch to the library
_NO_SIZE = (0, 0)
_PROFILE_USES = {None: _DEFAULT, "convert": 0, "ignore": 2}  # as hbi_profile_use


class Unasked(int):
    """A default size, which unlike one that the caller gave never leads to padding."""


USUAL_RESIZE, USUAL_CROP = Unasked(256), Unasked(224)


class LoadOptions(TypedDict, total=False):
    filter: Filter | None
    pillow: str | None
    fit: Literal["inside", "pad"] | None
    shrink_only: bool
    buckets: Sequence[tuple[int, int]] | None
    mask: bool
    ignore_index: int | None
    rotate: bool | None
    icc: Literal["convert", "ignore"] | None
    exact: bool | None
    linear: bool
    background: str | None
    salvage: bool
    max_pixels: int | None
    max_memory: int | None
    max_scans: int | None
    schedule: Schedule
    threads: int


_OPTION_NAMES = frozenset(LoadOptions.__annotations__)
# The extension would refuse another type too, but could not name the option.
_TEXTS = ("background", "filter", "format", "gravity")
_NUMBERS = ("ignore_index", "max_memory", "max_pixels", "max_scans", "quality")


def _is_one_number(size: Size) -> bool:
    return isinstance(size, (int, np.integer))


def sides(size: Size, name: str) -> tuple[int, int]:
    if size is None:
        return _NO_SIZE
    return size_of((size, size) if _is_one_number(size) else size, name)


def _limit(value: int | None, name: str) -> int:
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return _DEFAULT if value is None else value


def _switch(value: bool | None) -> int:
    return _DEFAULT if value is None else bool(value)


def check_keywords(options: Mapping[str, object], known: frozenset[str]) -> None:
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"there is no option {name!r}")
        if name in _TEXTS and not (value is None or isinstance(value, str)):
            raise TypeError(f"{name} must be a str, not {value!r}")
        if name in _NUMBERS and not (value is None or hasattr(value, "__index__")):
            raise TypeError(f"{name} must be a whole number, not {value!r}")


def _check_options(like: str | None, options: LoadOptions) -> None:
    check_keywords(options, _OPTION_NAMES)
    if options.get("icc") not in _PROFILE_USES:
        raise ValueError(f"icc can be 'convert' or 'ignore', not {options['icc']!r}")
    if options.get("linear") and (like or options.get("mask")):
        raise ValueError("linear light goes with neither a likeness nor a mask")
    if options.get("background") is not None and (like or options.get("mask")):
        raise ValueError("background= needs like=None and no mask; the others pad with 0")
    if options.get("mask") and options.get("filter") not in (None, "nearest"):
        raise ValueError("a mask takes the nearest pixel, so give no other filter=")
    if options.get("mask") and options.get("icc") == "convert":
        raise ValueError("a mask keeps its stored values, so icc= cannot be 'convert'")
    if options.get("ignore_index") is not None and not options.get("mask"):
        raise ValueError("ignore_index= pads a mask, so it needs mask=True")


def _check_size_rules(resize: Size, crop: Size, options: LoadOptions) -> None:
    fit = options.get("fit")
    if fit not in (None, "inside", "pad"):
        raise ValueError(f"fit can be 'inside' or 'pad', not {fit!r}")
    if resize is None and (fit or options.get("shrink_only")):
        raise ValueError(f"{'fit' if fit else 'shrink_only'}= says how to resize, so give resize=")
    if fit == "pad" and crop is not None:
        raise ValueError("fit='pad' gives the size of resize=, so give no crop=")


def without_defaults(size: Size) -> Size:
    return None if isinstance(size, Unasked) else size


def check_usual_crop(crop: Size, size: tuple[int, int]) -> None:
    if isinstance(crop, Unasked) and min(size) < crop:
        raise ValueError(
            f"the default crop of {crop} would pad a picture whose short side is {min(size)}; give "
            f"crop=None or crop={min(size)}, or crop={crop} to pad it"
        )


def check_usual_resize(resize: int, crop: Size, original: tuple[int, int]) -> None:
    width, height = (side * resize // min(original) for side in original)
    crop_width, crop_height = sides(crop, "crop")
    if crop_width > width or crop_height > height:
        raise ValueError(
            f"the default resize to {resize} leaves {width} x {height}, which the crop would pad; "
            f"give a larger resize= or resize=None, or resize={resize} to pad it"
        )


def check_room_for_crop(crop: Size, box: tuple[int, int]) -> None:
    if any(kept > side for kept, side in zip(sides(crop, "crop"), box)):
        raise ValueError(
            f"the crop would pad a box of {box[0]} x {box[1]}; give a resize=, or resize=None to "
            "pad it"
        )


def _size_rules(resize: Size, crop: Size, options: LoadOptions) -> _native.SizeRules:
    _check_size_rules(resize, crop, options)
    size, fit, buckets = sides(resize, "resize"), options.get("fit"), options.get("buckets")
    if resize is not None:
        check_usual_crop(crop, size)
    is_short_side = not fit and _is_one_number(resize)
    return (
        size[0] if is_short_side else 0,
        _NO_SIZE if fit or is_short_side else size,
        size if fit else _NO_SIZE,
        [] if buckets is None else [size_of(bucket, "a bucket") for bucket in buckets],
        size if fit == "pad" else sides(crop, "crop"),
        options.get("shrink_only", False),
    )


def _pixel_rules(like: str | None, options: LoadOptions) -> _native.PixelRules:
    return (
        like,
        pillow_release(options.get("pillow"), like),
        options.get("mask", False),
        options.get("ignore_index") or 0,
        options.get("filter"),
        options.get("background"),
        _PROFILE_USES[options.get("icc")],
        _switch(options.get("rotate")),
        _switch(options.get("exact")),
        options.get("linear", False),
        options.get("salvage", False),
        _limit(options.get("max_pixels"), "max_pixels"),
        _limit(options.get("max_memory"), "max_memory"),
        _limit(options.get("max_scans"), "max_scans"),
    )


def levels_of(mean: Levels | None, std: Levels | None) -> _native.Levels | None:
    if mean is None and std is None:
        return None
    return (
        for_each_colour(0 if mean is None else mean, "mean"),
        for_each_colour(1 if std is None else std, "std"),
    )


def load_settings(
    resize: Size, crop: Size, like: str | None, levels: _native.Levels | None, options: LoadOptions
) -> _native.LoadSettings:
    _check_options(like, options)
    if levels and options.get("mask"):
        raise ValueError("a mask keeps its stored values, so it takes no mean= or std=")
    return _native.new_load_settings(
        _size_rules(resize, crop, options), _pixel_rules(like, options), levels
    )
