"""What a name means at one place in a statement."""

import re
from dataclasses import dataclass, field

from sqlglot import exp

from dex.sql.tree import Field, Query, Source, Unknown, named


@dataclass
class Scope:
    """`visible` is what a bare `*` gives, where USING has merged its keys."""

    query: Query
    ctes: dict[str, Query]
    outer: "Scope | None"
    visible: list[Field] = field(default_factory=list)

    def lookup(self, parts: list[str]) -> list[Field]:
        """The fields that a dotted name stands for. Where it may be either of two, both."""
        for position in range(len(parts) - 1):
            source = self.source(parts[position])
            if source and (found := named(source.fields, parts[position + 1])):
                return found
            if source and source.open:
                return [source.guess(parts[position + 1])]
        # Any further parts are the members of a struct.
        name = parts[0]
        if found := named(self.visible, name):
            return found
        if len(parts) > 1 and self.outer and self.outer.knows(name) and (found := self.outer.lookup(parts)):
            return found
        guesses = [source.guess(name) for source in self.query.sources if source.open]
        row = self.source(name) if len(parts) == 1 else None
        return guesses + (
            (everything(row) if row else [])
            or named(self.query.fields, name)
            or (self.outer.lookup(parts) if self.outer else [])
        )

    def source(self, alias: str) -> Source | None:
        return next((source for source in self.query.sources if source.alias.lower() == alias.lower()), None)

    def knows(self, alias: str) -> bool:
        return bool(self.source(alias) or (self.outer and self.outer.knows(alias)))

    def star(self, node: exp.Expr) -> tuple[list[Field], list[Source]]:
        """The fields under `*` or `t.*`, before any EXCLUDE, and the open sources under it."""
        if not isinstance(node, exp.Column) or not node.table:
            return list(self.visible), [source for source in self.query.sources if source.open]
        if source := self.source(node.table):
            return list(source.fields), [source] if source.open else []
        if self.outer and self.outer.knows(node.table):
            return self.outer.star(node)
        raise Unknown(f"it expands {node.sql()}, whose members dex cannot list")

    def pattern(self, node: exp.Columns) -> list[Field]:
        """The fields that DuckDB's COLUMNS(...) picks."""
        if any(source.open for source in self.query.sources):
            raise Unknown("it uses COLUMNS() on columns whose names dex cannot list")
        if node.this.is_star:
            return without_excluded(self.star(node.this)[0], node.this)
        if node.this.is_string:
            try:
                return [one for one in self.visible if re.search(node.this.name, one.name)]
            except re.error:
                pass
        raise Unknown("it uses COLUMNS() with something other than a star or a plain pattern")


def everything(source: Source) -> list[Field]:
    """A whole row, with the columns of an open source that have no known name."""
    return [*source.fields, *([source.guess("*")] if source.open else [])]


def star_of(node: exp.Expr) -> exp.Star:
    star = node.this if isinstance(node, exp.Column) else node
    if not isinstance(star, exp.Star) or star.args.get("ilike"):
        raise Unknown(f"it expands {node.sql()}, whose members dex cannot list")
    return star


def without_excluded(fields: list[Field], node: exp.Expr) -> list[Field]:
    excluded = [
        (column.text("table").lower(), column.name.lower()) for column in star_of(node).args.get("except_") or []
    ]
    return [
        one
        for one in fields
        if not {("", one.name.lower()), (one.source.alias.lower() if one.source else "", one.name.lower())}
        & set(excluded)
    ]
