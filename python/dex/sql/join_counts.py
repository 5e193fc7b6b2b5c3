"""The SELECT that measures one join."""

from sqlglot import exp

from dex.sql.aggregates import Exposure
from dex.sql.joins import Join
from dex.sql.rows import is_whole
from dex.sql.tree import Source, Tree


def counts_sql(tree: Tree, join: Join, exposures: list[Exposure]) -> tuple[list[str], str]:
    """The names of the counts, and a SELECT of one row with a column `n_<name>` for each.

    before     kept rows that pass their own filters
    keyed      of those, rows with a whole key
    keys       their distinct keys, for a left join to a whole relation
    matched    of those, rows that find a match
    others     rows of the other side that could match
    pairs      rows that the matches make, once the WHERE is applied
    paired     kept rows among those pairs

    And for the nth of the `exposures`:
    summed_n   joined rows that the aggregate counts
    once_n     the rows of its own side among them
    grouped_n  the same, with a row counted once in each of its groups
    """
    kept = from_clause(tree, join.kept, {})
    other = tree.text(join.other.node)
    own, after, theirs, on, keys = (
        [f"({tree.text(node)})" for node in nodes]
        for nodes in (join.kept_filters, join.after, join.other_filters, join.on, join.keys)
    )
    keyed = [*own, *(f"{key} is not null" for key in keys)]

    def rows(source: str, conditions: list[str], columns: str = "count(*)") -> str:
        return f"select {columns} from {source}" + (f" where {' and '.join(conditions)}" if conditions else "")

    def exists(source: str, conditions: list[str]) -> str:
        return f"exists ({rows(source, conditions, '1')})"

    # The original clause is kept for USING, whose merged key a filter may name without a table.
    using = [
        tree.text(key)
        for source in (join.other, *join.kept[:1])
        if source.join
        for key in source.join.args.get("using") or []
    ]
    link = f"using ({', '.join(using)})" if using else f"on {' and '.join(on)}"
    counts = {
        "before": rows(kept, own),
        "keyed": rows(kept, keyed),
        "matched": rows(kept, [*own, exists(other, on + theirs)]),
        "others": rows(other, theirs),
        "pairs": rows(f"{kept} inner join {other} {link}", own + theirs + after),
    }
    if after:
        counts["paired"] = rows(kept, [*own, exists(other, on + theirs + after)])
    for number, exposure in enumerate(exposures):
        numbered = [*join.kept] if exposure.side == "kept" else [join.other]
        ids = [f"dex_row_{position}" for position in range(len(numbered))]
        items = {one: numbered_rows(tree, one, id) for one, id in zip(numbered, ids, strict=True)}
        kind = "inner" if join.kind == "inner" else "left"
        inside = link if using else f"on {' and '.join(on + theirs)}"
        joined = f"{from_clause(tree, join.kept, items)} {kind} join {items.get(join.other, other)} {inside}"
        conditions = own + after + [f"({tree.text(one)})" for one in exposure.conditions]
        groups = [f"{tree.text(key)} as g{position}" for position, key in enumerate(exposure.groups)]
        counts[f"summed_{number}"] = rows(joined, conditions)
        for name, columns in {"once": ids, "grouped": ids + groups}.items():
            counts[f"{name}_{number}"] = rows(
                f"({rows(joined, conditions, 'distinct ' + ', '.join(columns))}) as t", []
            )
    if keys and join.kind == "left" and is_whole(join.other) and not theirs:
        listed = ", ".join(f"{key} as k{number}" for number, key in enumerate(keys))
        counts["keys"] = rows(f"({rows(kept, keyed, f'distinct {listed}')}) as dex_keys", [])
    select = "select " + ", ".join(f"({sql}) as n_{name}" for name, sql in counts.items())
    return list(counts), with_ctes(tree, join.step.query.node, select)


def from_clause(tree: Tree, sources: list[Source], instead: dict[Source, str]) -> str:
    """A comma becomes CROSS JOIN, which binds as tightly as the join that follows it."""
    parts = []
    for number, source in enumerate(sources):
        text = instead.get(source) or tree.text(source.node)
        if number and source.join:
            clause = source.join.copy()
            clause.set("this", exp.Var(this=text))
            text = tree.text(clause)
        parts.append(f"cross join{text[1:]}" if text.startswith(",") else text)
    return " ".join(parts)


def numbered_rows(tree: Tree, source: Source, id: str) -> str:
    name = (source.node.args.get("alias") or source.node).this
    alias = tree.text(name) if isinstance(name, exp.Identifier) else f"{id}_source"
    return f"(select *, row_number() over () as {id} from {tree.text(source.node)}) as {alias}"


def with_ctes(tree: Tree, place: exp.Expr, select: str) -> str:
    """`select` under the CTEs that `place` reads, directly or through other CTEs."""
    parts = [child for child in place.iter_expressions() if child.arg_key != "with_"]
    wanted = {name for part in parts for name in tables_in(part)}
    node: exp.Expr | None = place
    inside: list[exp.Expr] = []
    while node:
        if with_ := node.args.get("with_"):
            recursive = bool(with_.args.get("recursive"))
            within = next(
                (number for number, cte in enumerate(with_.expressions) if any(cte is one for one in inside)), None
            )
            visible = with_.expressions if within is None else with_.expressions[: within + recursive]
            needed = []
            for cte in reversed(visible):
                if cte.alias.lower() in wanted:
                    wanted |= tables_in(cte)
                    needed.append(tree.text(cte))
            if needed:
                body = f"select * from ({select}) as dex_counts" if select.startswith("with") else select
                select = f"with {'recursive ' * recursive}{', '.join(reversed(needed))} {body}"
        inside.append(node)
        node = node.parent
    return select


def tables_in(node: exp.Expr) -> set[str]:
    return {table.name.lower() for table in node.find_all(exp.Table) if not table.db}
