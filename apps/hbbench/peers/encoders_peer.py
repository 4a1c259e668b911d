"""Other people's encoders: the peer of the suite `sizes`, and the makers of `formats`' inputs."""

import sys
import time
from collections.abc import Callable
from functools import partial

import PIL
import pillow_heif
import pyvips
from PIL import Image
from protocol import reply, reply_with_error, requests


def by_pillow(image: Image.Image, path: str, quality: int, **options: object) -> None:
    """The path's extension gives the format. A quality of 0 is left to Pillow."""
    if quality:
        options["quality"] = quality
    image.save(path, **options)


def tiff_by_libvips(
    image: Image.Image, path: str, quality: int, bits: int = 8, **options: object
) -> None:
    """Pillow writes neither tiles nor colours of 16 bits."""
    pixels = pyvips.Image.new_from_memory(image.tobytes(), *image.size, 3, "uchar")
    pixels = pixels.copy(interpretation="srgb").colourspace("rgb16" if bits == 16 else "srgb")
    if quality:
        options["Q"] = quality
    pixels.tiffsave(path, **options)


def heic_as_phones_write(image: Image.Image, path: str, quality: int, previews: list[int]) -> None:
    image.info["thumbnails"] = previews
    heic = pillow_heif.from_pillow(image)
    heic.save(path, quality=quality, tile_size=512, enc_params={"preset": "veryfast"})


tiff_tiles = partial(tiff_by_libvips, tile=True, tile_width=256, tile_height=256)

WAYS: dict[str, Callable[[Image.Image, str, int], None]] = {
    "usual": by_pillow,
    "optimised": partial(by_pillow, optimize=True),
    "progressive": partial(by_pillow, progressive=True),
    "lossless": partial(by_pillow, lossless=True),
    "quick-avif": partial(by_pillow, speed=9),
    "heic": partial(heic_as_phones_write, previews=[]),
    "heic-with-preview": partial(heic_as_phones_write, previews=[320]),
    "lzw-strips": partial(tiff_by_libvips, compression="lzw"),
    "deflate-tiles": partial(tiff_tiles, compression="deflate"),
    "jpeg-tiles": partial(tiff_tiles, compression="jpeg"),
    "16-bits": partial(tiff_by_libvips, bits=16),
}


def save(image: Image.Image, request: str) -> None:
    _, way, quality, path = request.split(" ", 3)
    start = time.perf_counter()
    try:
        WAYS[way](image, path, int(quality))
    except (OSError, ValueError, RuntimeError, pyvips.Error) as error:
        reply_with_error(error)
    else:
        reply(time.perf_counter() - start)


def main() -> None:
    Image.init()  # Loading the plugins is no part of an encoder's time.
    libvips = ".".join(str(pyvips.version(part)) for part in range(3))
    versions = f"Pillow {PIL.__version__}, pillow-heif {pillow_heif.__version__}, libvips {libvips}"
    for request in requests(versions):
        if request.startswith("load "):
            width, height, channels = map(int, request.split()[1:])
            pixels = sys.stdin.buffer.read(width * height * channels)
            image = Image.frombytes("RGB", (width, height), pixels)
            reply("loaded")
        else:
            save(image, request)


if __name__ == "__main__":
    main()
