"""Where a query's rows come from, and what it does to their number."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.resolve import aggregates_in
from dex.sql.tree import Field, Query, Source, Tree, copies, upstream


@dataclass(frozen=True)
class Step:
    """A query, and the `later` ones that its rows pass through. The driving parent's rows flow along the spine."""

    query: Query
    later: tuple[Query, ...]
    on_spine: bool


def steps(tree: Tree) -> Iterator[Step]:
    """Each query that feeds the result, once; the spine comes first."""
    spine, others, seen = [Step(tree.root, (), True)], list[Step](), set()
    while spine or others:
        step = (spine or others).pop(0)
        if step.query in seen:
            continue
        seen.add(step.query)
        yield step
        driving = driving_queries(step.query) if step.on_spine else []
        for inner in [*(source.query for source in step.query.sources), *step.query.branches, *step.query.subqueries]:
            if inner:
                (spine if inner in driving else others).append(Step(inner, (step.query, *step.later), inner in driving))


def driving_source(query: Query) -> Source | None:
    turned = [source for source in query.sources if source.join and source.join.side == "RIGHT"]
    return turned[-1] if turned else next(iter(query.sources), None)


def driving_queries(query: Query) -> list[Query]:
    source = driving_source(query)
    if source:
        return [source.query] if source.query else []
    return query.branches[:1] if isinstance(query.node, exp.Except | exp.Intersect) else query.branches


def driving_relation(start: Query | Source) -> str | None:
    """The stored relation whose rows these are, if there is just one."""
    queries = [start] if isinstance(start, Query) else [start.query] if start.query else []
    found = {start.relation} if isinstance(start, Source) and not start.query else set()
    for query in queries:
        source = driving_source(query)
        if source and not source.query:
            found.add(source.relation)
        queries += [inner for inner in driving_queries(query) if inner not in queries]
    return found.pop() if len(found) == 1 else None


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if condition is None:
        return []
    inner = condition.this if isinstance(condition, exp.Where | exp.Having | exp.Qualify) else condition
    queue, found = [inner], []
    while queue:
        node = queue.pop()
        if isinstance(node, exp.Paren):
            queue.append(node.this)
        elif isinstance(node, exp.And):
            queue += [node.expression, node.this]
        else:
            found.append(node)
    return found


def filter_fields(tree: Tree, query: Query) -> list[Field]:
    """All that a query's WHERE depends on."""
    where = query.node.args.get("where")
    return upstream(tree.reads(where)) if where else []


def is_grouped(query: Query) -> bool:
    return bool(query.node.args.get("group")) or any(aggregates_in(one.expression) for one in query.fields)


def folds(tree: Tree, query: Query) -> bool:
    """Whether the query sets a grain of its own, so that repeats among its inputs do not show in its rows."""
    node = query.node
    return (
        is_grouped(query)
        or isinstance(node, exp.Except | exp.Intersect)
        or any(node.args.get(clause) for clause in ("distinct", "qualify"))
        or any(one.expression and one.expression.find(exp.Window) for one in filter_fields(tree, query))
    )


def shows_repeats(tree: Tree, step: Step) -> bool:
    """Whether repeats among a query's rows reach the result. A CTE may be folded on one road and not on another."""
    if not step.on_spine:
        road = (step.query, *step.later)
        return not any(folds(tree, query) or any(pivots_one_of(road, one) for one in query.sources) for query in road)
    queue = [tree.root]
    for query in queue:
        if not folds(tree, query):
            if query is step.query:
                return True
            queue += [inner for inner in driving_queries(query) if inner not in queue]
    return False


def pivots_of(source: Source) -> list[exp.Expr]:
    """The PIVOTs that aggregate a source's rows."""
    return [one for one in source.pivots if not one.args.get("unpivot")]


def pivots_one_of(queries: tuple[Query, ...], source: Source) -> bool:
    return bool(source.pivoted and source.pivoted.query in queries and pivots_of(source))


def is_recursive(query: Query) -> bool:
    return any(source.query and source.query.is_earlier_rounds for source in query.sources)


def is_whole(source: Source) -> bool:
    """Whether a source has exactly the rows of one stored relation."""
    if not source.query:
        return source.relation is not None
    query = source.query
    shaped = any(query.node.args.get(clause) for clause in ("where", "distinct", "qualify", "limit"))
    return len(query.sources) == 1 and not shaped and not is_grouped(query) and is_whole(query.sources[0])


def is_filtered(source: Source) -> bool:
    """Whether a WHERE or a HAVING has chosen a source's rows."""
    queue = [source.query] if source.query else []
    for query in queue:
        queue += [inner for inner in driving_queries(query) if inner not in queue]
    return any(query.node.args.get(clause) for query in queue for clause in ("where", "having"))


def sifting_fields(tree: Tree) -> list[Field]:
    """The fields that can leave the result with no rows: those of filters and inner joins, but not of left joins."""
    conditions: list[exp.Expr | None] = []
    keys: list[Field] = []
    for step in (step for step in steps(tree) if step.on_spine):
        conditions += [step.query.node.args.get(clause) for clause in ("where", "having", "qualify")]
        for source in step.query.sources:
            if source.join and not source.join.side:
                conditions.append(source.join.args.get("on"))
                keys += [one for pair in source.using for one in pair]
    return keys + [one for condition in conditions if condition for one in tree.reads(condition)]


def filters(tree: Tree) -> list[str]:
    clauses = [step.query.node.args.get(key) for step in steps(tree) for key in ("where", "having", "qualify")]
    return [tree.text(condition) for clause in clauses for condition in conjuncts(clause)]


def grain(tree: Tree) -> list[str] | None:
    """The output columns that the SQL itself makes unique; None when it keeps its driving parent's grain."""
    query: Query | None = tree.root
    while query:
        keys = grain_keys(tree, query)
        if keys is not None:
            outputs = [next((one for one in tree.root.fields if key in copies(one)), None) for key in keys]
            return [one.name for one in outputs if one] if all(outputs) else None
        inner = driving_queries(query)
        query = inner[0] if len(inner) == 1 else None
    return None


def grain_keys(tree: Tree, query: Query) -> list[Field] | None:
    arguments = query.node.args

    def fields_of(keys: list[exp.Expr]) -> list[Field]:
        spelt_out = {one.expression: [one] for one in query.fields if one.expression}
        return [one for key in keys for one in spelt_out.get(key) or tree.bindings.get(id(key)) or [Field("")]]

    for condition in [*conjuncts(arguments.get("qualify")), *conjuncts(arguments.get("where"))]:
        if isinstance(condition, exp.EQ) and condition.expression.name == "1":
            bound = tree.bindings.get(id(condition.this))
            window = copies(bound[0])[-1].expression if bound else condition.this
            if isinstance(window, exp.Window) and isinstance(window.this, exp.RowNumber):
                return fields_of(window.args.get("partition_by") or [])
    if distinct := arguments.get("distinct"):
        on = distinct.args.get("on") if isinstance(distinct, exp.Distinct) else None
        return fields_of(on.expressions) if on else query.fields
    if group := arguments.get("group"):
        plain = [one for one in query.fields if not aggregates_in(one.expression)]
        return plain if group.args.get("all") else fields_of(list(group.iter_expressions()))
    return [] if is_grouped(query) else None
