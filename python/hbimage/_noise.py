"""Measuring a picture's noise, and removing it."""

from __future__ import annotations

from typing import Any, cast

from . import _native
from ._arrays import Array, Picture, picture_like, picture_of
from ._workers import Schedule, worker_for


class Noise(float):
    """Measured noise. As a number it is the sigma, in 8-bit levels, of white noise that is like it.

    `denoise` takes it in place of a sigma, and then uses all that was measured. `luma` and `chroma`
    are deviations in 8-bit levels, and `grain` is a size in pixels.
    """

    luma: float
    chroma: float
    grain: float
    _measured: bytes  # an hbi_noise


def _measure(worker: _native.Worker, source: Picture) -> Noise:
    found = _native.estimate_noise(worker, source)
    noise = Noise(found[0])
    noise.luma, noise.chroma, noise.grain, noise._measured = found[1:]
    return noise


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
    if strength == 0:  # The library would take that for the default.
        sigma = 0
    elif sigma is None:
        sigma = _measure(worker, source)
    elif sigma < 0:  # The library would take -1 for a request to measure.
        raise ValueError(f"the noise's sigma must be from 0 to 255, not {sigma}")
    measured = getattr(sigma, "_measured", None)
    _native.denoise(worker, source, target, sigma, measured, strength, fast)
    return cast("Array", target.array)
