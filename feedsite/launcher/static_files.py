"""Collects the static files under hashed names, once for each change of them."""

import hashlib
import os
from importlib.metadata import version
from pathlib import Path

from feedsite.datadir import DataDir
from feedsite.launcher.locks import Lock, hold
from feedsite.launcher.processes import run_django


def collect(data: DataDir) -> None:
    """Collecting rewrites files, which would fail requests to a process that is serving them."""
    os.environ["FEEDSITE_COLLECTED_STATIC"] = "on"
    stamp, fingerprint = data.static / "fingerprint", _fingerprint()
    with hold(data, Lock.STATIC):
        if not stamp.exists() or stamp.read_text() != fingerprint:
            run_django("collectstatic", "--no-input", "--verbosity=0")
            stamp.write_text(fingerprint)


def _fingerprint() -> str:
    package = Path(__file__).resolve().parents[1]
    # A wheel carries the files inside this package; a checkout, beside it.
    folder = package / "static" if (package / "static").is_dir() else package.parent / "static"
    digest = hashlib.sha256(f"{version('django')} {version('django-allauth')}".encode())
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        digest.update(bytes(file.relative_to(folder)) + file.read_bytes())
    return digest.hexdigest()
