"""Text reports for `dex explore` and `dex connect`."""

import json

from rich.text import Text

from dex.envelope import Json
from dex.reports.terminal import Lines, Verbatim, counted, coverage_line, section, table


def connection_report(data: Json) -> Lines:
    yield Text.assemble(
        ("Connected", "bold green"), f" to {data['connector']} {data['engine_version'] or ''}".rstrip(), "."
    )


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
    rows = [
        (
            one["identifier"],
            number(one["row_count"]),
            ", ".join(one["grain"] or []),
            ", ".join(column["name"] for column in one["columns"] if column["pii"]),
        )
        for one in data["objects"]
    ]
    yield table(["Object", ">Rows", "Grain", "Personal data"], rows)
    yield from relationships_report({"relationships": data["edges"]})
    yield from section(
        "Data quality",
        [f"{short(one['identifier'])}: {note}" for one in data["objects"] for note in one["data_quality"]],
    )


def profile_report(data: Json) -> Lines:
    for dataset in data["datasets"]:
        grain = f", one for each {', '.join(dataset['grain'])}" if dataset["grain"] else ""
        yield Text.assemble((dataset["identifier"], "bold"), f": {counted(dataset['row_count'], 'row')}{grain}.")
        rows = [
            (
                one["name"],
                one["data_type"],
                f"{100 * one['null_fraction']:.3g}%" if one["null_fraction"] else "",
                ("" if one["distinct_count_exact"] or one["distinct_count"] is None else "~")
                + number(one["distinct_count"]),
                "" if one["min_value"] is None else f"{one['min_value']} to {one['max_value']}",
                f"{one['pii']['category']} ({one['pii']['confidence']})" if one["pii"] else "",
            )
            for one in dataset["columns"]
        ]
        yield table(["Column", "Type", ">Null", ">Distinct", "Range", "Personal data"], rows)
        yield from (Text(f"Note: {note}") for note in dataset["data_quality"])
    yield from coverage_line(data)


def relationships_report(data: Json) -> Lines:
    yield Text(f"{counted(len(data['relationships']), 'relationship')}.", "bold")
    rows = [
        (
            f"{short(edge['from_dataset'])}.{', '.join(edge['from_columns'])}",
            f"{short(edge['to_dataset'])}.{', '.join(edge['to_columns'])}",
            edge["kind"] + (", verified" if edge["verified"] else ""),
            f"{edge['confidence']:.2f}",
            "" if edge["orphan_fraction"] is None else f"{100 * edge['orphan_fraction']:.3g}%",
        )
        for edge in data["relationships"]
    ]
    if rows:
        yield table(["From", "To", "Kind", ">Confidence", ">Orphans"], rows)
    yield from coverage_line(data)


def query_report(data: Json) -> Lines:
    for result in data.get("results", [data]):
        if not result.get("error"):
            yield table([f" {name}" for name in result["columns"]], [list(map(cell, row)) for row in result["cells"]])
            yield Text(" ".join([f"{counted(result['row_count'], 'row')}.", *result["notes"]]))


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


def short(identifier: str) -> str:
    return identifier.partition(".")[2]
