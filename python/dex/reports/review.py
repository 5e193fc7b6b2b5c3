"""The text report of a review."""

from collections.abc import Iterable

from rich.padding import Padding
from rich.text import Text

from dex.envelope import Json
from dex.reports import review_parts as parts
from dex.reports.findings import findings_table, tally
from dex.reports.terminal import Lines, coverage_line, printable, table

STYLES = {
    "breaks": "bold red",
    "unknown": "bold magenta",
    "data_changes": "bold yellow",
    "additive": "bold cyan",
    "unchanged": "bold green",
}
MOST_COLUMNS = 8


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
    for model in parts.changed_models(data):
        yield from model_report(model)
    if unchanged := parts.unchanged_line(data):
        yield text(f"\n{unchanged}")
    yield from sections(parts.exposure_sections(data))


def model_report(model: Json) -> Lines:
    verdict = text(parts.VERDICTS[model["verdict"]], STYLES[model["verdict"]])
    yield Text.assemble("\n", text(model["name"], "bold"), "  ", verdict, "  ", text(model["cause"], "dim"))
    if (rows := parts.rows_in_words(model)) != parts.ABSENT:
        yield from indented([f"Rows: {rows}."])
    yield from indented(parts.model_parts(model, MOST_COLUMNS))


def sections(found: list[parts.Section]) -> Lines:
    for section in found:
        yield text(f"\n{section.title}", "bold")
        yield from indented(section.parts)


def indented(found: Iterable[str | parts.Table]) -> Lines:
    is_after_table = False
    for part in found:
        if is_after_table:
            yield ""
        is_after_table = isinstance(part, parts.Table)
        if isinstance(part, str):
            yield Padding(text(part), (0, 0, 0, 2), expand=False)
        else:
            made = table(part.headings, part.rows)
            made.show_edge = False
            yield Padding(made, (0, 0, 0, 2), expand=False)


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)
