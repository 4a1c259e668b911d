"""Loaders for PyTorch's datasets, which stand for torchvision's usual transforms.

Each takes a path, bytes or a binary file object, and gives a tensor of 3 x height x width. So it
serves as the `loader=` of an ImageFolder, or as a step on the undecoded fields of a WebDataset. As
in torchvision, and unlike the rest of this package, a pair of sides puts the height first.
"""

from __future__ import annotations

import array
import math
import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Union

import numpy as np
import torch

from ._headers import header_of
from ._native import BadImageError
from ._options import LoadOptions, Size, sides
from ._pictures import Filter, Levels, Likeness
from ._preparation import WHOLE_PICTURE, Box, ImageWarning, Preparation
from ._sources import Input, Source, about, input_of
from ._tensors import PLANES

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["RandomResizedCrop", "ResizeCrop"]

Sides = Union[int, Sequence[int]]

# By the values of torchvision's InterpolationMode, and of Pillow's Resampling, which it also takes.
_FILTERS: dict[str | int, Filter] = {
    "nearest": "nearest",
    "nearest-exact": "nearest",
    "lanczos": "lanczos3",
    "bilinear": "bilinear",
    "bicubic": "bicubic",
    "box": "box",
    0: "nearest",
    1: "lanczos3",
    2: "bilinear",
    3: "bicubic",
    4: "box",
}
_CPU = torch.device("cpu")
_ATTEMPTS = 10  # at a box that fits, as in torchvision


def _width_first(size: Any, name: str) -> Size:
    if size is None:
        return None
    if isinstance(size, (int, np.integer)):
        return int(size)
    if not isinstance(size, Sequence) or len(size) not in (1, 2):
        raise TypeError(f"{name} must be a whole number or (height, width), not {size!r}")
    return (size[1], size[0]) if len(size) == 2 else _width_first(size[0], name)


def _with_filter(options: LoadOptions, interpolation: Any) -> LoadOptions:
    if interpolation is None:
        return options
    name = getattr(interpolation, "value", interpolation)
    if name not in _FILTERS:
        raise ValueError(
            f"interpolation can be bilinear, bicubic, lanczos, box or nearest, not {name!r}"
        )
    if "filter" in options:
        raise ValueError("give interpolation= or filter=, not both")
    return {**options, "filter": _FILTERS[name]}


def _range_of(given: Sequence[float], name: str) -> tuple[float, float]:
    if not isinstance(given, Sequence) or len(given) != 2:
        raise TypeError(f"{name} must be (least, most), not {given!r}")
    least, most = map(float, given)
    if not 0 <= least <= most < math.inf or (name == "ratio" and least == 0):
        raise ValueError(f"{name} must be (least, most) in positive numbers, not {given!r}")
    return least, most


class _Draws(threading.local):
    """Where a thread's random numbers land: `cell` is a tensor over the memory of `value`.

    torchvision makes a tensor for each number and calls `item`, which costs more than the draw. The
    calls on `cell` take the same from the generator, and a float32 holds any side exactly.
    """

    def __init__(self) -> None:
        self.value = array.array("f", [0])
        with torch.inference_mode(False):  # or it could not be changed outside that mode
            self.cell = torch.frombuffer(self.value, dtype=torch.float32)


_draws = _Draws()


class _TensorLoader:
    """From a source to a tensor. It is pickled as its arguments."""

    def __init__(
        self,
        resize: Size,
        crop: Size,
        like: Likeness | None,
        mean: Levels | None,
        std: Levels | None,
        dtype: torch.dtype,
        options: LoadOptions,
    ) -> None:
        self._arguments = resize, crop, like, mean, std, dtype, options
        if dtype not in (torch.float32, torch.uint8):
            raise TypeError(f"dtype can be torch.float32 or torch.uint8, not {dtype!r}")
        if dtype == torch.uint8 and not (mean is None and std is None):
            raise ValueError("mean= and std= give floats, so they do not go with torch.uint8")
        if options.get("mask"):
            raise ValueError("these loaders give RGB; hbimage.load takes masks")
        if dtype == torch.float32 and mean is None:
            mean = 0
        self.preparation = preparation = Preparation(resize, crop, like, mean, std, options)
        if preparation.size is None:
            raise ValueError(
                "the tensors need one size; give a crop, or (height, width) to resize to"
            )
        self._size, self._dtype = preparation.size, dtype
        self._shape = preparation.layout.shape(*self._size)

    def __reduce__(self) -> tuple[Any, ...]:
        return _TensorLoader, self._arguments

    def load(self, source: Source, input: Input, box: Box, flip: bool) -> torch.Tensor:
        tensor = torch.empty(*self._shape, dtype=self._dtype, device=_CPU)
        notes = self.preparation.fill(source, (input, box, flip), tensor.data_ptr(), self._size)[2]
        if notes:
            warnings.warn(about(source, notes.decode(errors="replace")), ImageWarning, stacklevel=3)
        return tensor if self.preparation.layout is PLANES else tensor.permute(2, 0, 1)


class ResizeCrop:
    """Resize, CenterCrop, ToTensor and Normalize, on a picture that Pillow converted to RGB.

    `resize` is the short side or (height, width), and `crop` a side or (height, width). With
    `dtype=torch.uint8` the result is that of PILToTensor. The other options are those of
    `hbimage.load`.
    """

    def __init__(
        self,
        resize: Sides | None,
        crop: Sides | None = None,
        *,
        interpolation: Any = None,
        mean: Levels | None = None,
        std: Levels | None = None,
        dtype: torch.dtype = torch.float32,
        like: Likeness | None = "torchvision",
        **options: Unpack[LoadOptions],
    ) -> None:
        self._loader = _TensorLoader(
            _width_first(resize, "resize"),
            _width_first(crop, "crop"),
            like,
            mean,
            std,
            dtype,
            _with_filter(options, interpolation),
        )

    def __call__(self, source: Source) -> torch.Tensor:
        input = input_of(source, self._loader.preparation.max_memory)
        return self._loader.load(source, input, WHOLE_PICTURE, False)


class RandomResizedCrop:
    """RandomResizedCrop, RandomHorizontalFlip, ToTensor and Normalize, with the same random draws.

    `flip` is the chance of a flip. 0 or False stands for having no RandomHorizontalFlip, and so
    draws nothing, and True means 0.5. The other keywords are those of ResizeCrop.
    """

    def __init__(
        self,
        size: Sides,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: Any = None,
        *,
        flip: float = 0.5,
        mean: Levels | None = None,
        std: Levels | None = None,
        dtype: torch.dtype = torch.float32,
        like: Likeness | None = "torchvision",
        **options: Unpack[LoadOptions],
    ) -> None:
        if not 0 <= flip <= 1:
            raise ValueError(f"flip is a chance from 0 to 1, not {flip}")
        resize = sides(_width_first(size, "size"), "size")
        options = _with_filter(options, interpolation)
        self._loader = _TensorLoader(resize, None, like, mean, std, dtype, options)
        self._scale, self._ratio = _range_of(scale, "scale"), _range_of(ratio, "ratio")
        # torchvision has these in float32, and their last bits can change a draw.
        self._log_ratio = torch.tensor(self._ratio, dtype=torch.float32, device=_CPU).log().tolist()
        self._flip = 0.5 if flip is True else float(np.float32(flip))

    def _middle_box(self, width: int, height: int) -> Box:
        """The largest box within the range of ratios."""
        least, most = self._ratio
        across, down = width, height
        if width / height < least:
            down = max(round(width / least), 1)
        elif width / height > most:
            across = max(round(height * most), 1)
        return (width - across) // 2, (height - down) // 2, across, down

    def _draw_box(self, width: int, height: int) -> Box:
        cell, value = _draws.cell, _draws.value
        for _ in range(_ATTEMPTS):
            cell.uniform_(*self._scale)
            area = width * height * value[0]
            cell.uniform_(*self._log_ratio).exp_()
            across, down = round(math.sqrt(area * value[0])), round(math.sqrt(area / value[0]))
            if 0 < across <= width and 0 < down <= height:
                cell.random_(height - down + 1)
                top = int(value[0])
                cell.random_(width - across + 1)
                return int(value[0]), top, across, down
        return self._middle_box(width, height)

    def _draw_flip(self) -> bool:
        if not self._flip:
            return False
        _draws.cell.uniform_()
        return _draws.value[0] < self._flip

    def __call__(self, source: Source) -> torch.Tensor:
        preparation = self._loader.preparation
        input = input_of(source, preparation.max_memory)
        width, height, _, _ = header_of(source, input, preparation.settings)
        state = torch.default_generator.get_state()
        try:
            return self._loader.load(
                source, input, self._draw_box(width, height), self._draw_flip()
            )
        except BadImageError:
            # Pillow fails before torchvision draws, so a file that is skipped must cost no draws.
            torch.default_generator.set_state(state)
            raise
