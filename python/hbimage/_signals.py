"""Recursive filters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from . import _native
from ._arrays import Array, host_array
from ._device import DeviceArray, is_on_device
from ._workers import Schedule, worker_for

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

# Each has scratch memory of its own, however short it is.
_CHANNELS_A_CALL = 1024


def _real_array(given: Any, name: str) -> NDArray[Any]:
    array = host_array(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _dense_floats(array: NDArray[Any], dtype: type[np.floating[Any]], name: str) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        array = np.require(array, dtype, ("C", "A"))
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must hold only numbers that are finite in {array.dtype}")
    return array


def _filter_rows(
    worker: _native.Worker, sections: NDArray[Any], source: NDArray[Any], target: NDArray[Any]
) -> None:
    for first in range(0, len(source), _CHANNELS_A_CALL):
        rows = source[first : first + _CHANNELS_A_CALL]
        addresses = rows.ctypes.data, target[first].ctypes.data
        channels, frames = rows.shape
        is_f64 = rows.dtype == np.float64
        _native.filter_signals(
            worker, sections.ctypes.data, len(sections), *addresses, channels, frames, is_f64
        )


def sosfilt(
    sos: ArrayLike, signal: Array, axis: int = -1, *, schedule: Schedule = "auto", threads: int = 1
) -> Array:
    """As SciPy's, from rest. Sections must be stable.

    The result is float32 if that type holds every value of the signal's, and otherwise float64.
    """
    worker = worker_for(schedule, threads)
    sections = np.atleast_2d(_dense_floats(_real_array(sos, "sos"), np.float64, "sos"))
    if sections.shape[1:] != (6,) or len(sections) == 0:
        raise ValueError(f"sos must have rows of b0, b1, b2, a0, a1, a2, not {sections.shape}")
    given = _real_array(signal, "the signal")
    if given.ndim == 0:
        raise ValueError("the signal must have at least one axis")
    dtype = np.float32 if np.can_cast(given.dtype, np.float32) else np.float64
    source = _dense_floats(np.moveaxis(given, axis, -1), dtype, "the signal")
    target = np.empty(source.shape, dtype)
    if source.size > 0:
        frames = source.shape[-1]
        _filter_rows(worker, sections, source.reshape(-1, frames), target.reshape(-1, frames))
    target = np.ascontiguousarray(np.moveaxis(target, -1, axis))
    return cast("Array", DeviceArray.from_numpy(target) if is_on_device(signal) else target)
