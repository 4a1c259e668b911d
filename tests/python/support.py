"""Seeded pictures, and the programs of the build that HB_BUILD_DIR names."""

import io
import os
import re
import subprocess
import tarfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HB_BUILD_DIR", ROOT / "build")).resolve()

PILLOW_FILTERS = {
    "lanczos3": Image.Resampling.LANCZOS,
    "bicubic": Image.Resampling.BICUBIC,
    "bilinear": Image.Resampling.BILINEAR,
    "box": Image.Resampling.BOX,
    "nearest": Image.Resampling.NEAREST,
}


def noise(*shape, seed=0, dtype=np.uint8):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype, True)


def photo(width, height, seed=0):
    """RGB with smooth areas and some grain."""
    colours = Image.fromarray(noise(4, 5, 3, seed=seed))
    smooth = np.asarray(colours.resize((width, height), Image.Resampling.BICUBIC))
    return smooth - smooth // 8 + noise(height, width, 3, seed=seed) // 9


def file_of(picture, format, **options):
    file = io.BytesIO()
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(file, format, **options)
    return file.getvalue()


def pixels_of(file):
    return np.asarray(Image.open(io.BytesIO(file)))


def pillow_resize(array, size, filter):
    return np.asarray(Image.fromarray(array).resize(size, PILLOW_FILTERS[filter]))


def assert_same(ours, theirs, case=""):
    np.testing.assert_array_equal(ours, theirs, str(case), strict=True)


def open_files():
    """The paths that this process has open."""
    paths = []
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # it has been closed since
            paths.append(str(link.readlink()))
    return paths


def run_example(page, heading, names):
    """Runs the first block of Python under a heading of the docs, which adds to `names`."""
    text = (ROOT / "docs" / page).read_text()
    exec(re.search(rf"^#+ {heading}\n.*?^```python\n(.*?)^```", text, re.M | re.S)[1], names)
    return names


def run_app(name, *arguments, status=0):
    app = BUILD / "bin" / name
    if not app.exists() and "HB_BUILD_DIR" not in os.environ:
        pytest.skip(f"there is no {app}; HB_BUILD_DIR names a build")
    done = subprocess.run([app, *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == status, done.stderr


def members_of(folder):
    """The name and contents of every member of a folder's shards, in order."""
    members = []
    for shard in sorted(folder.glob("*.tar")):
        with tarfile.open(shard) as tar:
            members += [(member.name, tar.extractfile(member).read()) for member in tar]
    return members
