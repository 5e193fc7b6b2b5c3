"""A report as a pull-request comment."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from dex.envelope import Finding, Json
from dex.reports import answers, mutation_parts, plan_parts
from dex.reports import review_parts as review
from dex.reports.findings import tally
from dex.reports.page import Page
from dex.reports.terminal import counted, listed
from dex.reports.titles import title_of

# GitHub takes 65,536 characters. This many bytes leave room for a workflow's own marker.
MOST_BYTES = 64_000
# Kept free for the line that counts what did not fit.
CUT_NOTICE_BYTES = 200
LONGEST_TEXT = 600
LONGEST_BLOCK = 12_000
LONGEST_NOTE = 300
MOST_NOTES = 10
SHORTEST_FENCE = 3
MARKS = {"high": "🔴 high", "medium": "🟠 medium", "low": "⚪ low"}
VERDICT_MARKS = {"breaks": "🔴", "unknown": "🟣", "data_changes": "🟠", "additive": "🔵", "unchanged": "🟢"}
FINDING_HEADINGS = ["Severity", "Where", "Finding", "Reaches", "What to do"]
# The shares of a review's room that its parts may take, so that none crowds out the next. Details get what is left.
FINDINGS_SHARE, MODELS_SHARE, SECTION_SHARE = 0.25, 0.2, 0.08
LONGEST_DETAILS_BYTES = 8_000
MOST_COLUMNS = 12


def markdown(page: Page) -> str:
    """The worst comes first, and what does not fit is counted. What was not checked is always said."""
    opening = [" ".join(page.lead), " · ".join(page.facts)]
    head = f"### {escaped(page.headline)}\n" + "".join(laid_out(filter(None, opening)))
    foot = "".join(notes(title, lines) for title, lines in page.notes.items())
    room = MOST_BYTES - size(head + foot)
    return head + (review_body(page, room) if page.is_review else fitted(body(page), room)) + foot


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def fitted(offered: Iterable[str], room: float) -> str:
    """The first blocks that fit in so many bytes, and a count of the rest."""
    blocks = list(offered)
    room -= CUT_NOTICE_BYTES
    kept = []
    for block in blocks:
        room -= size(block)
        if room < 0:
            break
        kept.append(block)
    left = len(blocks) - len(kept)
    cut = f"\n**{counted(left, 'more item')} did not fit.** `--format html` has everything.\n" if left else ""
    return "".join(kept) + cut


def body(page: Page) -> Iterator[str]:
    if text := page.terminal_text if page.is_map else page.text:
        yield fenced(text, "text")
    yield from table(FINDING_HEADINGS, [finding_row(one) for one in page.findings])
    yield from (explanation(page, one) for one in page.findings if one.get("explanation"))
    yield from laid_out(resolved_parts(page))
    if page.is_mutation:
        yield from table(["Missed at", "Fault", "Test to add"], list(survivor_rows(page.data)))
    for model in page.data.get("row_attribution", []):
        yield attribution(model)
    for one in page.envelope.diffs:
        title = escaped(f"{one['path']} (+{one['additions']} -{one['deletions']})")
        yield f"\n**{title}**\n{fenced(one['unified'], 'diff')}"


def review_body(page: Page, room: int) -> str:
    data, models = page.data, review.changed_models(page.data)
    window, unchanged = review.window_line(data), review.unchanged_line(data)

    def section(title: str, parts: Iterable[str | review.Table], share: float = SECTION_SHARE) -> str:
        return f"\n#### {title}\n{fitted(laid_out(parts), room * share)}"

    top = f"\n> {escaped(window)}\n" if window else ""
    if page.findings:
        findings = review.Table(FINDING_HEADINGS, [finding_row(one) for one in page.findings])
        top += section(f"This branch brings {tally(page.findings)}", [findings], FINDINGS_SHARE)
    top += fitted(laid_out(resolved_parts(page)), room * SECTION_SHARE)
    top += "".join(section(one.title, one.parts) for one in review.overview(data))
    # Where not all fit, those that break and those that were edited must.
    models.sort(key=lambda one: (one["verdict"] != "breaks", not one["edited"]))
    if models:
        overview = review.Table(["Model", "Verdict", ">Rows", "Why"], [model_row(one) for one in models])
        top += section("Models", [overview], MODELS_SHARE)
    bottom = f"\n{escaped(unchanged)}\n" if unchanged else ""
    bottom += "".join(section(one.title, one.parts) for one in review.exposure_sections(data))
    return top + fitted(filter(None, map(model_details, models)), room - size(top + bottom)) + bottom


def model_row(model: Json) -> Sequence[str]:
    verdict = f"{VERDICT_MARKS[model['verdict']]} {review.VERDICTS[model['verdict']]}"
    return model["name"], verdict, review.rows_in_words(model), review.cause_in_words(model)


def model_details(model: Json) -> str:
    if not (inside := fitted(laid_out(review.model_parts(model, MOST_COLUMNS)), LONGEST_DETAILS_BYTES)):
        return ""
    # A summary is HTML, where Markdown's escapes do not hold. GitHub links nothing inside <code>.
    name = html.escape(" ".join(model["name"].split())[:LONGEST_TEXT])
    return f"\n<details><summary><code>{name}</code></summary>\n{inside}\n</details>\n"


def laid_out(parts: Iterable[str | review.Table]) -> Iterator[str]:
    for part in parts:
        yield from [f"\n{escaped(part)}\n"] if isinstance(part, str) else table(part.headings, part.rows)


def finding_row(finding: Finding) -> Sequence[str]:
    reach = [name for names in answers.reach_of([finding]).values() for name in names]
    effects = f" With {counted(len(finding['effects']), 'effect')}." if finding["effects"] else ""
    change = f", {finding.get('change')}" if finding.get("change") else ""
    return (
        MARKS[finding["severity"]] + change,
        answers.place_of(finding),
        f"{finding['detail']}{effects} ({finding['id']})",
        listed(reach),
        finding["advice"] or "",
    )


def resolved_parts(page: Page) -> list[str | review.Table]:
    rows = [(title_of(one), answers.place_of(one), one["detail"]) for one in page.resolved]
    return review.tables(["Resolved", "Where", "It was"], rows)


def explanation(page: Page, finding: Finding) -> str:
    found = answers.explanation_of(finding)
    points = [
        ("Since", answers.since(finding, page.baseline)),
        *(("Which rows", one["words"]) for one in found["segments"]),
        ("Which rows", found["segments_note"]),
        ("Comes from", answers.origin_in_words(found)),
        *(("Commit", line) for line in answers.commit_lines(found)),
        ("To do", found.get("next_note")),
    ]
    title = escaped(f"{title_of(finding)}: {answers.place_of(finding)}")
    return "".join(
        [
            f"\n#### {title}\n",
            "" if page.is_explanation else f"\n{escaped(found['summary'])}\n",
            "\n",
            *(f"- **{label}:** {escaped(words)}\n" for label, words in points if words),
            fenced(found["sql"], "sql") if found["sql"] else "",
            fenced("\n".join(found["next"]), "sh") if found["next"] else "",
        ]
    )


def survivor_rows(data: Json) -> Iterator[Sequence[str]]:
    for model in data["models"]:
        for one in mutation_parts.survivors_of(data, model):
            test = f"{one.test['name']}, in the diff below" if one.test else one.mutant["suggested_test"]
            yield f"{one.mutant['path']}:{one.mutant['line']}", one.mutant["defect"], test


def attribution(model: Json) -> str:
    below = plan_parts.downstream_lines(model)
    parts = fitted(laid_out(plan_parts.model_parts(model)), LONGEST_DETAILS_BYTES)
    return f"\n**{escaped(plan_parts.effect_in_words(model))}**\n{parts}{''.join(laid_out(below))}"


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
