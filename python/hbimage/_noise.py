"""Measuring a picture's noise, and removing it."""

from __future__ import annotations

import math
from typing import Any, cast

from . import _native
from ._arrays import Array, Picture, picture_like, picture_of
from ._workers import Schedule, worker_for


class Noise(float):
    """Measured noise. As a number it is the sigma, in 8-bit levels, of white noise that is like it.

    `denoise` takes it in place of a sigma, and then uses all that was measured. `luma` and `chroma`
    are deviations in 8-bit levels, and `grain` is a size in pixels. `Noise(sigma)` is white noise.

    Arithmetic on it gives a plain float, which stands for white noise. To remove more or less of
    what was measured, give `denoise` a `strength`.
    """

    luma: float
    chroma: float
    grain: float
    _measured: bytes | None = None  # an hbi_noise

    def __init__(self, _sigma: float = 0, /) -> None:
        # White noise has a third of its variance in each of three planes, and two are of chroma.
        self.luma, self.chroma, self.grain = self * math.sqrt(1 / 3), self * math.sqrt(2 / 3), 1.0


def _measure(worker: _native.Worker, source: Picture) -> Noise:
    found = _native.estimate_noise(worker, source)
    noise = Noise(found[0])
    noise.luma, noise.chroma, noise.grain, noise._measured = found[1:]
    return noise


def _check_sigma(sigma: float) -> None:
    """The library would take -1 for a request to measure, and sees no sigma at a strength of 0."""
    try:
        is_in_range = 0 <= sigma <= 255
    except TypeError:
        raise TypeError(f"the noise's sigma must be a number, not {sigma!r}") from None
    if not is_in_range and getattr(sigma, "_measured", None) is None:
        raise ValueError(f"the noise's sigma must be from 0 to 255, not {sigma}")


def estimate_noise(array: Any, *, schedule: Schedule = "auto", threads: int = 1) -> Noise:
    """Measures the noise, as `denoise` does when it is given no sigma."""
    return _measure(worker_for(schedule, threads), picture_of(array))


def denoise(
    array: Array,
    sigma: float | None = None,
    *,
    strength: float = 1,
    fast: bool = False,
    schedule: Schedule = "auto",
    threads: int = 1,
) -> Array:
    """Removes the picture's own noise, or that of `estimate_noise`, or white noise of `sigma`.

    `sigma` is in 8-bit levels. `strength`, from 0 to 10, scales the noise's deviation.
    """
    worker = worker_for(schedule, threads)
    source = picture_of(array)
    target = picture_like(source, source.width, source.height)
    if sigma is not None:
        _check_sigma(sigma)
    if strength == 0:  # The library would take that for the default.
        sigma = 0
    elif sigma is None:
        sigma = _measure(worker, source)
    measured = getattr(sigma, "_measured", None)
    _native.denoise(worker, source, target, sigma, measured, strength, fast)
    return cast("Array", target.array)
