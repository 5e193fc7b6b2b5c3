"""Which stored columns' values can be read back from a field.

A count, a test or a length says something about a value without giving it. Anything else is taken to give it.
"""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp

from dex.sql.resolve import QUERIES
from dex.sql.tree import Field, Origin, Tree

COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Grouping)
TESTS = (
    exp.Predicate,
    exp.Not,
    exp.RegexpLike,
    exp.RegexpILike,
    exp.RegexpFullMatch,
    exp.StartsWith,
    exp.EndsWith,
    exp.Contains,
)
AVERAGES = (exp.Avg, exp.Sum, exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop)
DESCRIBES = re.compile(
    r"(?i)((octet_|char_)?length|len|(pg_)?typeof|array_size|jsonb?_((object_)?keys|type(of)?|valid|array_length))\("
)
PLAIN = (exp.Column, exp.Identifier, exp.Cast, exp.DataType, exp.Literal, exp.Paren, exp.Trim, exp.Lower, exp.Upper)
JSON_PATHS = (exp.JSONExtract, exp.JSONExtractScalar, exp.JSONPath, exp.JSONPathPart)


def carried(tree: Tree, fields: Iterable[Field], averages: list[exp.Expr] | None = None) -> set[Origin]:
    """With `averages`, sums and means are added to that list rather than followed."""
    queue = list(dict.fromkeys(fields))
    seen = set(queue)
    for one in queue:
        for earlier in value_inputs(tree, one, averages):
            if earlier not in seen:
                seen.add(earlier)
                queue.append(earlier)
    return {one.origin for one in queue if one.origin}


def value_inputs(tree: Tree, one: Field, averages: list[exp.Expr] | None) -> Iterable[Field]:
    if one.expression is not None:
        return values_in(tree, one.expression, averages)
    source = one.source
    if source and source.arguments:
        call = source.node.this if isinstance(source.node, exp.Lateral | exp.Table) else source.node
        if isinstance(call, exp.Func) and not source.node.args.get("pivots"):
            name = call.name.lower() if isinstance(call, exp.Anonymous) else ""
            is_key = re.fullmatch(r"jsonb?_each(_text)?", name) and one.name.lower() in ("key", "type")
            if is_key and not source.node.alias_column_names and is_plain(call):
                return ()
            return values_in(tree, call, averages)
    return one.inputs


def values_in(tree: Tree, expression: exp.Expr, averages: list[exp.Expr] | None = None) -> Iterator[Field]:
    queue = [expression]
    for node in queue:
        yield from tree.bindings.get(id(node), ())
        if isinstance(node, (*QUERIES, *COUNTS, *TESTS, exp.Column, exp.Columns)) or describes(tree, node):
            continue
        if averages is not None and isinstance(node, AVERAGES) and not isinstance(whole_call(node).parent, exp.Window):
            averages.append(node)
        elif isinstance(node, exp.Window | exp.Filter | exp.Order | exp.ArgMax | exp.ArgMin) and node.this:
            queue.append(node.this)
        elif isinstance(node, exp.Case):
            queue += [branch.args["true"] for branch in node.args["ifs"]] + list(
                filter(None, [node.args.get("default")])
            )
        else:
            queue += node.iter_expressions()


def whole_call(aggregate: exp.Expr) -> exp.Expr:
    return aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate


def describes(tree: Tree, node: exp.Expr) -> bool:
    """A length, a type or the keys of a column as it is stored. Of a computed value, they could spell it out."""
    return isinstance(node, exp.Func) and is_plain(node) and bool(DESCRIBES.match(tree.text(node)))


def is_plain(call: exp.Expr) -> bool:
    return all(isinstance(node, PLAIN + JSON_PATHS) for node in call.walk() if node is not call)
