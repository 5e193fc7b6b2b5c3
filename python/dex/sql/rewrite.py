"""Making a query read other rows than its tables hold."""

from collections.abc import Mapping

from sqlglot import exp

from dex.sql.catalog import Catalog
from dex.sql.parsing import parse
from dex.sql.resolve import is_table
from dex.sql.tree import Unknown


def only_statement(sql: str, dialect: str) -> exp.Expr:
    statements = parse(sql, dialect)
    if len(statements) != 1:
        raise Unknown("it is not a single statement")
    return statements[0]


def reading_instead(sql: str, dialect: str, selects: Mapping[str, str]) -> str:
    """`sql` with each relation in `selects`, by catalog key, replaced by that SELECT."""
    if not selects:
        return sql
    statement, keys = only_statement(sql, dialect), Catalog()
    for table in [
        table for table in statement.find_all(exp.Table) if is_table(table) and keys.key_of(table) in selects
    ]:
        alias = table.args.get("alias") or exp.TableAlias(this=table.this)
        table.replace(exp.Subquery(this=exp.Var(this=f"\n{selects[keys.key_of(table)]}\n"), alias=alias))
    return statement.sql(dialect, comments=False)
