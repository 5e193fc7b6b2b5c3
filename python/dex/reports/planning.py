"""Text reports for plans."""

from collections.abc import Iterator

from rich.text import Text

from dex.envelope import Json
from dex.reports.layout import Paragraph
from dex.reports.plan_parts import downstream_lines, moved_columns
from dex.reports.terminal import Closing, Lines, counted, listed, section, table

MOST_PATHS = 2
UP_TO_MINUTES = len("YYYY-MM-DDTHH:MM")


def plan_report(data: Json) -> Lines:
    for model in data["row_attribution"]:
        yield from attribution_report(model)
    for name, meaning in data["declarations"].items():
        yield from section(f"Grain and declarations of {name}", list(meaning_lines(meaning)))
    yield from decisions_report(data)
    yield from stored_report(data)


def meaning_lines(meaning: Json) -> Iterator[str]:
    drafted = meaning["drafted"]
    if drafted["grain"]:
        yield f"Measured grain: {', '.join(drafted['grain']['columns'])}."
    else:
        yield f"No grain. {drafted['withheld']['grain']}"
    if meaning["missing"]:
        yield f"Not declared: {listed(meaning['missing'])}."


def stored_report(data: Json) -> Lines:
    if data["plan_id"]:
        summary = f": {counted(len(data['paths']), 'file')}. Write it with `dex transform apply {data['plan_id']}`."
        yield Closing("\n").append(f"Plan {data['plan_id']}", "bold green").append(summary)
    else:
        yield Text("No file would change, so no plan was stored.")


def attribution_report(model: Json) -> Lines:
    yield Text.assemble((f"\n{model['model']}: rows", "bold"), f" {row_change(model)}.")
    yield from (table(headings, rows) for headings, rows in attribution_tables(model))
    yield from (Paragraph(Text(f"\n{line}"), hang=2) for line in downstream_lines(model))


def row_change(model: Json) -> str:
    before, after = (
        "unmeasured" if model[key] is None else f"{model[key]:,}" for key in ("baseline_rows", "authored_rows")
    )
    return f"from {before} to {after}"


def attribution_tables(model: Json) -> Iterator[tuple[list[str], list[tuple[str, ...]]]]:
    changes: list[tuple[str, ...]] = [
        (
            one["detail"],
            one["authored"] or one["prior"] or "",
            f"{one['delta']:+,}" if one["attributed"] else one["reason"],
        )
        for one in model["changes"]
    ]
    moved: list[tuple[str, ...]] = [
        (
            one["name"],
            "" if one["changed_rows"] is None else f"{one['changed_rows']:,}",
            total(one["total_before"]),
            total(one["total_after"]),
        )
        for one in moved_columns(model)
    ]
    if changes:
        yield ["Change", "SQL", ">Rows, alone"], changes
    if moved:
        yield ["Column", ">Rows changed", ">Total before", ">Total after"], moved


def total(value: float | None) -> str:
    return "" if value is None else f"{value:,.2f}".removesuffix(".00")


def decisions_report(data: Json) -> Lines:
    return section(
        "Decisions",
        [
            f"{one['model']}: {one.get('decision')}: {one.get('chosen')} ({one.get('evidence')})"
            for one in data.get("decisions", [])
        ],
    )


def apply_report(data: Json) -> Lines:
    if "hint" in data:
        yield from section("Edited since the plan was made", [one["path"] for one in data["conflicts"]], "bold yellow")
        yield Text(data["hint"])
        return
    yield Text(
        f"Wrote {counted(len(data['written']), 'file')}." if data["written"] else "The plan is already applied.",
        "bold green",
    )
    yield from decisions_report(data)
    if data["written"]:
        yield from section("End the commit message with", [data["commit_trailer"]])


def plans_report(data: Json) -> Lines:
    rows = [
        (
            one["plan_id"],
            "pending" if one["pending"] else "applied",
            one["created_at"][:UP_TO_MINUTES].replace("T", " "),
            one["intent"],
            listed(one["paths"], MOST_PATHS),
        )
        for one in data["plans"]
    ]
    if not rows:
        yield Text("There are no plans.")
        return
    yield Text(f"{counted(len(rows), 'plan')}, {sum(one['pending'] for one in data['plans']):,} pending.", "bold")
    yield table(["Plan", "State", "Made (UTC)", "Intent", "Files"], rows)


def macros_report(data: Json) -> Lines:
    yield Text(f"dex can add {counted(len(data['macros']), 'macro')} to the project.", "bold")
    yield table(["Macro", "Gives"], [(one["name"], one["description"]) for one in data["macros"]])


def init_report(data: Json) -> Lines:
    yield Text.assemble(("Created", "bold green"), f" {data['project_dir']}. In it, run `dex transform build`.")


def reconcile_report(data: Json) -> Lines:
    if not data["proposals"]:
        yield Text("No drift, so there is nothing to reconcile.", "bold green")
        return
    rows = [
        (
            one["kind"],
            f"{one['finding_code']} on {one['identifier']}" + (f" ({one['column']})" if one["column"] else ""),
            one["action"],
        )
        for one in data["proposals"]
    ]
    yield Text(f"{counted(len(rows), 'proposal')} for what drifted.", "bold")
    yield table(["Kind", "Finding", "Proposal"], rows)
    yield from stored_report(data)
