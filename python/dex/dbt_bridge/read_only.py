"""Rendering a user's Jinja so that it cannot write.

Jinja reaches the warehouse through the adapter. Its writing methods and statements are skipped, and each read is sent
alone, in a read-only transaction where the engine has one. `dex.compile_rules` lists the methods.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn, Self

from dbt.adapters.base.relation import BaseRelation
from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.compat.compiling import each_compilation_inside, without_run_hooks
from dex.dbt_bridge.compat.connections import (
    Connections,
    Send,
    intercepting,
    jinja_methods,
    mark_transaction,
    skipped_response,
    without_loading_sources,
)
from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.statements import ROW_WRITING_WORDS, Effect, Statement, StatementReader, mentions

NEEDS_ITS_WRITE = "Its Jinja needs the effect of its own write, and dex does not let compiling write."
ENGINE_REFUSED_A_WRITE = re.compile(r"(?i)read-only (transaction|mode)|transaction is read-only")
MAKES_A_TEMPORARY = re.compile(r"(?i)\b(temp|temporary|volatile)\b")


class RenderingStopped(Exception):
    """Ends a rendering. dbt rewraps what Jinja raises, so the guard itself keeps the reason."""


class MissingResult:
    """Stands for the rows of a write that was skipped. Looking at them stops the rendering."""

    def __init__(self, stop: Callable[[], NoReturn]) -> None:
        self._stop = stop

    # dbt stores every result by way of `rows.values()`, whether or not it is used.
    @property
    def rows(self) -> Self:
        return self

    def values(self) -> list[Self]:
        return [self]

    def _use(self, *_: object) -> NoReturn:
        self._stop()

    __getattr__ = __getitem__ = __iter__ = __len__ = __str__ = __int__ = __float__ = __eq__ = _use


class WriteGuard:
    """Watches one rendering, and afterwards tells what it tried."""

    def __init__(self, session: Session) -> None:
        self.skipped: list[str] = []
        self.stop_reason: str | None = None
        self.unpaid_read: str | None = None
        self._session = session
        self._rules = session.compile_rules
        self._reader = StatementReader(session.connector, self._rules["side_effects"])
        self._changed_rows: set[str] = set()
        self._changed_relations: set[str] = set()
        self._temporaries: set[str] = set()
        self._is_looking_up = False
        self._is_in_transaction = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        adapter = self._session.adapter
        with contextlib.ExitStack() as stack:
            if self._rules["begin"]:
                stack.enter_context(self._session.second_connection())
                stack.callback(self._end_transaction, adapter.connections)
            stack.enter_context(intercepting(self._session.warehouse, adapter.connections, self._send))
            for name, stand_in in self._stand_ins(adapter).items():
                stack.enter_context(replaced(adapter, name, stand_in))
            stack.enter_context(without_loading_sources())
            yield

    def require_no_temporaries(self, sql: str) -> None:
        """SQL that reads a temporary relation cannot run without the write that makes it."""
        if mentions(sql, self._temporaries):
            self._stop(NEEDS_ITS_WRITE)

    def _stand_ins(self, adapter: Any) -> dict[str, Callable[..., object]]:
        stand_ins: dict[str, Callable[..., object]] = {
            "execute": partial(self._execute, adapter.execute),
            "commit_if_has_connection": lambda: None,
        }
        for name in jinja_methods(adapter) - {"execute", *self._rules["queries"]}:
            if name in self._rules["writes"]:
                stand_ins[name] = partial(self._skip_method, name)
            elif name in self._rules["lookups"]:
                stand_ins[name] = partial(self._look_up, getattr(adapter, name))
            else:
                stand_ins[name] = partial(self._call_unlisted, name, getattr(adapter, name))
        return stand_ins

    def _skip_method(self, name: str, /, *arguments: object, **options: object) -> str:
        self.skipped.append(f"adapter.{name}")
        relations = [one for one in (*arguments, *options.values()) if isinstance(one, BaseRelation)]
        if not name.endswith("_schema"):
            self._changed_relations |= {one.identifier.lower() for one in relations if one.identifier}
        return ""

    def _look_up(self, method: Callable[..., object], /, *arguments: object, **options: object) -> object:
        was_looking_up, self._is_looking_up = self._is_looking_up, True
        try:
            return method(*arguments, **options)
        finally:
            self._is_looking_up = was_looking_up

    def _call_unlisted(
        self, name: str, method: Callable[..., object], /, *arguments: object, **options: object
    ) -> object:
        if not self._is_looking_up:
            self._stop(f"Its Jinja calls adapter.{name}, which dex does not know to be a read.")
        return method(*arguments, **options)

    def _execute(self, execute: Callable[..., object], /, sql: str, *arguments: object, **options: object) -> object:
        """`run_query` and `statement` end here. A script is taken a statement at a time, and answers as its last."""
        no_result = skipped_response(), MissingResult(partial(self._stop, NEEDS_ITS_WRITE))
        result: object = no_result
        for statement in self._reader.split(str(sql)):
            if statement.effect is Effect.TRANSACTION:
                continue
            result = no_result
            if self._is_write(statement):
                self._skip_statement(statement)
                continue
            try:
                result = execute(statement.sql, *arguments, **options)
            except DbtBaseException as error:
                if not ENGINE_REFUSED_A_WRITE.search(str(error)):
                    raise
                self._skip_statement(statement)
        return result

    def _is_write(self, statement: Statement) -> bool:
        # Databricks switches catalogs to list one.
        return statement.effect is Effect.WRITE and not (self._is_looking_up and statement.verb == "use")

    def _skip_statement(self, statement: Statement) -> None:
        self.skipped.append(statement.verb)
        names = self._reader.written_names(statement)
        if statement.verb in ROW_WRITING_WORDS:
            self._changed_rows |= names
            return
        self._changed_relations |= names
        if MAKES_A_TEMPORARY.search(statement.sql):
            self._temporaries |= names

    def _send(self, connections: Connections, sql: str, send: Send) -> object:
        """Every statement leaves through here, whichever method sent it."""
        statements = self._reader.split(sql)
        if all(one.effect is Effect.TRANSACTION for one in statements):
            return None, None
        statement = statements[0]
        if len(statements) > 1 or self._is_write(statement):
            self.skipped.append(statement.verb)
            self._stop(NEEDS_ITS_WRITE)
        is_scan = statement.effect is Effect.SCAN and not self._is_looking_up
        if mentions(sql, self._changed_relations) or (is_scan and mentions(sql, self._changed_rows)):
            self._stop(NEEDS_ITS_WRITE)
        if is_scan and not self._session.may_read_to_compile:
            self.unpaid_read = statement.sql
            self._stop("Its Jinja reads rows, and that has not passed the cost gate.")
        self._begin_transaction(connections)
        with self._session.metered() if is_scan else contextlib.nullcontext():
            return send()

    def _begin_transaction(self, connections: Connections) -> None:
        """One for each statement, since an error that the adapter swallows ends or spoils the last."""
        if self._rules["begin"]:
            self._end_transaction(connections)
            connections.add_query(self._rules["begin"], auto_begin=False)
            self._is_in_transaction = True
            # Or `statement` would have dbt begin one of its own inside it.
            mark_transaction(connections, is_open=True)

    def _end_transaction(self, connections: Connections) -> None:
        if self._is_in_transaction:
            self._is_in_transaction = False
            with contextlib.suppress(DbtBaseException):  # After an error, the adapter may have rolled back already.
                connections.add_query("rollback", auto_begin=False)
            mark_transaction(connections, is_open=False)

    def _stop(self, reason: str) -> NoReturn:
        self.stop_reason = self.stop_reason or reason
        raise RenderingStopped(reason)


@contextlib.contextmanager
def without_project_writes(session: Session) -> Iterator[None]:
    """For one of dbt's own commands. A unit test still makes, and drops, its empty scratch table."""
    with without_run_hooks(session.manifest), each_compilation_inside(lambda: WriteGuard(session).watching()):
        yield
