"""Limiting the rows of a user's SELECT without losing its order."""

import sqlglot
from sqlglot import exp

from dex.warehouses import warehouse_speaking


def limited(select: str, rows: int, dialect: str) -> str:
    """Most warehouses may drop the ORDER BY of a subquery, so there the limit goes on the statement itself."""
    query = None if warehouse_speaking(dialect).keeps_inner_order else ordered_query(select, dialect)
    if query is None:
        return f"select * from (\n{select}\n) as dex_query limit {rows}"
    own = query.args.get("limit")
    if not own and not query.args.get("offset"):
        return f"{select}\nlimit {rows}"
    count = own and (own.args.get("count") or own.expression)
    if count and count.is_int and count.to_py() <= rows:
        return select
    return query.limit(rows).sql(dialect)


def ordered_query(select: str, dialect: str) -> exp.Query | None:
    try:
        query = sqlglot.parse_one(select, dialect).unnest()
    except sqlglot.errors.SqlglotError:
        return None
    return query if isinstance(query, exp.Query) and query.args.get("order") else None
