"""A peer for the tests of hbbench, with the fault that is named.

It resizes by nearest neighbour. Its blur's setting says how many levels too bright the result is,
and how many seconds the peer's own clock is to show for it. A convolution takes a second for each
weight. Denoising mixes each pixel with the next, does best at a strength of 9, and takes a second
more each time.
"""

import itertools
import math
import operator
import sys
from pathlib import Path

from protocol import Crop, serve, size_inside

Picture = tuple[bytes, int, int]


def blur_lines(lines: list[list[float]], sigma: float) -> list[list[float]]:
    """Also transposes them."""
    offsets = range(-round(4 * sigma), round(4 * sigma) + 1)
    taps = {offset: math.exp(-((offset / sigma) ** 2) / 2) for offset in offsets}
    total, last = sum(taps.values()), len(lines[0]) - 1
    return [
        [sum(taps[i] * line[min(max(x + i, 0), last)] for i in offsets) / total for line in lines]
        for x in range(last + 1)
    ]


class Fake:
    def __init__(self, fault: str) -> None:
        self.fault = fault
        self.now = 0.0
        self.denoisings = 0
        self.blur_settings = [["9/1", "2/4", "0/6", "0/1"], ["3/2", "0/5"], ["0/7"]]
        if fault == "coarse":
            self.blur_settings = [["9/1", "2/2"], ["3/1"]]
        self.thumbnail_setting = "70/1"
        if fault == "settings":
            self.thumbnail_settings = [["255/1", "70/3", "70/1"], ["71/2"]]

    def version(self) -> str:
        return "fake 1.0"

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> Picture:
        return pixels, width, height

    def to_bytes(self, image: Picture) -> bytes:
        if self.fault == "negative":
            return bytes(255 - value for value in image[0])
        return image[0][3:] if self.fault == "short" else image[0]

    def resize(self, image: Picture, width: int, height: int, setting: str) -> Picture:
        if self.fault == "dies":
            sys.exit(1)
        self.now += 1
        pixels, in_width, in_height = image
        rows = [int((y + 0.5) * in_height / height) for y in range(height)]
        columns = [int((x + 0.5) * in_width / width) for x in range(width)]
        channels = len(pixels) // (in_width * in_height)
        starts = [channels * (y * in_width + x) for y in rows for x in columns]
        return b"".join(pixels[start : start + channels] for start in starts), width, height

    def thumbnail(self, path: Path, side: int) -> Picture:
        """Flat grey, in the size of the tests' photo. The setting is its level and its seconds."""
        level, seconds = map(int, self.thumbnail_setting.split("/"))
        self.now += seconds
        width, height = size_inside(300, 200, side)
        return bytes([level]) * (3 * width * height), width, height

    def crop(self, source: Path, crop: Crop) -> Picture:
        """Flat grey."""
        self.now += 1
        side = crop.box[2] - crop.box[0]
        return bytes([70]) * (3 * side * side), side, side

    def crop_file(self, source: Path, target: Path, crop: Crop) -> None:
        """Copies the source, which is of the wrong size."""
        self.now += 1
        target.write_bytes(source.read_bytes())

    def blur(self, image: Picture, sigma: float, setting: str) -> Picture:
        if self.fault == "dies":
            sys.exit(1)
        pixels, width, height = image
        excess, seconds = map(int, setting.split("/"))
        self.now += seconds
        out = bytearray(len(pixels))
        for channel in range(3):
            plane = list(pixels[channel::3])
            rows = [plane[y * width : (y + 1) * width] for y in range(height)]
            rows = blur_lines(blur_lines(rows, sigma), sigma)
            out[channel::3] = bytes(round(level) + excess for row in rows for level in row)
        return bytes(out), width, height

    def denoise(self, image: Picture, strength: float) -> Picture:
        self.denoisings += 1
        self.now += self.denoisings
        pixels, width, height = image
        share = max(0.25 - abs(strength - 9) / 60, 0.1)
        pairs = zip(pixels, pixels[3:] + pixels[-3:])
        return bytes(round(here + share * (beside - here)) for here, beside in pairs), width, height

    def convolve(self, image: Picture, rows: int, weights: list[float]) -> Picture:
        self.now += len(weights)
        pixels, width, height = image
        columns = len(weights) // rows
        out = bytearray()
        for y, x, channel in itertools.product(range(height), range(width), range(3)):
            tops = [min(max(y + v - rows // 2, 0), height - 1) * width for v in range(rows)]
            lefts = [min(max(x + r - columns // 2, 0), width - 1) for r in range(columns)]
            samples = (pixels[3 * (top + left) + channel] for top in tops for left in lefts)
            out.append(round(sum(map(operator.mul, weights, samples))))
        return bytes(out), width, height


fake = Fake(sys.argv[1])
serve(fake, lambda: fake.now)
