"""Text reports for a verification and a build."""

from rich.text import Text

from dex.envelope import Json
from dex.reports.findings import changes_line, earlier_findings, findings_table, tally
from dex.reports.planning import decisions_report
from dex.reports.terminal import Lines, all_clear, counted, coverage_line, section


def verify_report(data: Json) -> Lines:
    scope = f" in {counted(data['model_count'], 'model')}." if data["model_count"] else "."
    outcome = Text(tally(data["findings"]), "bold") if data["findings"] else all_clear("No findings", data)
    yield Text.assemble(outcome, scope)
    yield from changes_line(data)
    yield from coverage_line(data)
    if data["findings"]:
        yield findings_table(data["findings"])
    yield from earlier_findings(data)


def build_report(data: Json) -> Lines:
    if data["nodes"]:
        headline = ("Built", "bold green") if data["success"] else ("The build failed", "bold red")
        counts = ", ".join(f"{number} {status}" for status, number in data["counts"].items())
        yield Text.assemble(headline, f" on {data['target']}: {counts}.")
        if data["verification"]["ran"]:
            yield from verify_report(data["verification"])
        else:
            warned = [f"{node['name']}: {node['message']}" for node in data["nodes"] if node["status"] == "warn"]
            yield from section("Warned", warned)
        yield from decisions_report(data)
        if not data["success"]:
            yield Text("dbt's own log has each message in full.")


def deps_report(data: Json) -> Lines:
    yield Text(f"Installed: {', '.join(data['packages'])}." if data["packages"] else "The project lists no packages.")
