"""`.dex/local/sources.json`: what `dex mart probe` last saw of each raw table."""

import contextlib
import json
from typing import TypedDict

from dex.base.files import write_atomically
from dex.base.location import Project

FILE = "sources.json"
VERSION = 1

Buckets = dict[str, list[int]]
"""For each group of rows: how many they are, a digest of their keys and watermarks, and one of all their values."""


class Evidence(TypedDict, total=False):
    """`buckets` are of the rows before `newest`. `missed` counts what the watermark has missed over all probes."""

    observed_at: str
    rows: int | None
    proven_key: list[str] | None
    watermark: str | None
    columns: list[str]
    faults: dict[str, list[str]]
    newest: str
    buckets: Buckets
    missed: dict[str, int]


def read_evidence(project: Project) -> dict[str, Evidence]:
    """Evidence that cannot be read is none: the next probe gathers it again."""
    with contextlib.suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        stored = json.loads((project.local / FILE).read_bytes())
        return dict(stored["sources"]) if stored["format_version"] == VERSION else {}
    return {}


def keep_evidence(project: Project, identifier: str, evidence: Evidence) -> None:
    sources = read_evidence(project) | {identifier: evidence}
    write_atomically(project.local / FILE, json.dumps({"format_version": VERSION, "sources": sources}))
