"""Runs on_emulated_gpu.py in a process that has the emulators."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import BUILD, ROOT


def test_on_the_emulated_gpu():
    settings = BUILD / "CMakeCache.txt"
    if not settings.exists() or "libnvrtc" not in settings.read_text():
        give_up = pytest.fail if "HB_REQUIRE_EMULATORS" in os.environ else pytest.skip
        give_up(f"{BUILD} is not a build that found NVRTC, which GPU kernels need")
    suite = Path(__file__).with_name("on_emulated_gpu.py")
    # The fault handler would take SIGILL from the AMX emulator.
    command = [ROOT / "tools/emulate", sys.executable, "-m", "pytest", "-pno:faulthandler", suite]
    environment = {**os.environ, "HB_BUILD_DIR": str(BUILD)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    if skips := [line for line in done.stdout.splitlines() if line.startswith("SKIPPED")]:
        pytest.skip("the rest passed, but " + "; ".join(skips))
