"""Telling what a statement from a user's Jinja would do. What is not known to be a read counts as a write."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token

from dex.warehouses import warehouse_named

QUERY_WORDS = {"select", "with", "values", "from", "table", "pivot", "unpivot", "summarize", "("}
LOOKUP_WORDS = {"show", "describe", "desc", "exists"}
TRANSACTION = re.compile(r"(?i)(begin|start|commit|rollback|end|abort)( (transaction|work))?")
EXPLAIN_OPTIONS = re.compile(r"(?is).*?\bexplain\s*(\(.*?\)|(\s*\b(analy[sz]e|verbose)\b)*)")
ROW_WRITING_WORDS = {"insert", "update", "delete", "merge", "truncate", "copy"}
# These change neither a relation's rows nor its columns.
UPKEEP_WORDS = {"grant", "revoke", "analyze", "vacuum", "comment", "optimize", "lock"}
WRITING_WORD = re.compile(r"(?i)\b(insert|update|delete|merge|into|create|call|procedure|execute|copy|refresh)\b")
READING_PRAGMA = re.compile(r"(?is)pragma\s+(table_info|show\w*|database_list|database_size|version)\b.*")
CATALOG_TABLE = re.compile(
    r"(?i)(.*\.)?(information_schema|pg_catalog)\..*|system\.(tables|columns|databases)"
    r"|(pg_(class|namespace|attribute|tables|views|matviews|indexes|type|proc)|svv_\w+)"
)
CATALOG_FUNCTION = re.compile(r"(?i)format_type|to_reg\w+|pg_get_\w+|current_\w+|version|now|\w+_description")
QUOTED = (TokenType.IDENTIFIER, TokenType.STRING, TokenType.HEREDOC_STRING, TokenType.RAW_STRING)


class Effect(Enum):
    TRANSACTION = auto()
    LOOKUP = auto()
    SCAN = auto()
    WRITE = auto()


@dataclass(frozen=True)
class Statement:
    """`verb` is its first word, in lower case."""

    sql: str
    verb: str
    effect: Effect


class StatementReader:
    def __init__(self, connector: str, side_effects: str) -> None:
        warehouse = warehouse_named(connector)
        self._chain = warehouse.statement_chain
        self._dialect = Dialect.get_or_raise(warehouse.dialect)
        self._side_effects = re.compile(side_effects, re.IGNORECASE)

    def split(self, script: str) -> list[Statement]:
        try:
            tokens = self._dialect.tokenize(script)
        except SqlglotError:
            return [Statement(script, "unreadable SQL", Effect.WRITE)]
        statements, start = [], 0
        pending: list[Token] = []
        for token in tokens:
            if token.token_type != TokenType.SEMICOLON:
                pending.append(token)
                continue
            if pending:
                statements.append(self._statement(script[start : token.start], pending))
            start, pending = token.end + 1, []
        if pending:
            statements.append(self._statement(script[start:], pending))
        return statements

    def written_names(self, statement: Statement) -> set[str]:
        """The bare names of the relations that a write changes, as far as its text tells."""
        if statement.verb in UPKEEP_WORDS or not (tree := self._parse(statement.sql)):
            return set()
        names = set()
        for write in tree.find_all(exp.DML, exp.Create, exp.Drop, exp.Alter, exp.TruncateTable, exp.Into):
            # If it is there already, `create ... if not exists` changes nothing. If not, reading it fails.
            if isinstance(write, exp.Create) and (write.args.get("exists") or write.kind == "INDEX"):
                continue
            target = write.this if isinstance(write.this, exp.Expr) else write
            names |= {table.name.lower() for table in target.find_all(exp.Table) if table.name}
        return names

    def _statement(self, sql: str, tokens: list[Token]) -> Statement:
        verb = next(iter(tokens[0].text.lower().split()), "")
        return Statement(sql, verb, self._effect(sql, verb, tokens))

    def _effect(self, sql: str, verb: str, tokens: list[Token]) -> Effect:
        words = " ".join(one.text for one in tokens)
        if TRANSACTION.fullmatch(words):
            return Effect.TRANSACTION
        if self._has_side_effect(tokens) or self._pipes_into_a_write(sql):
            return Effect.WRITE
        if verb in LOOKUP_WORDS or READING_PRAGMA.fullmatch(words):
            return Effect.LOOKUP
        if verb == "explain":
            return self._effect_of_explain(sql)
        return self._effect_of_query(sql, tokens) if verb in QUERY_WORDS else Effect.WRITE

    def _effect_of_explain(self, sql: str) -> Effect:
        """With `analyze`, the engine runs the statement that it explains."""
        if not re.search(r"(?i)\banaly[sz]e\b", sql):
            return Effect.LOOKUP
        explained = self.split(EXPLAIN_OPTIONS.sub("", sql, count=1))
        return Effect.SCAN if [one.effect for one in explained] in ([Effect.SCAN], [Effect.LOOKUP]) else Effect.WRITE

    def _effect_of_query(self, sql: str, tokens: list[Token]) -> Effect:
        tree = self._parse(sql)
        if not isinstance(tree, exp.Query):
            words = " ".join(one.text for one in tokens if one.token_type not in QUOTED)
            return Effect.WRITE if WRITING_WORD.search(words) else Effect.SCAN
        if tree.find(exp.DML, exp.DDL, exp.Into, exp.Lock, exp.Command):
            return Effect.WRITE
        return Effect.SCAN if reads_rows(tree) else Effect.LOOKUP

    def _has_side_effect(self, tokens: list[Token]) -> bool:
        for token, following in pairwise(tokens):
            if following.token_type == TokenType.L_PAREN and self._side_effects.fullmatch(token.text):
                return True
            # Snowflake's `sequence.nextval` has no brackets.
            if token.token_type == TokenType.DOT and following.text.lower() == "nextval":
                return True
        return False

    def _pipes_into_a_write(self, sql: str) -> bool:
        if not self._chain or self._chain not in sql:
            return False
        chained = [one for part in sql.split(self._chain)[1:] for one in self.split(part)]
        return any(one.effect is Effect.WRITE for one in chained)

    def _parse(self, sql: str) -> exp.Expr | None:
        try:
            return next((one for one in self._dialect.parse(sql) if one), None)
        except (SqlglotError, RecursionError):
            return None


def reads_rows(query: exp.Query) -> bool:
    """False for a query of the catalog or of constants, and for one that asks only for its columns."""
    limit = query.args.get("limit")
    if isinstance(limit, exp.Limit) and limit.expression == exp.Literal.number(0):
        return False
    if any(not CATALOG_FUNCTION.fullmatch(call.name) for call in query.find_all(exp.Anonymous)):
        return True
    own_names = {cte.alias for cte in query.find_all(exp.CTE)}
    # A CTE may be named after the table that it reads.
    shadowing = {
        cte.alias for cte in query.find_all(exp.CTE) if any(one.name == cte.alias for one in cte.find_all(exp.Table))
    }
    tables = [".".join(part.name for part in table.parts) for table in query.find_all(exp.Table)]
    return any(name not in own_names - shadowing and not CATALOG_TABLE.fullmatch(name) for name in tables)


def mentions(sql: str, names: set[str]) -> bool:
    return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", sql) for name in names)
