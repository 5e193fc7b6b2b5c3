"""The relations that SQL may name, and their columns."""

from dataclasses import dataclass, field

from sqlglot import exp


@dataclass
class Catalog:
    """Columns by lower-cased `database.schema.relation`. `search_path` completes shorter names.

    `stand_ins` has the key of each relation that is read in place of another, with the key of that other.
    """

    columns: dict[str, list[str]] = field(default_factory=dict)
    search_path: list[str] = field(default_factory=list)
    stand_ins: dict[str, str] = field(default_factory=dict)

    def key_of(self, table: exp.Table) -> str:
        name = ".".join(part.name for part in table.parts).lower()
        name = self.stand_ins.get(name, name)
        prefixes = ["", *(f"{place.lower()}." for place in self.search_path)]
        return next((prefix + name for prefix in prefixes if prefix + name in self.columns), name)
