"""Precision and recall of the personal-data flags. `--errors` lists the misses on the tuning set."""

import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import duckdb

from dex import Dex

ROWS = 60


def flags_for(columns: list[dict[str, str]]) -> list[bool]:
    """Builds each table from its columns' values, repeated, and maps the database."""
    tables = defaultdict(list)
    for column in columns:
        tables[column["table"]].append(column)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labelled.duckdb")
        with duckdb.connect(path) as connection:
            for table, own in tables.items():
                values = [column["values"].split(" | ") for column in own]
                select = ", ".join(
                    f'cast(${n}[1 + i % len(${n})] as {column["type"]}) as "{column["column"]}"'
                    for n, column in enumerate(own, 1)
                )
                connection.execute(f'create table "{table}" as select {select} from range({ROWS}) as r (i)', values)
        objects = Dex(path=path, repo_root=folder).map(full=True).data["objects"]
    flags = {(one["identifier"].split(".")[-1], c["name"]): c["pii"] for one in objects for c in one["columns"]}
    return [(flags[column["table"], column["column"]] or {}).get("confidence", 0) >= 0.5 for column in columns]


def main() -> None:
    for name in ["tuning"] if "--errors" in sys.argv else ["tuning", "held_out"]:
        with (Path(__file__).parent / "labelled_columns" / f"{name}.csv").open(encoding="utf-8") as file:
            columns = list(csv.DictReader(file))
        pairs = list(zip(columns, flags_for(columns), strict=True))
        right = sum(flagged and bool(column["label"]) for column, flagged in pairs)
        flagged, personal = sum(flagged for _, flagged in pairs), sum(bool(column["label"]) for column in columns)
        print(f"{name}, {len(columns)} columns: precision {right / flagged:.3f} ({right}/{flagged}),", end=" ")
        print(f"recall {right / personal:.3f} ({right}/{personal})")
        for column, flagged in pairs if "--errors" in sys.argv else []:
            if flagged != bool(column["label"]):
                print("  ", "wrongly flagged" if flagged else "missed", *column.values(), sep="; ")


if __name__ == "__main__":
    main()
