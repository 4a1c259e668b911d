"""From many files to one array, on native threads."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from . import _native
from ._options import USUAL_CROP, USUAL_RESIZE, LoadOptions, Size
from ._pictures import Levels, Likeness
from ._preparation import Box, ImageWarning, Preparation, box_of
from ._sources import Source, about, input_of, is_path, path_input
from ._tensors import check_out
from ._workers import workers_for_batch

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

Out = TypeVar("Out")
Boxes = Iterable["Sequence[int] | None"]

# These come of one source. Any other exception is a fault of the call or the set-up, and ends it.
_FAILURES = (OSError, ValueError, MemoryError)
_MOST_FAILURES_NAMED = 3


class BatchError(OSError):
    """Some sources of a batch failed, and the others were loaded.

    `batch` has a row for every source, with zeros where one failed. `failures` maps the index of
    each of those to its exception, and `loaded` lists the other indices.
    """

    batch: Any
    failures: dict[int, Exception]
    loaded: list[int]


def _batch_error(batch: Any, failures: dict[int, Exception]) -> BatchError:
    failed = sorted(failures)
    named = [f"[{index}] {failures[index]}" for index in failed[:_MOST_FAILURES_NAMED]]
    rest = ["..."] if len(failed) > len(named) else []
    error = BatchError(f"{len(failed)} of {len(batch)} sources failed: {'; '.join(named + rest)}")
    error.batch, error.failures = batch, {index: failures[index] for index in failed}
    error.loaded = [index for index in range(len(batch)) if index not in failures]
    return error


def _one_for_each(values: Iterable[Any] | None, name: str, count: int) -> list[Any]:
    if values is None:
        return [None] * count
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must have one value for each source, not be {values!r}")
    listed = list(values)
    if len(listed) != count:
        raise ValueError(f"there are {count} sources, but {len(listed)} {name}")
    return listed


def _target(preparation: Preparation, out: Any, count: int) -> tuple[NDArray[Any], tuple[int, int]]:
    layout, size = preparation.layout, preparation.size
    if out is not None:
        return check_out(out, layout, size, (count,))
    if size is None:
        raise ValueError(
            "the samples of a batch need one size; give crop=, resize=(width, height) or "
            "fit='pad', or out= if the pictures come to one size anyway"
        )
    return np.empty((count, *layout.shape(*size)), layout.dtype), size


class _Batch:
    """Fills the rows of an array, and gathers what failed and what was odd, by index."""

    def __init__(self, preparation: Preparation, sources: list[Source], out: Any) -> None:
        self._preparation, self._sources = preparation, sources
        self.array, self._size = _target(preparation, out, len(sources))
        self.failures: dict[int, Exception] = {}
        self.notes: dict[int, bytes] = {}

    def _fail(self, index: int, error: Exception) -> None:
        """A traceback leads back here, so it would hold the array until a full collection."""
        error.__traceback__ = error.__context__ = error.__cause__ = None
        self.failures[index] = error

    def _request(self, index: int, box: Box, flip: bool) -> _native.Request:
        """A path is left for a native thread to read."""
        source = self._sources[index]
        try:
            if is_path(source):
                return path_input(source), box, flip
            return input_of(source, self._preparation.max_memory), box, flip
        except _FAILURES as error:
            self._fail(index, error)
            return b"", box, flip

    def _fill_alone(self, index: int, request: _native.Request) -> _native.Outcome:
        """As `load` does it, which can read a pipe, and raises the exception that fits."""
        source = self._sources[index]
        if is_path(source):
            request = input_of(source, self._preparation.max_memory), *request[1:]
        address = self.array[index].ctypes.data
        original, _, notes = self._preparation.fill(source, request, address, self._size)
        return original, notes

    def _finish(
        self, index: int, request: _native.Request, outcome: _native.Outcome | None
    ) -> None:
        try:
            original, notes = outcome or self._fill_alone(index, request)
            self._preparation.check_padding(original, request[1])
        except _FAILURES as error:
            self._fail(index, error)
        else:
            if notes:
                self.notes[index] = notes

    def fill(self, boxes: list[Box], flips: list[bool], threads: int) -> None:
        if not self._sources:
            return
        requests = list(map(self._request, range(len(boxes)), boxes, flips))
        with workers_for_batch(self._preparation.runs_on[0], threads, len(requests)) as workers:
            outcomes = _native.prepare_batch(
                workers,
                self._preparation.settings,
                requests,
                self.array.ctypes.data,
                self._size,
                self.array[0].nbytes,
            )
        for index, outcome in enumerate(outcomes):
            if index not in self.failures:
                self._finish(index, requests[index], outcome)
        for index in self.failures:
            self.array[index] = 0


@overload
def load_batch(
    sources: Iterable[Source],
    resize: Size = ...,
    crop: Size = ...,
    like: Likeness | None = ...,
    *,
    boxes: Boxes | None = ...,
    flips: Iterable[bool] | None = ...,
    mean: Levels | None = ...,
    std: Levels | None = ...,
    out: None = ...,
    **options: Unpack[LoadOptions],
) -> NDArray[Any]: ...


@overload
def load_batch(
    sources: Iterable[Source],
    resize: Size = ...,
    crop: Size = ...,
    like: Likeness | None = ...,
    *,
    boxes: Boxes | None = ...,
    flips: Iterable[bool] | None = ...,
    mean: Levels | None = ...,
    std: Levels | None = ...,
    out: Out,
    **options: Unpack[LoadOptions],
) -> Out: ...


def load_batch(
    sources: Iterable[Source],
    resize: Size = USUAL_RESIZE,
    crop: Size = USUAL_CROP,
    like: Likeness | None = "torchvision",
    *,
    boxes: Boxes | None = None,
    flips: Iterable[bool] | None = None,
    mean: Levels | None = None,
    std: Levels | None = None,
    out: Any = None,
    **options: Unpack[LoadOptions],
) -> Any:
    """Stacks what `load` gives for each source, with its box and its flip.

    `threads` is how many sources are loaded at once, and here defaults to 0, which means all cores.
    If any source fails, the rest are loaded, and a BatchError carries the batch and the failures.
    """
    if is_path(sources) or hasattr(sources, "read") or isinstance(sources, (bytes, bytearray)):
        raise TypeError("give a list of sources, or call load for one")
    listed, threads = list(sources), options.pop("threads", 0)
    preparation = Preparation(resize, crop, like, mean, std, options, boxes is not None)
    batch = _Batch(preparation, listed, out)
    batch.fill(
        [box_of(box) for box in _one_for_each(boxes, "boxes", len(listed))],
        [bool(flip) for flip in _one_for_each(flips, "flips", len(listed))],
        threads,
    )
    for index, notes in batch.notes.items():
        message = about(listed[index], notes.decode(errors="replace"))
        warnings.warn(f"[{index}] {message}", ImageWarning, stacklevel=2)
    result = batch.array if out is None else out
    if batch.failures:
        raise _batch_error(result, batch.failures)
    return result
