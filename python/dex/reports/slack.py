"""An envelope as a Slack message, in Block Kit.

Users' text stands only in the `text` elements of rich-text blocks, which Slack does not parse. The header and the
notification, which it may, hold nothing but dex's own words and numbers.
"""

import json
import re
from collections.abc import Iterable, Iterator

from dex.envelope import Envelope, Finding, Json, Owner, report_of
from dex.reports import outcome
from dex.reports.findings import tally
from dex.reports.review_parts import VERDICTS, changed_models, rows_in_words
from dex.reports.terminal import Report, counted, listed, notes_of, plain_text

# Slack's limits: https://docs.slack.dev/reference/block-kit/blocks
MOST_BLOCKS = 50
LONGEST_HEADER = 150
LONGEST_TEXT = 3000
# It also refuses blocks of about 13,000 characters in all: https://github.com/slackapi/bolt-js/issues/2509
LONGEST_MESSAGE = 12_000

# No one text or list may crowd out the rest. Both are in characters as they are sent.
LONGEST_SENTENCE = 500
LONGEST_LIST = 1200
MOST_OWNERS = 5
MARKS = {"high": "🔴", "medium": "🟠", "low": "🔵"}
USER_ID = re.compile(r"[UW][A-Z0-9]{8,}")
GROUP_ID = re.compile(r"S[A-Z0-9]{8,}")


def slack_message(envelope: Envelope, command: str = "", report: Report | None = None) -> Json:
    """The body to post to a webhook. `command` names the run, such as `maintain check`."""
    title = headline(envelope)
    header = {"type": "header", "text": {"type": "plain_text", "text": title[:LONGEST_HEADER], "emoji": False}}
    opening = [header, *opening_blocks(envelope, command)]
    closing = list(closing_blocks(envelope))
    room = LONGEST_MESSAGE - size([*opening, *closing])
    items = fitted(list(item_blocks(envelope, report)), MOST_BLOCKS - len(opening) - len(closing), room)
    return {"text": title, "blocks": [*opening, *items, *closing], "unfurl_links": False, "unfurl_media": False}


def headline(envelope: Envelope) -> str:
    if envelope.status == "error":
        return "The build failed" if envelope.data.get("outcome") == "failed" else "dex failed"
    if envelope.status == "needs_confirmation":
        return "Incomplete: dex needs confirmation"
    words = result_in_words(envelope)
    if not envelope.complete:
        words = f"Incomplete: {words[0].lower()}{words[1:]} so far"
    changes = outcome.changes_in_words(envelope.data)
    return f"{words}: {changes}" if changes else words


def result_in_words(envelope: Envelope) -> str:
    data = envelope.data
    found = tally(envelope.findings) if envelope.findings else "No findings"
    if "base_ref" in data:
        return f"Review: {VERDICTS[data['verdict']]}, {found.lower()}"
    if "same_rows" in data:
        return "The relations differ" if outcome.relations_differ(data) else "No difference"
    if "mutants" in data:
        return f"{data['counts']['survived']:,} of {counted(data['counts']['generated'], 'mutant')} survived"
    if "findings" in report_of(envelope):
        return found
    return "The build passed" if data.get("outcome") == "validated" else "Done"


def opening_blocks(envelope: Envelope, command: str) -> Iterator[Json]:
    target, coverage = envelope.connection.get("target"), report_of(envelope).get("coverage")
    facts = [
        f"dex {command}".strip(),
        target and f"target {target['name']}",
        coverage and f"covered {coverage['summary']}",
    ]
    yield paragraph([text(" · ".join(filter(None, facts)), "italic")])
    if why := outcome.why_incomplete(envelope):
        yield paragraph([text(why, "bold")])
    if "base_ref" in envelope.data:
        yield paragraph([text(envelope.data["summary"])])
    yield from bullets("Errors", envelope.errors)


def item_blocks(envelope: Envelope, report: Report | None) -> Iterator[Json]:
    """One block for each item, those that matter most first."""
    data = envelope.data
    yield from map(finding_block, sorted(envelope.findings, key=lambda one: not outcome.is_news(one)))
    if "mutants" in data:
        for one in data["mutants"]:
            if one["status"] == "survived":
                place = text(f"{one['path']}:{one['line']}", "code")
                yield paragraph([place, text(f"\n{outcome.survivor_in_words(one)}")])
    elif "base_ref" in data:
        for one in changed_models(data):
            words = f" {VERDICTS[one['verdict']]}. Rows: {rows_in_words(one)}. {one['reason'] or ''}".rstrip()
            yield paragraph([text(one["name"], "code"), text(words)])
    elif report and "findings" not in report_of(envelope) and (body := plain_text(envelope, report)):
        element = {"type": "text", "text": shortened(body, LONGEST_TEXT)}
        yield {"type": "rich_text", "elements": [{"type": "rich_text_preformatted", "elements": [element]}]}


def closing_blocks(envelope: Envelope) -> Iterator[Json]:
    data = envelope.data
    for title, key in (("Resolved", "resolved"), ("Not checked again", "not_rechecked"), ("Fixed", "fixed")):
        yield from bullets(title, list(map(outcome.in_brief, data.get(key, []))))
    notes = notes_of(envelope)
    for title in ("Not checked", "Warnings"):
        yield from bullets(title, notes[title])


def finding_block(finding: Finding) -> Json:
    severity = finding["severity"]
    label = ", ".join(filter(None, [severity.capitalize(), outcome.change_of(finding)]))
    elements = [
        text(f"{MARKS[severity]} {label}: ", "bold"),
        text(finding["identifier"], "code"),
        text(f"\n{finding['detail']}"),
    ]
    is_news = outcome.is_news(finding)
    if is_news:
        for name, words in outcome.facts_of(finding):
            elements += [text(f"\n{name}: ", "bold"), text(words)]
    if owners := finding.get("owners"):
        elements += [text("\nOwners: ", "bold"), text(listed(list(map(outcome.owner_in_words, owners)), MOST_OWNERS))]
        elements += mentions(owners[:MOST_OWNERS]) if is_news else []
    return paragraph([*elements, text(f"\n{finding['id']}", "italic")])


def mentions(owners: Iterable[Owner]) -> Iterator[Json]:
    """Only a `slack_id` asks for one."""
    for id in (owner["slack_id"] or "" for owner in owners):
        if USER_ID.fullmatch(id):
            yield from (text(" "), {"type": "user", "user_id": id})
        elif GROUP_ID.fullmatch(id):
            yield from (text(" "), {"type": "usergroup", "usergroup_id": id})


def fitted(blocks: list[Json], most: int, room: int) -> list[Json]:
    """As many blocks as fit, and then one that counts the rest."""
    if len(blocks) <= most and size(blocks) <= room:
        return blocks
    shown = blocks[: most - 1]
    while shown and size([*shown, left_out(len(blocks))]) > room:
        shown.pop()
    return [*shown, left_out(len(blocks) - len(shown))]


def left_out(number: int) -> Json:
    return paragraph([text(f"And {number:,} more that did not fit. The JSON result has them all.", "italic")])


def bullets(title: str, lines: list[str]) -> Iterator[Json]:
    shown = ""
    for position, line in enumerate(lines):
        bullet = f"\n• {shortened(line, LONGEST_SENTENCE)}"
        if size(shown + bullet) > LONGEST_LIST:
            shown += f"\nAnd {len(lines) - position:,} more."
            break
        shown += bullet
    if shown:
        yield paragraph([text(title, "bold"), {"type": "text", "text": shown}])


def paragraph(elements: list[Json]) -> Json:
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def text(words: str, style: str = "") -> Json:
    """Slack refuses an element with no text."""
    element: Json = {"type": "text", "text": shortened(words, LONGEST_SENTENCE) or " "}
    return element | {"style": {style: True}} if style else element


def shortened(words: str, longest: int) -> str:
    """Measured as JSON, where one character can take twelve."""
    words = words.encode(errors="replace").decode()
    if size(words) <= longest:
        return words
    words = words[:longest]
    while size(f"{words}…") > longest:
        words = words[:-1]
    return f"{words}…"


def size(value: object) -> int:
    return len(json.dumps(value))
