"""Fast resizing with Pillow's exact pixels, image loading for training, and filters.

Pictures are arrays of height x width x channels, or of height x width. Every call that computes
takes `schedule`, which is "auto", a name or a plugin's path, and `threads`, where 0 means all.
"""

from ._convolution import convolve
from ._device import DeviceArray
from ._loading import ImageWarning, Loader, Sample, load
from ._native import VERSION, BadImageError, ScheduleError
from ._noise import Noise, denoise, estimate_noise
from ._pictures import encode, gaussian_blur, normalise, resize
from ._signals import sosfilt
from ._workers import schedules

__version__ = VERSION

__all__ = [
    "BadImageError",
    "DeviceArray",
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
    "normalise",
    "resize",
    "schedules",
    "sosfilt",
]
