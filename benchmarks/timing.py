"""Timing whole commands against each other."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ENVIRONMENT = os.environ | {
    "DO_NOT_TRACK": "1",
    # An installed program has its bytecode, as the peer does. A checkout has it only if Python may write it.
    "PYTHONDONTWRITEBYTECODE": "",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def run(command: str, folder: Path) -> str:
    return subprocess.run(
        command.split(), cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True
    ).stdout


def median_seconds(commands: list[str], folder: Path, rounds: int = 7) -> list[float]:
    """The commands take turns, so that a slow spell hits them alike. The first round only warms the caches."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds + 1):
        for command, seconds in zip(commands, times, strict=True):
            start = time.perf_counter()
            run(command, folder)
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds[1:]) for seconds in times]
