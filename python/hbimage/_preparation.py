"""The work that `load`, `Loader`, `load_batch` and the loaders for PyTorch share."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _native
from ._options import (
    LoadOptions,
    Size,
    Unasked,
    check_room_for_crop,
    check_usual_crop,
    check_usual_resize,
    levels_of,
    load_settings,
    without_defaults,
)
from ._pictures import Levels, normalise
from ._sources import Source, input_of, named_error
from ._tensors import MASK, PIXELS, PLANES, LibraryPixels, check_out
from ._workers import worker_for

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

Box = tuple[int, int, int, int]

WHOLE_PICTURE = (0, 0, 0, 0)  # as hbi_preparation's region has it


class ImageWarning(UserWarning):
    """A file was loaded, but something in it was odd or damaged."""


class Sample(NamedTuple):
    pixels: NDArray[Any]
    original_size: tuple[int, int]
    salvaged: bool
    notes: str


def box_of(box: Sequence[int] | None) -> Box:
    if box is None:
        return WHOLE_PICTURE
    try:
        left, top, width, height = map(operator.index, box)
    except (TypeError, ValueError):
        raise TypeError(
            f"a box must be (left, top, width, height) in whole numbers, not {box!r}"
        ) from None
    if width < 1 or height < 1:
        raise ValueError(f"a box must be at least 1 x 1, not {width} x {height}")
    if left < 0 or top < 0 or left + width > _native.MAX_SIDE or top + height > _native.MAX_SIDE:
        raise ValueError(f"the box {left, top, width, height} reaches past the picture")
    return left, top, width, height


class Preparation:
    """Checked arguments, and the way from a source to a sample under them."""

    def __init__(
        self,
        resize: Size,
        crop: Size,
        like: str | None,
        mean: Levels | None,
        std: Levels | None,
        options: LoadOptions,
        takes_boxes: bool = False,
    ) -> None:
        self._crop_needs_room = takes_boxes and isinstance(resize, Unasked)
        # The default sizes are ImageNet's for validation, which would spoil any other framing.
        if takes_boxes or options.get("fit") or options.get("shrink_only"):
            resize, crop = without_defaults(resize), without_defaults(crop)
        self._resize, self._crop = resize, crop
        self._levels = levels_of(mean, std)
        self.settings = load_settings(resize, crop, like, self._levels, options)
        self.size = _native.fixed_sample_size(self.settings)
        self.layout = PLANES if self._levels else MASK if options.get("mask") else PIXELS
        self.runs_on = options.get("schedule", "auto"), options.get("threads", 1)
        self.max_memory = options.get("max_memory") or _native.USUAL_MAX_MEMORY

    def check_padding(self, original: tuple[int, int], box: Box) -> None:
        """Refuses a sample that was padded only because a size was left to its default."""
        if self._crop_needs_room:
            check_room_for_crop(self._crop, original if box == WHOLE_PICTURE else box[2:])
        elif self._resize is None:
            check_usual_crop(self._crop, original)
        elif isinstance(self._resize, Unasked) and not isinstance(self._crop, Unasked):
            check_usual_resize(self._resize, self._crop, original)

    def fill(
        self, source: Source, request: _native.Request, address: int, size: tuple[int, int]
    ) -> _native.Findings:
        """The memory at `address` must hold a sample of that size, in this layout."""
        worker = worker_for(*self.runs_on)
        try:
            return _native.prepare_into(worker, self.settings, request, address, size)
        except (_native.BadImageError, ValueError) as error:
            raise named_error(source, error) from None

    def _make(
        self, source: Source, request: _native.Request
    ) -> tuple[NDArray[Any], _native.Findings]:
        """The library allocates the sample, since its size or its depth may follow the file."""
        schedule, threads = self.runs_on
        worker = worker_for(schedule, threads)
        try:
            made, findings = _native.prepare(worker, self.settings, request)
        except (_native.BadImageError, ValueError) as error:
            raise named_error(source, error) from None
        pixels = np.asarray(LibraryPixels(*made))
        if self._levels:
            pixels = normalise(pixels, *self._levels, schedule=schedule, threads=threads)
        return pixels, findings

    def sample(self, source: Source, box: Sequence[int] | None, flip: bool, out: Any) -> Sample:
        region, view, size = box_of(box), None, self.size
        if out is not None:
            view, size = check_out(out, self.layout, size)
        elif self._levels and size:
            view = out = np.empty(PLANES.shape(*size), PLANES.dtype)
        request = input_of(source, self.max_memory), region, flip
        if view is None or size is None:
            out, (original, salvaged, notes) = self._make(source, request)
        else:
            original, salvaged, notes = self.fill(source, request, view.ctypes.data, size)
        self.check_padding(original, region)
        return Sample(out, original, salvaged, notes.decode(errors="replace"))
