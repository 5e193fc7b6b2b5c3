"""From an edit to the answer: `dex review`, beside building both sides and running Recce's diffs."""

import contextlib
import json
import os
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from review_edits import Edit
from timing import ENVIRONMENT

BASE = "--target recce_base --target-path target-base"


def compare_speed(reviewed: Path, rival: Path, edits: list[Edit]) -> None:
    """Two copies of the project. The tools take turns on each edit; the first only warms their caches."""
    recce = os.environ.get("RECCE")
    if not recce:
        raise SystemExit("Set RECCE to the `recce` program, installed in a virtual environment of its own.")
    add_base_target(rival)
    rounds = []
    with offline(rival.with_name("home")) as environment:
        for number, edit in enumerate(edits):
            with applied(reviewed, edit):
                own, printed = timed(["dex", "review", "--format", "json"], reviewed, ENVIRONMENT)
            write_checks(rival, json.loads(printed)["data"]["models"])
            base = dbt_seconds(rival, f"run {BASE}", f"docs generate {BASE}")
            with applied(rival, edit):
                current = dbt_seconds(rival, f"run -s {edit.model.name}+", "docs generate")
                diffs, _ = timed([recce, "run"], rival, environment)
            dbt_seconds(rival, f"run -s {edit.model.name}+")
            note = "" if number else " (cold caches, not counted)"
            print(
                f"{edit.model.name}: dex {own:.1f} s; base {base:.1f} s, edited side {current:.1f} s,"
                f" Recce {diffs:.1f} s{note}",
                flush=True,
            )
            rounds.append((own, base, current + diffs))
    both = statistics.median((base + rest) / own for own, base, rest in rounds[1:])
    one = statistics.median(rest / own for own, _, rest in rounds[1:])
    print(f"Median of {len(rounds) - 1} edits: {both:.1f} times as fast; {one:.1f} if Recce's base is already built")


@contextlib.contextmanager
def applied(root: Path, edit: Edit) -> Iterator[None]:
    file = root / edit.model.path
    original = file.read_bytes()
    file.write_text(edit.code, encoding="utf-8")
    try:
        yield
    finally:
        file.write_bytes(original)


def timed(command: list[str], folder: Path, environment: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"`{' '.join(command)}` failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - start, done.stdout


def dbt_seconds(root: Path, *commands: str) -> float:
    return sum(timed(["dbt", *command.split()], root, ENVIRONMENT)[0] for command in commands)


def add_base_target(root: Path) -> None:
    """Recce compares two schemas of one database."""
    profiles = yaml.safe_load((root / "profiles.yml").read_text())
    profile = profiles[yaml.safe_load((root / "dbt_project.yml").read_text())["profile"]]
    profile["outputs"]["recce_base"] = profile["outputs"][profile["target"]] | {"schema": "recce_base"}
    (root / "profiles.yml").write_text(yaml.safe_dump(profiles))


def write_checks(root: Path, models: list[dict]) -> None:
    """Row counts and schemas of all that is affected. Recce is told which models differ, and by which key to match."""
    checks = [(kind, {"select": "state:modified+"}) for kind in ("row_count_diff", "schema_diff")]
    for model in [one for one in models if one["verdict"] == "data_changes"]:
        key = model.get("key")
        by_key = ("value_diff", {"model": model["name"], "primary_key": key})
        checks.append(by_key if key else ("profile_diff", {"model": model["name"]}))
    entries = [
        {"name": f"{kind} {number}", "type": kind, "params": given} for number, (kind, given) in enumerate(checks)
    ]
    (root / "recce.yml").write_text(yaml.safe_dump({"checks": entries}))


@contextlib.contextmanager
def offline(home: Path) -> Iterator[dict[str, str]]:
    """Recce reports its use and looks for updates. A proxy that refuses at once keeps both out of its time."""
    (home / ".recce").mkdir(parents=True)
    (home / ".recce/profile.yml").write_text(yaml.safe_dump({"user_id": "0" * 32, "anonymous_tracking": False}))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        proxies = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}
        proxies |= {name.upper(): value for name, value in proxies.items()}
        yield ENVIRONMENT | proxies | {"HOME": str(home), "RECCE_DISABLE_TELEMETRY": "1"}
