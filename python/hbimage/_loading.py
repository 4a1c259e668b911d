"""From a file to a sample for training."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ._options import USUAL_CROP, USUAL_RESIZE, LoadOptions, Size
from ._pictures import Levels, Likeness
from ._preparation import ImageWarning, Preparation, Sample
from ._sources import Source, about

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

Out = TypeVar("Out")


class Loader:
    """`load` with its arguments checked once. It returns what was found, and does not warn.

    Threads may share one, and it can be pickled.
    """

    def __init__(
        self,
        resize: Size = USUAL_RESIZE,
        crop: Size = USUAL_CROP,
        like: Likeness | None = "torchvision",
        *,
        mean: Levels | None = None,
        std: Levels | None = None,
        **options: Unpack[LoadOptions],
    ) -> None:
        self._arguments = resize, crop, like, mean, std, options
        self._of_pictures = Preparation(*self._arguments)

    @cached_property
    def _of_boxes(self) -> Preparation:
        return Preparation(*self._arguments, takes_boxes=True)

    def __call__(
        self,
        path_or_bytes: Source,
        *,
        box: Sequence[int] | None = None,
        flip: bool = False,
        out: Any = None,
    ) -> Sample:
        preparation = self._of_pictures if box is None else self._of_boxes
        return preparation.sample(path_or_bytes, box, flip, out)

    def __getstate__(self) -> tuple[Any, ...]:
        resize, crop, like, mean, std, options = self._arguments
        return resize, crop, like, {"mean": mean, "std": std, **options}

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        resize, crop, like, keywords = state
        Loader.__init__(self, resize, crop, like, **keywords)


@overload
def load(
    path_or_bytes: Source,
    resize: Size = ...,
    crop: Size = ...,
    like: Likeness | None = ...,
    *,
    box: Sequence[int] | None = ...,
    flip: bool = ...,
    mean: Levels | None = ...,
    std: Levels | None = ...,
    out: None = ...,
    **options: Unpack[LoadOptions],
) -> NDArray[Any]: ...


@overload
def load(
    path_or_bytes: Source,
    resize: Size = ...,
    crop: Size = ...,
    like: Likeness | None = ...,
    *,
    box: Sequence[int] | None = ...,
    flip: bool = ...,
    mean: Levels | None = ...,
    std: Levels | None = ...,
    out: Out,
    **options: Unpack[LoadOptions],
) -> Out: ...


def load(
    path_or_bytes: Source,
    resize: Size = USUAL_RESIZE,
    crop: Size = USUAL_CROP,
    like: Likeness | None = "torchvision",
    *,
    box: Sequence[int] | None = None,
    flip: bool = False,
    mean: Levels | None = None,
    std: Levels | None = None,
    out: Any = None,
    **options: Unpack[LoadOptions],
) -> Any:
    """Decodes a picture's file, cuts out a box, resizes, crops the middle, and flips.

    The source is a path, bytes or a binary file object. `box` is (left, top, width, height).
    `resize` is the short side or (width, height), and `crop` a side or (width, height). None skips
    either. With a box, `fit` or `shrink_only`, both default to None. No default leads to padding:
    that is a ValueError.

    The result is 8-bit RGB of height x width x 3, or with `mean` or `std` float32 of 3 x height x
    width. `out`, a NumPy array or a torch tensor on the CPU, is filled and returned. Anything odd
    about the file is an ImageWarning.
    """
    preparation = Preparation(resize, crop, like, mean, std, options, box is not None)
    sample = preparation.sample(path_or_bytes, box, flip, out)
    if sample.notes:
        warnings.warn(about(path_or_bytes, sample.notes), ImageWarning, stacklevel=2)
    return sample.pixels
