"""The recipes of docs/training.md, against the libraries that they stand for."""

import io

import pytest
from PIL import Image
from torch_support import FILES, assert_identical, run_recipe, seeded, torch

OPENED = [Image.open(io.BytesIO(file)) for file in FILES]
IMAGES = [image.convert("RGB") for image in OPENED]


def library(name):
    return pytest.importorskip(name, reason=f"{name} is not installed")


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"crop_pct": 0.875, "interpolation": "bilinear", "input_size": (3, 224, 224)},
        {"crop_pct": 0.9, "crop_mode": "squash", "input_size": (3, 96, 128)},
    ],
)
def test_timm(config):
    timm = library("timm")
    model = timm.create_model("test_resnet", pretrained_cfg_overlay=config)
    recipe = run_recipe("timm", model=model)
    assert config.items() <= recipe["config"].items()
    theirs = timm.data.create_transform(**recipe["config"])
    assert_identical(list(map(recipe["loader"], FILES)), list(map(theirs, IMAGES)))


@pytest.mark.parametrize(("name", "is_train"), [("train_loader", True), ("val_loader", False)])
def test_clip(name, is_train):
    theirs = library("open_clip").image_transform(224, is_train=is_train)
    ours = seeded(map(run_recipe("CLIP")[name], FILES))
    assert_identical(ours, seeded(map(theirs, IMAGES)))
    unconverted = zip(OPENED, ours[0], seeded(map(theirs, OPENED))[0])
    differing = {image.mode for image, one, other in unconverted if not torch.equal(one, other)}
    assert {"P", "RGBA"} <= differing <= {"P", "RGBA", "CMYK"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CLIPImageProcessorPil", {}),
        ("CLIPImageProcessorPil", {"size": 41, "crop_size": {"height": 48, "width": 50}}),
        ("ViTImageProcessorPil", {"size": {"height": 96, "width": 128}}),
        ("SiglipImageProcessorPil", {}),
    ],
)
def test_hugging_face(name, options):
    processor = getattr(library("transformers"), name)(**options)
    ours = run_recipe("Hugging Face", processor=processor)["loader"]
    theirs = [processor(it)["pixel_values"][0] for it in IMAGES]
    assert_identical(list(map(ours, FILES)), list(map(torch.as_tensor, theirs)))
