"""hbimage.torch against torchvision itself, and tensors as `out`."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from references import MEAN, STD
from torch_support import (
    FILES,
    assert_identical,
    normalising,
    run_recipe,
    seeded,
    torch,
    transforms,
    write_dataset,
)
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import hbimage
from hbimage.torch import RandomResizedCrop, ResizeCrop

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*fork:DeprecationWarning", "ignore:This DataLoader will create"
)

IMAGES = [Image.open(io.BytesIO(file)).convert("RGB") for file in FILES]
TRAINING = normalising(transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip())
VALIDATION = normalising(transforms.Resize(256), transforms.CenterCrop(224))


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    write_dataset(tmp_path)
    monkeypatch.chdir(tmp_path)


def batches(samples, **options):
    return torch.utils.data.DataLoader(samples, 4, num_workers=2, timeout=120, **options)


@pytest.mark.usefixtures("dataset")
@pytest.mark.parametrize("seed", [0, 1])
def test_two_workers_give_the_batches_of_torchvision(seed):
    recipe = run_recipe("torchvision")
    for ours, theirs in [
        (recipe["train_batches"], batches(ImageFolder("train", TRAINING), shuffle=True)),
        (recipe["val_batches"], batches(ImageFolder("val", VALIDATION))),
    ]:
        assert ours.num_workers == 2 and len(ours) == 3
        assert_identical(seeded(ours, seed), seeded(theirs, seed))


def test_a_spawned_worker_gives_them_too():
    """As the collate_fn of plain bytes, so that the worker need not import torchvision."""

    def samples(items, transform, context):
        options = {"collate_fn": transform, "multiprocessing_context": context, "timeout": 120}
        return seeded(torch.utils.data.DataLoader(items, None, num_workers=1, **options))

    ours = RandomResizedCrop(224, mean=MEAN, std=STD)
    assert_identical(samples(FILES, ours, "spawn"), samples(IMAGES, TRAINING, "fork"))


@pytest.mark.usefixtures("dataset")
def test_the_recipe_for_version_2_has_its_bits():
    steps = [v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), v2.ToImage()]
    steps += [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
    ours = run_recipe("Version 2 of the transforms")["train"]
    theirs = ImageFolder("train", v2.Compose(steps))
    assert_identical(seeded(batches(ours)), seeded(batches(theirs)))


@pytest.mark.usefixtures("dataset")
def test_two_workers_give_the_batches_of_webdataset():
    webdataset = pytest.importorskip("webdataset", reason="webdataset is not installed")

    def shards():
        return webdataset.WebDataset("shards/{00000..00001}.tar", shardshuffle=False)

    validation = shards().to_tuple("jpg", "cls")
    validation = validation.map_tuple(ResizeCrop(256, 224, mean=MEAN, std=STD), int)
    for ours, transform in (run_recipe("WebDataset")["train"], TRAINING), (validation, VALIDATION):
        theirs = shards().decode("pil").to_tuple("jpg", "cls").map_tuple(transform, None)
        expected = seeded(batches(theirs))
        assert len(expected[0]) == 4
        assert_identical(seeded(batches(ours)), expected)


@pytest.mark.parametrize("version", [transforms, v2])
@pytest.mark.parametrize(
    ("arguments", "flip"),
    [
        ((32,), 0.5),
        (((24, 40), (0.9, 1.0)), 0),
        (([32], (0.5, 0.5), (1.0, 1.0), transforms.InterpolationMode.BICUBIC), 0.3),
        ((32, (0.001, 3.0), (0.1, 7), transforms.InterpolationMode.NEAREST), 1),
        ((32, (2.0, 3.0), (0.9, 1.1), Image.Resampling.LANCZOS), 0.5),
    ],
)
def test_the_draws_are_those_of_torchvision(version, arguments, flip):
    ours = pickle.loads(pickle.dumps(RandomResizedCrop(*arguments, flip=flip, dtype=torch.uint8)))
    flips = [version.RandomHorizontalFlip(flip)] if flip else []
    theirs = version.Compose([version.RandomResizedCrop(*arguments), *flips, version.PILToTensor()])
    assert_identical(seeded(map(ours, FILES * 5)), seeded(map(theirs, IMAGES * 5)))


def test_boxes_agree_where_the_last_bit_of_a_draw_shows():
    """Only in so large a picture does an error of one part in ten million often move an edge."""
    picture = torch.empty(1, 1, 1).expand(3, 900_000, 1_000_000)
    ours, theirs = RandomResizedCrop(8), transforms.RandomResizedCrop(8)

    def their_box():
        top, left, height, width = theirs.get_params(picture, theirs.scale, theirs.ratio)
        return left, top, width, height

    expected = seeded(their_box() for _ in range(1000))[0]
    assert seeded(ours._draw_box(1_000_000, 900_000) for _ in range(1000))[0] == expected


def test_a_file_that_fails_costs_no_draws():
    state = torch.get_rng_state()
    with pytest.raises(hbimage.BadImageError, match="truncated"):
        RandomResizedCrop(8)(FILES[0][:-2000])
    assert torch.equal(torch.get_rng_state(), state)


def test_a_thread_can_draw_in_inference_mode_and_then_out_of_it():
    loader = RandomResizedCrop(8)
    with ThreadPoolExecutor(1) as thread:
        for call in torch.inference_mode()(loader.__call__), loader:
            assert thread.submit(call, FILES[0]).result().shape == (3, 8, 8)


@pytest.mark.parametrize(("resize", "crop"), [(40, (32, 24)), ((30, 50), None), ([20], 33)])
def test_pairs_put_the_height_first(resize, crop):
    crops = [transforms.CenterCrop(crop)] if crop else []
    theirs = transforms.Compose([transforms.Resize(resize), *crops, transforms.ToTensor()])
    ours = pickle.loads(pickle.dumps(ResizeCrop(resize, crop)))
    assert_identical([ours(io.BytesIO(file)) for file in FILES], list(map(theirs, IMAGES)))


def test_the_options_of_load_apply():
    with pytest.warns(hbimage.ImageWarning, match="truncated"):
        RandomResizedCrop(8, salvage=True)(FILES[0][:-2000])
    with pytest.raises(TypeError, match="a path or"):
        ResizeCrop(8, 8)(IMAGES[0])


@pytest.mark.parametrize(
    ("options", "exception", "message"),
    [
        ({"size": (1, 2, 3)}, TypeError, r"\(height, width\)"),
        ({"scale": (1.0, 0.5)}, ValueError, "scale"),
        ({"ratio": (0, 1)}, ValueError, "ratio"),
        ({"flip": 2}, ValueError, "chance"),
        ({"interpolation": "hamming"}, ValueError, "hamming"),
        ({"interpolation": "box", "filter": "box"}, ValueError, "not both"),
        ({"dtype": torch.float16}, TypeError, "float16"),
        ({"dtype": torch.uint8, "mean": 0.5}, ValueError, "uint8"),
        ({"mask": True}, ValueError, "RGB"),
    ],
)
def test_bad_arguments_are_refused_at_once(options, exception, message):
    with pytest.raises(exception, match=message):
        RandomResizedCrop(**{"size": 8, **options})


def test_out_may_be_a_tensor():
    batch, expected = torch.zeros(3, 3, 224, 224), torch.stack(list(map(VALIDATION, IMAGES[:3])))
    row = batch[1]
    assert hbimage.load(FILES[1], mean=MEAN, std=STD, out=row) is row
    assert_identical(batch, expected * torch.tensor([0, 1, 0]).view(3, 1, 1, 1))
    assert hbimage.load_batch(FILES[:3], mean=torch.tensor(MEAN), std=STD, out=batch) is batch
    assert_identical(batch, expected)


@pytest.mark.parametrize(
    ("out", "exception", "message"),
    [
        (torch.empty(3, 8, 8, device="meta"), ValueError, "on the CPU"),
        (torch.empty(3, 8, 8, requires_grad=True), ValueError, "gradient"),
        (torch.empty(3, 8, 8, dtype=torch.bfloat16), TypeError, "bfloat16"),
        (torch.empty(8, 8, 3).permute(2, 0, 1), ValueError, "contiguous"),
        (torch.empty(1).expand(3, 8, 8), ValueError, "contiguous"),
    ],
)
def test_an_unfit_tensor_is_refused(out, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.load(FILES[0], 8, 8, mean=0, out=out)


def test_a_truncated_file_in_a_worker_is_named(tmp_path):
    write_dataset(tmp_path)
    (tmp_path / "train/class1/5.JPEG").write_bytes(FILES[0][:2000])
    rest = iter(batches(ImageFolder(tmp_path / "train", loader=RandomResizedCrop(8, threads=2))))
    with pytest.raises(hbimage.BadImageError, match=r"5\.JPEG"):
        list(rest)
    list(rest)  # the workers then end at once
