"""A schedule plugin that is built as the manual says, and a tuning that names one."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, assert_same, photo

import hbimage


def test_a_plugin_that_links_no_library_loads(tmp_path: Path) -> None:
    plugin = tmp_path / "mine.so"
    source, headers = ROOT / "examples/plugin/mine.c", ROOT / "hbcore/include"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", headers, source, "-o", plugin], check=True)
    picture = photo(61, 47)
    ours = hbimage.resize(picture, (23, 19), schedule=str(plugin))
    assert_same(ours, hbimage.resize(picture, (23, 19), schedule="portable"))


def test_a_tuning_that_cannot_be_followed_gives_a_warning(tmp_path: Path) -> None:
    processor = ctypes.create_string_buffer(192)
    (library,) = Path(hbimage.__file__).parent.glob("lib/libhbcore.so.?")
    ctypes.CDLL(library).hbc_cpu_describe(processor, ctypes.c_size_t(len(processor)))
    tuning = tmp_path / "tuning.txt"
    tuning.write_text(
        f"hbimage-tuning 1\nprocessor {processor.value.decode()}\nresize,channels=1 removed\n"
    )
    program = "import hbimage, numpy; hbimage.resize(numpy.zeros((9, 9), 'u1'), (4, 4))"
    environment = {**os.environ, "HB_TUNING": str(tuning)}
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True
    )
    assert "RuntimeWarning: resize runs with the default settings" in done.stderr
    assert "there is no schedule 'removed'" in done.stderr
