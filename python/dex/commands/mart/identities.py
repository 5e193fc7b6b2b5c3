"""Which columns identify a table's rows, as far as tests, SQL and names tell. Only counts can prove the guesses."""

import re
from collections import Counter

from dex.commands.mart.claims import Columns
from dex.commands.mart.tables import Catalogue, Column, Table

LAYER_PREFIX = re.compile(r"^(stg|base|int|dim|fct|fact|raw|src|mart)_")
KEY_SUFFIXES = ("_id", "_key", "_sk", "_uuid", "id")
PLURALS = (("ies", "y"), ("sses", "ss"), ("uses", "us"), ("ches", "ch"), ("xes", "x"), ("ss", "ss"), ("us", "us"))
# A column is a scope once this many of the project's joins add it to their key.
LEAST_SCOPED_JOINS = 2


def singular(word: str) -> str:
    for plural, ending in PLURALS:
        if word.endswith(plural):
            return word.removesuffix(plural) + ending
    return word.removesuffix("s")


def entity_names(table: Table) -> list[str]:
    """What a row may be called: `stg_shop__orders` has orders, and `shop_orders` shop orders or orders."""
    name = table.name.lower()
    entity = singular(LAYER_PREFIX.sub("", name.rpartition("__")[2]))
    return [entity] if "__" in name or "_" not in entity else [entity, entity.partition("_")[2]]


class Identities:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.scopes = scope_names(catalogue)
        self.columns = [
            column
            for table in catalogue.tables
            for column in table.columns.values()
            if table.node and not column.raw and self._identifies(column)
        ]
        self.roots = {one.root for one in self.columns}

    def is_own(self, column: Column) -> bool:
        """Whether it identifies the rows that its table is made from."""
        return column.root in self.roots and not column.is_borrowed

    def likely_keys(self, table: Table) -> list[Columns]:
        scope = [one for name, one in table.columns.items() if name in self.scopes]
        guessed = [(one, *scope) for one in table.columns.values() if self.is_own(one) and one not in scope]
        return [*table.keys, *guessed]

    def unscoped(self, key: Columns) -> Columns:
        return tuple(one for one in key if one.name.lower() not in self.scopes) or key

    def _identifies(self, column: Column) -> bool:
        if column.is_borrowed:
            return False
        name, table = column.name.lower(), column.table
        if any(name == entity + suffix for entity in entity_names(table) for suffix in KEY_SUFFIXES):
            return True
        is_key = (column,) in map(self.unscoped, table.keys)
        # The key of a grouped model is a foreign key of the rows that it groups.
        return (is_key or column.root[1] == "id") and not column.may_repeat


def scope_names(catalogue: Catalogue) -> set[str]:
    """Columns such as a tenant or a source system, which the project's joins add to many keys and never use alone."""
    companions: dict[str, set[str]] = {}
    alone = Counter[str]()
    for table in catalogue.by_key.values():
        for link in table.flow["links"] if table.flow else []:
            names = {theirs[1] for _, theirs in link["pairs"]}
            for ours, theirs in link["pairs"]:
                if len(names) == 1 and link["is_plain"]:
                    alone[theirs[1]] += 1
                elif ours[1] == theirs[1]:
                    companions.setdefault(ours[1], set()).update(names - {ours[1]})
    most = max(map(len, companions.values()), default=0)
    return {
        name
        for name, others in companions.items()
        if len(others) == most >= LEAST_SCOPED_JOINS and alone[name] < len(others)
    }
