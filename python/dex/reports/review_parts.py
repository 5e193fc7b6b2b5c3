"""What a review says, in words and tables that the terminal, Markdown and HTML each lay out in their own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

from dex.envelope import Json
from dex.reports.answers import SHORT_COMMIT
from dex.reports.terminal import counted, listed

VERDICTS = {
    "breaks": "breaks",
    "unknown": "unknown",
    "data_changes": "data changes",
    "additive": "additive",
    "unchanged": "unchanged",
}
ABSENT = "-"
MOST_TOTALS = 10
MOST_NAMES = 12
MOST_DECIMALS = 12
# A share below this would be printed as 0.0%.
SMALLEST_SHARE = 0.0005


@dataclass(frozen=True)
class Table:
    """A heading that starts with `>` is of a column of numbers."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | Table] = field(default_factory=list)


def base_in_words(data: Json) -> str:
    commit = data["base"][:SHORT_COMMIT]
    return commit if data["base_ref"].startswith(commit) else f"{data['base_ref']} ({commit})"


def window_line(data: Json) -> str | None:
    if not (window := data.get("window")):
        return None
    period = f"the last {counted(window['days'], 'day')} (since {window['since']})"
    if not window["sources"]:
        return f"A window of {period} was asked for, but it bounded no source."
    return f"Only {period} of {listed(window['sources'])} were read. Every figure and verdict is about those rows."


def changed_models(data: Json) -> list[Json]:
    return [model for model in data["models"] if model["verdict"] != "unchanged"]


def overview(data: Json) -> list[Section]:
    """What comes between the findings and the models."""
    fixed = [(one["severity"], one["identifier"], one["detail"]) for one in data["fixed"]]
    sections = [
        Section("Fixed by this branch", tables(["Severity", "Where", "At the base"], fixed)),
        Section("Metrics", list(metric_parts(data["metrics"]))),
        Section("Totals", list(total_parts(changed_models(data)))),
    ]
    return [section for section in sections if section.parts]


def row_sections(data: Json) -> list[Section]:
    """Rows before and after, in the models where they moved."""
    moved = [one for one in changed_models(data) if one["rows_before"] != one["rows_after"] or one["rows_changed"]]
    rows = [
        (
            one["name"],
            *before_and_after(one["rows_before"], one["rows_after"]),
            figure(one["rows_changed"] if one["key"] else None),
        )
        for one in moved[:MOST_TOTALS]
    ]
    parts = tables(["Model", ">Before", ">After", ">Change", ">With other values"], rows)
    if len(moved) > len(rows):
        parts.append(f"And {counted(len(moved) - len(rows), 'more model')}, below.")
    return [Section("Rows", parts)] if parts else []


def tables(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str | Table]:
    """The table, or nothing if it has no rows."""
    return [Table(headings, rows)] if rows else []


def metric_parts(metrics: list[Json]) -> Iterator[str | Table]:
    measured = [one for one in metrics if one["before"] is not None or one["after"] is not None]
    rows = [(one.get("label") or one["name"], *before_and_after(one["before"], one["after"])) for one in measured]
    yield from tables(["Metric", ">Before", ">After", ">Change"], rows)
    by_reason: dict[str, list[str]] = {}
    for one in metrics:
        if reason := one.get("reason") or (one not in measured and "It has no value on either side."):
            by_reason.setdefault(reason, []).append(one.get("label") or one["name"])
    yield from (f"{listed(names)}: {reason}" for reason, names in by_reason.items())


def total_parts(models: list[Json]) -> Iterator[str | Table]:
    """The totals that moved: first in the models that end the chain, which people read, then by how far."""
    feeding = {parent for model in models for parent in model["parents"]}
    moved = [
        (model["name"], column)
        for model in models
        for column in model["columns"]
        if column["total_before"] != column["total_after"]
    ]
    moved.sort(key=lambda one: (one[0] in feeding, -abs(share(one[1]["total_before"], one[1]["total_after"]) or 0)))
    # A total that is passed down the chain is shown once.
    places: dict[tuple[str, str, str], str] = {}
    for name, column in moved:
        figures = before_and_after(column["total_before"], column["total_after"])
        places.setdefault(figures, f"{column['name']} in {name}")
    rows = [(place, *figures) for figures, place in places.items()][:MOST_TOTALS]
    yield from tables(["Sum of", ">Before", ">After", ">Change"], rows)
    if len(moved) > len(rows):
        yield f"And {counted(len(moved) - len(rows), 'more total')}."


def share(before: object, after: object) -> float | None:
    if isinstance(before, int | float) and isinstance(after, int | float) and before:
        return (after - before) / abs(before)
    return None


def before_and_after(before: object, after: object) -> tuple[str, str, str]:
    """Both figures, with as many decimals as it takes to tell them apart, and the change."""
    numbers = [one for one in (before, after) if isinstance(one, int | float)]
    decimals = 0 if all(float(one).is_integer() for one in numbers) else 4 if max(map(abs, numbers)) < 1 else 2
    while before != after and figure(before, decimals) == figure(after, decimals) and decimals < MOST_DECIMALS:
        decimals += 1
    return figure(before, decimals), figure(after, decimals), change_in_words(before, after)


def figure(value: object, decimals: int = 0) -> str:
    if isinstance(value, int) and not decimals:
        return f"{value:,}"
    if isinstance(value, int | float):
        return f"{value:,.{decimals}f}"
    return ABSENT if value is None else str(value)


def change_in_words(before: object, after: object) -> str:
    if before is None or after is None:
        return ""
    if before == after:
        return "same"
    if (moved := share(before, after)) is None:
        return "from 0" if before == 0 else "differs"
    # From below zero, "+100%" would read as a doubling.
    if after == 0 and moved > 0:
        return "to 0"
    if abs(moved) < SMALLEST_SHARE:
        return f"{'+' if moved > 0 else '-'}<0.1%"
    return f"{moved:+,.1%}"


def rows_in_words(model: Json) -> str:
    """`6,000 → 5,588 (-6.9%)`"""
    before, after = model["rows_before"], model["rows_after"]
    if before == after:
        return figure(before) + (f" ({model['rows_changed']:,} changed)" if model["rows_changed"] else "")
    if before is None or after is None:
        return f"{after:,} on the branch" if before is None else f"{before:,} at the base"
    return f"{before:,} → {after:,} ({change_in_words(before, after)})"


def cause_in_words(model: Json) -> str:
    """The cause, and the clause that moved the most rows."""
    clauses = [one for one in model["changes"] if one["attributed"] and one["delta"]]
    if not clauses:
        return str(model["cause"])
    largest = max(clauses, key=lambda one: abs(one["delta"]))
    return f"{model['cause']}: {largest['authored'] or largest['prior'] or largest['detail']}"


def model_parts(model: Json, most_columns: int | None = None) -> Iterator[str | Table]:
    """All that is known of one model, but for its verdict, its cause and its count of rows."""
    if model["reason"]:
        yield model["reason"]
    if matched := matched_rows(model):
        yield matched
    yield from schema_lines(model["schema_changes"])
    if model["ignored_columns"]:
        yield f"Not compared, being random: {listed(model['ignored_columns'], MOST_NAMES)}."
    yield from tables(["Edit", "SQL", ">Its effect on rows"], [clause_row(one) for one in model["changes"]])
    yield from dict.fromkeys(one["reason"] for one in model["changes"] if not one["attributed"] and one["reason"])
    columns = model["columns"][:most_columns]
    yield from column_tables(columns)
    if left := [one["name"] for one in model["columns"][len(columns) :]]:
        yield f"Also changed: {listed(left)}."
    yield from tables(["Example", "Row"], list(example_rows(model, most_columns)))


def matched_rows(model: Json) -> str | None:
    counts = {word: model[f"rows_{word}"] for word in ("added", "removed", "changed")}
    if not (words := ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)):
        return None
    if model["key"]:
        return f"Rows by {', '.join(model['key'])}: {words}."
    if model["rows_before"] is None or model["rows_after"] is None:
        return None
    return f"Rows: {words}. There is no key, so a changed row counts as one removed and one added."


def schema_lines(changes: list[Json]) -> Iterator[str]:
    for kind in ("removed", "retyped", "added"):
        names = [
            f"{one['column']} ({one['type_before']} → {one['type_after']})" if kind == "retyped" else one["column"]
            for one in changes
            if one["kind"] == kind
        ]
        if names:
            yield f"{'Column' if len(names) == 1 else 'Columns'} {kind}: {listed(names, MOST_NAMES)}."


def clause_row(change: Json) -> tuple[str, str, str]:
    sql = " → ".join(dict.fromkeys(text for text in (change["prior"], change["authored"]) if text))
    return change["detail"], sql, f"{change['delta']:+,}" if change["attributed"] else ABSENT


def column_tables(columns: list[Json]) -> list[str | Table]:
    headings = ["Column", ">Rows changed", ">Sum before", ">Sum after", ">Change"]
    rows = [
        (one["name"], figure(one["changed_rows"]), *before_and_after(one["total_before"], one["total_after"]))
        for one in columns
    ]
    has_counts = any(one["changed_rows"] for one in columns)
    has_sums = any(one["total_before"] is not None or one["total_after"] is not None for one in columns)
    is_shown = [True, has_counts, has_sums, has_sums, has_sums]
    return tables(list(compress(headings, is_shown)), [list(compress(row, is_shown)) for row in rows])


def example_rows(model: Json, most_columns: int | None) -> Iterator[tuple[str, str]]:
    examples, key = model.get("examples") or {}, model["key"] or []

    def cell(value: object) -> str:
        return "null" if value is None else str(value)

    def cells(row: Json) -> str:
        names = sorted(row, key=lambda name: (name not in key, row[name] is None))
        return listed([f"{name} = {cell(row[name])}" for name in names], most_columns or len(names))

    yield from (("removed", cells(row)) for row in examples.get("only_a", []) if row)
    yield from (("added", cells(row)) for row in examples.get("only_b", []) if row)
    for row in examples.get("changed", []):
        moves = [f"{name} {cell(value)} → {cell(row['b'].get(name))}" for name, value in row["a"].items()]
        if text := ": ".join(filter(None, [cells(row["key"]), listed(moves, most_columns or len(moves))])):
            yield "changed", text


def unchanged_line(data: Json) -> str | None:
    """The edited come first: that a rewrite changed nothing is news."""
    models = sorted((one for one in data["models"] if one["verdict"] == "unchanged"), key=lambda one: not one["edited"])
    if not models:
        return None
    names = [f"{one['name']} (edited)" if one["edited"] else one["name"] for one in models]
    random = [f"{one['name']}.{column}" for one in models for column in one["ignored_columns"]]
    caveat = f" Not compared, being random: {listed(random)}." if random else ""
    return f"{counted(len(models), 'model')} unchanged: {listed(names, MOST_NAMES)}.{caveat}"


def exposure_sections(data: Json) -> list[Section]:
    rows = [
        (one["name"], one["type"] or "", one["owner"] or "", VERDICTS[one["verdict"]], listed(one["models"]))
        for one in data["exposures"]
    ]
    return [Section("Exposures", tables(["Exposure", "Type", "Owner", "Verdict", "Through"], rows))] if rows else []
