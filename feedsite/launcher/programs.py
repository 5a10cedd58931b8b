"""The bundled servers' programs, fetched once and shared by every data folder."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from feedsite.datadir import home
from feedsite.launcher.errors import LaunchError

POSTGRES_MAJOR = 18
SPECS = [f"postgresql {POSTGRES_MAJOR}.*", "valkey-server 9.*", "caddy 2.*"]
COMPLETE_MARKER = ".complete"


def program(name: str) -> Path:
    """The path of a bundled program, downloading them all if they are not here yet."""
    folder = Path(os.environ.get("FEEDSITE_PROGRAMS_DIR") or home() / "programs").resolve()
    # A conda prefix cannot be moved, so it is made at its final path and marked when whole.
    prefix = folder / f"postgres{POSTGRES_MAJOR}-valkey9-caddy2"
    if not (prefix / COMPLETE_MARKER).exists():
        _download(prefix)
    return prefix / "bin" / name


def _download(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    log_path = prefix.parent / "download.log"
    with log_path.open("a") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        if (prefix / COMPLETE_MARKER).exists():
            return
        print("Downloading PostgreSQL, Valkey and Caddy...", file=sys.stderr, flush=True)
        command = [sys.executable, "-P", "-m", "feedsite.launcher.download", str(prefix), *SPECS]
        subprocess.run(command, stdout=log, stderr=log, umask=0o022, check=False)
    if not (prefix / COMPLETE_MARKER).exists():
        raise LaunchError(
            "could not download PostgreSQL, Valkey and Caddy from conda-forge. "
            f"Check the network; the details are in {log_path}."
        )
