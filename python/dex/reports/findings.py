"""Findings as text: each once, worst first, with what repeats folded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Group
from rich.text import Text

from dex.envelope import Finding, Json
from dex.reports import outcome
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, counted, listed, section

COLOURS = {"high": "bold red", "medium": "bold yellow", "low": "cyan"}
MARGIN = len("medium  ")
# So many low findings of one kind are shown as one, and a line for each of the others.
FOLDED_FROM = 3
# More findings than a screen holds get a count of each kind first.
COUNTED_FROM = 8


def tally(findings: Sequence[Finding]) -> str:
    """`3 findings (1 high, 2 low)`"""
    counts = Counter(finding["severity"] for finding in findings)
    return f"{counted(len(findings), 'finding')} ({', '.join(f'{n} {level}' for level, n in counts.items())})"


def findings_table(findings: Sequence[Finding]) -> Group:
    return Group(*kind_counts(findings), *finding_lines(findings))


def kind_counts(findings: Sequence[Finding]) -> Iterator[Paragraph]:
    if len(findings) < COUNTED_FROM:
        return
    yield Paragraph(Text(""))
    for (severity, code), count in Counter((one["severity"], one["code"]) for one in findings).items():
        yield Paragraph(Text.assemble(f"{count:>5}  ", severity_label(severity), outcome.in_words(code)))


def finding_lines(findings: Sequence[Finding]) -> Iterator[Paragraph]:
    alike: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[kind_of(finding)].append(finding)
    above: dict[str, str] = {}
    for finding in findings:
        first, *others = group = alike[kind_of(finding)]
        is_folded = finding["severity"] == "low" and len(group) >= FOLDED_FROM
        if is_folded and finding is not first:
            continue
        facts = labelled_facts(finding)
        yield from described(finding, without_repeats(facts, above))
        above = facts
        if is_folded:
            yield Paragraph(Text(f"{len(others):,} more like it:", "bold"), MARGIN)
            yield from map(in_one_line, others)


def kind_of(finding: Finding) -> object:
    return finding["severity"], finding["code"], outcome.change_of(finding)


def labelled_facts(finding: Finding) -> dict[str, str]:
    """An explanation has a report of its own."""
    facts = {label: words for label, words in outcome.facts_of(finding) if label != "Why"}
    for model, why in list(finding["impact_unknown"].items())[:1]:
        facts["Note"] = f"Everything below {model} is listed, since {why}."
    if owners := finding.get("owners"):
        facts["Owners"] = outcome.owners_in_words(owners)
    return facts


def without_repeats(facts: dict[str, str], above: dict[str, str]) -> dict[str, str]:
    return facts | {"Reaches": "as above"} if "Reaches" in facts and facts["Reaches"] == above.get("Reaches") else facts


def described(finding: Finding, facts: dict[str, str]) -> Iterator[Paragraph]:
    change = outcome.change_of(finding)
    name = Text.assemble((finding["identifier"], "bold"), f" ({change})" if change else "")
    yield Paragraph(Text.assemble("\n", severity_label(finding["severity"]), name), hang=MARGIN)
    yield Paragraph(Text(finding["detail"]), MARGIN)
    for label, words in facts.items():
        yield Paragraph(Text.assemble((f"{label}: ", "dim"), words), MARGIN, hang=2)
    yield Paragraph(Text(f"Id: {finding['id']}", "dim"), MARGIN)


def in_one_line(finding: Finding) -> Paragraph:
    columns = f" ({listed(finding['column'].split(', '), 1)})" if finding["column"] else ""
    place = finding["identifier"].rpartition(".")[2] + columns
    return Paragraph(Text.assemble((finding["id"], "dim"), "  ", place), MARGIN + 2, hang=2)


def severity_label(severity: str) -> Text:
    return Text(severity.ljust(MARGIN), COLOURS[severity])


def changes_line(data: Json) -> Lines:
    if changes := outcome.changes_in_words(data):
        yield Text(f"Since the earlier run: {changes}.", "bold")


def earlier_findings(data: Json) -> Lines:
    for title, key in (("Resolved", "resolved"), ("Found earlier, and not checked again", "not_rechecked")):
        yield from section(title, list(map(outcome.in_brief, data.get(key, []))))
