"""Installs conda-forge packages: `python -m feedsite.launcher.download PREFIX SPEC...`.

It is a process of its own because py-rattler can crash as the interpreter exits.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler

from feedsite.launcher.programs import COMPLETE_MARKER


async def download(prefix: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, target_prefix=prefix, show_progress=False)
    (prefix / COMPLETE_MARKER).touch()


if __name__ == "__main__":
    asyncio.run(download(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)
