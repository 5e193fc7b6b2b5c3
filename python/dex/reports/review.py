"""The text report of a review."""

from collections.abc import Iterable

from rich.text import Text

from dex.envelope import Json
from dex.reports import review_parts as parts
from dex.reports.findings import findings_table, tally
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, coverage_line, listed, printable, table

STYLES = {
    "breaks": "bold red",
    "unknown": "bold magenta",
    "data_changes": "bold yellow",
    "additive": "bold cyan",
    "unchanged": "bold green",
}
MOST_COLUMNS = 8
# Past so many, the models that only pass a change on are given in brief.
MOST_FOLLOWERS_IN_FULL = 3


def review_report(data: Json) -> Lines:
    is_all_clear = data["verdict"] == "unchanged" and data["complete"] and not data["findings"]
    yield text(data["summary"], STYLES["unchanged"] if is_all_clear else "bold")
    if window := parts.window_line(data):
        yield text(window, "yellow")
    yield text(f"Compared with {parts.base_in_words(data)}. Verdict: {parts.VERDICTS[data['verdict']]}.")
    yield from coverage_line(data)
    if data["findings"]:
        yield text(f"\nThis branch brings {tally(data['findings'])}", "bold")
        yield findings_table(data["findings"])
    yield from sections(parts.overview(data))
    changed = parts.changed_models(data)
    is_long = sum(map(only_follows, changed)) > MOST_FOLLOWERS_IN_FULL
    for model in changed:
        yield from model_report(model, in_brief=is_long and only_follows(model))
    if unchanged := parts.unchanged_line(data):
        yield text(f"\n{unchanged}")
    yield from sections(parts.exposure_sections(data))


def only_follows(model: Json) -> bool:
    """Whether its rows changed because a parent's did, and there is no more to say of it than figures."""
    has_more = any(model.get(key) for key in ("edited", "reason", "schema_changes", "ignored_columns", "examples"))
    return model["verdict"] == "data_changes" and not has_more


def model_report(model: Json, in_brief: bool) -> Lines:
    verdict = text(parts.VERDICTS[model["verdict"]], STYLES[model["verdict"]])
    heading = Text.assemble("\n", text(model["name"], "bold"), "  ", verdict, "  ", text(model["cause"], "dim"))
    yield Paragraph(heading, hang=2)
    if (rows := parts.rows_in_words(model)) != parts.ABSENT:
        yield from indented([f"Rows: {rows}."])
    if not in_brief:
        yield from indented(parts.model_parts(model, MOST_COLUMNS))
    elif model["columns"]:
        yield from indented([f"Changed: {listed([column['name'] for column in model['columns']], 3)}."])


def sections(found: list[parts.Section]) -> Lines:
    for section in found:
        yield text(f"\n{section.title}", "bold")
        yield from indented(section.parts)


def indented(found: Iterable[str | parts.Table]) -> Lines:
    for part in found:
        yield Paragraph(text(part), 2, hang=2) if isinstance(part, str) else table(part.headings, part.rows, indent=2)


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)
