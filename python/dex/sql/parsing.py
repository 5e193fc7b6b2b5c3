"""SQL text as sqlglot's trees."""

import re
import sys
from itertools import accumulate

import sqlglot
from sqlglot import exp

from dex.sql.select_lists import masked
from dex.sql.tree import Unknown

DEEPEST = 100
# The parser takes some thirty calls for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST * 50))


def parse(sql: str, dialect: str) -> list[exp.Expr]:
    brackets = re.findall(r"[()]", masked(sql)) if sql.count("(") > DEEPEST else []
    if any(depth > DEEPEST for depth in accumulate(1 if one == "(" else -1 for one in brackets)):
        raise Unknown(f"its brackets are nested more than {DEEPEST} deep")
    try:
        return [one for one in sqlglot.parse(sql, read=dialect) if one and not isinstance(one, exp.Semicolon)]
    except sqlglot.errors.ParseError as error:
        place = f" near line {error.errors[0]['line']}" if error.errors else ""
        raise Unknown(f"sqlglot cannot parse its SQL{place}") from None
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise Unknown("sqlglot cannot parse its SQL") from None


def only_statement(sql: str, dialect: str) -> exp.Expr:
    statements = parse(sql, dialect)
    if len(statements) != 1:
        raise Unknown("it is not a single statement")
    return statements[0]


def one_expression(text: str, dialect: str) -> exp.Expr | None:
    """None unless the text is a single value, with no alias, subquery or Jinja."""
    try:
        parsed = [] if re.search(r"\{[{%#]", re.sub("'[^']*'", "", text)) else parse(text, dialect)
    except Unknown:
        return None
    is_value = len(parsed) == 1 and isinstance(parsed[0], exp.Condition | exp.Interval | exp.Filter | exp.WithinGroup)
    return parsed[0] if is_value and not parsed[0].find(exp.Query) and ";" not in masked(text) else None
