"""Text reports for `dex config`."""

import json

from rich.text import Text

from dex.envelope import Json
from dex.reports.terminal import Lines, table


def get_report(data: Json) -> Lines:
    rows = [
        (one["key"], json.dumps(one["value"]), f"file, line {one['line']}" if one["line"] else one["source"])
        for one in data["settings"]
    ]
    yield table(["Setting", "Value", "From"], rows)


def change_report(data: Json) -> Lines:
    yield Text(f"Wrote {data['path']}." if data["written"] else data.get("hint", "Nothing changes."))


def validate_report(data: Json) -> Lines:
    yield Text(f"{data['path']} is valid.")
