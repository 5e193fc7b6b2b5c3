"""What a model does to its driving parent's rows, and which stored columns its joins equate."""

from typing import TypedDict

from sqlglot import exp

from dex.sql import rows
from dex.sql.tree import Field, Origin, Query, Source, Tree, copies

# What changes a number's unit or type, and leaves it the same amount.
RESCALING = (exp.Cast, exp.Round, exp.Coalesce, exp.Mul, exp.Div, exp.Neg, exp.Abs, exp.Paren)
LEAVES = (exp.Column, exp.Identifier, exp.Literal, exp.DataType, exp.DataTypeParam)


class Link(TypedDict):
    """One joined source. Each of the `pairs` is a stored column of the earlier sources, and one of this source."""

    name: str
    pairs: list[tuple[Origin, Origin]]
    is_plain: bool  # the pairs are the whole condition
    on_spine: bool  # the driving parent's rows pass through this join
    is_to_one: bool  # the source's own SQL gives it one row, at most, for each row that it is joined to
    subset_of: str | None  # the stored relation that it has some rows of, each once


class RowFlow(TypedDict):
    links: list[Link]
    may_drop_rows: bool
    merges_rows: bool  # by `group by` or `distinct`
    splits_rows: bool  # by `unnest` in a select list, or by `unpivot`
    joined_outputs: list[str]  # the outputs that pass on a column of a joined source
    rescaled: dict[str, Origin]  # the outputs that are one stored column, rounded, converted or with a default


def row_flow(tree: Tree) -> RowFlow:
    steps = list(rows.steps(tree))
    spine = [step.query for step in steps if step.on_spine]
    driving = {rows.driving_source(query) for query in spine}
    chains = {one.name: rescalings(tree, one) for one in tree.root.fields}
    return {
        "links": [
            link_of(tree, step, source)
            for step in steps
            for source in step.query.sources
            if source is not rows.driving_source(step.query)
        ],
        "may_drop_rows": any(map(may_drop_rows, spine)),
        "merges_rows": any(map(merges_rows, spine)),
        "splits_rows": any(map(splits_rows, spine)),
        "joined_outputs": [
            name for name, chain in chains.items() if any(one.source and one.source not in driving for one in chain)
        ],
        "rescaled": {
            name: origin
            for name, chain in chains.items()
            if (origin := chain[-1].origin) and any(one.expression for one in chain)
        },
    }


def rescalings(tree: Tree, output: Field) -> list[Field]:
    """The field, and the chain of fields that it is a copy or a rescaling of."""
    chain = copies(output)
    while (expression := chain[-1].expression) and all(
        isinstance(one, RESCALING + LEAVES) for one in expression.walk()
    ):
        read = tree.reads(expression)
        if len(read) != 1 or read[0] in chain:
            break
        chain += copies(read[0])
    return chain


def may_drop_rows(query: Query) -> bool:
    arguments = query.node.args
    has_filter = any(arguments.get(clause) for clause in ("where", "having", "qualify", "limit"))
    picks_one = bool(arguments.get("distinct")) and not merges_rows(query)
    needs_a_match = any(one.join and not one.join.side and has_condition(one.join) for one in query.sources)
    return has_filter or picks_one or needs_a_match or isinstance(query.node, exp.Except | exp.Intersect)


def has_condition(join: exp.Join) -> bool:
    return bool(join.args.get("on") or join.args.get("using") or join.method)


def merges_rows(query: Query) -> bool:
    distinct = query.node.args.get("distinct")
    return rows.is_grouped(query) or (isinstance(distinct, exp.Distinct) and not distinct.args.get("on"))


def splits_rows(query: Query) -> bool:
    unnests = any(one.expression and one.expression.find(exp.Explode, exp.Unnest) for one in query.fields)
    return unnests or any(one.node.args.get("pivots") for one in query.sources)


def link_of(tree: Tree, step: rows.Step, source: Source) -> Link:
    written = rows.conjuncts(source.join.args.get("on")) if source.join else []
    conditions = [one for one in written if tree.reads(one)]
    equalities = [equated(tree, source, one) for one in conditions]
    if not written and not source.using:
        implicit = (equated(tree, source, one) for one in rows.conjuncts(step.query.node.args.get("where")))
        equalities = [one for one in implicit if one]
    fields = [*source.using, *filter(None, equalities)]
    stored = [(copies(ours)[-1].origin, copies(theirs)[-1].origin) for ours, theirs in fields]
    pairs = [(ours, theirs) for ours, theirs in stored if ours and theirs]
    is_as_of = bool(source.join and source.join.method == "ASOF")
    is_filter = bool(source.join and source.join.kind in ("SEMI", "ANTI"))
    return {
        "name": source.alias,
        "pairs": pairs,
        "is_plain": all(equalities) and len(pairs) == len(fields) and not is_as_of,
        "on_spine": step.on_spine,
        "is_to_one": is_as_of or is_filter or is_unique_on(tree, source, [theirs for _, theirs in fields]),
        "subset_of": subset_of(source),
    }


def equated(tree: Tree, source: Source, condition: exp.Expr) -> tuple[Field, Field] | None:
    """The two columns of `a.x = b.y`, with the source's last."""
    sides = [condition.this, condition.expression] if isinstance(condition, exp.EQ) else []
    fields = [one for side in sides if isinstance(side, exp.Column) for one in tree.reads(side)]
    ours = [one for one in fields if one.source is not source]
    theirs = [one for one in fields if one.source is source]
    return (ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else None


def is_unique_on(tree: Tree, source: Source, fields: list[Field]) -> bool:
    matched = {copy for one in fields for copy in copies(one)}
    query = source.query
    while query and not query.branches and not splits_rows(query):
        if (keys := rows.grain_keys(tree, query)) is not None:
            return matched.issuperset(keys)
        query = query.sources[0].query if len(query.sources) == 1 else None
    return False


def subset_of(source: Source) -> str | None:
    if not (query := source.query):
        return source.relation
    return subset_of(query.sources[0]) if len(query.sources) == 1 and not splits_rows(query) else None
