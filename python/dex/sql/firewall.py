"""Deciding whether a user's query may run."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

import sqlglot
from sqlglot import TokenType, exp

from dex.errors import DexError
from dex.sql.carried import carried, values_in, whole_call
from dex.sql.catalog import Catalog
from dex.sql.parsing import parse
from dex.sql.resolve import is_table, resolve
from dex.sql.tree import Origin, Tree, Unknown

MAX_CHARACTERS = 100_000
SMALLEST_GROUP = 10

WRITES = (exp.DML, exp.DDL, exp.Into, exp.Lock, exp.Command)
ROW_FUNCTIONS = re.compile(
    r"(?i)(unnest|generate_series|generate_subscripts|range|regexp_\w+|string_to_table"
    r"|jsonb?_(each|tree|array_elements|object_keys|to_record(set)?|path_query)(_text)?)\("
)
# Files, settings, other connections, SQL in a string, and side effects.
FORBIDDEN = re.compile(
    r"(?i)read_\w+|\w+_scan|glob|sniff_csv|parquet_\w+|getenv|getvariable|current_setting|current_query|set_config"
    r"|query|query_table|\w+_to_xml\w*|ts_stat|ts_rewrite|dblink\w*|lo_\w+|lo(read|write)|pg_(?!typeof)\w+|duckdb_\w+|pragma_\w+"
    r"|json_(execute|serialize)\w+|which_secret|stats|nextval|setval|setseed|write_log|sleep\w*|inet_(client|server)_\w+"
)


def refuse(message: str) -> DexError:
    return DexError("guard", message)


def statements(script: str, dialect: str) -> list[str]:
    """The statements of a script, as they are written."""
    if len(script) > MAX_CHARACTERS:
        raise DexError("request", f"The SQL is longer than {MAX_CHARACTERS:,} characters.")
    try:
        tokens = sqlglot.tokenize(script, dialect)
    except sqlglot.errors.TokenError:
        return [script]
    found, start = [], None
    for token, following in pairwise([*tokens, None]):
        if token and token.token_type != TokenType.SEMICOLON:
            start = token.start if start is None else start
            if not following or following.token_type == TokenType.SEMICOLON:
                found.append(script[start : token.end + 1])
                start = None
    return found


def admit(sql: str, dialect: str, catalog: Catalog, user_functions: Collection[str]) -> Tree:
    """The statement resolved, if it is one SELECT that reads only the catalog's relations."""
    try:
        parsed = parse(sql, dialect)
        if len(parsed) != 1 or not isinstance(parsed[0], exp.Query | exp.Values | exp.Pivot) or parsed[0].find(*WRITES):
            raise refuse("Only a single SELECT that writes and locks nothing may run.")
        for name, following in pairwise(sqlglot.tokenize(sql, dialect)):
            if following.token_type != TokenType.L_PAREN:
                continue
            if FORBIDDEN.fullmatch(name.text):
                raise refuse(f"{name.text}() reads files or settings, or has side effects. Query a table instead.")
            if name.text.lower() in user_functions:
                raise refuse(f"dex cannot see what the function {name.text}() reads. Write its expression out instead.")
        tree = resolve(parsed[0], dialect, catalog)
    except Unknown as unknown:
        raise refuse(f"The query cannot be checked, because {unknown}.") from None
    for table in parsed[0].find_all(exp.Table, exp.Lateral):
        call = table.this
        if (
            not is_table(table)
            and not isinstance(call, exp.Subquery)
            and not (call and ROW_FUNCTIONS.match(tree.text(call)))
        ):
            raise refuse("The query reads from a function that dex does not know. Query a table instead.")
    for relation in sorted(tree.relations - set(catalog.columns)):
        raise refuse(
            f"{relation} is not a table that dex may read. `dex explore inventory` lists them, with their schemas."
        )
    return tree


def guarded_sql(tree: Tree, flags: Mapping[Origin, str]) -> str | None:
    """Refuses a query that would give out a flagged column's values.

    A sum or a mean of one is allowed, but null over a small group. That needs a rewrite, which is returned.
    """
    outputs = [*tree.root.fields, *(source.guess("*") for source in tree.root.open)]
    averages: list[exp.Expr] = []
    if leaked := sorted(carried(tree, outputs, averages) & flags.keys()):
        names = ", ".join(f"{relation}.{column} ({flags[relation, column]})" for relation, column in leaked[:5])
        names += f" and {len(leaked) - 5} more" if len(leaked) > 5 else ""
        column = leaked[0][1]
        starred = tree.dialect == "duckdb" and tree.root.node.is_star
        without = f", with `* exclude ({', '.join(dict.fromkeys(name for _, name in leaked))})`" if starred else ""
        raise refuse(
            f"The result would hold personal data from {names}. Leave it out{without}, or ask about it instead:"
            f" `count(distinct {column})`, `{column} is null`."
        )
    risky = {id(call): call for call in averages if carried(tree, values_in(tree, call)) & flags.keys()}
    statement = tree.root.node.root()
    for call in risky.values():
        whole = whole_call(call)
        value = call.this.expressions[0] if isinstance(call.this, exp.Distinct) else call.this
        count: exp.Expr = exp.Count(this=exp.Distinct(expressions=[value.copy()]))
        if whole is not call:
            count = exp.Filter(this=count, expression=whole.expression.copy())
        guard: exp.Expr = exp.case().when(
            exp.GTE(this=count, expression=exp.Literal.number(SMALLEST_GROUP)), whole.copy()
        )
        whole.replace(exp.alias_(guard, call.key) if isinstance(whole.parent, exp.Select) else guard)
    return tree.text(statement) if risky else None
