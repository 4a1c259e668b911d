"""The stage that decodes, resizes, crops and encodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import ray.data

from .. import _native
from .._options import LoadOptions, Size
from .._pictures import Levels, Likeness, encode
from ._columns import ARRAY, FORMATS
from ._preparer import Preparer

if TYPE_CHECKING:
    from typing_extensions import Unpack

_USUAL_PILLOW = "{}.{}".format(*divmod(_native.USUAL_PILLOW, 100))
_MAX_INDEX = 65535


class Stage(NamedTuple):
    source: ray.data.Dataset
    preparer: Preparer | None
    remote_args: dict[str, Any]


# Ray can only add steps after a dataset's last one, but a resumed job must look for finished work
# before it is done again. So write_shards takes the stage apart, and runs it itself.
_stages: WeakKeyDictionary[ray.data.Dataset, Stage] = WeakKeyDictionary()


def stage_of(dataset: ray.data.Dataset) -> Stage:
    """It has no preparer if other steps have followed `prepare`."""
    return _stages.get(dataset, Stage(dataset, None, {}))


def _format_for(format: str | None, quality: int | None, loading: dict[str, Any]) -> str:
    """The exact pixels are the point of a likeness, and JPEG would lose them."""
    is_mask, is_float = loading.get("mask"), any(loading[it] is not None for it in ("mean", "std"))
    is_exact = is_mask or (loading["like"] and quality is None)
    chosen = format or (ARRAY if is_float else "png" if is_exact else "jpg")
    if chosen not in (*FORMATS, ARRAY):
        raise ValueError(f"the format can be jpg, png, webp or array, not {format!r}")
    if is_float and chosen != ARRAY:
        raise ValueError("only an array holds floats, so give no other format with mean or std")
    if is_mask and chosen not in ("png", ARRAY):
        raise ValueError("only png and array keep a mask's indices, so give no other format")
    if quality is not None and chosen in ("png", ARRAY):
        raise ValueError(f"{chosen} is exact, so give no quality")
    if quality is not None and not 1 <= quality <= 100:
        raise ValueError(f"the quality goes from 1 to 100, not {quality}")
    return chosen


def prepare(
    dataset: ray.data.Dataset,
    resize: Size = None,
    crop: Size = None,
    like: Likeness | None = None,
    *,
    format: Literal["jpg", "png", "webp", "array"] | None = None,
    quality: int | None = None,
    mean: Levels | None = None,
    std: Levels | None = None,
    column: str | None = None,
    remote_args: dict[str, Any] | None = None,
    **options: Unpack[LoadOptions],
) -> ray.data.Dataset:
    """Makes a sample of each row's image, which is in `column`, `bytes`, or the file at `path`.

    Columns of images from Hugging Face or WebDataset are found without `column`. It adds a column
    named after the format, `status`, `message`, and the sides of the sample and of the original.
    Sidecars become `txt`, `json`, `cls` and `companions`. A bad file keeps its row, with the status
    "failed", except among arrays.

    The format is jpg; png for a mask and for a likeness with no `quality`; or array with `mean` or
    `std`. The other arguments are those of `hbimage.load`, with hbprep's defaults. `remote_args` go
    to `map_batches`.
    """
    if like:
        options["pillow"] = options.get("pillow") or _USUAL_PILLOW
    ignore_index = options.get("ignore_index") or 0
    if not 0 <= ignore_index <= _MAX_INDEX:
        raise ValueError(f"ignore_index goes from 0 to {_MAX_INDEX}, not {ignore_index}")
    if not options.get("mask"):
        options.pop("ignore_index", None)
    loading = {"resize": resize, "crop": crop, "like": like, "mean": mean, "std": std, **options}
    chosen = _format_for(format, quality, loading)
    preparer = Preparer(loading, chosen, quality, ignore_index, column)
    # So that a wrong count of threads is one exception now, not a failure in each row.
    encode(np.zeros((1, 1), np.uint8), "png", threads=options.get("threads", 1))
    arguments = dict(remote_args or {})
    # Ray wants a size along with a GPU. With any above 1, it would join blocks, and so shards.
    batch_size = arguments.pop("batch_size", 1 if arguments.get("num_gpus") else None)
    samples: ray.data.Dataset = dataset.map_batches(
        preparer.prepare_images, batch_size=batch_size, batch_format="pyarrow", **arguments
    )
    _stages[samples] = Stage(dataset, preparer, arguments)
    return samples
