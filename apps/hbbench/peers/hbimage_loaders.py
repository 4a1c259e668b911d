"""hbimage.torch, timed in the same way as its peers.

The arguments are the folder in which a build lays out the package, and a schedule.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from protocol import CROP_SIDE, MEAN, SHORT_SIDE, STD, reply_with_error, serve_loaders


def new_transform(schedule: str, is_training: bool) -> Callable[[bytes], Any]:
    from hbimage.torch import RandomResizedCrop, ResizeCrop

    if is_training:
        return RandomResizedCrop(CROP_SIDE, mean=MEAN, std=STD, schedule=schedule)
    return ResizeCrop(SHORT_SIDE, CROP_SIDE, mean=MEAN, std=STD, schedule=schedule)


def main(folder: str, schedule: str) -> None:
    if not Path(folder, "hbimage").is_dir():
        reply_with_error("this build has no Python package; tools/test build makes one that has")
        return
    sys.path.insert(0, folder)
    import torch
    from torchvision_peer import TorchLoaders

    import hbimage

    version = f"hbimage {hbimage.__version__}, torch {torch.__version__}"
    serve_loaders(TorchLoaders(version, partial(new_transform, schedule)))


if __name__ == "__main__":
    main(*sys.argv[1:])
