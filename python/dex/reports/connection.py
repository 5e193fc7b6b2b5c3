"""Text reports for `dex connect test`."""

from rich.text import Text

from dex.envelope import Json
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, table

RESULTS = {"passed": "passed", "failed": "FAILED", "absent": "not offered", "not_run": "not run"}


def connection_report(data: Json) -> Lines:
    yield Text.assemble(("Connected", "bold green"), f" to {engine_of(data)}.")


def deep_report(data: Json) -> Lines:
    capabilities = data["capabilities"]
    counts = [f"{number} {RESULTS[status].lower()}" for status, number in data["counts"].items() if number]
    yield Text(f"On {engine_of(data)}: {', '.join(counts)}.", "bold green" if data["passed"] else "bold")
    yield Text(", ".join(f"{name} {version}" for name, version in data["versions"].items() if version))

    rows = [(one["name"], RESULTS[one["status"]], one["tries"]) for one in capabilities]
    yield table(["Capability", "Result", "What dex tries"], rows)
    for one in capabilities:
        if one["status"] == "failed":
            yield Text(f"\nFailed: {one['name']}", "bold red")
            yield Paragraph(Text(one["detail"]), indent=2)
            yield Paragraph(Text(f"This limits {', '.join(one['limits'])}."), indent=2)


def engine_of(data: Json) -> str:
    return f"{data['connector']} {data['engine_version'] or ''}".rstrip()
