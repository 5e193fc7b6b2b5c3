"""Writing a column's name in a warehouse's SQL."""

import re

from sqlglot import Dialect

from dex.warehouses import warehouse_speaking

RESERVED = re.compile(
    r"all|analy[sz]e|and|anti|any|array|as|asc|asof|at|both|by|case|cast|check|collate|column|constraint|create|cross"
    r"|current_\w+|default|desc|describe|distinct|do|else|end|except|false|fetch|for|foreign|from|full|grant|group"
    r"|having|ilike|in|inner|intersect|into|is|join|lambda|lateral|leading|left|like|limit|natural|not|null|offset|on"
    r"|only|or|order|outer|pivot|primary|qualify|references|returning|right|select|semi|show|some|summarize|table|then"
    r"|to|trailing|true|union|unique|unpivot|user|using|when|where|window|with"
)
QUOTES = '"`'


def is_plain(name: str, dialect: str = "") -> bool:
    """Whether the name can be written without quotes. A dialect may reserve more words than the common ones."""
    if not re.fullmatch(r"[a-z_][a-z0-9_]*", name) or RESERVED.fullmatch(name):
        return False
    return name not in Dialect.get_or_raise(dialect).generator_class.RESERVED_KEYWORDS


def sql_name(name: str, dialect: str = "") -> str:
    """A name as a person gave it, quoted if it must be."""
    return name if is_plain(name, dialect) else warehouse_speaking(dialect).quote(name)


def stored_name(name: str, dialect: str) -> str:
    """A name as the catalog spells it. Where bare names are read in capitals, one in lower case needs its quotes."""
    warehouse = warehouse_speaking(dialect)
    if not warehouse.upper_cases_names:
        return sql_name(name, dialect)
    is_bare = name == name.upper() and is_plain(name.lower(), dialect)
    return name.lower() if is_bare else warehouse.quote(name)


def unquoted(name: str) -> str:
    return name.strip(QUOTES)
