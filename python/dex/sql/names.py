"""Writing a column's name in SQL."""

import re

RESERVED = re.compile(
    r"all|analy[sz]e|and|anti|any|array|as|asc|asof|at|both|by|case|cast|check|collate|column|constraint|create|cross"
    r"|current_\w+|default|desc|describe|distinct|do|else|end|except|false|fetch|for|foreign|from|full|grant|group"
    r"|having|ilike|in|inner|intersect|into|is|join|lambda|lateral|leading|left|like|limit|natural|not|null|offset|on"
    r"|only|or|order|outer|pivot|primary|qualify|references|returning|right|select|semi|show|some|summarize|table|then"
    r"|to|trailing|true|union|unique|unpivot|user|using|when|where|window|with"
)


def is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z_][a-z0-9_]*", name)) and not RESERVED.fullmatch(name)


def sql_name(name: str) -> str:
    return name if is_plain(name) else '"' + name.replace('"', '""') + '"'
