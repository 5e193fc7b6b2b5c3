"""`.dex/local/sources.json`: what `dex mart probe` last saw of each raw table."""

import contextlib
import json

from dex.base.files import write_atomically
from dex.base.location import Project
from dex.envelope import Json

FILE, VERSION = "sources.json", 1


def read_evidence(project: Project) -> dict[str, Json]:
    """Evidence that cannot be read is none: the next probe gathers it again."""
    with contextlib.suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        stored = json.loads((project.local / FILE).read_bytes())
        return dict(stored["sources"]) if stored["format_version"] == VERSION else {}
    return {}


def keep_evidence(project: Project, identifier: str, evidence: Json) -> None:
    sources = read_evidence(project) | {identifier: evidence}
    write_atomically(project.local / FILE, json.dumps({"format_version": VERSION, "sources": sources}))
