"""The SELECTs that measure one join: one that always runs, and two that look closer when it misses or repeats rows."""

from typing import TypedDict

from sqlglot import exp

from dex.sql.aggregates import Exposure
from dex.sql.join_keys import core_of
from dex.sql.joins import Equality, Join, reference, stands_alone
from dex.sql.tree import Field, Source, Tree


class Counts(TypedDict):
    """`sql` is a SELECT of one row, with a column `n_<name>` for each name in `counts`."""

    counts: list[str]
    sql: str


def counts_sql(tree: Tree, join: Join, exposures: list[Exposure]) -> Counts:
    """What every join is asked.

    before     kept rows that pass their own filters
    keyed      of those, rows with a whole key
    matched    of those, rows that find a match
    others     rows of the other side that could match
    pairs      rows that the matches make, once the WHERE is applied
    paired     kept rows among those pairs

    A cross join has only `before` and `others`. A join that expands rows has no keys and no `others`.

    And for the nth of the `exposures`:
    summed_n   joined rows that the aggregate counts
    once_n     the rows of its own side among them
    grouped_n  the same, with a row counted once in each of its groups
    varied_n   for an average, the groups that hold more than one value
    skewed_n   of those, the groups whose rows are not all repeated equally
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
    return counter.select(counts)


def misses_sql(tree: Tree, join: Join) -> Counts:
    """What a join is asked when some kept rows find no match. The key is its equalities, without the rest of ON.

    keys            distinct keys of the kept side
    found           kept rows whose key the other side has
    other_rows      rows of the other side, whatever ON asks of them
    other_keyed     of those, rows with a whole key
    other_keys      their distinct keys
    other_found     of those rows, the ones whose key the kept side has
    filled_n        kept rows with a value in the nth part of the key
    other_filled_n  the same for the other side
    bound_n         rows of its own side with a value in the nth bound of the range; all that a join with no key has

    Where only some equalities may be the key, the first six again for those, as `core_<name>`, and `core_keyed`.
    """
    counter = JoinCounter(tree, join)
    counts = counter.bounded()
    if join.equalities:
        counts |= counter.overlap(join.equalities) | counter.filled()
    if core := core_of(join):
        counts |= {f"core_{name}": sql for name, sql in counter.overlap(core).items()}
        counts["core_keyed"] = rows(counter.kept, counter.own + counter.present([one.ours for one in core]))
    return counter.select(counts)


def repeats_sql(tree: Tree, join: Join, telling: list[Field]) -> Counts:
    """What a join is asked when it repeats kept rows.

    keys   distinct keys of the kept side
    told   pairs that differ in their kept row or in one of the `telling` columns
    """
    counter = JoinCounter(tree, join)
    counts = {"keys": counter.distinct(counter.kept, counter.own, join.keys)} if join.keys else {}
    if telling and stands_alone(tree, join):
        instead, ids = counter.numbers(join.kept)
        as_text = [tree.text(exp.cast(reference(one), exp.DataType.Type.TEXT)) for one in telling]
        columns = [f"{text} as t{number}" for number, text in enumerate(as_text)]
        counts["told"] = distinct_rows(counter.joined(instead, "inner"), counter.own + counter.after, ids + columns)
    return counter.select(counts)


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

    def select(self, counts: dict[str, str]) -> Counts:
        select = "select " + ", ".join(f"({sql}) as n_{name}" for name, sql in counts.items())
        return {"counts": list(counts), "sql": with_ctes(self.tree, self.join.step.query.node, select)}

    def present(self, values: list[exp.Expr]) -> list[str]:
        return [f"{text} is not null" for text in self.texts(values)]

    def distinct(self, source: str, conditions: list[str], keys: list[exp.Expr]) -> str:
        listed = [f"{key} as k{number}" for number, key in enumerate(self.texts(keys))]
        return distinct_rows(source, conditions + self.present(keys), listed)

    def overlap(self, key: list[Equality]) -> dict[str, str]:
        equal = self.texts([one.condition for one in key] + self.join.null_safe)
        theirs = [one.theirs for one in key]
        return {
            "keys": self.distinct(self.kept, self.own, [one.ours for one in key]),
            "found": self.kept_with_match(equal),
            "other_rows": rows(self.other, []),
            "other_keyed": rows(self.other, self.present(theirs)),
            "other_keys": self.distinct(self.other, [], theirs),
            "other_found": rows(self.other, [f"exists ({rows(self.kept, self.own + equal, '1')})"]),
        }

    def filled(self) -> dict[str, str]:
        counts = {}
        for number, one in enumerate(self.join.equalities):
            counts[f"filled_{number}"] = rows(self.kept, self.own + self.present([one.ours]))
            counts[f"other_filled_{number}"] = rows(self.other, self.present([one.theirs]))
        return counts

    def bounded(self) -> dict[str, str]:
        counts = {}
        for number, bound in enumerate(self.join.bounds):
            side, filters = (self.other, self.theirs) if bound.is_theirs else (self.kept, self.own)
            counts[f"bound_{number}"] = rows(side, filters + self.present([bound.value]))
        return counts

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
        return counts

    def repeats(self, exposure: Exposure) -> dict[str, str]:
        joined, ids = self.numbered(self.join.kept if exposure.side == "kept" else [self.join.other])
        conditions = self.own + self.after + self.texts(exposure.conditions)
        if exposure.side == "other":
            conditions.append(f"{ids[0]} is not null")  # The rows that found no match are not one row, repeated.
        groups = [f"{self.tree.text(key)} as g{position}" for position, key in enumerate(exposure.groups)]
        counts = {
            "summed": rows(joined, conditions),
            "once": distinct_rows(joined, conditions, ids),
            "grouped": distinct_rows(joined, conditions, ids + groups),
        }
        if isinstance(exposure.aggregate, exp.Avg) and exposure.value:
            value = f"{self.tree.text(exposure.value)} as v"
            spread = spread_of_groups(rows(joined, conditions, ", ".join([*ids, *groups, value])), ids, len(groups))
            counts["varied"] = rows(spread, ["lowest < highest"])
            counts["skewed"] = rows(spread, ["lowest < highest", "fewest < most"])
        return counts

    def kept_with_match(self, conditions: list[str]) -> str:
        return rows(self.kept, [*self.own, f"exists ({rows(self.other, conditions, '1')})"])

    def numbered(self, sources: list[Source]) -> tuple[str, list[str]]:
        """The join with the rows of these sources numbered, and the columns that hold the numbers."""
        instead, ids = self.numbers(sources)
        return self.joined(instead), ids

    def numbers(self, sources: list[Source]) -> tuple[dict[Source, str], list[str]]:
        ids = [f"dex_row_{position}" for position in range(len(sources))]
        return {one: numbered_rows(self.tree, one, id) for one, id in zip(sources, ids, strict=True)}, ids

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


def spread_of_groups(pairs: str, ids: list[str], group_count: int) -> str:
    """A subquery with a row for each group of `pairs`: the range of its value `v`, and of how often a row repeats."""
    groups = [f"g{position}" for position in range(group_count)]
    keys = ", ".join(groups + ids)
    each_row = f"select {keys}, min(v) as v, count(*) as n from ({pairs}) as dex_pairs group by {keys}"
    ranges = "min(v) as lowest, max(v) as highest, min(n) as fewest, max(n) as most"
    grouping = f" group by {', '.join(groups)}" if groups else ""
    return f"(select {ranges} from ({each_row}) as dex_rows{grouping}) as dex_groups"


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
