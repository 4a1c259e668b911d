"""Pillow or Pillow-SIMD, whichever this environment has, as a peer of hbbench."""

from pathlib import Path

import PIL
from PIL import Image
from protocol import Crop, serve, size_inside

# A box filter shrinks first, and leaves at least this factor for Lanczos.
GAPS = (2, 2.5, 3, 3.5, 4, 5, 6)
# Shortcuts leave at least this factor for the filter. Image.thumbnail's own is 2:lanczos.
THUMBNAIL_SETTINGS = ("1:bilinear", *(f"{gap}:lanczos" for gap in (1, 1.5, 2, 3, 4, 8)))


class Pillow:
    resize_settings = ([*(f"gap:{gap}" for gap in GAPS), "default"],)
    blur_settings = (("boxes:2", "boxes:3", "boxes:4"),)
    thumbnail_settings = (THUMBNAIL_SETTINGS,)
    thumbnail_setting = "2:lanczos"

    def version(self) -> str:
        return str(PIL.__version__)

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> Image.Image:
        return Image.frombytes("RGBA"[:channels], (width, height), pixels)

    def to_bytes(self, image: Image.Image) -> bytes:
        return bytes(image.tobytes())

    def resize(self, image: Image.Image, width: int, height: int, setting: str) -> Image.Image:
        gap = None if setting == "default" else float(setting.removeprefix("gap:"))
        if image.mode == "RGBA":
            # Pillow would convert like this itself, but then it ignores the gap.
            return self.resize(image.convert("RGBa"), width, height, setting).convert("RGBA")
        return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=gap)

    def thumbnail(self, path: Path, side: int) -> Image.Image:
        """The steps of Image.thumbnail, which rounds the size in another way."""
        number, name = self.thumbnail_setting.split(":")
        gap, method = float(number), Image.Resampling[name.upper()]
        with Image.open(path) as file:
            width, height = size_inside(file.width, file.height, side)
            draft = file.draft("RGB", (int(gap * width), int(gap * height)))
            box = draft[1] if draft else None
            image = file if file.mode in ("RGB", "L") else file.convert("RGB")
            small = image.resize((width, height), method, box, gap)
        return small if small.mode == "RGB" else small.convert("RGB")

    def crop(self, source: Path, crop: Crop) -> Image.Image:
        """The calls of torchvision's ImageFolder, Resize and CenterCrop."""
        with Image.open(source) as image:
            resized = image.convert("RGB").resize(crop.size, Image.Resampling[crop.filter.upper()])
        return resized.crop(crop.box)

    def crop_file(self, source: Path, target: Path, crop: Crop) -> None:
        is_jpeg = target.suffix == ".jpg"  # hbprep optimises a JPEG's tables too.
        self.crop(source, crop).save(target, quality=crop.quality, optimize=is_jpeg)

    def blur(self, image: Image.Image, sigma: float, setting: str) -> Image.Image:
        # The call behind ImageFilter.GaussianBlur, which always asks it for three boxes.
        boxes = int(setting.removeprefix("boxes:"))
        return image._new(image.im.gaussian_blur((sigma, sigma), boxes))


if __name__ == "__main__":
    serve(Pillow())
