"""The relations that SQL may name, and their columns."""

from dataclasses import dataclass, field

from sqlglot import exp


@dataclass
class Catalog:
    """Columns by lower-cased `database.schema.relation`. `search_path` completes shorter names."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    search_path: list[str] = field(default_factory=list)

    def key_of(self, table: exp.Table) -> str:
        name = ".".join(part.name for part in table.parts).lower()
        prefixes = ["", *(f"{place.lower()}." for place in self.search_path)]
        return next((prefix + name for prefix in prefixes if prefix + name in self.columns), name)
