"""A report as a pull-request comment."""

import re
from collections.abc import Iterator, Sequence

from dex.envelope import Finding, Json
from dex.reports.page import Page
from dex.reports.planning import attribution_tables, downstream_lines, row_change
from dex.reports.terminal import counted, listed

# GitHub takes 65,536 characters. This many bytes leave room for a workflow's own marker.
MOST_BYTES = 64_000
# Kept free for the line that counts what did not fit.
CUT_NOTICE_BYTES = 200
LONGEST_TEXT = 600
LONGEST_BLOCK = 12_000
LONGEST_NOTE = 300
MOST_NOTES = 10
MOST_ATTRIBUTION_ROWS = 30
SHORTEST_FENCE = 3
MARKS = {"high": "🔴 high", "medium": "🟠 medium", "low": "⚪ low"}


def markdown(page: Page) -> str:
    """The worst comes first, and what does not fit is counted. What was not checked is always said."""
    head = f"### {escaped(page.headline)}\n\n{escaped(' · '.join(page.facts))}\n"
    foot = "".join(notes(title, lines) for title, lines in page.notes.items())
    blocks = list(body(page))
    room = MOST_BYTES - len((head + foot).encode()) - CUT_NOTICE_BYTES
    kept = []
    for block in blocks:
        room -= len(block.encode())
        if room < 0:
            break
        kept.append(block)
    left = len(blocks) - len(kept)
    cut = f"\n**{counted(left, 'more item')} did not fit.** `--format html` has everything.\n" if left else ""
    return head + "".join(kept) + cut + foot


def body(page: Page) -> Iterator[str]:
    if page.text:
        yield fenced(page.text, "text")
    yield from table(["Severity", "Where", "Finding", "Reaches"], [finding_row(one) for one in page.findings])
    survivors = [one for one in page.data.get("mutants", []) if one["status"] == "survived"]
    rows = [(f"{one['path']}:{one['line']}", one["defect"], one["suggested_test"]) for one in survivors]
    yield from table(["Survivor", "Defect", "Test to add"], rows)
    for model in page.data.get("row_attribution", []):
        yield attribution(model)
    for one in page.envelope.diffs:
        title = escaped(f"{one['path']} (+{one['additions']} -{one['deletions']})")
        yield f"\n**{title}**\n{fenced(one['unified'], 'diff')}"


def finding_row(finding: Finding) -> Sequence[str]:
    reach = [*finding["impacted_exposures"], *finding["impacted_metrics"], *finding["impacted_models"]]
    effects = f" With {counted(len(finding['effects']), 'effect')}." if finding["effects"] else ""
    return (
        MARKS[finding["severity"]],
        finding["identifier"],
        f"{finding['detail']}{effects} ({finding['id']})",
        listed(reach),
    )


def attribution(model: Json) -> str:
    tables = "".join(
        row for headings, rows in attribution_tables(model) for row in table(headings, rows[:MOST_ATTRIBUTION_ROWS])
    )
    below = "".join(f"\n{escaped(line)}\n" for line in downstream_lines(model))
    return f"\n**{escaped(model['model'])}**: rows {row_change(model)}.\n{tables}{below}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """One block for each row. The first brings the headings."""
    rule = "|".join("--:" if one.startswith(">") else "---" for one in headings)
    top = f"\n| {' | '.join(one.removeprefix('>') for one in headings)} |\n|{rule}|\n"
    for number, row in enumerate(rows):
        line = f"| {' | '.join(map(escaped, row))} |\n"
        yield top + line if number == 0 else line


def notes(title: str, lines: list[str]) -> str:
    shown = lines[:MOST_NOTES]
    if len(lines) > MOST_NOTES:
        shown.append(f"And {len(lines) - MOST_NOTES:,} more.")
    return f"\n**{title}**\n\n" + "".join(f"- {escaped(one[:LONGEST_NOTE])}\n" for one in shown)


def escaped(text: str) -> str:
    """One line that is no markup, and that neither mentions a person nor links an issue."""
    line = " ".join(text.split())
    line = line if len(line) <= LONGEST_TEXT else line[:LONGEST_TEXT] + "…"
    line = re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=^\d)[.)]", r"\\\g<0>", line)
    return re.sub(r"[@#](?=\w)|:(?=//|\w+:)|(?<=www)\.", "\\g<0>\u200b", line)


def fenced(text: str, language: str) -> str:
    shown = text if len(text) <= LONGEST_BLOCK else text[:LONGEST_BLOCK].rpartition("\n")[0] + "\n… cut here"
    longest_run = max(map(len, re.findall("`+", shown)), default=0)
    fence = "`" * max(SHORTEST_FENCE, longest_run + 1)
    return f"\n{fence}{language}\n{shown.rstrip()}\n{fence}\n"
