"""Admitting only syntax whose effect on the result dex can follow."""

from sqlglot import exp

from dex.errors import DexError

QUERY_PARTS = (
    *(exp.Select, exp.SetOperation, exp.Subquery, exp.With, exp.CTE, exp.Values, exp.From, exp.Join, exp.Lateral),
    *(exp.Table, exp.TableAlias, exp.TableFromRows, exp.TableSample, exp.Final, exp.Hint, exp.JoinHint),
    *(exp.Where, exp.PreWhere, exp.Having, exp.Qualify, exp.Connect, exp.Prior, exp.Distinct),
    *(exp.Group, exp.Cube, exp.Rollup, exp.GroupingSets),
    *(exp.Order, exp.Ordered, exp.WithFill, exp.Limit, exp.LimitOptions, exp.Offset, exp.Fetch),
    *(exp.Cluster, exp.Distribute, exp.Sort),
    *(exp.Pivot, exp.PivotAlias, exp.PivotAny, exp.UnpivotColumns),
)
NAMES = (
    *(exp.Identifier, exp.Column, exp.Pseudocolumn, exp.TableColumn, exp.PositionalColumn, exp.Star, exp.Var),
    *(exp.Alias, exp.Aliases, exp.ColumnDef),
)
CONSTANTS = (
    *(exp.Literal, exp.Null, exp.Boolean, exp.Interval, exp.IntervalSpan, exp.DataType, exp.DataTypeParam),
    *(exp.BitString, exp.ByteString, exp.HexString, exp.RawString, exp.UnicodeString, exp.National, exp.Heredoc),
    *(exp.ObjectIdentifier, exp.SkipJSONColumn, exp.ColumnConstraint, exp.NotNullColumnConstraint),
)
OPERATORS = (
    *(exp.Binary, exp.Unary, exp.Predicate, exp.Bracket, exp.Slice, exp.Tuple, exp.Lambda, exp.Comprehension),
    *(exp.AtTimeZone, exp.FromTimeZone, exp.AtIndex),
)
# Functions are judged by name, in `calls`.
CALL_PARTS = (
    *(exp.Func, exp.Window, exp.WindowSpec, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls),
    *(exp.HavingMax, exp.OverflowTruncateBehavior, exp.Variadic, exp.OnCondition, exp.FormatJson),
    *(exp.JSON, exp.JSONPath, exp.JSONPathPart, exp.JSONKeyValue, exp.JSONValue, exp.JSONExtractQuote),
    exp.NestedJSONSelect,
)
ADMITTED = (*QUERY_PARTS, *NAMES, *CONSTANTS, *OPERATORS, *CALL_PARTS)
# Of an admitted kind, but each runs something that is not written as a call: a sequence, or a user's operator.
HIDDEN_CALLS = (exp.NextValueFor, exp.Operator, exp.DynamicIdentifier)
# ClickHouse's others can lift a cap. MetricFlow ends every query with the first.
SAFE_SETTINGS = ("join_use_nulls", "aggregate_functions_null_for_empty", "join_algorithm", "final")

LONGEST_QUOTE = 60


def check_syntax(sql: str, statement: exp.Expr, dialect: str) -> None:
    if dialect in ("spark", "databricks") and "${" in sql:
        raise DexError("guard", "Spark replaces ${…} with a setting, even inside a string. Write the value itself.")
    for node in statement.walk():
        if isinstance(node, exp.Parameter | exp.Placeholder):
            raise DexError(
                "guard",
                f"dex cannot tell what {quote(node, dialect)} stands for. Write the column's name, or the value.",
            )
        if not isinstance(node, ADMITTED) or isinstance(node, HIDDEN_CALLS) or is_misread(node):
            raise DexError("guard", f"dex cannot check `{quote(node, dialect)}`. Write the query without it.")
        if isinstance(node, exp.Query):
            check_clauses(node, dialect)


def is_misread(node: exp.Expr) -> bool:
    """Whether lineage would take it to read other columns than it does."""
    if isinstance(node, exp.Columns):
        # Python's regular expressions have no classes such as [[:alpha:]].
        return "[:" in node.name
    return isinstance(node, exp.WithFill) and bool(node.find(exp.Query))


def check_clauses(query: exp.Query, dialect: str) -> None:
    """SETTINGS and FORMAT, which have no node of their own."""
    if query.args.get("format"):
        raise DexError("guard", "dex cannot check a FORMAT clause. Write the query without it.")
    for setting in query.args.get("settings") or []:
        if not isinstance(setting, exp.EQ) or setting.this.name not in SAFE_SETTINGS:
            raise DexError("guard", f"dex cannot check the setting `{quote(setting, dialect)}`. Leave it out.")


def quote(node: exp.Expr, dialect: str) -> str:
    text = node.sql(dialect, comments=False).strip() or node.key.upper()
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
