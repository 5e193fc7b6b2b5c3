"""Which stored columns' values can be read back from a field.

A count, a test or a length says something about a value without giving it. Anything else is taken to give it.
That includes the keys of a map or of a JSON object, which may be anybody's name or address.
"""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp

from dex.sql.resolve import QUERIES
from dex.sql.tree import Field, Origin, Tree

COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Grouping)
CLICKHOUSE_COUNTS = re.compile(r"(count|countDistinct|uniq(Exact|Combined|Combined64|HLL12|Theta)?)(If)?")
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
    r"(?i)((octet_|char_)?length|len|(pg_)?typeof|array_(size|length)|jsonb?_(type(of)?|valid|array_length))\("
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
            is_type = name == "json_each" and one.name.lower() == "type"
            if is_type and not source.node.alias_column_names and is_plain(call):
                return ()
            return values_in(tree, call, averages)
    return one.inputs


def values_in(tree: Tree, expression: exp.Expr, averages: list[exp.Expr] | None = None) -> Iterator[Field]:
    queue = [expression]
    for node in queue:
        yield from tree.bindings.get(id(node), ())
        if isinstance(node, (*QUERIES, *TESTS, exp.Column, exp.Columns)) or counts(node) or describes(tree, node):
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


def counts(node: exp.Expr) -> bool:
    if isinstance(node, exp.AnonymousAggFunc | exp.CombinedAggFunc):
        return bool(CLICKHOUSE_COUNTS.fullmatch(node.name))
    return isinstance(node, COUNTS)


def describes(tree: Tree, node: exp.Expr) -> bool:
    """The length or the type of a column as it is stored. Of a computed value, they could spell it out."""
    if isinstance(node, exp.Typeof) and tree.dialect == "duckdb":
        # The name of an ENUM type lists its values.
        return False
    return isinstance(node, exp.Func) and is_plain(node) and bool(DESCRIBES.match(tree.text(node)))


def is_plain(call: exp.Expr) -> bool:
    return all(isinstance(node, PLAIN + JSON_PATHS) for node in call.walk() if node is not call)
