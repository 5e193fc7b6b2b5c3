"""The identifiers of one statement that are the traced column's name."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.commands.refactor.trace import Trace
from dex.editing.compiled_project import Statement
from dex.editing.source_map import name_start
from dex.sql.tree import Field, Source, Tree, named

CLAUSES = {
    "joins": "join",
    "where": "filter",
    "having": "filter",
    "qualify": "filter",
    "group": "group_by",
    "order": "order_by",
}


@dataclass(frozen=True)
class Mention:
    """`doubt` says why it cannot simply be renamed."""

    name: exp.Identifier
    form: str
    doubt: str | None = None

    @property
    def start(self) -> int:
        return name_start(self.name)


def mentions_in(trace: Trace, statement: Statement, tree: Tree) -> Iterator[Mention]:
    yield from defining_mentions(trace, statement)
    for name in tree.root.node.root().find_all(exp.Identifier):
        parent = name.parent
        if name.name.lower() != trace.word.lower() or not parent:
            continue
        bound = tree.bindings.get(id(parent)) if isinstance(parent, exp.Column | exp.Lambda) else None
        if bound is None and (call := chained_call(name)):
            parent, bound = call, tree.bindings.get(id(call))
        if joined := source_joined_using(tree, name):
            yield from using_mention(trace, name, joined)
        elif bound is not None:
            yield from bound_mention(trace, name, parent, bound)
        else:
            yield from unbound_mention(trace, tree, name, parent)


def chained_call(name: exp.Identifier) -> exp.Dot | None:
    """The `amount.abs()` around a name, which sqlglot takes for a function in a schema."""
    node = name.parent
    while isinstance(node, exp.Dot) and not isinstance(node.expression, exp.Func):
        node = node.parent
    return node if isinstance(node, exp.Dot) else None


def defining_mentions(trace: Trace, statement: Statement) -> Iterator[Mention]:
    for item in (one.item for home, one in trace.definitions if home is statement and one.item):
        if isinstance(item, exp.Alias):
            name, form = item.args["alias"], "definition"
        elif isinstance(item.unnest(), exp.Column):
            name, form = item.unnest().this, "unaliased"
        else:
            continue
        if isinstance(name, exp.Identifier):
            yield Mention(name, form)


def source_joined_using(tree: Tree, name: exp.Identifier) -> Source | None:
    for query in tree.root.walk():
        for source in query.sources:
            keys = source.join.args.get("using") if source.join else None
            if any(key is name or key is name.parent for key in keys or []):
                return source
    return None


def using_mention(trace: Trace, name: exp.Identifier, joined: Source) -> Iterator[Mention]:
    sides = [trace.carries(one) for pair in joined.using for one in named(pair, trace.word)]
    if any(sides):
        doubt = None if all(sides) else "USING needs one name on both sides, so write it with ON first"
        yield Mention(name, "join", doubt)


def bound_mention(trace: Trace, name: exp.Identifier, column: exp.Expr, bound: list[Field]) -> Iterator[Mention]:
    is_ours = [trace.carries(one) for one in bound]
    # In `a.b`, the column is `b` unless `a` is a struct.
    is_the_column = name.arg_key == "this" or column.name.lower() != trace.word.lower()
    if any(is_ours) and is_the_column:
        doubt = None if all(is_ours) else "it may come from another relation, whose columns dex cannot list"
        yield Mention(name, form_of(column), doubt)


def unbound_mention(trace: Trace, tree: Tree, name: exp.Identifier, parent: exp.Expr) -> Iterator[Mention]:
    """The resolver binds no name in a PIVOT, in `* REPLACE`, or in the ORDER BY of a set operation."""
    is_column = isinstance(parent, exp.Column) and name.arg_key == "this"
    is_replaced = isinstance(parent.parent, exp.Star) and parent.arg_key == "replace"
    if not (is_column or is_replaced):
        return
    select = parent.find_ancestor(exp.Select, exp.SetOperation) or parent.root()
    in_reach = []
    for query in tree.root.walk():
        if query.node is select or query.node is parent.find_ancestor(exp.Pivot):
            in_reach += query.fields
            in_reach += [one for source in query.sources for one in [*source.fields, *source.arguments]]
    if any(map(trace.carries, in_reach)):
        is_order = isinstance(select, exp.SetOperation) and not parent.find_ancestor(exp.Pivot)
        yield Mention(name, form_of(parent), None if is_order else "dex cannot follow a name through PIVOT or REPLACE")


def form_of(node: exp.Expr) -> str:
    if isinstance(node.parent, exp.Select) and node.arg_key == "expressions":
        return "select_column"
    while node.parent and not isinstance(node.parent, exp.Select | exp.SetOperation):
        node = node.parent
    return CLAUSES.get(str(node.arg_key), "expression")
