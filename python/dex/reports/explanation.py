"""Text reports for an explanation: the summary, and then when, where, from where, and what to do."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from dex.envelope import Json
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, Verbatim, printable

SHORT_SHA = 8
LABEL_WIDTH = len("Commits  ")


def explain_report(data: Json) -> Lines:
    yield Text(printable(data["summary"]), "bold")
    if finding := data["finding"]:
        about = f"{finding['severity']}, {finding['id']}"
        yield ""
        yield from details(data, [("What", [finding["detail"], about])])


def explanation_lines(explanation: Json) -> Lines:
    """An explanation whose finding has been shown already."""
    yield Text(printable(explanation["summary"]), "bold")
    yield from details(explanation, [])


def explained_findings(findings: Sequence[Json]) -> Lines:
    for finding in findings:
        if "explanation" in finding:
            yield Text(f"\n{finding['id']}", "dim")
            yield from explanation_lines(finding["explanation"])


def details(explanation: Json, opening: list[tuple[str, list[str]]]) -> Iterator[RenderableType]:
    origin = explanation["origin"]
    answers = [
        *opening,
        ("When", [when(explanation)]),
        ("Where", [*(one["words"] for one in explanation["segments"]), explanation["segments_note"]]),
        ("From", [origin["words"]] if origin else []),
        ("Commits", [commit_line(one) for one in explanation["commits"]]),
        ("To do", [explanation.get("next_note")]),
    ]
    for label, lines in answers:
        for number, line in enumerate(filter(None, lines)):
            if number:
                yield Paragraph(Text(line), indent=LABEL_WIDTH)
            else:
                yield Paragraph(Text.assemble((label.ljust(LABEL_WIDTH), "bold"), line), hang=LABEL_WIDTH)
    yield from pasteable("To see the rows", (explanation["sql"] or "").splitlines(keepends=True))
    yield from pasteable("Next", [f"{command}\n" for command in explanation["next"]])


def when(explanation: Json) -> str:
    state = {True: "It goes on.", False: "It has ended: later rows do not show it.", None: ""}[explanation["ongoing"]]
    began, note = (explanation["began"] or "")[:16].replace("T", " at "), explanation.get("time_note") or ""
    if began and note:
        return f"From {began}. {note}"
    opening = f"It began on {began}." if began else note
    return f"{opening} {state}".strip()


def commit_line(commit: Json) -> str:
    return f"{commit['sha'][:SHORT_SHA]} {commit['date'][:10]} {commit['author']}: {commit['subject']}"


def pasteable(title: str, lines: Sequence[str]) -> Iterator[RenderableType]:
    """Not indented, since a value may hold a line break."""
    if lines:
        yield Text(f"\n{title}", "bold")
        yield Verbatim("".join(lines).rstrip("\n") + "\n")
