"""AVIF that Pillow has written gives Pillow's own pixels, under like="pillow"."""

import io

import numpy as np
import pytest
from PIL import Image, features

import hbimage

pytestmark = pytest.mark.skipif(
    "avif" not in features.get_supported_modules(), reason="this Pillow has no AVIF"
)


@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2", "4:4:4", "4:0:0"])
@pytest.mark.parametrize("levels", ["full", "limited"])
@pytest.mark.parametrize("channels, premultiplied", [(3, False), (4, False), (4, True)])
def test_each_kind_of_avif_gives_pillows_pixels(subsampling, levels, channels, premultiplied):
    coded = io.BytesIO()
    noise = np.random.default_rng(1).integers(0, 256, (21, 19, channels), np.uint8)
    Image.fromarray(noise).save(
        coded,
        "AVIF",
        subsampling=subsampling,
        range=levels,
        alpha_premultiplied=premultiplied,
        speed=10,
    )
    ours = hbimage.load(coded.getvalue(), like="pillow", resize=None, crop=None)
    np.testing.assert_array_equal(ours, Image.open(coded).convert("RGB"))
