"""Text reports for semantic layers."""

from collections import defaultdict

from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import stored_report
from dex.reports.terminal import Lines, counted, listed, printable, section, table


def plan_report(data: Json) -> Lines:
    for change in ("defined", "updated", "unchanged", "removed"):
        if data[change]:
            yield Text.assemble((f"{change.capitalize()}: ", "bold"), printable(listed(data[change], 12)))
    if measured := [one for one in data["metric_values"] if not one["reason"]]:
        names = [one["name"] + (f" ({str(one['period'])[:10]})" if one["period"] else "") for one in measured]
        rows = [(name, shown(one["before"]), shown(one["after"])) for name, one in zip(names, measured, strict=True)]
        yield table(["Metric", ">Before", ">After"], rows)
    unmeasured = [f"The value of {one['name']}: {one['reason']}" for one in data["metric_values"] if one["reason"]]
    yield from section("Not checked", [printable(one) for one in [*data["notes"], *unmeasured]])
    yield from stored_report(data)


def shown(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.4f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def list_report(data: Json) -> Lines:
    if not data["metrics"]:
        yield Text(
            "No metric matches." if data["semantic_models"] else f"There is no {data['vendor']} semantic layer here."
        )
    else:
        yield Text(f"{counted(len(data['metrics']), 'metric')}.", "bold")
    # Most metrics share their dimensions with others, so each list is shown once.
    groups = defaultdict(list)
    for metric in data["metrics"]:
        groups[tuple(metric["dimensions"])].append(metric)
    for dimensions, metrics in groups.items():
        rows = [
            (
                one["name"],
                one["type"],
                one.get("problem") or " ".join((one["description"] or one["label"] or one.get("expr") or "").split()),
            )
            for one in metrics
        ]
        yield table(["Metric", "Type", "Description"], rows)
        yield Text.assemble(("Group by: ", "bold"), printable(", ".join(dimensions) or "nothing"))
    if data["elided"]["metrics"]:
        yield Text(f"{data['elided']['metrics']:,} more are left out. --full lists them.")
