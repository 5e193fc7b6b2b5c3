"""Text reports for references, renames, removals and placements."""

from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import stored_report
from dex.reports.terminal import Lines, counted, printable, section


def references_report(data: Json) -> Lines:
    for target in data["targets"]:
        if not target["found"]:
            yield Text(f"Nothing in the project is named {printable(target['name'])}.")
            continue
        title = f"The {target['kind']} {printable(target['name'])}: {counted(target['occurrence_count'], 'site')}"
        yield from section(
            title, aligned([one | {"path": file["path"]} for file in target["files"] for one in file["occurrences"]])
        )
    doubts = [f"{one['path']}:{one['line']}: {one['note']}." for one in data["indeterminate"]]
    yield from section("Incomplete: these could be uses too", doubts, "bold yellow")
    yield from section("Notes", data["notes"])


def aligned(sites: list[Json]) -> list[str]:
    rows = list(dict.fromkeys((f"{one['path']}:{one['line']}", one["form"], one["text"]) for one in sites))
    places, forms = (max((len(row[n]) for row in rows), default=0) for n in (0, 1))
    return [printable(f"{place:{places}}  {form:{forms}}  {text}").rstrip() for place, form, text in rows]


def sites_report(data: Json) -> Lines:
    if "compared" in data:
        yield Text(
            f"Both versions were compiled, and {counted(data['compared'], 'statement')} differ in nothing but the name."
        )
    yield from stored_report(data)


def place_report(data: Json) -> Lines:
    where = f"once, in {data['ancestor']}" if data["ancestor"] else "in each target"
    yield from section(f"Define {data['column']} {where}", [printable(one) for one in data["reasoning"]])
    yield from stored_report(data) if data["plan_id"] else section("It would add", aligned(data["sites"]))
