"""OpenCV as a peer of hbbench."""

import math
import struct
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from protocol import serve, size_inside

# In sigmas. Shorter kernels are faster.
REACHES = (1.5, 1.75, 2, 2.125, 2.25, 2.5, 3)

REDUCED_READS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
INTERPOLATIONS = {"area": cv2.INTER_AREA, "linear": cv2.INTER_LINEAR}
JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def jpeg_size(file: BinaryIO) -> tuple[int, int]:
    """From just after the first marker."""
    while True:
        marker, length = struct.unpack(">xBH", file.read(4))
        if marker in JPEG_FRAME_MARKERS:
            height, width = struct.unpack(">xHH", file.read(5))
            return width, height
        file.seek(-3 if marker == 0xFF else length - 2, 1)  # 0xFF may pad a marker.


def plan_thumbnail(path: Path, side: int, gap: float) -> tuple[int, tuple[int, int]]:
    """The mode to read in and the final size. OpenCV has no call that reads only a header."""
    with path.open("rb") as file:
        if file.read(2) != b"\xff\xd8":
            # A reduced read of a PNG decodes it all, and then resizes it with no antialiasing.
            width, height = struct.unpack(">14xII", file.read(22))
            return cv2.IMREAD_COLOR, size_inside(width, height, side)
        width, height = jpeg_size(file)
    room = max(width, height) / (gap * side)
    modes = (mode for factor, mode in REDUCED_READS.items() if factor <= room)
    return next(modes, cv2.IMREAD_COLOR), size_inside(width, height, side)


def resize_channels(image: Any, width: int, height: int, setting: str) -> Any:
    """INTER_LANCZOS4 does not antialias, so `area+lanczos4:GAP` leaves it only that factor."""
    method, _, gap = setting.partition(":")
    if gap and float(gap) * width < image.shape[1]:
        between = round(float(gap) * width), round(float(gap) * height)
        image = cv2.resize(image, between, interpolation=cv2.INTER_AREA)
    interpolation = INTERPOLATIONS.get(method, cv2.INTER_LANCZOS4)
    return cv2.resize(image, (width, height), interpolation=interpolation)


class OpenCV:
    resize_settings = (
        ("lanczos4",),
        ("area",),
        [f"area+lanczos4:{gap}" for gap in (1.125, 1.25, 1.5, 2)],
    )
    blur_settings = (
        ("stackBlur",),
        [f"GaussianBlur:{reach}" for reach in REACHES],
        [f"sepFilter2D:{reach}" for reach in REACHES],
    )
    # The JPEG decoder leaves at least this factor for the resize.
    thumbnail_settings = (("1:linear", "1:area", "2:area", "4:area", "4:area+lanczos4:1.25"),)
    thumbnail_setting = "2:area"

    def version(self) -> str:
        return str(cv2.__version__)

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> Any:
        return np.frombuffer(pixels, np.uint8).reshape(height, width, channels)

    def to_bytes(self, image: Any) -> bytes:
        return bytes(image.tobytes())

    def resize(self, image: Any, width: int, height: int, setting: str) -> Any:
        if image.shape[2] == 3:
            return resize_channels(image, width, height, setting)
        resized = resize_channels(cv2.cvtColor(image, cv2.COLOR_RGBA2mRGBA), width, height, setting)
        return cv2.cvtColor(resized, cv2.COLOR_mRGBA2RGBA)

    def thumbnail(self, path: Path, side: int) -> Any:
        gap, method = self.thumbnail_setting.split(":", 1)
        mode, size = plan_thumbnail(path, side, float(gap))
        image = cv2.imread(str(path), mode | cv2.IMREAD_IGNORE_ORIENTATION)
        small = resize_channels(image, *size, method)
        return cv2.cvtColor(small, cv2.COLOR_BGR2RGB)

    def convolve(self, image: Any, rows: int, weights: list[float]) -> Any:
        kernel = np.array(weights, np.float32).reshape(rows, -1)
        return cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_REPLICATE)

    def denoise(self, image: Any, strength: float) -> Any:
        """Non-local means. It works in Lab, so it must be given the colours in OpenCV's order."""
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        denoised = cv2.fastNlMeansDenoisingColored(bgr, h=strength, hColor=strength)
        return cv2.cvtColor(denoised, cv2.COLOR_BGR2RGB)

    def blur(self, image: Any, sigma: float, setting: str) -> Any:
        method, _, reach = setting.partition(":")
        if method == "stackBlur":
            # The triangle that has the Gaussian's variance.
            taps = 2 * round(math.sqrt(6 * sigma**2 + 1)) - 1
            return cv2.stackBlur(image, (taps, taps))
        taps = 2 * math.ceil(float(reach) * sigma) + 1
        if method == "GaussianBlur":
            return cv2.GaussianBlur(image, (taps, taps), sigma, borderType=cv2.BORDER_REPLICATE)
        kernel = cv2.getGaussianKernel(taps, sigma, cv2.CV_32F)
        return cv2.sepFilter2D(image, -1, kernel, kernel, borderType=cv2.BORDER_REPLICATE)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    serve(OpenCV())
