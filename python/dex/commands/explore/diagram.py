"""`dex explore diagram`: the cache as a Mermaid ER diagram."""

import re
from collections import Counter
from pathlib import Path

from dex.base.cache import Cache, read_cache
from dex.envelope import Envelope, Json
from dex.errors import DexError


def diagram(root: Path, full: bool) -> Envelope:
    cache = read_cache(root)
    if not cache.datasets:
        raise DexError("prerequisite", "Nothing is mapped yet. Run `dex explore map` first.")
    joined = {
        (edge[f"{side}_dataset"], name)
        for edge in cache.relationships
        for side in ("from", "to")
        for name in edge[f"{side}_columns"]
    }
    drawn = sorted(cache.datasets if full or not joined else {identifier for identifier, _ in joined})
    names = entity_names(drawn)
    referring = {(edge["from_dataset"], name) for edge in cache.relationships for name in edge["from_columns"]}

    lines = [
        "erDiagram",
        "    %% Solid lines are declared, and dotted ones inferred. An end says one only where counts prove it.",
    ]
    for identifier in drawn:
        dataset = cache.datasets[identifier]
        lines.append(f'    "{names[identifier]}" {{')
        for column in dataset["columns"]:
            place = (identifier, column["name"])
            keys = ["PK"] * (column["name"] in (dataset["grain"] or [])) + ["FK"] * (place in referring)
            private = column["pii"] and not column.get("cleared")
            if full or keys or private or place in joined:
                parts = [
                    column["family"],
                    attribute(column["name"]),
                    ", ".join(keys),
                    '"personal data"' if private else "",
                ]
                lines.append("        " + " ".join(filter(None, parts)))
        lines.append("    }")
    for edge in cache.relationships:
        label = word(", ".join(edge["from_columns"]))
        lines.append(
            f'    "{names[edge["to_dataset"]]}" {connector(cache, edge)} "{names[edge["from_dataset"]]}" : "{label}"'
        )
    data = {
        "mermaid": "\n".join(lines) + "\n",
        "entities": [{"entity": names[one], "identifier": one} for one in drawn],
        "entity_count": len(drawn),
        "edge_count": len(cache.relationships),
        "elided_entity_count": len(cache.datasets) - len(drawn),
    }
    return Envelope(data=data)


def connector(cache: Cache, edge: Json) -> str:
    child, parent = cache.datasets[edge["from_dataset"]], cache.datasets[edge["to_dataset"]]
    never_null = all(one["null_fraction"] == 0 for one in child["columns"] if one["name"] in edge["from_columns"])
    always_found = never_null and edge["orphan_fraction"] == 0
    one = "}o" if edge["to_columns"] not in parent["candidate_keys"] else "||" if always_found else "|o"
    many = "o|" if edge["from_columns"] in child["candidate_keys"] else "o{"
    return one + ("--" if edge["kind"] == "declared" else "..") + many


def entity_names(identifiers: list[str]) -> dict[str, str]:
    """The bare name where it is the only one of its kind."""
    short = {one: word(one.rpartition(".")[2]) for one in identifiers}
    counts = Counter(short.values())
    return {one: name if counts[name] == 1 else word(one) for one, name in short.items()}


def word(text: str) -> str:
    return re.sub(r"[^\w .,-]", "_", text)


def attribute(name: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9_]", "_", name)
    return f"_{safe}" if safe[:1].isdigit() or safe.upper() in ("PK", "FK", "UK") else safe
