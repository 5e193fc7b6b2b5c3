"""Admitting only calls of built-in functions that compute from their arguments alone.

A call is judged by its name as written, since that is what the warehouse runs. sqlglot's node says less: it gives one
node to several names, some of which this warehouse leaves free for users, and it has nodes for unsafe functions too.

Each warehouse adds its `safe_functions` to the common ones. Each word is a regular expression, in lower case.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.tokenizer_core import Token

from dex.errors import DexError
from dex.warehouses import warehouse_speaking

COMMON_FUNCTIONS = r"""
# Built in on every warehouse, or so nearly that nobody's own function has the name.
count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp any_value
array_agg grouping percentile_cont percentile_disc
row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
cast coalesce nullif greatest least array
abs ceil ceiling floor round trunc sign mod pow power sqrt cbrt exp ln log log10 pi degrees radians
sin cos tan cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh
lower upper length char_length character_length octet_length concat substr substring trim ltrim rtrim lpad rpad
left right replace reverse repeat translate position ascii chr md5 regexp_replace
date time timestamp extract date_trunc current_date current_time current_timestamp localtime localtimestamp
current_user session_user current_schema current_database current_catalog
"""

# Words that stand before a bracket without being a call.
KEYWORDS = re.compile(
    r"select|distinct|all|top|from|join|lateral|on|using|match_condition|where|prewhere|having|qualify|limit|offset"
    r"|first|next|as|materialized|key|values|table|union|intersect|except|minus|by|name|exclude|replace|rename"
    r"|and|or|xor|not|in|is|between|symmetric|exists|any|some|i?like|rlike|regexp|glob|escape|overlaps|div|variadic"
    r"|case|when|then|else|over|filter|group|rows?|range|groups|cube|rollup|(un)?pivot|nulls|for|with|prior"
    r"|interval|zone|both|leading|trailing|placing|value|to|step|interpolate"
    r"|(table)?sample|percent|bernoulli|system|block|reservoir|repeatable|seed"
)
NOT_NAMES = (TokenType.STRING, TokenType.NUMBER, TokenType.HINT)
CLICKHOUSE_COMBINATORS = re.compile(r"(if|array|map|foreach|distinct|ornull|ordefault|state|merge|argmin|argmax)$")

# In FROM a name may mean another function: DuckDB's `histogram` there reads any table that it is told to.
ROW_FUNCTIONS = re.compile(
    r"unnest|generate_series|generate_subscripts|range|sequence|numbers|zeros|generator|regexp_\w+|string_to_table"
    r"|flatten|(strtok_)?split_to_table|(explode|posexplode|inline|variant_explode)(_outer)?|stack|json_tuple"
    r"|jsonb?_(each|tree|array_elements|object_keys|(to|populate)_record(set)?|path_query)(_text)?"
)


@dataclass(frozen=True)
class Call:
    """`qualifier` is what stands before the name, with its dot: `crm.` in `crm.first_email()`."""

    name: str
    qualifier: str
    quoted: bool

    def __str__(self) -> str:
        return f"{self.qualifier}{self.name}()"


def check_calls(sql: str, statement: exp.Expr, dialect: str, user_functions: Collection[str]) -> None:
    for call in calls_in(sql, statement, dialect):
        if call.name.lower() in user_functions:
            raise DexError("guard", f"dex cannot see what the function {call} reads. Write its expression out instead.")
        if call.name.lower() == "identifier":
            raise DexError("guard", f"dex does not follow a name that is given to {call}. Write the name itself.")
        if not is_safe(call, dialect):
            raise DexError(
                "guard",
                f"{call} is not a built-in that dex knows to be safe, so it may be one that reads files or settings,"
                " or has side effects. Query a table, or write the expression out instead.",
            )


def check_row_functions(sql: str, statement: exp.Expr, dialect: str) -> None:
    for source in statement.find_all(exp.Table, exp.Lateral, exp.TableFromRows):
        call = source.this
        names_a_table = isinstance(source, exp.Table) and isinstance(call, exp.Identifier)
        if names_a_table or isinstance(call, exp.Subquery | exp.TableFromRows):
            continue
        if not isinstance(call, exp.Func):
            raise DexError("guard", f"The query reads from {source.sql(dialect)}, which is not a table's name.")
        name = written_name(call, sql, dialect)
        # PostgreSQL has one set of functions, wherever they stand.
        if dialect != "postgres" and not ROW_FUNCTIONS.fullmatch(name.lower()):
            raise DexError("guard", f"dex does not know which rows {name}() reads. Query a table instead.")


def written_name(call: exp.Func, sql: str, dialect: str) -> str:
    if "start" in call.meta:
        return sql[call.meta["start"] : call.meta["end"] + 1]
    return call.sql(dialect, comments=False).partition("(")[0]


def calls_in(sql: str, statement: exp.Expr, dialect: str) -> Iterator[Call]:
    """Every word before a bracket, unless it is known to be a keyword, a type or an alias with its column names."""
    tokens = sqlglot.tokenize(sql, dialect)
    types = sqlglot.Dialect.get_or_raise(dialect).parser_class.TYPE_TOKENS
    alias_starts = {alias.this.meta.get("start") for alias in statement.find_all(exp.TableAlias) if alias.this}
    call_starts = {call.meta.get("start") for call in statement.find_all(exp.Func)}
    for index, token in enumerate(tokens[:-1]):
        if tokens[index + 1].token_type != TokenType.L_PAREN or token.start in alias_starts:
            continue
        quoted = token.token_type == TokenType.IDENTIFIER
        call = Call(token.text, qualifier_of(tokens, index), quoted)
        is_syntax = token.token_type in types or is_keyword_or_symbol(token)
        if quoted or call.qualifier or token.start in call_starts or not is_syntax:
            yield call


def is_keyword_or_symbol(token: Token) -> bool:
    # A token of several words, such as GROUP BY, is never a name.
    is_one_word = re.fullmatch(r"\S*\w\S*", token.text) and token.token_type not in NOT_NAMES
    return not is_one_word or bool(KEYWORDS.fullmatch(token.text.lower()))


def qualifier_of(tokens: list[Token], index: int) -> str:
    qualifier = ""
    while index >= 2 and tokens[index - 1].token_type == TokenType.DOT:
        index -= 2
        qualifier = f"{tokens[index].text}.{qualifier}"
    return qualifier


def is_safe(call: Call, dialect: str) -> bool:
    if call.quoted and warehouse_speaking(dialect).upper_cases_names and not call.name.isupper():
        # Its built-ins are in capitals, so "lower" is a user's.
        return False
    name = builtin_name(call, dialect)
    while not safe_names(dialect).fullmatch(name):
        if dialect != "clickhouse" or not CLICKHOUSE_COMBINATORS.search(name):
            return False
        name = CLICKHOUSE_COMBINATORS.sub("", name)
    return True


def builtin_name(call: Call, dialect: str) -> str:
    """The name to look up. It keeps any qualifier that could be a user's schema."""
    if dialect == "duckdb":
        # `name.upper()` is a chained call. A user's macro is known by its name, whatever its schema.
        return call.name.lower()
    builtin_prefix = warehouse_speaking(dialect).builtin_prefix
    return (call.qualifier + call.name).lower().removeprefix(builtin_prefix)


@cache
def safe_names(dialect: str) -> re.Pattern[str]:
    """A dialect with no list of its own has only the common names."""
    text = COMMON_FUNCTIONS + warehouse_speaking(dialect).safe_functions
    return re.compile("|".join(re.sub(r"#.*", "", text).split()))
