"""Runs on_local_ray.py in a network namespace that has only loopback."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]
ONLY_LOOPBACK = "import socket; assert socket.if_nameindex() == [(1, 'lo')], 'it has other devices'"


def why_not_isolated(environment):
    command = [*ISOLATED, sys.executable, "-c", ONLY_LOOPBACK]
    try:
        trial = subprocess.run(command, env=environment, capture_output=True, text=True)
    except FileNotFoundError as error:
        return str(error)
    return trial.returncode and (trial.stderr.strip() or "it failed")


def test_on_local_ray():
    if importlib.util.find_spec("ray") is None:
        pytest.skip("Ray is not installed")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment["PATH"] += ":/usr/sbin:/sbin"
    if reason := why_not_isolated(environment):
        pytest.skip(f"Ray runs only in a network namespace, and none can be made: {reason}")
    suite = Path(__file__).with_name("on_local_ray.py")
    command = [*ISOLATED, sys.executable, "-m", "pytest", "-x", "--show-capture=stderr", suite]
    subprocess.run(command, env=environment, check=True, timeout=900)
