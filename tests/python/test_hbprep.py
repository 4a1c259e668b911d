"""What hbprep writes, read as training code reads it."""

import numpy as np
import pytest
import webdataset
from collection import BAD_FILES, GOOD_COUNT, make_collection
from references import like_torchvision
from support import assert_same, file_of, photo, pixels_of, run_app

import hbimage

AS_TORCHVISION = ["--resize", 256, "--crop", 224, "--like", "torchvision"]


def test_webdataset_reads_the_shards(tmp_path):
    images, shards = make_collection(tmp_path / "images"), tmp_path / "shards"
    options = [*AS_TORCHVISION, "--to", "webdataset", "--shard-size", 8]
    run_app("hbprep", images, "-o", shards, *options, status=1)
    paths = sorted(map(str, shards.glob("*.tar")))
    assert len(paths) > 2

    decoded = list(webdataset.WebDataset(paths, shardshuffle=False).decode("rgb8"))
    keys = {sample["__key__"] for sample in decoded}
    assert len(decoded) == len(keys) == GOOD_COUNT
    assert len({f"{it:09d}" for it in range(GOOD_COUNT + len(BAD_FILES))} - keys) == len(BAD_FILES)
    assert {sample["png"].shape for sample in decoded} == {(224, 224, 3)}
    zebra, cat = decoded[:2]
    assert (zebra["cls"], zebra["txt"]) == (0, "ends in zeros\0\0")
    assert (cat["txt"], cat["json"]) == ("un chat tigr\xe9\r\n", {"spacing": "kept"})
    assert cat["seg.png"].shape == (224, 224, 3) and "xmp" not in cat

    raw = list(webdataset.WebDataset(paths, shardshuffle=False))
    assert raw[1]["png"] == hbimage.encode(like_torchvision(images / "cat/0.jpeg"), "png")


@pytest.fixture
def pictures(tmp_path):
    (tmp_path / "images").mkdir()
    paths = [tmp_path / f"images/{seed}.jpg" for seed in range(5)]
    for seed, path in enumerate(paths):
        path.write_bytes(file_of(photo(300 + 31 * seed, 340, seed), "JPEG"))
    return paths


def test_numpy_maps_the_array_and_a_bad_file_leaves_no_hole(tmp_path, pictures):
    bad = pictures.pop(2)
    bad.write_bytes(bad.read_bytes()[:3000])
    run_app("hbprep", bad.parent, "-o", tmp_path / "out", *AS_TORCHVISION, "--to", "npy", status=1)
    array = np.load(tmp_path / "out/images.npy", mmap_mode="r")
    assert isinstance(array, np.memmap)
    assert_same(np.asarray(array), np.stack([like_torchvision(path) for path in pictures]))


def test_load_equals_hbprep_in_its_own_mode(tmp_path, pictures):
    options = ["--resize", 64, "--crop", 56, "--to", "npy"]
    run_app("hbprep", pictures[0].parent, "-o", tmp_path / "out", *options)
    loaded = [hbimage.load(path, 64, 56, like=None) for path in pictures]
    assert_same(np.stack(loaded), np.load(tmp_path / "out/images.npy"))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--resize", 64, "--fit", "inside"], {"resize": 64, "fit": "inside"}),
        (["--resize", "64x48", "--fit", "pad"], {"resize": (64, 48), "fit": "pad"}),
        (["--resize", "335>"], {"resize": 335, "shrink_only": True}),
        (["--resize", 45, "--crop", 42], {"resize": 45, "crop": 42}),
    ],
)
def test_load_has_the_size_rules_of_hbprep(tmp_path, pictures, flags, options):
    run_app("hbprep", pictures[0].parent, "-o", tmp_path / "out", "--like", "transformers", *flags)
    for path in pictures:
        written = pixels_of((tmp_path / "out" / f"{path.stem}.png").read_bytes())
        assert_same(hbimage.load(path, like="transformers", **options), written)
