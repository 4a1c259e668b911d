"""A schedule plugin that is built as the manual says."""

import subprocess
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
