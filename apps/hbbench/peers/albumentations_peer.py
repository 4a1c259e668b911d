"""albumentations with OpenCV's decoder, as a peer of hbbench."""

import os
from functools import partial
from typing import Any

# Without this, the import asks PyPI whether there is a later release.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import albumentations
import cv2
import numpy
from albumentations.pytorch import ToTensorV2
from protocol import CROP_SIDE, MEAN, SHORT_SIDE, STD, Draw, Loader, serve_loaders


def geometry(is_training: bool) -> list[Any]:
    size = (CROP_SIDE, CROP_SIDE)
    if is_training:
        return [albumentations.RandomResizedCrop(size), albumentations.HorizontalFlip()]
    return [albumentations.SmallestMaxSize(SHORT_SIDE), albumentations.CenterCrop(*size)]


def new_steps(is_training: bool, seed: int, records_draws: bool = False) -> Any:
    steps = [*geometry(is_training), albumentations.Normalize(MEAN, STD), ToTensorV2()]
    return albumentations.Compose(steps, seed=seed, save_applied_params=records_draws)


def load(steps: Any, file: bytes) -> Any:
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    return steps(image=cv2.imdecode(numpy.frombuffer(file, numpy.uint8), flags))["image"]


def next_draw(steps: Any, picture: Any) -> Draw:
    applied = dict(steps(image=picture)["applied_transforms"])
    left, top, right, bottom = applied["RandomResizedCrop"]["crop_coords"]
    return Draw(left, top, right - left, bottom - top, "HorizontalFlip" in applied)


class Albumentations:
    version = f"{albumentations.__version__}, OpenCV {cv2.__version__}"

    def loader(self, is_training: bool, seed: int) -> Loader:
        return partial(map, partial(load, new_steps(is_training, seed)))

    def draws(self, seed: int, count: int, width: int, height: int) -> list[Draw]:
        steps = new_steps(True, seed, records_draws=True)
        picture = numpy.zeros((height, width, 3), numpy.uint8)
        return [next_draw(steps, picture) for _ in range(count)]

    def to_bytes(self, tensor: Any) -> bytes:
        return bytes(tensor.numpy().tobytes())


if __name__ == "__main__":
    cv2.setNumThreads(0)
    serve_loaders(Albumentations())
