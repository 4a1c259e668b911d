"""torchvision's loaders, as peers of hbbench. The argument names one of WAYS."""

import io
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import PIL
import torch
import torchvision
from PIL import Image
from protocol import CROP_SIDE, MEAN, SHORT_SIDE, STD, Draw, Loader, serve_loaders
from torchvision import transforms
from torchvision.transforms import v2

Transform = Callable[[bytes], Any]


class TorchLoaders:
    """Loaders that take one file at a time, and draw from torch's generator as torchvision does."""

    def __init__(self, version: str, new_transform: Callable[[bool], Transform]) -> None:
        torch.set_num_threads(1)
        self.version = version
        self.new_transform = new_transform

    def loader(self, is_training: bool, seed: int) -> Loader:
        transform = self.new_transform(is_training)
        torch.manual_seed(seed)
        return partial(map, transform)

    def draws(self, seed: int, count: int, width: int, height: int) -> list[Draw]:
        crop, picture = transforms.RandomResizedCrop(CROP_SIDE), torch.empty(0, height, width)
        torch.manual_seed(seed)
        draws = []
        for _ in range(count):
            top, left, rows, columns = crop.get_params(picture, crop.scale, crop.ratio)
            draws.append(Draw(left, top, columns, rows, bool(torch.rand(1) < 0.5)))
        return draws

    def to_bytes(self, tensor: Any) -> bytes:
        return bytes(tensor.numpy().tobytes())


def geometry(module: Any, is_training: bool) -> list[Any]:
    if is_training:
        return [module.RandomResizedCrop(CROP_SIDE, antialias=True), module.RandomHorizontalFlip()]
    return [module.Resize(SHORT_SIDE, antialias=True), module.CenterCrop(CROP_SIDE)]


def on_pillow(is_training: bool) -> Transform:
    to_floats = [transforms.ToTensor(), transforms.Normalize(MEAN, STD, inplace=True)]
    steps = transforms.Compose(geometry(transforms, is_training) + to_floats)
    return lambda file: steps(Image.open(io.BytesIO(file)).convert("RGB"))


def on_tensors(layout: list[Any], is_training: bool) -> Transform:
    to_floats = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    steps = v2.Compose(geometry(v2, is_training) + layout + to_floats)
    decode = partial(torchvision.io.decode_jpeg, mode=torchvision.io.ImageReadMode.RGB)
    return lambda file: steps(decode(torch.frombuffer(file, dtype=torch.uint8)))


WAYS: dict[str, Callable[[bool], Transform]] = {
    "pillow": on_pillow,
    "v2": partial(on_tensors, []),
    # decode_jpeg interleaves the channels, which suits the resize but makes Normalize slow.
    "v2-contiguous": partial(on_tensors, [torch.Tensor.contiguous]),
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The given buffer is not writable")
    way = sys.argv[1]
    partner = f"Pillow {PIL.__version__}" if way == "pillow" else f"torch {torch.__version__}"
    serve_loaders(TorchLoaders(f"{torchvision.__version__}, {partner}", WAYS[way]))
