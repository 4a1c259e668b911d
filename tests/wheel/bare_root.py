"""A Debian system in a folder, with Python and little else."""

import os
import re
import shutil
import subprocess
from pathlib import Path

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
# Whatever is mounted in the root goes away with the command, so the folder is safe to delete.
OWN_MOUNTS = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]


def output_of(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def debian_sources():
    """The release and the mirror of each source that apt has for Debian's main archive."""
    lines = output_of(
        "apt-get", "indextargets", "--format=$(CODENAME) $(REPO_URI)", "Label: Debian"
    ).splitlines()
    # This leaves out NAME-updates, and the kinds of address that only apt can follow.
    return [line.split() for line in lines if re.match("[a-z]+ https?:", line)]


def why_there_can_be_no_root():
    if os.geteuid() != 0:
        return "only root can run debootstrap"
    for program in ("apt-get", "debootstrap", "unshare"):
        if not shutil.which(program, path=PATH):
            return f"{program} is not installed"
    if subprocess.run([*OWN_MOUNTS, "--net", "--mount-proc", "true"], check=False).returncode:
        return "no namespaces can be made here"
    if not debian_sources():
        return "apt knows no mirror of Debian; on Debian, run apt-get update"
    return None


class BareRoot:
    def __init__(self, folder: Path):
        self.folder = folder
        release, mirror = debian_sources()[0]
        # NumPy needs libstdc++.
        packages = ["--variant=minbase", "--include=python3,libstdc++6", "--exclude=apt"]
        command = [*OWN_MOUNTS, "debootstrap", *packages, release, folder, mirror]
        output_of(*command, env={**os.environ, "PATH": PATH})
        (folder / "work").mkdir()

    def run(self, script, **variables):
        """Runs it in /work, with no network and no home folder. It must print no warning."""
        inside = [*OWN_MOUNTS, "--net", "--mount-proc", f"--root={self.folder}", "--wd=/work"]
        done = subprocess.run(
            [*inside, "bash", "-euo", "pipefail", "-c", script],
            env={"PATH": f"/venv/bin:{PATH}", **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        return done.stdout
