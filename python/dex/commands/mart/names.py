"""Which columns a name in the request may mean."""

import difflib

from dex.commands.mart.expressions import Mention
from dex.commands.mart.identities import entity_names, singular
from dex.commands.mart.tables import Catalogue, Column, Table
from dex.project.conventions.layers import LAYERS

# For a missing field, names are suggested by their likeness from 0 to 1, to which sharing a word adds.
MOST_SUGGESTIONS = 5
LEAST_LIKENESS = 0.55
SHARED_WORD_BONUS = 0.3


class Names:
    """It sees only the `layer` of the model that is planned, and those below."""

    def __init__(self, catalogue: Catalogue, layer: str) -> None:
        self.catalogue = catalogue
        self.tables = [one for one in catalogue.tables if LAYERS.index(one.layer) <= LAYERS.index(layer)]
        self._with_raw = [*self.tables, *(one for one in catalogue.by_key.values() if one.layer == "raw")]
        self._column_names = {name for table in self.tables for name in table.columns}
        self._holders: dict[Mention, list[Column]] = {}
        self._qualifying: dict[Mention, list[Table]] = {}

    def is_field(self, name: str) -> bool:
        return bool(self.holders(Mention(name)))

    def qualifying_tables(self, mention: Mention) -> list[Table]:
        """Those that its qualifier names, in full or, as `customer` does `stg_shop__customers`, by their rows."""
        if mention not in self._qualifying:
            named = [one for one in self._with_raw if one.name.lower() == mention.qualifier]
            if not named and mention.qualifier and mention.qualifier not in self._column_names:
                having = (one for one in self.tables if one.node and mention.name in one.columns)
                named = [one for one in having if singular(mention.qualifier) in entity_names(one)]
            self._qualifying[mention] = named
        return self._qualifying[mention]

    def steps_of(self, mention: Mention) -> list[str]:
        """The path that is written before it, as in `buyer_id.country`, `buyer.country` or `order_id.buyer.country`."""
        steps = [self._key_called(one) or one for one in mention.leading]
        if role := self._role_of(mention):
            return [*steps, role]
        # What stands before a model may also be its schema.
        return steps if self._column_names.intersection(steps) else []

    def _role_of(self, mention: Mention) -> str | None:
        if not mention.qualifier or self.qualifying_tables(mention):
            return None
        return self._key_called(mention.qualifier)

    def _key_called(self, name: str) -> str | None:
        return next((one for one in (name, f"{name}_id") if one in self._column_names), None)

    def holders(self, mention: Mention) -> list[Column]:
        """The columns of that name, and those that are a copy of a raw column of that name."""
        if mention not in self._holders:
            self._holders[mention] = self._find_holders(mention)
        return self._holders[mention]

    def _find_holders(self, mention: Mention) -> list[Column]:
        tables = self.qualifying_tables(mention)
        if mention.qualifier and not tables and not self._role_of(mention):
            return []
        named = [one.columns[mention.name] for one in tables or self._with_raw if mention.name in one.columns]
        found = [one for one in named if one.table.layer != "raw"]
        # Once a model has the name, it no longer means the raw column that the model cleaned.
        cleaned = {one.table.raw for one in found if not one.raw}
        roots = {one.root for one in named if one.table.layer == "raw" and one.table not in cleaned}
        found += [one for table in self.tables for one in table.columns.values() if one.root in roots]
        return list(dict.fromkeys(one if one.table in tables else as_staged(one) for one in found))

    def nearest(self, mention: Mention) -> list[str]:
        columns = {
            name: one
            for table in sorted(self.tables, key=lambda one: (bool(one.node), one.depth))
            for name, one in table.columns.items()
        }
        words = set(mention.name.split("_"))

        def likeness(name: str) -> float:
            bonus = SHARED_WORD_BONUS if words & set(name.split("_")) else 0
            return difflib.SequenceMatcher(None, name, mention.name).ratio() + bonus

        closest = sorted(columns, key=likeness, reverse=True)[:MOST_SUGGESTIONS]
        return [str(columns[name]) for name in closest if likeness(name) > LEAST_LIKENESS]


def as_staged(column: Column) -> Column:
    """For a base model's column, what the staging model makes of it."""
    if not (staging := column.table.staged_by):
        return column
    copy = next((one for one in staging.columns.values() if one.original is column), column)
    return staging.columns.get(column.name.lower(), copy)
