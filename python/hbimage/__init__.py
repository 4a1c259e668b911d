"""Thumbnails, fast resizing with Pillow's exact pixels, image loading for training, and filters.

Pictures are arrays of height x width x channels, or of height x width. Every call that computes
takes `schedule`, which is "auto", a name or a plugin's path, and `threads`, where 0 means all.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._batches import BatchError, load_batch
from ._convolution import convolve
from ._device import DeviceArray
from ._headers import Header, probe
from ._loading import Loader, load
from ._native import VERSION, BadImageError, ScheduleError
from ._noise import Noise, denoise, estimate_noise
from ._pictures import encode, gaussian_blur, normalise, resize
from ._preparation import ImageWarning, Sample
from ._signals import sosfilt
from ._thumbnails import thumbnail
from ._workers import schedules

__version__ = VERSION

__all__ = [
    "BadImageError",
    "BatchError",
    "DeviceArray",
    "Header",
    "ImageWarning",
    "Loader",
    "Noise",
    "Sample",
    "ScheduleError",
    "convolve",
    "denoise",
    "encode",
    "estimate_noise",
    "gaussian_blur",
    "load",
    "load_batch",
    "normalise",
    "probe",
    "resize",
    "schedules",
    "sosfilt",
    "thumbnail",
]

if not TYPE_CHECKING:  # a checker would take every misspelt name for an attribute

    def __getattr__(name):
        """Imports `hbimage.torch` on first use, since PyTorch is optional and slow to import."""
        if name == "torch":
            return import_module(".torch", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
