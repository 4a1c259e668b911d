"""What `load` must equal."""

import numpy as np
from PIL import Image, ImageOps

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def normalised(pixels, mean=MEAN, std=STD):
    """ToTensor and Normalize, which round to float32 at each step."""
    levels = pixels.astype(np.float32) / np.float32(255)
    return ((levels - np.float32(mean)) / np.float32(std)).transpose(2, 0, 1)


def resized_box(file, box, size, flip=False):
    left, top, width, height = box
    image = Image.open(file).convert("RGB").crop((left, top, left + width, top + height))
    image = image.resize(size, Image.Resampling.BILINEAR)
    return np.asarray(ImageOps.mirror(image) if flip else image)


def like_torchvision(file, resize=256, crop=224):
    """By Pillow under torchvision's rules. test_torch.py has torchvision itself."""
    image = Image.open(file).convert("RGB")
    short, long = sorted(image.size)
    sides = resize, int(resize * long / short)
    image = image.resize(
        sides if image.width <= image.height else sides[::-1], Image.Resampling.BILINEAR
    )
    left, top = (
        round((side - crop) / 2) if side >= crop else -((crop - side) // 2) for side in image.size
    )
    return np.asarray(image.crop((left, top, left + crop, top + crop)))


def like_pillow(file, resize=256, crop=224):
    image = ImageOps.cover(Image.open(file).convert("RGB"), (resize, resize))
    left, top = ((side - crop) // 2 for side in image.size)
    return np.asarray(image.crop((left, top, left + crop, top + crop)))
