"""Defects in which rows are taken together: grouping, distinct, unions and windows."""

from collections.abc import Iterator

from sqlglot import exp

from dex.sql.mutants.site import Anchor, Edit, Site, recast, replacing, swap, topic_of
from dex.sql.resolve import aggregates_in

FUNCTIONS: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.RowNumber: exp.Rank,
    exp.Rank: exp.DenseRank,
    exp.DenseRank: exp.Rank,
    exp.Lag: exp.Lead,
    exp.Lead: exp.Lag,
    exp.FirstValue: exp.LastValue,
    exp.LastValue: exp.FirstValue,
}
REPEATS = "a unit test with two equal rows, or a `unique` test"


def distinct_rows(node: exp.Expr) -> Iterator[Site]:
    if isinstance(node, exp.Select) and node.args.get("distinct"):
        anchor, defect = Anchor(node.expressions[0], "distinct"), "{before} is gone, so repeated rows get in."
        edits: list[Edit] = [(node, "distinct", None)]
        yield Site("distinct", anchor, edits, node.args["distinct"], "", defect, "removes_repeated_rows", REPEATS)


def unions(node: exp.Expr) -> Iterator[Site]:
    if not isinstance(node, exp.Union):
        return
    anchor, merges = Anchor(node.expression, "union"), node.args.get("distinct")
    before, after = ("UNION", "UNION ALL") if merges else ("UNION ALL", "UNION")
    defect = f"{{before}} became {{after}}, so equal rows {'repeat' if merges else 'are merged'}."
    rule = "merges_equal_rows" if merges else "keeps_equal_rows"
    yield Site("union", anchor, [(node, "distinct", not merges)], before, after, defect, rule, REPEATS)
    if isinstance(branch := node.expression.unnest(), exp.Select):
        defect, test = "The rows after {before} are lost.", "a unit test with a row in each branch"
        edits: list[Edit] = [(branch, "where", exp.Where(this=exp.false()))]
        yield Site("union", anchor, edits, before, "", defect, "keeps_each_branch", test)


def grouping(node: exp.Expr) -> Iterator[Site]:
    """A key leaves the GROUP BY. Its select item takes the largest value, so that the SQL still runs."""
    if not isinstance(node, exp.Select) or not (group := node.args.get("group")):
        return
    plain = [item for item in node.expressions if item.find(exp.Column) and not aggregates_in(item)]
    for key in plain if group.args.get("all") else group.expressions:
        if isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets):
            continue
        at = node.expressions[int(key.name) - 1 : int(key.name)] if key.is_int else []
        items = at or [item for item in plain if key in (item, item.unalias()) or key.sql() == item.alias_or_name]
        if any(item.is_star for item in items):
            continue
        largest = [
            exp.Alias(this=exp.Max(this=one.unalias().copy()), alias=name_of(one))
            if any(one is item for item in items)
            else one
            for one in node.expressions
        ]
        edits: list[Edit] = [(node, "expressions", largest)]
        if not group.args.get("all"):
            edits.append(replacing(key, None) if len(group.expressions) > 1 else (node, "group", None))
        shown = items[0].unalias() if items else key
        yield Site(
            "grouping",
            Anchor(node.args.get("where") or node.args.get("from_") or node.expressions[-1], "group", 1),
            edits,
            shown,
            "",
            "Rows are no longer grouped by {before}, so groups merge.",
            f"groups_by_{items[0].alias_or_name if items else topic_of(key)}",
            "a unit test with two values of {before}",
        )


def name_of(item: exp.Expr) -> exp.Expr:
    name: exp.Expr = item.args.get("alias") or (item.this if isinstance(item, exp.Column) else exp.to_identifier("key"))
    return name.copy()


def windows(node: exp.Expr) -> Iterator[Site]:
    if kind := FUNCTIONS.get(type(node)):
        rule, test = (
            f"{topic_of(node)}_uses_{node.sql().partition('(')[0].lower()}",
            "a unit test with several rows, and a tie, under {before}",
        )
        yield swap("window_function", node, recast(node, kind), "{before} became {after}.", rule, test)
    if not isinstance(node, exp.Window):
        return
    for key in node.args.get("partition_by") or []:
        defect, test = "A window no longer restarts for each {before}.", "a unit test with two values of {before}"
        rule = f"{window_topic(node)}_restarts_per_{key.name or 'group'}"
        yield Site("window_partition", Anchor(key), [replacing(key, None)], key, "", defect, rule, test)
    yield from frames(node)


def frames(window: exp.Window) -> Iterator[Site]:
    order, spec = window.args.get("order"), window.args.get("spec")
    framed = isinstance(window.this, exp.AggFunc | exp.Filter | exp.IgnoreNulls)
    ranks = isinstance(window.this, exp.Rank | exp.DenseRank | exp.Lag | exp.Lead | exp.Ntile | exp.PercentRank)
    if not order or not (spec or (framed and not ranks)):
        return
    everything = exp.WindowSpec(
        kind="ROWS", start="UNBOUNDED", start_side="PRECEDING", end="UNBOUNDED", end_side="FOLLOWING"
    )
    others: list[exp.Expr | None] = [None if spec else everything]
    for end in ("start", "end"):
        if spec and isinstance(size := spec.args.get(end), exp.Literal) and size.is_int:
            others.append(wider := spec.copy())
            wider.set(end, exp.Literal.number(int(size.name) + 1))
    for new in others:
        yield Site(
            "window_frame",
            Anchor(order, "rows|range|groups", 1) if spec else Anchor(order),
            [(window, "spec", new)],
            spec or "the default frame",
            new or "the default frame",
            "A window covers {after} rather than {before}.",
            f"{window_topic(window)}_keeps_its_frame",
            "a unit test with more rows in one partition than the frame holds",
        )


def orders(node: exp.Expr) -> Iterator[Site]:
    """An order matters in a window, in an aggregate, and where a query keeps only its first rows."""
    owner = node.parent.parent if isinstance(node, exp.Ordered) and node.parent else None
    if not owner or (isinstance(owner, exp.Query) and not (owner.args.get("limit") or owner.args.get("distinct"))):
        return
    if isinstance(owner, exp.Window) and isinstance(node.this, exp.Literal):
        return
    new = node.copy()
    new.set("desc", not node.args.get("desc"))
    operator = "window_order" if isinstance(owner, exp.Window) else "order"
    rule, test = (
        f"{window_topic(owner)}_follows_{node.this.name or 'its_order'}",
        "a unit test with two rows to order by {before}",
    )
    yield swap(operator, node, new, "Rows are ordered by {after} rather than {before}.", rule, test)


def window_topic(window: exp.Expr) -> str:
    return "row_choice" if window.find_ancestor(exp.Qualify) or isinstance(window, exp.Query) else topic_of(window)
