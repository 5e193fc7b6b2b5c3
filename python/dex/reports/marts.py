"""Text reports for `dex mart`."""

from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import plan_report, stored_report
from dex.reports.terminal import Lines, listed, section, table

RADIUS = {
    "created": "New",
    "changed": "Changed",
    "gain_columns": "Get a column through `*`",
    "downstream_models": "Models below",
    "metrics": "Metrics",
    "exposures": "Exposures",
}
BASES = {
    "declared": "declared",
    "request": "as requested",
    "project_sql": "as the project joins them",
    "names": "by their names",
}


def mart_report(data: Json) -> Lines:
    if "choices" in data:
        yield from choices_report(data["choices"])
        return
    is_gap = data["decision"] == "hard_gap"
    yield Text.assemble((data["decision"], "bold red" if is_gap else "bold green"), f": {data['reason']}")
    if is_gap:
        yield table(
            ["Missing", "Nearest"],
            [(one["name"], ", ".join(one["nearest"]) or "nothing") for one in data["missing_fields"]],
        )
        yield Text("No plan was stored.")
        return
    yield table(["Field", "Found in"], [(one["name"], f"{one['table']}.{one['column']}") for one in data["fields"]])
    yield from section("Joins", [f"{one['on']} ({BASES[one['basis']]})" for one in data["joins"]])
    radius = data["blast_radius"]
    yield from section(
        "Blast radius", [f"{label}: {listed(radius[key], 6)}" for key, label in RADIUS.items() if radius[key]]
    )
    yield from plan_report(data | {"declarations": {}})


def choices_report(choices: list[Json]) -> Lines:
    for choice in choices:
        rows = [(one["write"], ", then ".join(one["joins"]) or "none") for one in choice["options"]]
        yield table([f"For {choice['field']}, write", "Joins"], rows)


def probe_report(data: Json) -> Lines:
    yield Text(data["verdict"], "bold")
    yield Text.assemble((data["identifier"], "bold"), f": {data['rows']:,} rows.")
    yield Text(data["key"]["detail"])
    if data["watermarks"]:
        rows = [(one["column"], " ".join(one["faults"]) or "None found.") for one in data["watermarks"]]
        yield table(["Watermark", "Faults"], rows)
    if changes := data["changes"]:
        yield Text(changes["detail"])


def fork_report(data: Json) -> Lines:
    yield Text(data["summary"])
    yield from stored_report(data)
