"""Runs a statement in a process of its own, so that the peak memory is that statement's."""

import subprocess
from typing import NamedTuple

from feedsite.launcher.processes import DJANGO

# A child's `getrusage` starts from the peak of its parent, so it would count our memory too.
PROGRAM = r"""
import re, time
{imports}
started, cpu = time.perf_counter(), time.process_time()
{statement}
seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
print(seconds, cpu, int(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(imports: str, statement: str) -> Usage:
    program = PROGRAM.format(imports=imports, statement=statement)
    printed = subprocess.check_output([*DJANGO, "shell", "--no-imports", "--command", program])
    return Usage(*map(float, printed.splitlines()[-1].split()))
