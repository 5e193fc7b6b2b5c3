"""Text reports for `dex explore`."""

import json
from collections import Counter

from rich.text import Text

from dex.envelope import Json
from dex.reports.layout import Paragraph
from dex.reports.terminal import Lines, Verbatim, counted, coverage_line, listed, section, sparse_table, table

MOST_COLUMNS = 3


def inventory_report(data: Json) -> Lines:
    yield Text(f"{counted(data['object_count'], 'object')}, ranked.", "bold")
    rows = [
        (one["identifier"], one["object_type"], number(one["row_estimate"]), one["column_count"])
        for one in data["objects"]
    ]
    yield table(["Object", "Type", ">Rows, about", ">Columns"], rows)


def map_report(data: Json) -> Lines:
    done = (
        f"{data['profiled_count']} profiled, {data['cache_hit_count']} from the cache, {data['skipped_count']} skipped"
    )
    yield Text.assemble(
        (f"Mapped {counted(data['object_count'], 'object')}", "bold"), f" into {data['cache_path']}: {done}."
    )
    yield from coverage_line(data)
    objects = data["objects"]
    names = short_names([one["identifier"] for one in objects])
    personal = {names[one["identifier"]]: personal_columns(one) for one in objects if personal_columns(one)}
    notes = [f"{names[one['identifier']]}: {note}" for one in objects for note in folded(one["data_quality"])]
    found = f"{counted(len(data['edges']), 'relationship')}, and personal data in {counted(len(personal), 'object')}"
    yield Text(f"It found {found}.")
    rows = [(names[one["identifier"]], number(one["row_count"]), ", ".join(one["grain"] or [])) for one in objects]
    yield sparse_table(["Object", ">Rows", "One row for each"], rows)
    yield from relationship_table(data["edges"])
    yield from section("Personal data", [f"{name}: {', '.join(columns)}" for name, columns in personal.items()])
    yield from section("Data quality", notes)


def personal_columns(dataset: Json) -> list[str]:
    return [column["name"] for column in dataset["columns"] if column["pii"]]


def folded(notes: list[str]) -> list[str]:
    """Notes that say the same of several columns, as one: `each of a, b and 3 more is 100% null.`"""
    columns_by_claim: dict[str, list[str]] = {}
    for note in notes:
        column, _, claim = note.partition(" ")
        columns_by_claim.setdefault(claim, []).append(column)
    return [
        f"each of {listed(columns, MOST_COLUMNS)} {claim}" if len(columns) > 1 else f"{columns[0]} {claim}"
        for claim, columns in columns_by_claim.items()
    ]


def profile_report(data: Json) -> Lines:
    for position, dataset in enumerate(data["datasets"]):
        grain = f", one for each {', '.join(dataset['grain'])}" if dataset["grain"] else ""
        size = f": {counted(dataset['row_count'], 'row')}{grain}."
        yield Text.assemble("\n" if position else "", (dataset["identifier"], "bold"), size)
        yield from (Paragraph(Text(f"Note: {note}"), hang=2) for note in folded(dataset["data_quality"]))
        flags = [
            f"{one['name']} ({one['pii']['category']}, {one['pii']['confidence']})"
            for one in dataset["columns"]
            if one["pii"]
        ]
        if flags:
            yield Paragraph(Text(f"Personal data: {', '.join(flags)}."), hang=2)
        rows = [
            (
                one["name"],
                one["data_type"],
                f"{100 * one['null_fraction']:.3g}%" if one["null_fraction"] else "",
                ("" if one["distinct_count_exact"] or one["distinct_count"] is None else "~")
                + number(one["distinct_count"]),
                "" if one["min_value"] is None else f"{one['min_value']} to {one['max_value']}",
            )
            for one in dataset["columns"]
        ]
        yield sparse_table(["Column", "Type", ">Null", ">Distinct", "Range"], rows)
    yield ""
    yield from coverage_line(data)


def relationships_report(data: Json) -> Lines:
    yield Text(f"{counted(len(data['relationships']), 'relationship')}.", "bold")
    yield from coverage_line(data)
    yield from relationship_table(data["relationships"])


def relationship_table(edges: list[Json]) -> Lines:
    names = short_names([edge[end] for edge in edges for end in ("from_dataset", "to_dataset")])
    rows = [
        (
            f"{names[edge['from_dataset']]}.{', '.join(edge['from_columns'])}"
            f" → {names[edge['to_dataset']]}.{', '.join(edge['to_columns'])}",
            edge["kind"] + (", verified" if edge["verified"] else ""),
            f"{edge['confidence']:.2f}",
            "" if edge["orphan_fraction"] is None else f"{100 * edge['orphan_fraction']:.3g}%",
        )
        for edge in edges
    ]
    if rows:
        yield sparse_table(["Relationship", "Kind", ">Confidence", ">Orphans"], rows)


def query_report(data: Json) -> Lines:
    for result in data.get("results", [data]):
        if not result.get("error"):
            yield Text(" ".join([f"{counted(result['row_count'], 'row')}.", *result["notes"]]), "bold")
            yield table([f" {name}" for name in result["columns"]], [list(map(cell, row)) for row in result["cells"]])


def diagram_report(data: Json) -> Lines:
    yield Verbatim(data["mermaid"])


def cluster_report(data: Json) -> Lines:
    sample = f" in {counted(data['sample_rows'], 'row')} of {data['identifier']}; silhouette {data['silhouette']:.2f}."
    yield Text.assemble((counted(data["k"], "cluster"), "bold"), sample)
    rows = [
        (number(one["size"]), *((one["centroid"] or {}).get(name, "withheld") for name in data["features"]))
        for one in data["clusters"]
    ]
    yield table([">Rows", *(f">{name}" for name in data["features"])], rows)


def cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def number(value: int | None) -> str:
    return "" if value is None else f"{value:,}"


def short_names(identifiers: list[str]) -> dict[str, str]:
    """Each table's own name, or its whole identifier if another has that name too."""
    names = {identifier: identifier.rpartition(".")[2] for identifier in identifiers}
    uses = Counter(names.values())
    return {identifier: name if uses[name] == 1 else identifier for identifier, name in names.items()}
