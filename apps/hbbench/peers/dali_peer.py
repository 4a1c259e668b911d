"""NVIDIA DALI's operators for the processor, which need no GPU, as a peer of hbbench."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy
from nvidia import dali
from nvidia.dali import fn
from protocol import CROP_SIDE, MEAN, SHORT_SIDE, STD, Draw, Loader, serve_loaders

BATCH_SIZE = 64
SIZE = (CROP_SIDE, CROP_SIDE)
# These are the ranges of torchvision's RandomResizedCrop.
BOXES = {"random_area": (0.08, 1.0), "random_aspect_ratio": (3 / 4, 4 / 3)}


def new_pipeline(batch_size: int) -> Any:
    """It does its work within run(), rather than ahead of it, so that all of it is timed."""
    in_step = {"exec_async": False, "exec_pipelined": False, "exec_dynamic": False}
    return dali.Pipeline(batch_size, 1, device_id=None, prefetch_queue_depth=1, **in_step)


def flips(seed: int) -> Any:
    return fn.random.coin_flip(seed=seed + 1)


def crops(files: Any, is_training: bool, seed: int) -> Any:
    if is_training:
        boxes = fn.decoders.image_random_crop(files, adjust_orientation=False, seed=seed, **BOXES)
        return fn.resize(boxes, size=SIZE)
    pictures = fn.decoders.image(files, adjust_orientation=False)
    # Rounding down is nearest to the place of torchvision's crop.
    return fn.resize_crop_mirror(
        pictures, resize_shorter=SHORT_SIDE, crop=SIZE, rounding="truncate"
    )


def load(pipeline: Any, files: list[bytes]) -> Iterator[Any]:
    for first in range(0, len(files), BATCH_SIZE):
        batch = [numpy.frombuffer(file, numpy.uint8) for file in files[first : first + BATCH_SIZE]]
        (tensors,) = pipeline.run(files=batch)
        yield from tensors


class Dali:
    version = str(dali.__version__)

    def loader(self, is_training: bool, seed: int) -> Loader:
        with new_pipeline(BATCH_SIZE) as pipeline:
            tensors = fn.crop_mirror_normalize(
                crops(fn.external_source(name="files", no_copy=True), is_training, seed),
                mirror=flips(seed) if is_training else 0,
                mean=[255 * level for level in MEAN],
                std=[255 * level for level in STD],
                dtype=dali.types.FLOAT,
                output_layout="CHW",
            )
            pipeline.set_outputs(tensors)
        return partial(load, pipeline)

    def draws(self, seed: int, count: int, width: int, height: int) -> list[Draw]:
        with new_pipeline(count) as pipeline:
            shape = numpy.array([height, width], numpy.int64)
            pipeline.set_outputs(*fn.random_crop_generator(shape, seed=seed, **BOXES), flips(seed))
        corners, sizes, flipped = (batch.as_array().tolist() for batch in pipeline.run())
        return [
            Draw(left, top, columns, rows, bool(flip))
            for (top, left), (rows, columns), flip in zip(corners, sizes, flipped)
        ]

    def to_bytes(self, tensor: Any) -> bytes:
        return bytes(numpy.asarray(tensor).tobytes())


if __name__ == "__main__":
    serve_loaders(Dali())
