"""hbprep and the loaders on formats other than JPEG, PNG and WebP, which Pillow writes."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from references import like_torchvision
from support import assert_same, file_of, members_of, noise, photo, pixels_of, run_app

import hbimage

PHOTO = photo(40, 30)
JPEG, TIFF, AVIF, BMP = (file_of(PHOTO, format) for format in ("JPEG", "TIFF", "AVIF", "BMP"))
CLASSES = noise(30, 40) % 5
ORIENTATION, COPYRIGHT = 0x0112, 0x8298
CONTAINERS = pytest.mark.parametrize("container", ["folder", "tar", "zip"])


def packed(tmp_path, files, container="folder"):
    folder = tmp_path / "in"
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder if container == "folder" else shutil.make_archive(folder, container, folder)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*.*"))


def mask_file(format):
    mask = Image.fromarray(CLASSES)
    mask.putpalette(noise(5 * 3).tobytes())
    return file_of(mask, format, optimize=False)


def test_a_batch_of_what_image_folder_lists_has_the_pixels_of_torchvision(tmp_path):
    paths = [tmp_path / f"a.{extension}" for extension in ("bmp", "tif", "ppm", "gif", "tga")]
    for path in paths:
        Image.fromarray(photo(300, 260)).save(path)
    assert_same(hbimage.load_batch(paths), np.stack([like_torchvision(path) for path in paths]))


@CONTAINERS
def test_files_get_the_formats_that_every_loader_reads(tmp_path, container):
    names = {"a.avif": "AVIF", "b.bmp": "BMP", "c.tga": "TGA", "d.tif": "TIFF", "e.webp": "WEBP"}
    files = {name: file_of(PHOTO, format) for name, format in names.items()}
    run_app("hbprep", packed(tmp_path, files | {"f.NEF": TIFF}, container), "-o", tmp_path / "out")
    assert files_in(tmp_path / "out") == ["a.jpg", "b.png", "c.png", "d.png", "e.webp"]
    assert_same(pixels_of((tmp_path / "out/b.png").read_bytes()), PHOTO)


@CONTAINERS
def test_two_photos_of_one_stem_are_two_samples(tmp_path, container):
    files = {"a.avif": file_of(255 - PHOTO, "AVIF"), "a.jpg": JPEG, "a.txt": b"one"}
    source, out = packed(tmp_path, files, container), tmp_path / "out"
    for _ in range(2):
        run_app("hbprep", source, "-o", out, "--resume")
    assert files_in(out) == ["a.avif.jpg", "a.avif.txt", "a.jpg", "a.txt"]
    assert_same(pixels_of((out / "a.jpg").read_bytes()), pixels_of(JPEG))
    run_app("hbprep", source, "-o", tmp_path / "shards", "--to", "webdataset")
    names = [name[8:] for name, _ in members_of(tmp_path / "shards")]
    assert names == ["0.jpg", "0.txt", "1.jpg", "1.txt"]


@CONTAINERS
def test_a_sidecar_that_starts_as_a_picture_is_copied(tmp_path, container):
    sidecars = {"a.dng": TIFF, "a.svs": TIFF, "a.txt": b"GIF89a is its format"}
    source = packed(tmp_path, {"a.jpg": JPEG, "b.scan": TIFF, "b.txt": b"b"} | sidecars, container)
    run_app("hbprep", source, "-o", tmp_path / "out", "--companions", "txt,dng,svs")
    assert files_in(tmp_path / "out") == sorted(["a.jpg", *sidecars, "b.png", "b.txt"])
    assert {name: (tmp_path / "out" / name).read_bytes() for name in sidecars} == sidecars


@pytest.mark.parametrize("format", ["TIFF", "BMP", "GIF"])
def test_a_mask_of_any_format_keeps_its_classes(tmp_path, format):
    mask, extension = mask_file(format), format.lower()
    source = packed(tmp_path, {"a.jpg": JPEG, f"a.seg.{extension}": mask})
    for _ in range(2):
        run_app("hbprep", source, "-o", tmp_path / "shards", "--to", "webdataset", "--resume")
        run_app("hbprep", source, "-o", tmp_path / "files", "--resume")
    members = dict(members_of(tmp_path / "shards"))
    assert list(members) == ["000000000.jpg", "000000000.seg.png"]
    assert_same(pixels_of(members["000000000.seg.png"]), CLASSES)
    assert (tmp_path / "files/a.seg.png").read_bytes() == members["000000000.seg.png"]

    masks = packed(tmp_path / "masks", {f"a.{extension}": mask})
    options = ["--masks", masks, "--companions", "none", "--resize", "40x30", "--to", "npy"]
    run_app("hbprep", source / "a.jpg", "-o", tmp_path / "array", *options)
    assert_same(np.load(tmp_path / "array/masks.npy")[0], CLASSES)
    assert_same(hbimage.load(mask, None, None, mask=True), CLASSES)


def test_two_masks_that_would_get_one_name_fail_their_sample(tmp_path):
    files = {"a.jpg": JPEG, "a.seg.png": mask_file("PNG"), "a.seg.tif": mask_file("TIFF")}
    run_app("hbprep", packed(tmp_path, files), "-o", tmp_path / "out", status=1)
    assert files_in(tmp_path / "out") == []


@pytest.mark.parametrize("container", ["folder", "tar", "zip", "named"])
def test_exclude_leaves_out_members_and_sidecars(tmp_path, container):
    files = {"a/1.jpg": JPEG, "a/1.json": b"{}", "a/1.txt": b"one", "b/2.jpg": JPEG}
    source = packed(
        tmp_path, files | {"a/drafts/3.jpg": JPEG}, container.replace("named", "folder")
    )
    inputs = sorted(source.rglob("*.jpg")) if container == "named" else [source]
    options = ["--exclude", "drafts/", "--exclude", "*.json"]
    run_app("hbprep", *inputs, "-o", tmp_path / "out", *options)
    names = [name.rpartition("/")[2] for name in files_in(tmp_path / "out")]
    assert names == ["1.jpg", "1.txt", "2.jpg"]


def test_the_options_of_coding_reach_a_sample_and_its_further_pictures(tmp_path):
    exif = Image.Exif()
    exif[COPYRIGHT] = "A. Person"
    jpeg = file_of(PHOTO, "JPEG", exif=exif)
    source = packed(tmp_path, {"a.jpg": jpeg, "a.right.jpg": jpeg}, "tar")
    command = ["hbprep", source, "-o", tmp_path / "out", "--to", "webdataset", "--lossless"]
    run_app(*command, status=2)
    run_app(*command, "--format", "webp", "--progressive", "--keep", "copyright")
    right, main = (Image.open(io.BytesIO(file)) for _, file in members_of(tmp_path / "out"))
    assert_same(np.asarray(main), pixels_of(jpeg))
    assert right.info["progressive"]
    assert main.getexif()[COPYRIGHT] == right.getexif()[COPYRIGHT] == "A. Person"


def test_a_converted_image_keeps_its_extension_beside_a_namesake(tmp_path):
    small = PHOTO[:20]
    files = {"a.bmp": file_of(small, "BMP"), "a.png": file_of(PHOTO, "PNG")}
    source, out = packed(tmp_path, files), tmp_path / "out"
    run_app("hbprep", source, "-o", out)
    assert_same(pixels_of((out / "a.png").read_bytes()), PHOTO)
    assert_same(pixels_of((out / "a.bmp.png").read_bytes()), small)
    run_app("hbprep", source, "-o", out, "--min-size", "25")
    assert files_in(out) == ["a.png"]


def test_a_namesake_that_comes_later_leaves_no_sample_twice(tmp_path):
    for files in {"a.avif": AVIF}, {"a.JPG": JPEG}:
        run_app("hbprep", packed(tmp_path, files), "-o", tmp_path / "out", "--resume")
    assert files_in(tmp_path / "out") == ["a.JPG.jpg", "a.jpg"]


@CONTAINERS
def test_namesakes_leave_no_output_in_an_earlier_format(tmp_path, container):
    files = {"cat/a.avif": AVIF, "cat/a.jpe": JPEG, "cat/a.jpg": JPEG, "dog/b.bmp": BMP}
    source = packed(tmp_path, files | {"dog/b.jpg": JPEG}, container)
    for options in [], ["--format", "webp"], []:
        run_app("hbprep", source, "-o", tmp_path / "out", *options)
        names = files_in(tmp_path / "out")
        assert [name.endswith("webp") for name in names] == [bool(options)] * 5, names


@pytest.mark.parametrize("flags", [[], ["--no-rotate"], ["--like", "pillow"]], ids=str)
def test_a_turned_tiff_and_its_mask_stay_in_line(tmp_path, flags):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    files = {"a.tif": np.dstack([CLASSES] * 3), "a.seg.tif": CLASSES}
    source = packed(tmp_path, {name: file_of(it, "TIFF", exif=exif) for name, it in files.items()})
    run_app("hbprep", source, "-o", tmp_path / "out", *flags)
    image, mask = (pixels_of((tmp_path / "out" / it).read_bytes()) for it in ("a.png", "a.seg.png"))
    assert_same(image[..., 0], mask)
    assert_same(mask, CLASSES if "--no-rotate" in flags else np.rot90(CLASSES, -1))
