"""Loaders for the tests of hbbench's training suite, with the fault that is named.

They decode nothing, and take every picture for the tests' ramp from 100 on the left to 140 on the
right. Their own clock shows a second for each training sample, and two for any other.
"""

import struct
import sys
from collections.abc import Iterator

from protocol import CROP_SIDE, MEAN, STD, Draw, Loader, serve_loaders

FAULT = sys.argv[1]
# A box has this share of each side, which gives torchvision's mean area.
SHARE = 0.55 if FAULT == "small-boxes" else 0.66


def is_flipped(seed: int) -> bool:
    return seed % 2 == 1 and FAULT != "never-flips"


def left_share(seed: int) -> float:
    return (1 - SHARE) * (seed % 3) / 2


def ramp(is_training: bool, seed: int) -> bytes:
    left = left_share(seed) if is_training else (1 - SHARE) / 2
    darkest = 101 if FAULT == "brighter" else 100
    row = [(darkest + 40 * (left + SHARE * x / CROP_SIDE)) / 255 for x in range(CROP_SIDE)]
    if is_training and is_flipped(seed) and not (FAULT == "misses-a-flip" and seed == 7):
        row.reverse()
    planes = zip(MEAN, STD) if FAULT != "unnormalised" else [(0, 1)] * 3
    return b"".join(
        struct.pack(f"{CROP_SIDE}f", *((level - mean) / std for level in row)) * CROP_SIDE
        for mean, std in planes
    )


class Fake:
    version = "fake 1.0"
    now = 0.0

    def loader(self, is_training: bool, seed: int) -> Loader:
        tensor = ramp(is_training, seed)

        def load(files: list[bytes]) -> Iterator[bytes]:
            for _ in files:
                self.now += 1 if is_training else 2
                yield tensor

        return load

    def draws(self, seed: int, count: int, width: int, height: int) -> list[Draw]:
        top = height if FAULT == "outside" else 0
        size = int(SHARE * width), int(SHARE * height)
        seeds = range(seed, seed + count)
        return [Draw(int(left_share(one) * width), top, *size, is_flipped(one)) for one in seeds]

    def to_bytes(self, tensor: bytes) -> bytes:
        return tensor


fake = Fake()
serve_loaders(fake, lambda: fake.now)
