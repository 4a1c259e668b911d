"""Calls on pictures in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, Union, cast

import numpy as np

from . import _native
from ._arrays import Array, empty_beside, host_picture, picture_like, picture_of, size_of
from ._device import DeviceArray
from ._pillow import pillow_release
from ._workers import Schedule, worker_for

Filter = Literal["lanczos3", "bicubic", "bilinear", "box", "nearest"]
Likeness = Literal["pillow", "torchvision", "transformers"]
Levels = Union[float, Sequence[float]]

_UNSET_QUALITY = 0  # as HBI_UNSET_QUALITY


def resize(
    array: Array,
    size: tuple[int, int],
    filter: Filter = "lanczos3",
    like: Likeness | None = None,
    *,
    pillow: str | None = None,
    schedule: Schedule = "auto",
    threads: int = 1,
) -> Array:
    """Resizes to `size`, which is (width, height). The last of 2 or 4 channels is alpha.

    With any likeness the result has the bytes of Pillow's `Image.resize`, in the release that
    `pillow` names, such as "13.0", or else in the one that is installed.
    """
    if not isinstance(filter, str):  # such as Pillow's Image.BICUBIC
        raise TypeError(f"filter must be a name such as 'bicubic', not {filter!r}")
    worker = worker_for(schedule, threads)
    source = picture_of(array)
    # The library looks for faint areas in the result, and can do that only on the host.
    by_host = source.on_device and not like and source.channels % 2 == 0 and not source.is_16_bit
    model = source._replace(on_device=False) if by_host else source
    target = picture_like(model, *size_of(size, "the size"))
    _native.resize(worker, source, target, filter, like, pillow_release(pillow, like))
    return cast("Array", DeviceArray.from_numpy(target.array) if by_host else target.array)


def gaussian_blur(
    array: Array, sigma: float, *, schedule: Schedule = "auto", threads: int = 1
) -> Array:
    """Blurs by `sigma` pixels, from 0 to 1000. Edges are repeated."""
    worker = worker_for(schedule, threads)
    source = picture_of(array)
    target = picture_like(source, source.width, source.height)
    _native.gaussian_blur(worker, source, target, sigma)
    return cast("Array", target.array)


def for_each_colour(numbers: Levels, name: str) -> tuple[float, ...]:
    given = numbers if isinstance(numbers, tuple) else tuple(np.ravel(numbers).tolist())
    if len(given) not in (1, 3):
        raise ValueError(f"{name} must be one number, or three: red, green and blue")
    return given if len(given) == 3 else given * 3


def normalise(
    array: Array,
    mean: Levels = (0, 0, 0),
    std: Levels = (1, 1, 1),
    *,
    schedule: Schedule = "auto",
    threads: int = 1,
) -> Array:
    """Gives (level / 255 - mean) / std of 8-bit RGB, as float32 of 3 x height x width."""
    worker = worker_for(schedule, threads)
    levels = for_each_colour(mean, "mean"), for_each_colour(std, "std")
    source = picture_of(array)
    planes, address = empty_beside(source, (3, source.height, source.width), np.float32)
    _native.normalise(worker, source, address, *levels)
    return cast("Array", planes)


def coding_of(
    format: str, quality: int | None, progressive: bool, lossless: bool
) -> _native.Coding:
    if quality is not None and not 1 <= quality <= 100:
        raise ValueError(f"a quality of {quality} is outside 1 to 100")
    if lossless and quality is not None:
        raise ValueError("a lossless file has no quality, so give either quality= or lossless=")
    return format, quality or _UNSET_QUALITY, progressive, lossless


def encode(
    array: Any,
    format: str = "jpg",
    quality: int | None = None,
    *,
    progressive: bool = False,
    lossless: bool = False,
    schedule: Schedule = "auto",
    threads: int = 1,
) -> bytes:
    """Makes a jpg, png, webp, avif, bmp or tga file, on one thread of the host on any schedule."""
    worker_for(schedule, threads)
    return _native.encode(host_picture(array), coding_of(format, quality, progressive, lossless))
