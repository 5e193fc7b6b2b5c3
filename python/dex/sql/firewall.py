"""Deciding whether a user's query may run."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import sqlglot
from sqlglot import TokenType, exp

from dex.errors import DexError
from dex.sql.calls import check_calls, check_row_functions
from dex.sql.carried import carried, values_in, whole_call
from dex.sql.catalog import Catalog
from dex.sql.parsing import parse
from dex.sql.pivots import bind_pivot_subqueries, shown_by_pivots
from dex.sql.references import check_references, shown_by_aliases, shown_by_shifts
from dex.sql.resolve import is_table, resolve
from dex.sql.syntax import check_syntax
from dex.sql.tree import Origin, Tree, Unknown

MAX_CHARACTERS = 100_000
SMALLEST_GROUP = 10

WRITES = (exp.DML, exp.DDL, exp.Into, exp.Lock, exp.Command)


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
    """The statement resolved, if it is one SELECT, made of what is known to be safe, over the catalog's relations."""
    try:
        statement = only_select(sql, dialect)
        check_calls(sql, statement, dialect, user_functions)
        check_syntax(sql, statement, dialect)
        check_row_functions(sql, statement, dialect)
        tree = resolve(statement, dialect, catalog)
        bind_pivot_subqueries(statement, tree, catalog)
    except Unknown as unknown:
        raise refuse(f"The query cannot be checked, because {unknown}.") from None
    tree.relations |= named_relations(statement, catalog)
    for relation in sorted(tree.relations - set(catalog.columns)):
        raise refuse(
            f"{relation} is not a table that dex may read. `dex explore inventory` lists them, with their schemas."
        )
    check_references(statement, tree)
    return tree


def only_select(sql: str, dialect: str) -> exp.Expr:
    parsed = parse(sql, dialect)
    if len(parsed) != 1 or not isinstance(parsed[0], exp.Query | exp.Values | exp.Pivot) or parsed[0].find(*WRITES):
        raise refuse("Only a single SELECT that writes and locks nothing may run.")
    return parsed[0]


def named_relations(statement: exp.Expr, catalog: Catalog) -> set[str]:
    """Also those in clauses that lineage passes over, such as `limit (select …)`."""
    ctes = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    tables = [table for table in statement.find_all(exp.Table) if is_table(table) and not table.find_ancestor(exp.Hint)]
    return {catalog.key_of(table) for table in tables if table.db or table.name.lower() not in ctes}


def guarded_sql(tree: Tree, flags: Mapping[Origin, str]) -> str | None:
    """Refuses a query that would give out a flagged column's values.

    A sum or a mean of one is allowed, but null over a small group. That needs a rewrite, which is returned.
    """
    outputs = [*tree.root.fields, *(source.guess("*") for source in tree.root.open)]
    averages: list[exp.Expr] = []
    indirect = [*shown_by_pivots(tree), *shown_by_aliases(tree), *shown_by_shifts(tree)]
    shown = carried(tree, outputs, averages) | carried(tree, indirect)
    if leaked := sorted(shown & flags.keys()):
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
