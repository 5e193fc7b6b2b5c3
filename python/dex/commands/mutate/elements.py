"""A mutation's result in the JSON format of mutation-testing-elements."""

import json
from collections.abc import Mapping
from pathlib import Path

from dex.base.files import write_atomically
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.mutation import Verdict

STATUSES = {
    "killed": "Killed",
    "caught_downstream": "Killed",
    "survived": "Survived",
    "rejected": "RuntimeError",
    "not_run": "Ignored",
}


def require_writable(path: Path) -> None:
    if path.is_dir() or (path.exists() and path.suffix != ".json"):
        raise DexError("request", f"--report would replace {path}. Name a .json file.")


def write_report(path: Path, envelope: Envelope, sources: Mapping[str, str]) -> None:
    data = envelope.data
    files = {
        file: {
            "language": "sql",
            "source": source,
            "mutants": [element(one, source.split("\n")) for one in data["mutants"] if one["path"] == file],
        }
        for file, source in sources.items()
    }
    tests = [test["name"] for test in data["baseline"]["tests"]] + data["downstream"]["models"]
    report = {
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "dex"},
        "files": files,
        "testFiles": {"": {"tests": [{"id": name, "name": name} for name in dict.fromkeys(tests)]}},
    }
    write_atomically(path, json.dumps(report, indent=1) + "\n")
    data["report_path"] = str(path)


def element(mutant: Verdict, lines: list[str]) -> dict[str, object]:
    """Columns count from 1, and a location's end is just past it."""
    number = mutant["line"]
    line = lines[number - 1]
    return {
        "id": mutant["id"],
        "mutatorName": mutant["operator"],
        "description": mutant["defect"],
        "replacement": mutant["after"],
        "location": {
            "start": {"line": number, "column": len(line) - len(line.lstrip()) + 1},
            "end": {"line": number, "column": len(line) + 1},
        },
        "status": STATUSES[mutant["status"]],
        "killedBy": mutant["caught_by"] + mutant["caught_downstream_by"],
        **({"statusReason": mutant["reason"]} if mutant["reason"] else {}),
    }
