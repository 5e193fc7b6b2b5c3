"""Making a query read other rows than its tables hold."""

import re
from collections.abc import Mapping

from sqlglot import exp

from dex.sql.catalog import Catalog
from dex.sql.parsing import only_statement
from dex.sql.resolve import is_table

PLACEHOLDER = "dex_select_in_place_"


def reading_instead(sql: str, dialect: str, selects: Mapping[str, str]) -> str:
    """`sql` with each relation in `selects`, by catalog key, replaced by that SELECT."""
    if not selects:
        return sql
    statement, keys = only_statement(sql, dialect), Catalog()
    tables = [table for table in statement.find_all(exp.Table) if is_table(table) and keys.key_of(table) in selects]
    replacements = [selects[keys.key_of(table)] for table in tables]
    # The SELECTs go in as text, after sqlglot has written the rest: some of its dialects look inside a subquery.
    for number, table in enumerate(tables):
        alias = table.args.get("alias") or exp.TableAlias(this=table.this)
        table.replace(exp.Table(this=exp.to_identifier(f"{PLACEHOLDER}{number}"), alias=alias))
    written = statement.sql(dialect, comments=False)
    return re.sub(rf"\b{PLACEHOLDER}(\d+)\b", lambda found: f"(\n{replacements[int(found[1])]}\n)", written)
