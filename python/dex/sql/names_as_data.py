"""Where SQL depends on what a column is called: the name becomes a value, or decides which columns meet."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.tree import Field, Query, Source, Tree, named, pivot_clauses

# Besides a struct, these name a member of their result after each bare column that they are given.
NAMING_FUNCTIONS = ("struct_insert", "struct_update", "union_value", "xmlforest", "xmlattributes")
# These go by the values of a row alone.
VALUE_FUNCTIONS = ("hash", "row", "num_nulls", "num_nonnulls")
# What gives the same away in code that cannot be resolved.
NAME_SENSITIVE = re.compile(
    r"(?i)\b(unpivot|melt|natural|by\s+name|summarize|describe|to_dict|\w*to_json\w*|jsonb?_agg|object_construct\w*)\b"
    r"|\b(columns|struct\w*)\s*\(|\*\s+(i?like|similar|glob)\b"
)


@dataclass(frozen=True)
class NameUse:
    node: exp.Expr
    why: str


@dataclass(frozen=True)
class NameUses:
    """Finds them in one statement, for the column called `name`. `carries` says whether a field is that column."""

    tree: Tree
    name: str
    carries: Callable[[Field], bool]

    def of_old_name(self) -> Iterator[NameUse]:
        """What changes whichever new name the column gets, and when it is removed."""
        for node in self._nodes_that_read_it():
            if why := self._why_it_matters(node):
                yield NameUse(node, why)
        for query in self.tree.root.walk():
            if query.node.args.get("kind") == "STRUCT" and self._any(one for one in query.fields if not is_alias(one)):
                yield NameUse(query.node, "SELECT AS STRUCT names a member after it")
            for source in query.sources:
                yield from self._in_pivots(source)
            yield from self._matched_by_name(query, self.name)

    def of_new_name(self, new: str) -> Iterator[NameUse]:
        """What changes because the column comes to be called `new`."""
        for query in self.tree.root.walk():
            yield from self._matched_by_name(query, new)
            visible = [one for source in query.sources for one in [*source.fields, *source.arguments]]
            if not self._any(visible):
                continue
            for columns in query.node.find_all(exp.Columns):
                is_own = columns.find_ancestor(exp.Select, exp.Pivot) is query.node or columns.find_ancestor(exp.Pivot)
                if is_own and columns.this.is_string and picks(columns, self.name) != picks(columns, new):
                    yield NameUse(columns, f"COLUMNS({columns.this.sql()}) would pick other columns")

    def _any(self, fields: Iterable[Field]) -> bool:
        return any(map(self.carries, fields))

    def _nodes_that_read_it(self) -> Iterator[exp.Expr]:
        for node in self.tree.root.node.root().find_all(exp.Column, exp.Star, exp.Columns):
            if self._any(self.tree.bindings.get(id(node), ())):
                yield node

    def _why_it_matters(self, node: exp.Expr) -> str | None:
        if isinstance(node, exp.Columns):
            return self._why_columns_matter(node)
        if node.is_star or node.name.lower() != self.name.lower():
            return "a whole row is used as a value, which holds its column names" if self._shows_names(node) else None
        return "`alias` gives its name as a value" if function_name(node.parent) == "alias" else None

    def _why_columns_matter(self, columns: exp.Columns) -> str | None:
        if columns.args.get("unpack"):
            return "a struct's members are named after the columns" if names_members(columns.parent) else None
        item: exp.Expr = columns
        while item.parent and not isinstance(item.parent, exp.Select):
            item = item.parent
        is_computed_item = item.arg_key == "expressions" and item is not columns
        return "COLUMNS() names an output after it" if is_computed_item else None

    def _shows_names(self, row: exp.Expr) -> bool:
        """Whether a star or a table's alias, which covers the column, stands for a row with its names."""
        if row.is_star and not picks_by_star(row, self.name):
            return False
        is_member_of_struct = isinstance(row, exp.Column) and not row.is_star and row.table
        is_output_name = row.find_ancestor(exp.Order, exp.Group) and (row.name.lower() == "all")
        if is_member_of_struct or is_output_name or not (row.is_star or self._is_table_alias(row)):
            return False
        user = row.parent
        while isinstance(user, exp.Paren | exp.Distinct):
            user = user.parent
        if isinstance(user, exp.Dot) and isinstance(user.expression, exp.Identifier):
            return user.name.lower() == self.name.lower()
        if isinstance(user, exp.Cast) and self.tree.dialect == "postgres":
            return False  # PostgreSQL writes a row as `(1,2)`.
        return not isinstance(user, exp.Count | exp.Is) and function_name(user) not in VALUE_FUNCTIONS

    def _is_table_alias(self, column: exp.Expr) -> bool:
        bound = self.tree.bindings[id(column)]
        return any(one.source and one.source.alias.lower() == column.name.lower() for one in bound)

    def _in_pivots(self, source: Source) -> Iterator[NameUse]:
        if not self._any(source.arguments):
            return
        for pivot in source.pivots:
            if pivot.args.get("unpivot"):
                patterns = [one for one in own_nodes(pivot) if isinstance(one, exp.Columns)]
                if picking := [one for one in patterns if picks(one, self.name)]:
                    yield NameUse(picking[0], "UNPIVOT turns its name into a value")
                    continue
            aggregates = pivot.args.get("using") or []
            unnamed = [one for one in aggregates if not one.alias and self._any(self.tree.reads(one))]
            if unnamed and len(aggregates) > 1:
                yield NameUse(unnamed[0], "PIVOT names its outputs after this expression")
            elif self._passes_through(pivot) and self._is_read_after(source):
                yield NameUse(pivot, "dex cannot follow a name through PIVOT or UNPIVOT")

    def _passes_through(self, pivot: exp.Expr) -> bool:
        if group := pivot.args.get("group"):
            return self._any(self.tree.reads(group))
        return not any(
            isinstance(one, exp.Column) and one.name.lower() == self.name.lower() for one in own_nodes(pivot)
        )

    def _is_read_after(self, source: Source) -> bool:
        """A pivot's columns are not known, so it has those that the SQL asks of it, and those of the output."""
        self.tree.root.guess(self.name)
        return bool(named(source.fields, self.name) or named(source.fields, "*"))

    def _matched_by_name(self, query: Query, name: str) -> Iterator[NameUse]:
        """Where the column is paired, or comes to be paired, with another that is called `name`."""

        def has_other(fields: list[Field]) -> bool:
            return any(not self.carries(one) for one in named(fields, name))

        if query.node.args.get("by_name"):
            fields = [one for branch in query.branches for one in branch.fields]
            if self._any(fields) and any(has_other(branch.fields) for branch in query.branches):
                yield NameUse(query.node.expression, f"BY NAME pairs by name, and one side has another `{name}`")
        for position, source in enumerate(query.sources):
            if not source.join or source.join.method != "NATURAL":
                continue
            sides = query.sources[: position + 1]
            if not self._any(one for side in sides for one in side.fields):
                continue
            if any(side.open or has_other(side.fields) for side in sides):
                yield NameUse(source.node, f"NATURAL JOIN pairs by name, and one side may have another `{name}`")


def is_alias(one: Field) -> bool:
    return isinstance(one.item, exp.Alias)


def own_nodes(pivot: exp.Expr) -> Iterator[exp.Expr]:
    for part in pivot_clauses(pivot):
        yield from part.walk()


def picks(columns: exp.Columns, name: str) -> bool:
    """Whether COLUMNS(...) may pick a column of this name."""
    if columns.this.is_star:
        return picks_by_star(columns.this, name)
    try:
        return not columns.this.is_string or bool(re.search(columns.this.name, name))
    except re.error:
        return True


def picks_by_star(node: exp.Expr, name: str) -> bool:
    star = node.this if isinstance(node, exp.Column) else node
    return name.lower() not in (one.name.lower() for one in star.args.get("except_") or [])


def function_name(node: exp.Expr | None) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def names_members(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.Struct) or function_name(node) in NAMING_FUNCTIONS


def member_name(node: exp.Expr) -> str | None:
    """The name that an argument gives to a member of a struct: `a` for `struct_pack(a)` and for `a := b`."""
    if not names_members(node.parent) or node.arg_key != "expressions":
        return None
    if isinstance(node, exp.PropertyEQ):
        return str(node.this.name)
    if isinstance(node, exp.Alias):
        return node.alias
    is_struct_itself = function_name(node.parent) in ("struct_insert", "struct_update") and node.index == 0
    return node.name if isinstance(node, exp.Column) and not node.is_star and not is_struct_itself else None


def lends_its_name(column: exp.Expr) -> bool:
    """Whether a struct's member is named after this column, for want of a name of its own."""
    member = column.parent
    if isinstance(member, exp.PropertyEQ) and member_name(member):
        # In some dialects sqlglot spells the name out, at the column's own position.
        return bool(member.this.meta.get("start") == column.this.meta["start"])
    return member_name(column) is not None
