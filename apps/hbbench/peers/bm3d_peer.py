"""Colour BM3D, from its authors' package, as a peer of hbbench."""

from importlib import metadata
from typing import Any

import bm3d
import numpy as np
from protocol import serve


class Bm3d:
    def __init__(self) -> None:
        self.profile = bm3d.BM3DProfile()
        self.profile.num_threads = 1

    def version(self) -> str:
        return metadata.version("bm3d")

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> Any:
        return np.frombuffer(pixels, np.uint8).reshape(height, width, channels) / 255

    def to_bytes(self, image: Any) -> bytes:
        return bytes(np.rint(255 * image.clip(0, 1)).astype(np.uint8).tobytes())

    def denoise(self, image: Any, sigma: float) -> Any:
        return bm3d.bm3d_rgb(image, sigma / 255, self.profile)


if __name__ == "__main__":
    serve(Bm3d())
