"""A dataset with the oddities of ImageNet, and the recipes of the docs. This needs torchvision."""

import tarfile

import pytest
from PIL import Image
from references import MEAN, STD
from support import file_of, noise, photo, run_example

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
transforms = pytest.importorskip("torchvision.transforms", reason="torchvision is not installed")

# The thin ones make RandomResizedCrop fall back on the middle.
PICTURES = [
    ((500, 375), "RGB", "JPEG", {"quality": 95}),
    ((333, 500), "RGB", "JPEG", {"subsampling": 0}),
    ((320, 241), "RGB", "JPEG", {"progressive": True}),
    ((259, 256), "L", "JPEG", {}),
    ((300, 225), "CMYK", "JPEG", {}),
    ((280, 210), "RGBA", "PNG", {"compress_level": 1}),
    ((150, 113), "P", "PNG", {}),
    ((231, 300), "RGB", "WEBP", {"method": 0}),
    ((700, 30), "RGB", "JPEG", {}),
    ((25, 600), "RGB", "JPEG", {}),
    ((75, 56), "RGB", "JPEG", {"subsampling": 1}),
    ((1, 1), "RGB", "JPEG", {}),
]


def _file(seed, size, mode, format, options):
    image = Image.fromarray(photo(*size, seed)).convert(mode)
    if mode == "RGBA":
        image.putalpha(Image.fromarray(noise(*size[::-1])))
    return file_of(image, format, **options)


FILES = [_file(seed, *picture) for seed, picture in enumerate(PICTURES)]


def write_dataset(folder):
    """The same files, all named as JPEGs, in `train`, `val` and two tars in `shards`."""
    (folder / "shards").mkdir()
    for label in range(2):
        pictures = folder / "train" / f"class{label}"
        pictures.mkdir(parents=True)
        (folder / "label").write_text(str(label))
        with tarfile.open(folder / "shards" / f"{label:05}.tar", "w") as tar:
            for index in range(label, len(FILES), 2):
                (pictures / f"{index}.JPEG").write_bytes(FILES[index])
                tar.add(pictures / f"{index}.JPEG", f"{index}.jpg")
                tar.add(folder / "label", f"{index}.cls")
    (folder / "val").symlink_to("train")


def run_recipe(heading, **given):
    return run_example("training.md", heading, given)


def normalising(*steps):
    return transforms.Compose([*steps, transforms.ToTensor(), transforms.Normalize(MEAN, STD)])


def seeded(samples, seed=0):
    """All that an iterable gives from a seed, and the state in which it leaves the generator."""
    torch.manual_seed(seed)
    return list(samples), torch.get_rng_state()


def assert_identical(ours, theirs):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
