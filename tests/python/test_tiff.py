"""TIFF in each mode that Pillow writes must give the pixels that Pillow reads back."""

import io

import numpy as np
import pytest
from PIL import Image

import hbimage


def noise_in(mode):
    random = np.random.default_rng(1)
    if mode == "F":
        return Image.fromarray(random.uniform(-50, 400, (29, 37)).astype(np.float32))
    if mode in ("I", "I;16"):
        return Image.fromarray(random.integers(0, 400, (29, 37), np.int32)).convert(mode)
    size = len(Image.new(mode, (37, 29)).tobytes())
    image = Image.frombytes(mode, (37, 29), random.bytes(size))
    if mode == "P":
        image.putpalette(random.bytes(768))
    return image


@pytest.mark.filterwarnings("ignore:.*clipped at 255")
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "I;16", "I", "F", "RGB", "RGBA", "CMYK", "YCbCr", "LAB"]
)
def test_a_tiff_gives_the_pixels_of_pillow(mode, compression):
    file = io.BytesIO()
    noise_in(mode).save(file, "TIFF", compression=compression)
    expected = np.asarray(Image.open(file).convert("RGB"))
    np.testing.assert_array_equal(hbimage.load(file.getvalue(), None, None, "pillow"), expected)
