"""From a file to a sample for training."""

from __future__ import annotations

import os
import re
import stat
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Union

import numpy as np

from . import _native
from ._arrays import size_of
from ._pictures import Filter, Likeness
from ._pillow import pillow_release
from ._workers import Schedule, worker_for

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

Source = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]
Size = Union[int, tuple[int, int], None]

_DEFAULT = -1  # leaves a number or a switch to the library
_NO_SIZE = (0, 0)
_PROFILE_USES = {None: _DEFAULT, "convert": 0, "ignore": 2}  # as hbi_profile_use


class _Unasked(int):
    """A default size, which unlike one that the caller gave never leads to padding."""


_USUAL_RESIZE, _USUAL_CROP = _Unasked(256), _Unasked(224)


class ImageWarning(UserWarning):
    """A file was loaded, but something in it was odd or damaged."""


class Sample(NamedTuple):
    pixels: NDArray[Any]
    original_size: tuple[int, int]
    salvaged: bool
    notes: str


class LoadOptions(TypedDict, total=False):
    filter: Filter | None
    pillow: str | None
    buckets: Sequence[tuple[int, int]] | None
    mask: bool
    rotate: bool | None
    icc: Literal["convert", "ignore"] | None
    exact: bool | None
    linear: bool
    background: str | None
    salvage: bool
    max_pixels: int | None
    max_memory: int | None
    max_scans: int | None
    schedule: Schedule
    threads: int


def _is_one_number(size: Size) -> bool:
    return isinstance(size, (int, np.integer))


def _sides(size: Size, name: str) -> tuple[int, int]:
    if size is None:
        return _NO_SIZE
    return size_of((size, size) if _is_one_number(size) else size, name)


def _limit(value: int | None, name: str) -> int:
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return _DEFAULT if value is None else value


def _switch(value: bool | None) -> int:
    return _DEFAULT if value is None else bool(value)


def _check_options(like: str | None, options: LoadOptions) -> None:
    unknown = options.keys() - LoadOptions.__annotations__.keys()
    if unknown:
        raise TypeError(f"there is no option {min(unknown)!r}")
    if options.get("icc") not in _PROFILE_USES:
        raise ValueError(f"icc can be 'convert' or 'ignore', not {options['icc']!r}")
    if options.get("linear") and (like or options.get("mask")):
        raise ValueError("linear light goes with neither a likeness nor a mask")
    if options.get("background") is not None and (like or options.get("mask")):
        raise ValueError("background= needs like=None and no mask; the others pad with 0")
    if options.get("mask") and options.get("filter") not in (None, "nearest"):
        raise ValueError("a mask takes the nearest pixel, so give no other filter=")
    if options.get("mask") and options.get("icc") == "convert":
        raise ValueError("a mask keeps its stored values, so icc= cannot be 'convert'")


def _check_usual_crop(crop: Size, size: tuple[int, int]) -> None:
    if isinstance(crop, _Unasked) and min(size) < crop:
        raise ValueError(
            f"the default crop of {crop} would pad a picture whose short side is {min(size)}; give "
            f"crop=None or crop={min(size)}, or crop={crop} to pad it"
        )


def _check_usual_resize(resize: Size, crop: Size, original: tuple[int, int]) -> None:
    if not isinstance(resize, _Unasked):
        return
    width, height = (side * resize // min(original) for side in original)
    crop_width, crop_height = _sides(crop, "crop")
    if crop_width > width or crop_height > height:
        raise ValueError(
            f"the default resize to {resize} leaves {width} x {height}, which the crop would pad; "
            f"give a larger resize= or resize=None, or resize={resize} to pad it"
        )


def _load_settings(
    resize: Size, crop: Size, like: str | None, options: LoadOptions
) -> _native.LoadSettings:
    _check_options(like, options)
    size, buckets = _sides(resize, "resize"), options.get("buckets")
    if resize is not None:
        _check_usual_crop(crop, size)
    return _native.new_load_settings(
        like=like,
        pillow=pillow_release(options.get("pillow"), like),
        short_side=size[0] if _is_one_number(resize) else 0,
        size=_NO_SIZE if _is_one_number(resize) else size,
        buckets=[] if buckets is None else [size_of(bucket, "a bucket") for bucket in buckets],
        crop=_sides(crop, "crop"),
        mask=options.get("mask", False),
        filter=options.get("filter"),
        background=options.get("background"),
        profile=_PROFILE_USES[options.get("icc")],
        rotate=_switch(options.get("rotate")),
        exact=_switch(options.get("exact")),
        linear=options.get("linear", False),
        salvage=options.get("salvage", False),
        max_pixels=_limit(options.get("max_pixels"), "max_pixels"),
        max_memory=_limit(options.get("max_memory"), "max_memory"),
        max_scans=_limit(options.get("max_scans"), "max_scans"),
    )


def _prepare(
    worker: _native.Worker, settings: _native.LoadSettings, source: Source
) -> _native.Prepared:
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb", buffering=0) as file:  # noqa: PTH123 (a Path is slow to make)
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return _native.prepare_file(worker, settings, file.fileno())
            source = file.readall()  # a pipe may block for ever, and forks wait for the library
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"give a path or a file's bytes, not {type(source).__name__}") from None
    contents = np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)
    return _native.prepare_bytes(worker, settings, contents.ctypes.data, contents.size)


class _LibraryPixels:
    """Lets NumPy use the pixels where the library put them, and keep them alive."""

    def __init__(self, owner: object, address: int, shape: tuple[int, ...], depth: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape[:2] if shape[2] == 1 else shape,
            "typestr": f"=u{depth}",
        }


def _about(source: Source, message: str) -> str:
    """The library names no input, and names options as the apps have them."""
    message = re.sub(r"--(salvage|max-[a-z]+)", lambda it: it[1].replace("-", "_") + "=", message)
    if not isinstance(source, (str, os.PathLike)):
        return message
    name = os.fsdecode(source)
    return f"{name if name.isprintable() else repr(name)}: {message}"


class Loader:
    """`load` with its arguments checked once. It returns what was found, and does not warn.

    Threads may share one, and it can be pickled.
    """

    def __init__(
        self,
        resize: Size = _USUAL_RESIZE,
        crop: Size = _USUAL_CROP,
        like: Likeness | None = "torchvision",
        **options: Unpack[LoadOptions],
    ) -> None:
        self._arguments = resize, crop, like, options
        self._settings = _load_settings(*self._arguments)
        self._runs_on = options.get("schedule", "auto"), options.get("threads", 1)

    def __call__(self, path_or_bytes: Source) -> Sample:
        worker = worker_for(*self._runs_on)
        try:
            prepared = _prepare(worker, self._settings, path_or_bytes)
        except _native.BadImageError as error:
            raise _native.BadImageError(_about(path_or_bytes, str(error))) from None
        owner, address, shape, depth, original_size, salvaged, notes = prepared
        resize, crop = self._arguments[:2]
        if resize is None:
            _check_usual_crop(crop, original_size)
        elif crop is not _USUAL_CROP:
            _check_usual_resize(resize, crop, original_size)
        pixels = np.asarray(_LibraryPixels(owner, address, shape, depth))
        return Sample(pixels, original_size, salvaged, notes.decode(errors="replace"))

    def _encoded(
        self, file: bytes, first: bytes | None, format: str, quality: int
    ) -> tuple[bytes, int, int, str]:
        """The sample as a file, with its sides and notes. With `first`, it is a further picture."""
        worker = worker_for(*self._runs_on)
        try:
            result = _native.prepare_encoded(worker, self._settings, file, first, format, quality)
        except _native.BadImageError as error:
            raise _native.BadImageError(_about(file, str(error))) from None
        return *result[:3], result[3].decode(errors="replace")

    def __getstate__(self) -> tuple[Size, Size, Likeness | None, LoadOptions]:
        return self._arguments

    def __setstate__(self, state: tuple[Size, Size, Likeness | None, LoadOptions]) -> None:
        resize, crop, like, options = state
        Loader.__init__(self, resize, crop, like, **options)


def load(
    path_or_bytes: Source,
    resize: Size = _USUAL_RESIZE,
    crop: Size = _USUAL_CROP,
    like: Likeness | None = "torchvision",
    **options: Unpack[LoadOptions],
) -> NDArray[Any]:
    """Decodes a JPEG, PNG or WebP file to 8-bit RGB, resizes it and crops its middle.

    `resize` is the short side or (width, height), and `crop` a side or (width, height). None skips
    either. A crop pads only if both are given; otherwise that is a ValueError. Anything odd about
    the file is an ImageWarning.
    """
    sample = Loader(resize, crop, like, **options)(path_or_bytes)
    if sample.notes:
        warnings.warn(_about(path_or_bytes, sample.notes), ImageWarning, stacklevel=2)
    return sample.pixels
