"""The text report of a lint: what to do first, one line for each rule, and then each rule's findings."""

from collections import defaultdict

from rich.text import Text

from dex.envelope import Finding, Json
from dex.reports.findings import COLOURS, tally
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, all_clear, counted, printable

# The summary fits a terminal of 80 columns and 24 lines, with every rule in it.
MOST_FIRST_MODELS = 3
MOST_IN_FULL = 5
HOW_TO_ADOPT = "To fail only on new ones: dex maintain accept --all --only lint --reason <why>"


def lint_report(data: Json) -> Lines:
    findings = data["findings"]
    outcome = Text(tally(findings), "bold") if findings else all_clear("No findings", data)
    yield Text.assemble(outcome, f" in {counted(data['model_count'], 'model')}.")
    # Findings come worst and widest first, and so then do the rules.
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_rule[finding["code"]].append(finding)
    if findings:
        yield from first_step(by_rule[findings[0]["code"]])
        yield from rule_counts(by_rule)
        yield Text(f"\n{HOW_TO_ADOPT}")
    yield from layer_lines(data["layers"])
    for code, broken in by_rule.items():
        yield Text.assemble("\n", (code, "bold"), f": {broken[0]['advice']}")
        for finding in broken[:MOST_IN_FULL]:
            yield Paragraph(Text.assemble(finding["detail"], " ", (finding["id"], "dim")), indent=2, hang=2)
        if others := broken[MOST_IN_FULL:]:
            models = ", ".join(dict.fromkeys(finding["identifier"].rpartition(".")[2] for finding in others))
            yield Paragraph(Text(f"{len(others):,} more, with their ids in the JSON: {models}."), indent=2, hang=2)


def first_step(broken: list[Finding]) -> Lines:
    opening = f"Start with {broken[0]['code']}. {broken[0]['advice']}"
    yield Text(f"\n{opening}", "bold")
    by_path = {finding["data"]["path"]: finding for finding in reversed(broken)}
    for path in list(dict.fromkeys(finding["data"]["path"] for finding in broken))[:MOST_FIRST_MODELS]:
        below = len(by_path[path]["impacted_models"])
        yield Text(f"  {printable(path)}" + (f", reaches {counted(below, 'model')}" if below else ""))


def rule_counts(by_rule: dict[str, list[Finding]]) -> Lines:
    yield Text("")
    for code, broken in by_rule.items():
        severity = broken[0]["severity"]
        yield Text.assemble(f"{len(broken):>5}  ", (f"{severity:<8}", COLOURS[severity]), code)


def layer_lines(layers: Json) -> Lines:
    in_use = {name: layer for name, layer in layers.items() if layer["model_count"]}
    if in_use:
        yield Text("\nLayers, which conventions.layers in .dex/config.yml overrides:", "dim")
    for name, layer in in_use.items():
        marks = [*(f"{folder}/" for folder in layer["folders"]), *(f"{prefix}*" for prefix in layer["prefixes"])]
        label = f"{layer['model_count']:>5}  {name:<14}"
        yield Paragraph(Text(label + ", ".join(marks), "dim"), hang=len(label))
