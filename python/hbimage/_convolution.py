"""Convolution, with code compiled for each kernel's own numbers."""

from __future__ import annotations

import logging
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from . import _native
from ._arrays import Array, picture_like, picture_of
from ._workers import Schedule, worker_for

if TYPE_CHECKING:
    from collections.abc import Hashable

    from numpy.typing import ArrayLike

_log = logging.getLogger("hbimage")


class _Convolution(NamedTuple):
    rows: int
    columns: int
    halves: bool
    doubles: bool
    tolerance: float
    is_general: bool


@lru_cache(maxsize=64)
def _convolver(schedule: Schedule, weights: bytes, convolution: _Convolution) -> _native.Convolver:
    address = np.frombuffer(weights, np.float32).ctypes.data
    return _native.new_convolver(worker_for(schedule, 1), address, *convolution)


def convolve(
    array: Array,
    kernel: ArrayLike,
    *,
    down: int = 1,
    up: int = 1,
    tolerance: float | None = None,
    general: bool = False,
    schedule: Schedule = "auto",
    threads: int = 1,
) -> Array:
    """Correlates each channel with the kernel, centred on index k // 2. Edges are repeated.

    Of integers, the last of 2 or 4 channels is alpha. A new kernel is compiled and cached where
    that can save time, unless `general` is set. If compiling fails, the general code runs instead,
    with a RuntimeWarning.
    """
    worker = worker_for(schedule, threads)
    weights = np.atleast_2d(np.asarray(kernel).astype(np.float32, casting="same_kind"))
    if weights.ndim != 2:
        raise ValueError(f"a kernel must have one or two dimensions, not {weights.ndim}")
    if down not in (1, 2) or up not in (1, 2):
        raise ValueError("down and up must each be 1 or 2")
    if tolerance is not None and not tolerance >= 0.5:
        raise ValueError("the tolerance must be at least 0.5, which rounding alone takes")
    rows, columns = weights.shape
    convolution = _Convolution(rows, columns, down == 2, up == 2, tolerance or 0, general)
    # A path is hashable, though PathLike does not promise it.
    convolver = _convolver(cast("Hashable", schedule), weights.tobytes(), convolution)
    source = picture_of(array, floats=True)
    in_floats = source.array.dtype.kind == "f"
    if in_floats and tolerance is not None:
        raise ValueError("floats have no levels, so they take no tolerance=")
    width, height = (-(-length * up // down) for length in (source.width, source.height))
    target = picture_like(source, width, height)
    notice, is_surprise = _native.convolve(worker, convolver, source, target, in_floats)
    if notice and is_surprise:
        warnings.warn(notice.decode(errors="replace"), RuntimeWarning, stacklevel=2)
    elif notice:
        _log.info("%s", notice.decode(errors="replace"))
    return cast("Array", target.array)
