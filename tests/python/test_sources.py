"""File objects, large files, and probing."""

import io
import mmap
import tarfile

import numpy as np
import pytest
from PIL import Image
from support import assert_same, file_of, noise, photo

import hbimage

JPEG = file_of(photo(300, 200), "JPEG")
CROP = hbimage.load(JPEG)


class Trickle:
    """A stream that cannot seek, and gives at most `most` bytes at a time."""

    def __init__(self, contents, most):
        self.file, self.most = io.BytesIO(contents), most

    def read(self, size):
        return self.file.read(min(size, self.most))


def test_a_file_object_is_read_from_its_position_to_its_end(tmp_path):
    (tmp_path / "packed").write_bytes(b"header" + JPEG)
    with (tmp_path / "packed").open("rb") as file:
        file.read(6)
        assert hbimage.probe(file) == (300, 200, 3, "jpg")
        assert_same(hbimage.load(file), CROP)
        with pytest.raises(hbimage.BadImageError, match=r"packed: .*read to its end"):
            hbimage.load(file)


def test_takes_short_reads_members_of_tars_and_memory_maps(tmp_path):
    assert_same(hbimage.load(Trickle(JPEG, 7)), CROP)
    assert hbimage.probe(Trickle(JPEG, 7)).width == 300
    (tmp_path / "a.jpg").write_bytes(JPEG)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar:
        tar.add(tmp_path / "a.jpg", "a.jpg")
    with tarfile.open(tmp_path / "a.tar.gz") as tar:
        assert_same(hbimage.load(tar.extractfile("a.jpg")), CROP)
    with mmap.mmap(-1, len(JPEG)) as memory:
        memory.write(JPEG)
        assert_same(hbimage.load(memory), CROP)


@pytest.mark.parametrize("call", [hbimage.load, hbimage.probe, lambda it: hbimage.load_batch([it])])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_text_file_is_refused(call, encoding):
    with pytest.raises(TypeError, match="mode 'rb'"):
        call(io.TextIOWrapper(io.BytesIO(JPEG), encoding))


def test_an_asynchronous_file_is_refused():
    class Upload:
        async def read(self, size):
            return JPEG[:size]

    with pytest.raises(TypeError, match="await"):
        hbimage.thumbnail(Upload())


def test_a_long_stream_is_refused_early():
    film, picture = io.BytesIO(bytes(8 << 20)), io.BytesIO(JPEG + bytes(8 << 20))
    with pytest.raises(hbimage.BadImageError, match="not an image"):
        hbimage.load(film)
    with pytest.raises(hbimage.BadImageError, match="max_memory="):
        hbimage.load(picture, max_memory=2 << 20)
    assert max(film.tell(), picture.tell()) < 4 << 20


def test_a_large_file_is_not_read_whole(tmp_path):
    with (tmp_path / "sparse.jpg").open("wb") as file:
        file.write(JPEG)
        file.truncate(1 << 40)
    assert_same(hbimage.load(tmp_path / "sparse.jpg"), CROP)
    with (tmp_path / "sparse.jpg").open("rb") as file:
        assert hbimage.probe(file) == hbimage.probe(file.name) == (300, 200, 3, "jpg")


@pytest.mark.parametrize(
    ("mode", "format", "channels", "name"),
    [
        ("L", "JPEG", 1, "jpg"),
        ("CMYK", "JPEG", 3, "jpg"),
        ("LA", "PNG", 2, "png"),
        ("P", "PNG", 3, "png"),
        ("RGBA", "WEBP", 4, "webp"),
        ("RGBA", "AVIF", 4, "avif"),
        ("LA", "TIFF", 2, "tif"),
        ("P", "GIF", 3, "gif"),
        ("RGB", "BMP", 3, "bmp"),
        ("RGBA", "TGA", 4, "tga"),
        ("L", "PPM", 1, "pnm"),
    ],
)
def test_probe_goes_by_the_contents(tmp_path, mode, format, channels, name):
    picture = Image.fromarray(noise(20, 30, 4))
    file = file_of((picture if "A" in mode else picture.convert("RGB")).convert(mode), format)
    (tmp_path / "a.JPEG").write_bytes(file)
    for source in file, bytearray(file), io.BytesIO(file), tmp_path / "a.JPEG":
        assert hbimage.probe(source) == hbimage.Header(30, 20, channels, name)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_probe_gives_the_sides_that_thumbnail_sees_or_else_those_of_load(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    file = file_of(noise(200, 300, 3), format, exif=exif, lossless=True, method=0)
    assert hbimage.thumbnail(file, 300).shape == (300, 200, 3)
    size = Image.open(io.BytesIO(file)).size
    assert hbimage.load(file, None, None).shape[1::-1] == size
    for source in file, io.BytesIO(file):
        assert hbimage.probe(source)[:2] == (200, 300)
        assert hbimage.probe(source, rotate=False)[:2] == size


def test_probe_reads_only_the_start_of_a_jpeg_and_finds_a_directory_at_the_end():
    stream = Trickle(JPEG + bytes(8 << 20), 1 << 20)
    assert hbimage.probe(stream).width == 300 and stream.file.tell() < 1 << 20
    tiff = file_of(noise(300, 400, 3), "TIFF", compression="tiff_lzw")
    assert int.from_bytes(tiff[4:8], "little") > 1 << 16
    assert hbimage.probe(Trickle(tiff, 1 << 20)) == (400, 300, 3, "tif")


def test_probe_reads_no_pixels_and_has_no_limit_on_them():
    start = bytearray(JPEG[:700])
    frame = start.index(b"\xff\xc0")
    start[frame + 5 : frame + 9] = np.array([60_000, 50_000], ">u2").tobytes()
    assert hbimage.probe(start)[:2] == (50_000, 60_000)


def test_probe_names_a_file_that_it_cannot_read(tmp_path):
    (tmp_path / "page.jpg").write_text("<html>")
    with pytest.raises(hbimage.BadImageError, match=r"page\.jpg: .*not an image"):
        hbimage.probe(tmp_path / "page.jpg")
    with pytest.raises(FileNotFoundError, match=r"gone\.jpg"):
        hbimage.probe(tmp_path / "gone.jpg")
