"""`explore map --full` beside the peer's, and its memory on a large table.

PEER names the `dex` program of an exmergo-dex-core install. Without it, the comparison is left out.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from projects import write_database
from timing import ENVIRONMENT, median_seconds

MAP = "--connector duckdb --path ../generated.duckdb explore map --full --refresh"


def speed(folder: Path, peer: str) -> None:
    write_database(folder / "generated.duckdb", tables=200, rows=20_000)
    for name in ("ours", "theirs"):
        (folder / name).mkdir()
    ours, theirs = median_seconds([f"env -C ours dex {MAP}", f"env -C theirs {peer} {MAP}"], folder, rounds=3)
    print(f"Mapping 200 tables: {theirs / ours:.2f} times as fast as the peer ({ours:.1f} s, {theirs:.1f} s)")


def memory(folder: Path) -> None:
    write_database(folder / "generated.duckdb", tables=1, rows=50_000_000)
    (folder / "ours").mkdir()
    # Started by a small process, since a child's peak counts the memory of the process that forked it.
    command = ["python", "-c", PEAK, "dex", *MAP.split()]
    report = subprocess.run(command, cwd=folder / "ours", env=ENVIRONMENT, check=True, capture_output=True, text=True)
    assert '"grain": ["id"]' in report.stdout, report.stdout
    print(f"Mapping 50 million rows: {int(report.stdout.split()[-1]) / 1024:.0f} MB at most")


PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"

if __name__ == "__main__":
    if peer := os.environ.get("PEER"):
        with tempfile.TemporaryDirectory() as name:
            speed(Path(name), peer)
    with tempfile.TemporaryDirectory() as name:
        memory(Path(name))
