"""The differences between two versions of a query that can change its rows, each applied alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from dex.sql.fingerprints import ExpressionHasher, compares_whole_rows
from dex.sql.parsing import only_statement
from dex.sql.resolve import QUERIES, aggregates_in
from dex.sql.rows import conjuncts
from dex.sql.tree import Field, Query, Tree

Apply = Callable[[exp.Expr], None]
Found = tuple[str, str, exp.Expr | str | None, exp.Expr | str | None, Apply]
CLAUSES = {"where": exp.Where, "having": exp.Having, "qualify": exp.Qualify}


@dataclass(frozen=True)
class RowChange:
    """`sql` is the old query with this change alone."""

    kind: str
    detail: str
    prior: str | None
    authored: str | None
    sql: str


def row_changes(old_sql: str, new_sql: str, dialect: str) -> list[RowChange]:
    old, new = only_statement(old_sql, dialect), only_statement(new_sql, dialect)

    def text(node: exp.Expr | str | None) -> str | None:
        return node.sql(dialect, comments=False).strip() if isinstance(node, exp.Expr) else node

    changes = []
    new_queries = queries(new)
    for name, before in queries(old).items():
        if name not in new_queries:
            continue
        for kind, what, prior, authored, apply in compare(before, new_queries[name]):
            holder = exp.Paren(this=old.copy())
            apply(queries(holder.this)[name])
            variant = holder.this
            add_ctes(variant, new)
            how = verb_for(prior, authored)
            changes.append(RowChange(kind, f"{what} {how} in {name}", text(prior), text(authored), text(variant) or ""))
    return changes


def widens_grain(before: Tree, after: Tree) -> bool:
    """Whether a DISTINCT, a GROUP BY ALL or a UNION now tells rows apart by a column that it did not have."""
    old, new = resolved_queries(before), resolved_queries(after)
    old_hasher, new_hasher = ExpressionHasher(before), ExpressionHasher(after)

    def gained(earlier: Query, later: Query) -> list[Field]:
        names = {one.name.lower() for one in earlier.fields}
        values = set(old_hasher.values(earlier.fields))
        keys = implicit_keys(later)
        return [one for one in keys if one.name.lower() not in names and new_hasher.value(one) not in values]

    for name, query in new.items():
        if name in old and implicit_keys(old[name]):
            if gained(old[name], query):
                return True
            continue
        # It may have been renamed or moved. Its earlier self is then one whose keys it has kept.
        moved = [one for label, one in old.items() if label not in new or not implicit_keys(new[label])]
        earlier = [one for one in moved if implicit_keys(one) and key_names(one) <= key_names(query)]
        if earlier and all(gained(one, query) for one in earlier):
            return True
    return False


def resolved_queries(tree: Tree) -> dict[str, Query]:
    resolved = {id(query.node): query for query in tree.root.walk()}
    return {name: resolved[id(node)] for name, node in queries(tree.root.node.root()).items() if id(node) in resolved}


def implicit_keys(query: Query) -> list[Field]:
    """The columns that a query tells its rows apart by, though no clause names them."""
    group = query.node.args.get("group")
    if not (compares_whole_rows(query.node) or (group and group.args.get("all"))):
        return []
    return [one for one in query.fields if not aggregates_in(one.expression)]


def key_names(query: Query) -> set[str]:
    return {one.name.lower() for one in implicit_keys(query)}


def verb_for(prior: object, authored: object) -> str:
    if prior is None:
        return "added"
    return "removed" if authored is None else "changed"


def queries(statement: exp.Expr) -> dict[str, exp.Expr]:
    """Each query, named by the CTE or the alias that holds it."""
    found: dict[str, exp.Expr] = {}
    seen: Counter[str] = Counter()
    for node in statement.find_all(*QUERIES, bfs=False):
        if not node.find_ancestor(exp.Where, exp.Having, exp.Qualify):
            holder = node.find_ancestor(exp.CTE, exp.Subquery)
            name = f"`{holder.alias.lower()}`" if holder and holder.alias else "the final select"
            seen[name] += 1
            found[name if seen[name] == 1 else f"{name}, part {seen[name]}"] = node
    return found


def compare(old: exp.Expr, new: exp.Expr) -> Iterator[Found]:
    if type(old) is not type(new):
        yield "source", "set operation", shape(old), shape(new), partial(replace_query, new)
        return
    if isinstance(old, exp.SetOperation) and old.args["distinct"] != new.args["distinct"]:
        yield "grain", "set operation", shape(old), shape(new), partial(copy_clauses, new, ["distinct"])
        return
    for clause in CLAUSES:
        yield from compare_predicates(clause, old, new)
    yield from compare_joins(old, new)
    was, now = old.args.get("from_"), new.args.get("from_")
    if was and now and source_of(was.this) != source_of(now.this):
        yield "source", "source", was.this, now.this, partial(replace_source, now.this)
    if grain_of(old) != grain_of(new):
        clauses = ["expressions", "group", "distinct", "limit", "order"]
        yield "grain", "grain", grain_of(old) or None, grain_of(new) or None, partial(copy_clauses, new, clauses)


def compare_predicates(clause: str, old: exp.Expr, new: exp.Expr) -> Iterator[Found]:
    was, now = conjuncts(old.args.get(clause)), conjuncts(new.args.get(clause))
    removed, added = [one for one in was if one not in now], [one for one in now if one not in was]
    pairs: list[tuple[exp.Expr | None, exp.Expr | None]] = []
    for prior in removed:
        twin = next((one for one in added if columns_of(one) & columns_of(prior)), None)
        pairs.append((prior, twin))
        added = [one for one in added if one is not twin]
    for before, after in [*pairs, *((None, one) for one in added)]:
        kept = [one for one in was if one != before] + ([after] if after else [])
        yield "predicate", f"{clause} predicate", before, after, partial(set_predicates, clause, kept)


def compare_joins(old: exp.Expr, new: exp.Expr) -> Iterator[Found]:
    was, now = ({join.this.alias_or_name.lower(): join for join in one.args.get("joins") or []} for one in (old, new))
    for alias in was | now:
        if join_of(was.get(alias)) != join_of(now.get(alias)):
            joins = [join for join in (was | {alias: now.get(alias)}).values() if join]
            apply = partial(set_joins, joins, None if alias in now else alias)
            yield "join", f"join to `{alias}`", was.get(alias), now.get(alias), apply


def source_of(node: exp.Expr) -> object:
    """A subquery's own changes are found inside it, and a new alias changes no row."""
    if not isinstance(node, exp.Table):
        return type(node)
    return [part.name.lower() for part in node.parts] or node


def join_of(join: exp.Join | None) -> object:
    if join is None:
        return None
    kind = "" if join.kind in ("INNER", "OUTER") else join.kind
    return (source_of(join.this), join.side, kind, join.method, join.args.get("on"), join.args.get("using"))


def grain_of(query: exp.Expr) -> str:
    items = query.expressions
    parts = []
    plain = [one.unalias() for one in items if not one.find(exp.AggFunc)]
    distinct = query.args.get("distinct") if isinstance(query, exp.Select) else None
    if distinct and distinct.args.get("on"):
        parts.append(distinct.sql())
    elif distinct:
        parts.append("DISTINCT " + ", ".join(sorted(one.sql() for one in plain)))
    if group := query.args.get("group"):
        keys = [
            items[int(key.name) - 1].unalias() if key.is_int and int(key.name) <= len(items) else key
            for key in group.iter_expressions()
        ]
        parts.append("GROUP BY " + ", ".join(sorted(one.sql() for one in (plain if group.args.get("all") else keys))))
    if limit := query.args.get("limit"):
        parts.append(limit.sql().strip())
    return " ".join(parts)


def shape(query: exp.Expr) -> str:
    return query.key.upper() + (" ALL" if isinstance(query, exp.SetOperation) and not query.args["distinct"] else "")


def columns_of(node: exp.Expr) -> set[str]:
    return {column.name.lower() for column in node.find_all(exp.Column)}


def set_predicates(clause: str, predicates: list[exp.Expr], query: exp.Expr) -> None:
    query.set(clause, CLAUSES[clause](this=exp.and_(*predicates)) if predicates else None)


def set_joins(joins: list[exp.Join], gone: str | None, query: exp.Expr) -> None:
    """Without its join, what a query selects from it is null."""
    query.set("joins", [join.copy() for join in joins])
    for item in list(query.expressions):
        if any(column.table.lower() == gone for column in item.find_all(exp.Column)):
            item.replace(None if item.is_star else exp.alias_(exp.null(), item.alias_or_name or "gone"))


def replace_source(source: exp.Expr, query: exp.Expr) -> None:
    old, new = query.args["from_"].this, source.copy()
    if old.alias_or_name:
        new.set("alias", old.args.get("alias") or exp.TableAlias(this=old.this))
    old.replace(new)


def replace_query(new: exp.Expr, query: exp.Expr) -> None:
    copy = new.copy()
    copy.set("with_", query.args.get("with_") or copy.args.get("with_"))
    query.replace(copy)


def copy_clauses(new: exp.Expr, clauses: list[str], query: exp.Expr) -> None:
    copy = new.copy()
    for clause in clauses:
        query.set(clause, copy.args.get(clause))


def add_ctes(variant: exp.Expr, new: exp.Expr) -> None:
    """Adds the CTEs that only the new query has and that the variant now reads, each before its first reader."""
    ctes = list(variant.args["with_"].expressions) if variant.args.get("with_") else []
    for cte in reversed(new.args["with_"].expressions if new.args.get("with_") else []):
        name = cte.alias.lower()

        def reads(node: exp.Expr, name: str = name) -> bool:
            return any(table.name.lower() == name and not table.db for table in node.find_all(exp.Table))

        if all(one.alias.lower() != name for one in ctes) and any(map(reads, [variant, *ctes])):
            ctes.insert(next((number for number, one in enumerate(ctes) if reads(one)), len(ctes)), cte.copy())
    if ctes:
        variant.set(
            "with_", exp.With(expressions=ctes, recursive=any(with_.recursive for with_ in new.find_all(exp.With)))
        )
