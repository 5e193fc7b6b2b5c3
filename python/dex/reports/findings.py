"""The table of findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from dex.envelope import Finding
from dex.reports.terminal import counted, listed

COLOURS = {"high": "bold red", "medium": "bold yellow", "low": "cyan"}


def tally(findings: Sequence[Finding]) -> str:
    """`3 findings (1 high, 2 low)`"""
    counts = Counter(finding["severity"] for finding in findings)
    return f"{counted(len(findings), 'finding')} ({', '.join(f'{n} {level}' for level, n in counts.items())})"


def findings_table(findings: Sequence[Finding]) -> Table:
    table = Table(box=box.HORIZONTALS, show_lines=True, pad_edge=False, border_style="dim")
    table.add_column("Severity", no_wrap=True)
    table.add_column("Axis", no_wrap=True)
    table.add_column("Finding", overflow="fold")
    for finding in findings:
        severity = Text(finding["severity"], COLOURS[finding["severity"]])
        table.add_row(severity, Text(finding["axis"]), Text("\n").join(described(finding)))
    return table


def described(finding: Finding) -> Iterator[Text]:
    yield Text.assemble((finding["identifier"], "bold"), "  ", (finding["id"], "dim"))
    yield Text(finding["detail"])
    for label, names in (
        ("models", finding["impacted_models"]),
        ("metrics", finding["impacted_metrics"]),
        ("exposures", finding["impacted_exposures"]),
    ):
        if names:
            yield Text.assemble((f"{label}: ", "dim"), listed(names))
    for model, why in list(finding["impact_unknown"].items())[:1]:
        yield Text(f"Everything below {model} is listed, since {why}.", "dim")

    effects: dict[str, dict[str, None]] = defaultdict(dict)
    for effect in finding["effects"]:
        effects[effect["code"]][effect["identifier"].rpartition(".")[2]] = None
    for code, places in effects.items():
        yield Text.assemble(("effect: ", "dim"), f"{code} on {listed(list(places))}")
    if finding["advice"]:
        yield Text.assemble(("to do: ", "dim"), finding["advice"])
