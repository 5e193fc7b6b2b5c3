"""A join's key, as against the filters that are written beside it in ON, and what the two sides' names tell."""

import re

from sqlglot import exp

from dex.sql.joins import INEQUALITIES, SERIES, Equality, Join
from dex.sql.rows import driving_relation, is_filtered
from dex.sql.tree import Field, Source, copies

ROW_MAKERS = (*SERIES, exp.Values, exp.Generator)
MEASURE = re.compile(r"(?i)(^|_)(amount|total|price|cost|quantity|qty|revenue|balance|fee|tax|sum|count)s?(_|$)")


def core_of(join: Join) -> list[Equality]:
    """The equalities that may be the whole key, where there are others; else none.

    In `log.game = g.game and log.favourite = g.loser`, the first names one thing twice. The second compares two.
    """
    core = [one for one in join.equalities if names_agree(one)] or join.equalities[:1]
    return core if len(core) < len(join.equalities) else []


def names_agree(equality: Equality) -> bool:
    """As `id`, `customer_id` and `billing_customer_id` do."""
    pairs = [(ours, theirs) for ours in names_in(equality.ours) for theirs in names_in(equality.theirs)]
    return any(f"_{ours}".endswith(f"_{theirs}") or f"_{theirs}".endswith(f"_{ours}") for ours, theirs in pairs)


def names_in(expression: exp.Expr) -> list[str]:
    return [column.name.lower() for column in expression.find_all(exp.Column)]


def is_by_period(join: Join) -> bool:
    """Whether ON has both a lower and an upper bound, as a lookup of the row that was valid at the time has."""
    bounds = [bound for condition in join.on for bound in condition.find_all(*INEQUALITIES)]
    return len(bounds) > 1 or any(condition.find(exp.Between) for condition in join.on)


def is_on_own_id(join: Join) -> bool:
    """Whether the other side's key is named as its own: `id`, or `customer_id` in `stg_customers`."""
    table = (driving_relation(join.other) or "").rpartition(".")[2]
    for name in (name for one in join.equalities for name in names_in(one.theirs)):
        entity = name.removesuffix("_id")
        plurals = (entity, f"{entity}s", f"{entity}es", f"{entity[:-1]}ies")
        if name == "id" or (entity != name and any(f"_{table}".endswith(f"_{one}") for one in plurals)):
            return True
    return False


def has_only_some_keys(join: Join) -> bool:
    """Whether a filter or an earlier join has chosen which values of the kept side's key arrive."""
    first, *joined = join.kept
    is_looked_up = any(one.source in joined for one in join.key_fields)
    is_sifted = any(one.join and not one.join.side for one in joined)
    return bool(join.kept_filters) or is_filtered(first) or is_looked_up or is_sifted


def telling_columns(join: Join, shown: set[Field]) -> list[Field]:
    """The other side's columns by which a reader can tell a kept row's repeats apart. Amounts alone name no row."""
    keys = {name for one in join.equalities for name in names_in(one.theirs)}
    taken = [one for one in join.other.fields if one in shown and one.name.lower() not in keys and one.name != "*"]
    is_label = [not any(MEASURE.search(copy.name) for copy in copies(one)) for one in taken]
    return taken if any(is_label) else []


def is_generated(source: Source) -> bool:
    """Whether a source's rows are made by the SQL itself, as a date spine's are. Its bounds may come from data."""
    if not source.query:
        return not source.relation and not source.pivoted and bool(source.node.find(*ROW_MAKERS))
    queue = [source.query]
    for query in queue:
        if not all(one.query or is_generated(one) for one in query.sources):
            return False
        below = [*query.branches, *(one.query for one in query.sources if one.query)]
        queue += [one for one in below if one not in queue]
    return True
