"""Fingerprints of a SELECT's rows and of each of its columns.

Two statements with the same row fingerprint give the same rows on any data, and so do two columns of theirs with the
same fingerprint. A select item counts only where something depends on it, so adding or removing one changes nothing
else unless a DISTINCT, a grouping, an ordinal, a set operation or a name that it captures is affected. Fingerprints
that differ prove nothing.
"""

import hashlib
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.resolve import aggregates_in
from dex.sql.tree import Field, Query, Tree

# A select item with one of these can multiply or fold rows. sqlglot calls a function that it does not know anonymous.
MAY_CHANGE_ROW_COUNT = (exp.Explode, exp.Unnest, exp.GenerateSeries, exp.UDTF, exp.Anonymous)
# What a recursive CTE's column is to itself.
EARLIER_ROUND = "earlier round"


@dataclass(frozen=True)
class Fingerprints:
    """`columns` are by lower-case name. A name that is given twice has two."""

    rows: str
    columns: dict[str, list[str]]


def fingerprints_of(tree: Tree) -> Fingerprints:
    hasher = Hasher(tree)
    columns: dict[str, list[str]] = {}
    for output in tree.root.fields:
        columns.setdefault(output.name.lower(), []).append(hasher.value(output))
    return Fingerprints(hasher.syntax(tree.root.node.root()), columns)


class Hasher:
    """Hashes SQL with each name replaced by what it stands for."""

    def __init__(self, tree: Tree) -> None:
        queries = list(tree.root.walk())
        self._bindings = tree.bindings
        self._queries = {id(query.node): query for query in queries}
        self._values: dict[Field, str] = {}
        self._source_numbers = {source: number for query in queries for number, source in enumerate(query.sources)}
        self._branch_numbers = {
            field: number
            for query in queries
            for number, branch in enumerate(query.branches)
            for field in branch.fields
        }

    def value(self, field: Field) -> str:
        if field not in self._values:
            self._values[field] = EARLIER_ROUND
            self._values[field] = self._compute(field)
        return self._values[field]

    def values(self, fields: list[Field]) -> list[str]:
        return [self.value(field) for field in fields]

    def syntax(self, root: exp.Expr) -> str:
        """Everything under a node but the select lists."""
        tokens: list[object] = []
        pending = [root]
        while pending:
            node = pending.pop()
            bound = self._bindings.get(id(node), [])
            if is_plain_reference(node, bound):
                tokens.append(self.value(bound[0]))
                continue
            children = [child for child in node.iter_expressions() if not is_select_item(child)]
            settings = {key: one for key, one in node.args.items() if one and isinstance(one, str | bool | int)}
            if isinstance(node, exp.DataType):
                settings["type"] = str(node.this)
            tokens.append((node.key, sorted(settings.items()), [child.arg_key for child in children]))
            tokens.append(self.values(bound))
            if query := self._queries.get(id(node)):
                tokens.append(self._unnamed_dependencies(query))
            pending += children
        return digest(tokens)

    def _compute(self, field: Field) -> str:
        inputs = self.values(field.inputs)
        if source := field.source:
            # Only its name tells one column of a function or of an unknown relation from another.
            name = field.name.lower() if source.open or not source.query else None
            return digest([source.alias.lower(), self._source_numbers.get(source), field.origin, name, inputs])
        if field.expression is not None:
            return digest([self.syntax(field.expression), inputs])
        if len(inputs) == 1 and field.inputs[0] not in self._branch_numbers:
            return inputs[0]
        return digest([[self._branch_numbers.get(one) for one in field.inputs], inputs])

    def _unnamed_dependencies(self, query: Query) -> list[object]:
        """What decides a query's rows, though no clause of it names that."""
        node = query.node
        computed = [field for field in query.fields if field.expression is not None]
        aggregates = [field for field in computed if aggregates_in(field.expression)]
        multipliers = [field for field in computed if field.expression and field.expression.find(*MAY_CHANGE_ROW_COUNT)]
        group = node.args.get("group")
        implicit_keys = [field for field in query.fields if field not in aggregates and group and group.args.get("all")]
        return [
            sorted(set(self.values(query.fields))) if compares_whole_rows(node) else None,
            self.values(query.fields) if has_unresolved_ordinal(query) else None,
            sorted(set(self.values(implicit_keys))),
            sorted(set(self.values(multipliers))),
            bool(aggregates) and not group,
            [self.syntax(item) for item in node.expressions if item.is_star] if query.open else None,
            [self.values(source.arguments) for source in query.sources],
            [self.values(list(pair)) for source in query.sources for pair in source.using],
        ]


class ExpressionHasher(Hasher):
    """Hashes how a value is computed from stored columns, whatever CTEs and aliases it passes through."""

    def _compute(self, field: Field) -> str:
        source = field.source
        if source and source.relation:
            return digest([field.origin])
        if source and source.query and not source.open and len(field.inputs) == 1:
            return self.value(field.inputs[0])
        if source and not source.query:
            return digest([self.syntax(source.node), field.name.lower()])
        return super()._compute(field)


def is_select_item(node: exp.Expr) -> bool:
    return isinstance(node.parent, exp.Select) and node.arg_key == "expressions"


def is_plain_reference(node: exp.Expr, bound: list[Field]) -> bool:
    """A column's name or its position, as opposed to a whole row, a pattern or a part of a struct."""
    if len(bound) != 1:
        return False
    return node.is_int or (isinstance(node, exp.Column) and node.name.lower() == bound[0].name.lower())


def compares_whole_rows(node: exp.Expr) -> bool:
    distinct = node.args.get("distinct")
    if isinstance(node, exp.SetOperation):
        return bool(distinct) or not isinstance(node, exp.Union)
    return isinstance(distinct, exp.Distinct) and not distinct.args.get("on")


def has_unresolved_ordinal(query: Query) -> bool:
    """Positions are resolved only as whole keys of a SELECT whose columns are all known."""
    arguments = query.node.args
    if isinstance(query.node, exp.SetOperation) or query.open:
        return any(isinstance(arguments.get(clause), exp.Expr) for clause in ("group", "order", "distinct"))
    group = arguments.get("group")
    grouping_sets = group.find_all(exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple) if group else ()
    return any(key.is_int for keys in grouping_sets for key in keys.find_all(exp.Literal))


def digest(parts: list[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
