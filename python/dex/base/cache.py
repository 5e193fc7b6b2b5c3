"""`.dex/cache.json`: the warehouse as dex last saw it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from dex.base.files import read_text, write_atomically
from dex.envelope import Json
from dex.errors import DexError

CACHE_PATH = Path(".dex/cache.json")
FORMAT, VERSION = "dex-cache", 1

DATASET_KEYS = {"identifier", "object_type", "row_count", "profiled_at", "grain", "candidate_keys", "data_quality"}
COLUMN_KEYS = {"dataset", "name", "data_type", "family", "null_fraction", "is_unique", "is_identifier", "pii"}
EDGE_KEYS = {"from_dataset", "from_columns", "to_dataset", "to_columns", "kind", "verified", "orphan_fraction"}


@dataclass
class Cache:
    path: Path
    datasets: dict[str, Json] = field(default_factory=dict)
    relationships: list[Json] = field(default_factory=list)

    def save(self) -> None:
        datasets = [self.datasets[identifier] for identifier in sorted(self.datasets)]
        sections = {
            "datasets": [{key: value for key, value in one.items() if key != "columns"} for one in datasets],
            "columns": [{"dataset": one["identifier"]} | column for one in datasets for column in one["columns"]],
            "relationships": sorted(self.relationships, key=edge_key),
        }
        parts = [f'{{"format": "{FORMAT}", "format_version": {VERSION}']
        for name, records in sections.items():
            parts.append(f'"{name}": [' + ",".join(f"\n{json.dumps(record)}" for record in records) + "\n]")
        write_atomically(self.path, ",\n".join(parts) + "}\n")


def edge_key(edge: Json) -> tuple[str, ...]:
    return (edge["from_dataset"], *edge["from_columns"], edge["to_dataset"], *edge["to_columns"])


def read_cache(root: Path) -> Cache:
    cache = Cache(root / CACHE_PATH)
    if not cache.path.exists():
        return cache
    text = read_text(cache.path)
    try:
        document = json.loads(text)
        if document.get("format") != FORMAT:
            writer = "exmergo-dex-core" if "schema_version" in document else "another tool"
            raise DexError("configuration", f"{CACHE_PATH} was written by {writer}. Move it away and run again.")
        if document["format_version"] > VERSION:
            raise DexError("configuration", f"{CACHE_PATH} was written by a newer dex. Upgrade dex.")
        for section, keys in {"datasets": DATASET_KEYS, "columns": COLUMN_KEYS, "relationships": EDGE_KEYS}.items():
            if not all(keys <= record.keys() for record in document[section]):
                raise KeyError(section)
        cache.datasets = {one["identifier"]: one | {"columns": []} for one in document["datasets"]}
        for column in document["columns"]:
            cache.datasets[column.pop("dataset")]["columns"].append(column)
        cache.relationships = document["relationships"]
    except (ValueError, KeyError, TypeError, AttributeError):
        how = "holds merge-conflict markers" if "\n<<<<<<<" in f"\n{text}" else "is damaged"
        raise DexError(
            "prerequisite", f"{CACHE_PATH} {how}. Restore it from git, or delete it and run again."
        ) from None
    return cache
