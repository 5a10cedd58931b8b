"""The released commits."""

import subprocess
import sys
import tarfile
from io import BytesIO

from tests.real_site import CHECKOUT
from tests.upgrade import format_1

# Each with the module that knows how to fill a site of that release.
RELEASES = {"a748207": format_1}


def check_out(commit, folder):
    """The release's code, and beside it each package that it pinned differently from today."""
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
    assert archive.returncode == 0, f"{commit} is not in this clone's history: git fetch it."
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    if others := _pins(folder) - _pins(CHECKOUT):
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*pip, *others], check=True)
    return folder


def _pins(code):
    lines = (code / "requirements.txt").read_text().splitlines()
    return {line.split()[0] for line in lines if "==" in line}
