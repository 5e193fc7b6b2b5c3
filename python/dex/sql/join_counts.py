"""The SELECT that measures one join."""

from sqlglot import exp

from dex.sql.aggregates import Exposure
from dex.sql.joins import Join, stands_alone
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

    A cross join has only `before` and `others`. A join that expands rows has no keys and no `others`.

    And for the nth of the `exposures`:
    summed_n   joined rows that the aggregate counts
    once_n     the rows of its own side among them
    grouped_n  the same, with a row counted once in each of its groups
    """
    counter = JoinCounter(tree, join)
    if join.shape == "cross":
        counts = counter.sizes()
    elif join.expands:
        counts = counter.expansion()
    else:
        counts = counter.matches()
    for number, exposure in enumerate(exposures):
        counts |= {f"{name}_{number}": sql for name, sql in counter.repeats(exposure).items()}
    select = "select " + ", ".join(f"({sql}) as n_{name}" for name, sql in counts.items())
    return list(counts), with_ctes(tree, join.step.query.node, select)


class JoinCounter:
    """Holds the parts of one join as SQL, and makes {name: SELECT} for its counts."""

    def __init__(self, tree: Tree, join: Join) -> None:
        self.tree = tree
        self.join = join
        self.kept = from_clause(tree, join.kept, {})
        self.other = tree.text(join.other.node)
        self.own = self.texts(join.kept_filters)
        self.theirs = self.texts(join.other_filters)
        self.on = self.texts(join.on)
        self.keys = self.texts(join.keys)
        self.after = self.texts(join.after)
        if join.expands and not (join.other.join and join.other.join.args.get("on")):
            self.after += self.on  # They come from the WHERE, so the join as it is written lacks them.

    def texts(self, nodes: list[exp.Expr]) -> list[str]:
        return [f"({self.tree.text(node)})" for node in nodes]

    def sizes(self) -> dict[str, str]:
        return {"before": rows(self.kept, self.own), "others": rows(self.other, self.theirs)}

    def expansion(self) -> dict[str, str]:
        counts = {"before": rows(self.kept, self.own), "pairs": rows(self.joined({}), self.own + self.after)}
        if stands_alone(self.tree, self.join):
            joined, ids = self.numbered(self.join.kept)
            counts["matched"] = distinct_rows(joined, self.own, ids)
            counts["paired"] = distinct_rows(joined, self.own + self.after, ids)
        return counts

    def matches(self) -> dict[str, str]:
        keyed = [*self.own, *(f"{key} is not null" for key in self.keys)]
        inner = self.joined({}, "inner")
        counts = self.sizes() | {"keyed": rows(self.kept, keyed), "pairs": rows(inner, self.own + self.after)}
        if self.join.is_as_of:
            # It gives a row one match at most.
            counts["matched"] = rows(inner, self.own)
            counts["paired"] = counts["pairs"]
        else:
            counts["matched"] = self.kept_with_match(self.on + self.theirs)
            if self.after:
                counts["paired"] = self.kept_with_match(self.on + self.theirs + self.after)
        if self.keys and self.join.kind == "left" and is_whole(self.join.other) and not self.theirs:
            listed = [f"{key} as k{number}" for number, key in enumerate(self.keys)]
            counts["keys"] = distinct_rows(self.kept, keyed, listed)
        return counts

    def repeats(self, exposure: Exposure) -> dict[str, str]:
        joined, ids = self.numbered(self.join.kept if exposure.side == "kept" else [self.join.other])
        conditions = self.own + self.after + self.texts(exposure.conditions)
        groups = [f"{self.tree.text(key)} as g{position}" for position, key in enumerate(exposure.groups)]
        return {
            "summed": rows(joined, conditions),
            "once": distinct_rows(joined, conditions, ids),
            "grouped": distinct_rows(joined, conditions, ids + groups),
        }

    def kept_with_match(self, conditions: list[str]) -> str:
        return rows(self.kept, [*self.own, f"exists ({rows(self.other, conditions, '1')})"])

    def numbered(self, sources: list[Source]) -> tuple[str, list[str]]:
        """The join with the rows of these sources numbered, and the columns that hold the numbers."""
        ids = [f"dex_row_{position}" for position in range(len(sources))]
        instead = {one: numbered_rows(self.tree, one, id) for one, id in zip(sources, ids, strict=True)}
        return self.joined(instead), ids

    def joined(self, instead: dict[Source, str], kind: str | None = None) -> str:
        """Both sides as a FROM clause, with other text `instead` of some sources."""
        join = self.join
        if join.expands:
            return from_clause(self.tree, [*join.kept, join.other], instead)
        kind = kind or ("inner" if join.kind == "inner" else "left")
        method = "asof " if join.is_as_of else ""
        kept = from_clause(self.tree, join.kept, instead)
        return f"{kept} {method}{kind} join {instead.get(join.other, self.other)} {self.link()}"

    def link(self) -> str:
        # The original clause is kept for USING, whose merged key a filter may name without a table.
        clauses = [source.join for source in (self.join.other, *self.join.kept[:1]) if source.join]
        using = [self.tree.text(key) for clause in clauses for key in clause.args.get("using") or []]
        return f"using ({', '.join(using)})" if using else f"on {' and '.join(self.on + self.theirs)}"


def rows(source: str, conditions: list[str], columns: str = "count(*)") -> str:
    return f"select {columns} from {source}" + (f" where {' and '.join(conditions)}" if conditions else "")


def distinct_rows(source: str, conditions: list[str], columns: list[str]) -> str:
    return rows(f"({rows(source, conditions, 'distinct ' + ', '.join(columns))}) as dex_distinct", [])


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
