"""A statement with its names resolved: queries that read sources, and fields that read fields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sqlglot import exp

Origin = tuple[str, str]
"""A stored column: its relation's catalog key, and its name in lower case."""


class Unknown(Exception):
    """The SQL cannot be understood. The message completes "unknown, because…"."""


class MissingColumn(Unknown):
    def __init__(self, node: exp.Expr) -> None:
        super().__init__(f"it reads {node.sql()}, which is not a column of its inputs")
        self.node = node


@dataclass(eq=False)
class Field:
    """A column of a query or of a source. With no `expression`, it passes its inputs on unchanged."""

    name: str
    inputs: list["Field"] = field(default_factory=list)
    expression: exp.Expr | None = None
    origin: Origin | None = None
    source: "Source | None" = None
    item: exp.Expr | None = None

    @property
    def listed(self) -> bool:
        """Whether it is a select `item` of its own, rather than part of a star."""
        return self.item is not None


@dataclass(eq=False)
class Source:
    """One item of a FROM clause: a stored `relation`, a `query`, or a function of `arguments`.

    It is `open` when it has columns whose names cannot be known; then any name is taken to be one.
    """

    alias: str
    node: exp.Expr
    join: exp.Join | None = None
    relation: str | None = None
    query: "Query | None" = None
    arguments: list[Field] = field(default_factory=list)
    open: bool = False
    fields: list[Field] = field(default_factory=list)
    using: list[tuple[Field, Field]] = field(default_factory=list)
    pivoted: "Source | None" = None  # what a PIVOT or UNPIVOT turns
    in_group: bool = False  # one of `b` and `c` in `a join (b join c on …) on …`

    @property
    def pivots(self) -> list[exp.Expr]:
        """Its PIVOTs and UNPIVOTs, written as a statement or as clauses after a table."""
        return [self.node] if isinstance(self.node, exp.Pivot) else self.node.args.get("pivots") or []

    def add(self, name: str, inputs: list[Field]) -> Field:
        origin = (self.relation, name.lower()) if self.relation else None
        self.fields.append(Field(name, inputs, origin=origin, source=self))
        return self.fields[-1]

    def guess(self, name: str) -> Field:
        """An open source's column of this name."""
        if known := named(self.fields, name):
            return known[0]
        return self.add(name, self.query.guess(name) if self.query else self.arguments)


@dataclass(eq=False)
class Query:
    """A SELECT over `sources`, or a set operation over `branches`.

    `controls` are the fields that decide which rows it has, and `open` the open sources under its stars.
    """

    node: exp.Expr
    fields: list[Field] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    branches: list["Query"] = field(default_factory=list)
    subqueries: list["Query"] = field(default_factory=list)
    controls: list[Field] = field(default_factory=list)
    open: list[Source] = field(default_factory=list)
    is_earlier_rounds: bool = False  # a recursive CTE, as its own body sees it

    def guess(self, name: str) -> list[Field]:
        return named(self.fields, name) or [source.guess(name) for source in self.open]

    def walk(self) -> Iterator["Query"]:
        """This query and every one that it reads, each once."""
        queue, seen = [self], {self}
        for query in queue:
            yield query
            below = [*(source.query for source in query.sources), *query.branches, *query.subqueries]
            for inner in below:
                if inner and inner not in seen:
                    seen.add(inner)
                    queue.append(inner)


@dataclass
class Tree:
    """`bindings` maps the `id` of each name and subquery in the syntax tree to the fields that it stands for."""

    root: Query
    dialect: str
    bindings: dict[int, list[Field]]
    relations: set[str]

    def reads(self, expression: exp.Expr) -> list[Field]:
        return [one for node in expression.walk() for one in self.bindings.get(id(node), ())]

    def text(self, node: exp.Expr) -> str:
        return node.sql(self.dialect, comments=False)


def pivot_clauses(pivot: exp.Expr) -> list[exp.Expr]:
    """A pivot's own parts, without the query that it turns."""
    return [part for part in pivot.iter_expressions() if part.arg_key not in ("this", "with_")]


def named(fields: Iterable[Field], name: str) -> list[Field]:
    """The fields of this name: in exactly this case if there are any, else in any case."""
    alike = [one for one in fields if one.name.lower() == name.lower()]
    return [one for one in alike if one.name == name] or alike


def upstream(fields: Iterable[Field]) -> list[Field]:
    """The fields, and all that they are computed from."""
    queue = list(dict.fromkeys(fields))
    seen = set(queue)
    for one in queue:
        for earlier in one.inputs:
            if earlier not in seen:
                seen.add(earlier)
                queue.append(earlier)
    return queue


def origins(fields: Iterable[Field]) -> list[Origin]:
    return sorted({one.origin for one in upstream(fields) if one.origin})


def copies(one: Field) -> list[Field]:
    """The field, and the chain of fields that it is an unchanged copy of."""
    chain = [one]
    while chain[-1].expression is None and len(chain[-1].inputs) == 1 and chain[-1].inputs[0] not in chain:
        chain.append(chain[-1].inputs[0])
    return chain
