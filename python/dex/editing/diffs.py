"""A change to a file, as an envelope shows it."""

import difflib
import re

from dex.envelope import Json


def diff(path: str, before: str | None, after: str | None) -> Json:
    """None stands for a file that does not exist."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in (before, after))
    names = ("/dev/null" if before is None else f"a/{path}", "/dev/null" if after is None else f"b/{path}")
    lines = list(difflib.unified_diff(old, new, *names))
    return {
        "path": path,
        "op": "create" if before is None else "delete" if after is None else "update",
        "unified": "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
        ),
        "additions": sum(line[0] == "+" for line in lines[2:]),
        "deletions": sum(line[0] == "-" for line in lines[2:]),
    }
