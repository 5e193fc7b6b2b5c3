"""Refusing references that may mean something other than the column that they were resolved to."""

import re
from collections.abc import Iterator

from sqlglot import exp

from dex.errors import DexError
from dex.sql.carried import values_in
from dex.sql.tree import Field, Source, Tree, named

# The columns of PostgreSQL's row functions, where no alias names them.
ROW_FUNCTION_COLUMNS = ("key", "value", "ordinality")
# In a select list, each of these may stand for several columns, where lineage counts one.
WIDENING_CALLS = {
    "duckdb": ("unnest",),
    "clickhouse": ("untuple",),
    "spark": ("explode", "posexplode", "inline", "stack", "json_tuple"),
    "databricks": ("explode", "posexplode", "inline", "stack", "json_tuple"),
}
# Here a quoted name may be a pattern, as `e.*` is, or a part of a column, as `book.keys` is.
DIALECTS_WITH_QUOTED_PATHS = ("spark", "databricks", "clickhouse")


def check_references(statement: exp.Expr, tree: Tree) -> None:
    for alias in shadowing_aliases(tree):
        if any(id(column) not in tree.bindings for column in alias.find_all(exp.Column)):
            raise DexError("guard", f"The alias {alias.alias} hides a column of that name. Choose another name.")
    for node in statement.walk():
        if is_unresolved(node, tree):
            raise DexError("guard", f"dex cannot tell which column {tree.text(node)} is. Write the column's name.")
        if tree.dialect == "snowflake" and is_sequence(node):
            raise DexError("guard", f"{tree.text(node)} advances a sequence, and a query may change nothing.")
        if tree.dialect == "postgres" and may_be_a_call(node, tree):
            raise DexError(
                "guard",
                f"PostgreSQL may read {tree.text(node)} as a call of {node.name}(). Name the columns in an alias,"
                f" or read a member with `to_jsonb(…) ->> '{node.name}'`.",
            )


def is_unresolved(node: exp.Expr, tree: Tree) -> bool:
    found = tree.bindings.get(id(node), [])
    if isinstance(node, exp.PositionalColumn | exp.Columns):
        return not found
    if isinstance(node, exp.Column) and tree.dialect in DIALECTS_WITH_QUOTED_PATHS and not node.is_star:
        is_plain_name = re.fullmatch(r"[\w ]+", node.name)
        return not is_plain_name and any(is_unlisted_function(one.source) for one in found)
    return False


def is_unlisted_function(source: Source | None) -> bool:
    """Whether it is a function in FROM, of which any name is taken to be a column."""
    return source is not None and source.open and not source.relation and not source.query


def shown_by_shifts(tree: Tree) -> Iterator[Field]:
    """What a call that gives several columns may move to another position, or put under another column's name."""
    calls = WIDENING_CALLS.get(tree.dialect)
    if not calls:
        return
    statement = tree.root.node.root()
    renames_columns = any(alias.columns for alias in statement.find_all(exp.TableAlias))
    uses_positions = renames_columns or bool(statement.find(exp.PositionalColumn, exp.SetOperation))
    for query in tree.root.walk():
        if query is tree.root or len(query.fields) == 1:
            continue
        for one in query.fields:
            if not isinstance(one.expression, exp.Func) or not tree.text(one.expression).lower().startswith(calls):
                continue
            if uses_positions:
                yield from query.fields
            elif not isinstance(one.item, exp.Alias):
                yield one


def shown_by_aliases(tree: Tree) -> Iterator[Field]:
    """What ClickHouse may give out under a name that lineage took for something else."""
    for alias in shadowing_aliases(tree):
        yield from values_in(tree, alias.this)
    for query in tree.root.walk():
        columns = [one for source in query.sources for one in source.fields]
        for join in query.node.args.get("joins") or []:
            # Lineage reads only the first array of `array join a as x, b as y`.
            for array in join.expressions:
                if array.find(exp.Query, exp.Star, exp.Columns):
                    raise DexError("guard", "dex cannot check a subquery or a star in a list of ARRAY JOINs.")
                for column in array.find_all(exp.Column):
                    yield from named(columns, column.name) or columns


def shadowing_aliases(tree: Tree) -> Iterator[exp.Alias]:
    """On ClickHouse an alias, wherever it stands, wins over the column of its name. Lineage took the column."""
    if tree.dialect != "clickhouse":
        return
    for query in tree.root.walk():
        columns = [one for source in query.sources if source.relation or source.query for one in source.fields]
        selected = [column for item in query.node.expressions for column in item.find_all(exp.Column)]
        for alias in query.node.find_all(exp.Alias):
            if alias.parent_select is not query.node or not named(columns, alias.alias):
                continue
            own = {id(node) for node in alias.walk()}
            if any(column.name == alias.alias and id(column) not in own for column in selected):
                yield alias


def is_sequence(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and bool(node.table) and node.name.lower() == "nextval"


def may_be_a_call(node: exp.Expr, tree: Tree) -> bool:
    """On PostgreSQL `x.f` is `f(x)`, unless `x` has a member of that name."""
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        if node.find_ancestor(exp.DataType):
            return False
        return node.name.lower() not in ROW_FUNCTION_COLUMNS and not named(tree.reads(node.this), node.name)
    if not isinstance(node, exp.Column) or not node.table or node.is_star or id(node) not in tree.bindings:
        return False
    columns = named(tree.bindings[id(node)], node.name)
    if not columns:
        return True
    source = columns[0].source
    if source is None or isinstance(source.node, exp.Values):
        return False
    return is_unlisted_function(source) and node.name.lower() not in (*ROW_FUNCTION_COLUMNS, node.table.lower())
