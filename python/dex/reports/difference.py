"""The text report of `dex diff`, and the parts of a difference that other reports show too."""

import json
from collections.abc import Mapping

from rich.text import Text

from dex.envelope import Json
from dex.reports.terminal import Lines, printable, section, table

SIDES = ("a", "b")


def diff_report(data: Json) -> Lines:
    yield Text(printable(data["summary"]), "bold green" if data["same"] else "bold")
    yield Text(printable(data["method"]))
    yield table(
        ["", "Relation", ">Rows", ">Only here"],
        [(side.upper(), data[side], f"{data[f'rows_{side}']:,}", f"{data[f'only_{side}']:,}") for side in SIDES],
    )
    moved = [one for one in data["columns"] if one["changed_rows"] or one["sum_a"] != one["sum_b"]]
    if moved:
        yield table(["Column", ">Rows changed", ">Sum in A", ">Sum in B", ">Change"], map(column_row, moved))
    if changes := data["schema_changes"]:
        rows = [(one["column"], one["kind"], one["type_a"] or "", one["type_b"] or "") for one in changes]
        yield table(["Column", "In B", "Type in A", "Type in B"], rows)
    if "examples" in data and not data["same_rows"]:
        yield from example_lines(data["examples"], {"a": "A", "b": "B"})
        compared = [*(data["key"] or []), *(one["name"] for one in data["columns"])]
        if hidden := [name for name in compared if name not in data["examples"]["columns"]]:
            yield Text(printable(f"\nLeft out, as they may hold personal data: {', '.join(hidden)}."))


def column_row(column: Json) -> tuple[str, ...]:
    before, after = column["sum_a"], column["sum_b"]
    has_moved = before and after is not None and after != before
    change = f"{100 * (after - before) / abs(before):+,.3g}%" if has_moved else ""
    return (column["name"], number(column["changed_rows"]), number(before), number(after), change)


def number(value: float | None) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else f"{value:,.15g}"


def example_lines(examples: Json, names: Mapping[str, str]) -> Lines:
    """A line for each row, since a table of many columns would not fit. `names` has what to call each side."""
    changes = []
    for row in examples["changed"]:
        moves = "; ".join(f"{name} {cell(was)} → {cell(row['b'][name])}" for name, was in row["a"].items())
        changes.append(f"{cells(row['key'])}: {moves}" if row["key"] else moves)
    yield from section("Changed, for example", list(map(printable, changes)))
    for side in SIDES:
        rows = [printable(cells(row)) for row in examples[f"only_{side}"]]
        yield from section(f"Only in {names[side]}, for example", rows)


def cells(row: Json) -> str:
    return ", ".join(f"{name}={cell(value)}" for name, value in row.items())


def cell(value: object) -> str:
    """Text is quoted, so that a null, a blank and a stray space can be told apart."""
    return json.dumps(value, ensure_ascii=False)
