"""Text reports for a snapshot, a check and the demo."""

from rich.text import Text

from dex.envelope import Json
from dex.reports.explanation import explained_findings
from dex.reports.findings import changes_line, earlier_findings, findings_table, tally
from dex.reports.terminal import Lines, Preamble, all_clear, counted, coverage_line, section


def check_report(data: Json) -> Lines:
    taken = data["baseline"]["snapshot_created_at"][:16].replace("T", " ")
    rows = " in recent rows" if data.get("recent", {}).get("since") else ""
    since = f"{rows} since the baseline of {taken} UTC, on {', '.join(data['axes_run'])}."
    outcome = Text(tally(data["findings"]), "bold") if data["findings"] else all_clear("No drift", data)
    yield Text.assemble(outcome, since)
    yield from changes_line(data)
    yield from coverage_line(data)
    if data["findings"]:
        yield findings_table(data["findings"])
        yield from explained_findings(data["findings"])
    yield from earlier_findings(data)


def snapshot_report(data: Json) -> Lines:
    held = [
        counted(data["baseline"]["dataset_count"], "relation"),
        counted(data["baseline"]["relationship_count"], "join"),
        *([counted(data["transform_layer"]["model_count"], "model")] if data["transform_layer"] else []),
        *(
            counted(count, kind)
            for kind in ("metric", "measure")
            if (layer := data["semantic_layer"])
            and (count := layer[f"{kind}_count"])
            and (kind == "metric" or not layer["metric_count"])
        ),
    ]
    is_a_file = data["snapshot_path"].startswith(".dex/")
    advice = " Commit .dex/, and review snapshot.txt there." if is_a_file else ""
    yield Text.assemble((f"Wrote {data['snapshot_path']}", "bold green"), f": {', '.join(held)}.{advice}")
    yield from coverage_line(data)
    if drift := data.get("accepted_drift"):
        yield Text(f"\nThe new baseline accepts {tally(drift)}.", "bold")
        yield findings_table(drift)


def demo_report(data: Json) -> Lines:
    yield Preamble(f"Built a plant shop in {data['project_dir']}, and took a baseline.")
    if data["planted"]:
        yield Preamble("\nThen five things went wrong", "bold")
        yield from (Preamble(f"  {fault}") for fault in data["planted"])
    yield Preamble("\n$ dex maintain check", "bold")
    yield from check_report(data)
    yield from section("Try next", data["next_steps"])
