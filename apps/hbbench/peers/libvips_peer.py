"""libvips as a peer of hbbench."""

from pathlib import Path

import pyvips
from protocol import serve, size_inside

# A box filter shrinks first, and leaves at least this factor for Lanczos. 0 is no box filter.
GAPS = (2, 2.5, 3, 3.5, 4, 5, 6, 0)

# The kernel ends where it falls to this share of its peak. Shorter kernels are faster.
CUT_OFFS = (0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.01)


def shrink_by_steps(header: pyvips.Image, size: tuple[int, int], setting: str) -> pyvips.Image:
    """What its thumbnail does, with a choice of the kernel and of the factor left for that."""
    number, kernel = setting.split(":")
    gap, options = float(number), {}
    if header.get("vips-loader") == "jpegload":
        room = min(header.width / size[0], header.height / size[1]) / gap
        options["shrink"] = next((factor for factor in (8, 4, 2) if factor <= room), 1)
    image = pyvips.Image.new_from_file(header.filename, access="sequential", **options)
    scale, vscale = size[0] / image.width, size[1] / image.height
    return image.resize(scale, vscale=vscale, kernel=kernel, gap=gap)


class Libvips:
    resize_settings = ([f"gap:{gap}" for gap in GAPS],)
    blur_settings = (
        [f"approximate:{cut_off}" for cut_off in CUT_OFFS],
        [f"{precision}:{cut_off}" for precision in ("integer", "float") for cut_off in CUT_OFFS],
    )
    thumbnail_settings = (
        ["1:linear", *(f"{gap}:lanczos3" for gap in (1, 1.5, 2, 3, 4, 8))],
        ["thumbnail"],
    )
    thumbnail_setting = "thumbnail"

    def version(self) -> str:
        return ".".join(str(pyvips.version(part)) for part in range(3))

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> pyvips.Image:
        return pyvips.Image.new_from_memory(pixels, width, height, channels, "uchar")

    def to_bytes(self, image: pyvips.Image) -> bytes:
        return bytes(image.write_to_memory())

    def resize(self, image: pyvips.Image, width: int, height: int, setting: str) -> pyvips.Image:
        has_alpha = image.bands == 4
        scale, vscale = width / image.width, height / image.height
        gap = float(setting.removeprefix("gap:"))
        # As in its thumbnail, premultiplied pixels go back to 8 bits, for the vector kernels.
        lazy = image.premultiply().cast("uchar") if has_alpha else image
        lazy = lazy.resize(scale, vscale=vscale, kernel="lanczos3", gap=gap)
        return (lazy.unpremultiply().cast("uchar") if has_alpha else lazy).copy_memory()

    def thumbnail(self, path: Path, side: int) -> pyvips.Image:
        header = pyvips.Image.new_from_file(str(path))
        width, height = size_inside(header.width, header.height, side)
        if self.thumbnail_setting == "thumbnail":
            lazy = pyvips.Image.thumbnail(
                str(path), width, height=height, size="force", no_rotate=True
            )
        else:
            lazy = shrink_by_steps(header, (width, height), self.thumbnail_setting)
        if lazy.interpretation != "srgb":
            lazy = lazy.colourspace("srgb")
        return (lazy[:3] if lazy.hasalpha() else lazy).copy_memory()

    def blur(self, image: pyvips.Image, sigma: float, setting: str) -> pyvips.Image:
        precision, cut_off = setting.split(":")
        lazy = image.gaussblur(sigma, min_ampl=float(cut_off), precision=precision)
        if precision == "float":
            lazy = lazy.linear(1, 0.5, uchar=True)
        return lazy.copy_memory()


if __name__ == "__main__":
    # With the cache on, a repeated call could return the earlier result.
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    serve(Libvips())
