"""The wheel that HB_WHEEL names, as tools/build-wheel makes it, on a system with only Python."""

import os
import platform
import re
import shutil
import sys
import tarfile
import wave
import zipfile
from pathlib import Path

import numpy as np
import pytest
from bare_root import BareRoot, output_of, why_there_can_be_no_root
from PIL import Image

SOURCE = Path(__file__).resolve().parents[2]
APPS = sorted(folder.name for folder in SOURCE.glob("apps/hb*"))
# On a processor with AVX-512, these make `auto` choose each of its three schedules.
HIDDEN_FEATURES = ["", "avx512_vnni", "avx512", "avx2"]


@pytest.fixture(scope="module")
def wheel():
    if "HB_WHEEL" not in os.environ:
        pytest.skip("HB_WHEEL names no wheel; tools/build-wheel makes one")
    return Path(os.environ["HB_WHEEL"])


def install(wheel, root):
    """The root has no network, so pip and NumPy come from outside."""
    version = root.run("python3 -c 'import platform; print(platform.python_version())'").strip()
    wanted = [
        f"--python-version={version}",
        "--only-binary=:all:",
        "pip",
        f"numpy=={np.__version__}",
    ]
    output_of(sys.executable, "-m", "pip", "download", "--dest", root.folder / "wheels", *wanted)
    shutil.copy(wheel, root.folder / "wheels")
    root.run("python3 -m venv --without-pip /venv")
    root.run("python $(echo /wheels/pip-*)/pip install --no-index --no-compile -f /wheels hbimage")


@pytest.fixture(scope="module")
def root(wheel, tmp_path_factory):
    if reason := why_there_can_be_no_root():
        pytest.skip(reason)
    root = BareRoot(tmp_path_factory.mktemp("root"))
    install(wheel, root)
    shutil.copy(Path(__file__).with_name("every_call.py"), root.folder / "work")
    shutil.copytree(SOURCE / "images", root.folder / "work/images")
    root.run("python -c 'import every_call; every_call.check_encode()'")
    yield root
    shutil.rmtree(root.folder)


def test_the_tag_suits_ubuntu_22_04(wheel):
    if int(platform.libc_ver()[1].split(".")[1]) > 36:
        pytest.skip("this system's libraries need a newer glibc than Debian 12's do")
    assert int(re.search(r"manylinux_2_(\d+)", wheel.name)[1]) <= 35


def test_each_library_has_its_licence(wheel):
    files = [Path(name) for name in zipfile.ZipFile(wheel).namelist()]
    libraries = [path for path in files if path.parent.name == "hbimage.libs"]
    licences = [path.name for path in files if path.parent.name == "bundled"]
    assert libraries
    for name in ["libarchive", "libexpat", "libstb", "libtiff", *(path.name for path in libraries)]:
        stem = re.match("[a-z]+", name.lower())[0]
        assert any(licence.startswith(stem) for licence in licences), name


def test_no_library_is_under_the_gpl(wheel):
    assert not re.search("jbig|x265|heif", " ".join(zipfile.ZipFile(wheel).namelist()))


def test_the_root_has_no_compiler_and_no_codecs(root):
    unwanted = (
        r"(gcc|cpp|clang|tcc|binutils)(-\d+)?$|libc6-dev"
        r"|lib(jpeg|png|webp|lcms|isal|deflate|sndfile|archive|jansson|tiff|gif)"
        r"|lib(aom|de265|heif)"
    )
    packages = root.run("dpkg-query --show --showformat '${Package} '").split()
    assert "python3" in packages
    assert [package for package in packages if re.match(unwanted, package)] == []
    assert root.run("type -P cc gcc clang as ld || true") == ""


def test_only_the_runtimes_and_zlib_come_from_the_system(root):
    """Python and dpkg bring some libraries into this root that another system may lack."""
    listing = root.run("cd /venv/lib/*/site-packages/hbimage && ldd *.so lib/*.so* bin/*")
    from_system = set(re.findall(r"(\S+)\.so\S* => (?!/venv/)", listing))
    assert {"libc"} <= from_system <= {"libc", "libm", "libresolv", "libz", "libstdc++", "libgcc_s"}


@pytest.mark.parametrize("hidden", HIDDEN_FEATURES)
def test_every_call_runs(root, hidden):
    root.run("python -W error every_call.py", HB_CPU_DISABLE=hidden)


@pytest.mark.parametrize("hidden", HIDDEN_FEATURES)
@pytest.mark.parametrize(
    "command",
    [
        "hbthumb -s 20",
        "hbthumb -s 20 --linear --format webp",
        "hbprep --resize 20 --crop 16 --like torchvision",
        "hbiir --gaussian 1.5",
        "hbiir --gaussian 30",
        "hbdenoise",
        "hbfilter --preset sobel-x --general",
        "hbfilter --preset box:2 --down 2 --general",
        "hbfilter --preset box:2 --up 2 --general",
    ],
)
def test_an_app_takes_every_pixel_format(root, command, hidden):
    script = (
        f"rm -rf out; {command} --quiet formats images/scene.jpg -o out; find out -name '[!.]*.*'"
    )
    assert len(root.run(script, HB_CPU_DISABLE=hidden).split()) == 9


@pytest.mark.parametrize("kind", ["gztar", "bztar", "xztar", "zip"])
def test_hbprep_makes_shards_from_an_archive(root, kind):
    work = root.folder / "work"
    archive = Path(shutil.make_archive(str(work / "in"), kind, work / "images"))
    root.run(f"hbprep {archive.name} -o {kind} --resize 20 --to webdataset --quiet")
    (shard,) = (work / kind).glob("*.tar")
    with tarfile.open(shard) as tar:
        pictures = [name for name in tar.getnames() if name.endswith(".jpg")]
    assert len(pictures) == len(list((work / "images").iterdir()))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"a.{extension}", {}) for extension in ("avif", "gif", "bmp", "tga", "ppm")),
        *(("a.tif", {"compression": it}) for it in ("tiff_lzw", "tiff_adobe_deflate", "jpeg")),
    ],
)
def test_other_formats_need_no_package(root, name, options):
    Image.new("RGB", (40, 30), (51, 102, 204)).save(root.folder / "work" / name, **options)
    colour = root.run(f"python -c \"import hbimage; print(*hbimage.thumbnail('{name}', 1)[0, 0])\"")
    np.testing.assert_allclose([*map(int, colour.split())], (51, 102, 204), atol=2)
    root.run(f"hbthumb {name} -o other.png --quiet")


def test_heic_needs_no_package(root):
    shutil.copy(SOURCE / "tests/fuzz/seeds/heif/preview.heic", root.folder / "work")
    assert root.run("hbthumb preview.heic -o heic.jpg --quiet; ls heic.jpg") == "heic.jpg\n"


def test_writing_avif_names_its_package_and_is_not_blamed_on_the_file(root):
    call = "hbimage.thumbnail('images/scene.jpg', format='avif')"
    printed = root.run(f'python -c "import hbimage; {call}" 2>&1 || true')
    assert re.search("^OSError: .*libheif1", printed, re.M)


def test_hbiir_filters_sound(root):
    with wave.open(str(root.folder / "work/in.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(np.full(800, 1000, "<i2").tobytes())
    root.run("hbiir in.wav -o out.wav --lowpass 500 --quiet")
    with wave.open(str(root.folder / "work/out.wav")) as sound:
        assert np.frombuffer(sound.readframes(800), "<i2")[-1] == 1000


def test_hbc_runs_a_built_in_pipeline(root):
    np.save(root.folder / "work/in.npy", np.full((9, 9, 3), 77, np.uint8))
    root.run("hbc run resize in=in.npy --size 4x5 -o small.npy")
    np.testing.assert_array_equal(np.load(root.folder / "work/small.npy"), np.full((5, 4, 3), 77))


def test_hbbench_checks_and_times_a_kernel(root):
    assert "64x64, sigma 2" in root.run("hbbench run gaussian --size 64x64 --rounds 1 2>&1")


@pytest.mark.parametrize("app", APPS)
def test_an_app_starts_through_a_link_as_pipx_makes(root, wheel, app):
    printed = root.run(f"ln -s /venv/bin/{app} . && ./{app} --version")
    assert wheel.name.split("-")[1] in printed
