"""A node's SQL as a build would run it, reading the review's tables, with the clock held still."""

import difflib
import re

from sqlglot import Dialect, TokenType
from sqlglot.errors import SqlglotError

from dex.commands.review.scratch import Scratch
from dex.commands.review.sides import Compiled, Failure, Side, Table
from dex.dbt_bridge.compiler import NotCompiled
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.statements import ROW_WRITING_WORDS, WRITING_WORD, Effect, StatementReader
from dex.sql.clocks import clock_calls, with_clocks
from dex.sql.headers import apply_header
from dex.sql.tree import Unknown

HOOKS = ("pre-hook", "post-hook")
CHANGES_COLUMNS = re.compile(r"(?is)\b(add|drop|rename|alter)\s+column\b|\bcreate\s+or\s+replace\s+(table|view)\b")
CASE_MATTERS = (TokenType.STRING, TokenType.IDENTIFIER, TokenType.VAR, TokenType.RAW_STRING, TokenType.HEREDOC_STRING)


class Compiling:
    def __init__(self, session: Session, scratch: Scratch) -> None:
        self._scratch = scratch
        self._dialect = session.warehouse.dialect
        self._reader = StatementReader(session.connector, session.compile_rules["side_effects"])
        self._may_write = re.compile(f"(?i);|{WRITING_WORD.pattern[4:]}|{session.compile_rules['side_effects']}")
        self._clocks: dict[str, str] = {}
        self._compiled: dict[tuple[str, ...], Compiled | Failure] = {}

    def compile(self, side: Side, id: str) -> Compiled | Failure:
        """Of a model or a data test. A parent that has no scratch table is named as it really is."""
        outcomes = [side.outcomes.get(parent) for parent in side.parents(id)]
        key = (side.name, id, *(one.sql for one in outcomes if isinstance(one, Table)))
        if key not in self._compiled:
            self._compiled[key] = self._compile(side, id)
        return self._compiled[key]

    def _compile(self, side: Side, id: str) -> Compiled | Failure:
        node = side.manifest.nodes[id]
        with side.reading_scratch(side.parents(id)):
            sql = side.compiler.compile_whole(node)
        if isinstance(sql, NotCompiled):
            return self._not_compiled(id, sql)
        try:
            headed = apply_header(node.config.get("sql_header") or "", sql, self._dialect)
        except Unknown as unknown:
            return Failure("unknown", f"Its sql_header cannot be applied, because {unknown}.", id)
        sql = self._scratch.with_real_names_in_strings(headed.sql)
        return Compiled(self._scratch.fully_named(sql), self._scratch.with_real_names(sql), headed.statements)

    def runnable(self, side: Side, id: str) -> Compiled | Failure:
        compiled = self.compile(side, id)
        if isinstance(compiled, Failure):
            return compiled
        if self._writes(compiled.sql):
            return Failure("unknown", "Its SQL does more than read, and a review writes nothing.", id)
        return compiled._replace(sql=self.at_one_moment(side, compiled.sql))

    def at_one_moment(self, side: Side, sql: str) -> str:
        """Each call of the clock gives what it gave the first time, on either side."""
        calls = clock_calls(sql, self._dialect)
        if fresh := sorted(calls - self._clocks.keys()):
            self._clocks |= zip(fresh, self._scratch.literals(side, fresh), strict=True)
        return with_clocks(sql, self._dialect, self._clocks) if calls else sql

    def mean_the_same(self, one: Compiled, other: Compiled) -> bool:
        """Whether they differ in nothing but layout, comments and the case of keywords."""
        if one.header != other.header:
            return False
        return one.shown == other.shown or self._words(one.shown) == self._words(other.shown)

    def incremental_logic(self, side: Side, id: str) -> object:
        """What a model's later runs do that its first does not. It is None for a model that is built whole."""
        node = side.nodes[id]
        if node.config.materialized != "incremental":
            return None
        side.enter()
        whole, increment = (side.compiler.render(node, is_incremental=one) for one in (False, True))
        if isinstance(whole, NotCompiled) or isinstance(increment, NotCompiled):
            return node.raw_code.partition("is_incremental")[2].split()
        first, later = self._words(whole), self._words(increment)
        edits = difflib.SequenceMatcher(a=first, b=later, autojunk=False).get_opcodes() if first != later else []
        return [(first[a:b], later[c:d]) for kind, a, b, c, d in edits if kind != "equal"]

    def has_rewriting_hook(self, side: Side, id: str) -> bool:
        """Whether a hook changes the rows or the columns of the node's own table."""
        node = side.nodes[id]
        settings = node.config.to_dict()
        side.enter()
        for hook in (hook for key in HOOKS for hook in settings.get(key) or []):
            sql = side.compiler.render(node, hook["sql"]) if "{" in hook["sql"] else hook["sql"]
            if isinstance(sql, NotCompiled):
                continue
            for statement in self._reader.split(sql):
                rewrites = statement.verb in ROW_WRITING_WORDS or CHANGES_COLUMNS.search(statement.sql)
                if rewrites and node.identifier.lower() in self._reader.written_names(statement):
                    return True
        return False

    def _not_compiled(self, id: str, failure: NotCompiled) -> Failure:
        message = self._scratch.with_real_names(failure.message)
        if failure.in_project:
            return Failure("fails", message, id)
        return Failure("unknown", f"dex could not compile it: {message}", id, failure.unfinished)

    def _writes(self, sql: str) -> bool:
        if not self._may_write.search(sql):
            return False
        statements = self._reader.split(sql)
        return len(statements) > 1 or any(one.effect is Effect.WRITE for one in statements)

    def _words(self, sql: str) -> list[str]:
        try:
            tokens = Dialect.get_or_raise(self._dialect).tokenize(sql)
        except SqlglotError:
            return [sql]
        return [sql[one.start : one.end + 1] if one.token_type in CASE_MATTERS else one.text.lower() for one in tokens]
