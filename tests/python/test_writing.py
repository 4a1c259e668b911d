"""The files that we write, as Pillow reads them, and beside those that it writes."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from support import ROOT, assert_same, file_of, noise, photo, pixels_of

import hbimage

ORIENTATION, COPYRIGHT = 0x0112, 0x8298
X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 0x011A, 0x011B, 0x0128
MAKE, EXPOSURE_TIME = 0x010F, 0x829A


def sample(name, width):
    image = Image.open(ROOT / "images" / name)
    size = (width, image.height * width // image.width)
    return np.asarray(image.resize(size, Image.Resampling.LANCZOS))


PICTURES = {
    "photo": photo(200, 150),
    "scene": sample("scene.jpg", 256),
    "icon": sample("flower.png", 48),
    "flower": sample("flower.png", 200),
    "rings": sample("zone-plate.png", 128),
}
every_picture = pytest.mark.parametrize("picture", PICTURES.values(), ids=PICTURES)


def opaque(picture):
    return np.ascontiguousarray(picture[..., :3]) if picture.ndim == 3 else picture


@every_picture
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_is_pillows_optimised_file(picture, progressive):
    picture = opaque(picture)
    ours = hbimage.encode(picture, "jpg", 85, progressive=progressive)
    assert ours == file_of(picture, "JPEG", quality=85, optimize=True, progressive=progressive)


@every_picture
def test_png_is_no_larger_than_pillows(picture):
    ours = hbimage.encode(picture, "png")
    assert_same(pixels_of(ours), picture)
    assert len(ours) <= len(file_of(picture, "PNG"))


@every_picture
@pytest.mark.parametrize("options", [{"quality": 85}, {"lossless": True}], ids=str)
def test_webp_has_the_pixels_and_about_the_size_of_pillows(picture, options):
    """Pillow has a later libwebp, whose lossless coding differs a little either way."""
    ours = hbimage.encode(picture, "webp", **options)
    theirs = file_of(picture, "WEBP", exact="lossless" in options, **options)
    assert_same(pixels_of(ours), pixels_of(theirs))
    assert len(ours) <= 1.015 * len(theirs)


@pytest.mark.parametrize("name", ["scene", "flower"])
@pytest.mark.parametrize("quality", [50, 75, 90])
def test_avif_is_smaller_than_pillows_and_nearly_as_faithful(name, quality):
    picture = PICTURES[name]
    weights = picture[..., 3:] / 255 if picture.shape[2] == 4 else 1
    files = hbimage.encode(picture, "avif", quality), file_of(picture, "AVIF", quality=quality)
    ours, theirs = (np.std((pixels_of(file) - picture.astype(float)) * weights) for file in files)
    assert len(files[0]) <= len(files[1])
    assert ours <= 1.3 * theirs


@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 3), (17, 34, 3), (17, 34, 4)], ids=str)
def test_pillow_reads_lossless_avif_exactly_and_nothing_is_printed(shape, capfd):
    picture = noise(*shape)
    file = hbimage.encode(picture, "avif", lossless=True)
    assert capfd.readouterr() == ("", "")
    assert_same(pixels_of(file), picture)


def test_avif_is_tagged_as_srgb_in_the_full_range():
    assert b"nclx\0\x01\0\x0d\0\x06\x80" in hbimage.encode(photo(16, 16), "avif")


def test_avif_keeps_its_metadata_and_is_turned_once():
    exif = Image.Exif()
    exif[ORIENTATION], exif[COPYRIGHT] = 6, "A. Person"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    xmp = (
        b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        b'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:source="A lake"/>'
        b"</rdf:RDF>"
    )
    source = file_of(photo(40, 20), "JPEG", exif=exif, icc_profile=profile, xmp=xmp)
    file = hbimage.thumbnail(source, 40, format="avif", keep="exif,xmp", icc="keep")
    image = Image.open(io.BytesIO(file))
    assert image.size == (20, 40)
    assert image.getexif().get(ORIENTATION, 1) == 1
    assert image.getexif()[COPYRIGHT] == "A. Person"
    assert image.info["icc_profile"] == profile
    assert b"A lake" in image.info["xmp"]


@pytest.mark.parametrize("format", ["webp", "avif"])
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("stated", [{}, {X_RESOLUTION: 72, Y_RESOLUTION: 72}], ids=len)
def test_the_resolution_of_a_jpegs_header_joins_the_kept_exif(format, endian, stated):
    exif = Image.Exif()
    exif.endian = endian
    exif.update({MAKE: "A maker", COPYRIGHT: "A. Person", **stated})
    exif[ExifTags.IFD.Exif] = {EXPOSURE_TIME: 0.25}
    source = file_of(photo(40, 20), "JPEG", exif=exif, dpi=(300, 150))
    file = hbimage.thumbnail(source, 40, format=format, keep="exif")
    kept = Image.open(io.BytesIO(file)).getexif()
    assert [kept[tag] for tag in (X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT)] == [300, 150, 2]
    assert (kept[MAKE], kept[COPYRIGHT]) == ("A maker", "A. Person")
    assert kept.get_ifd(ExifTags.IFD.Exif)[EXPOSURE_TIME] == 0.25
