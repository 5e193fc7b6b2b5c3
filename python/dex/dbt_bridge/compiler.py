"""Compiling models one at a time, so that one failure spoils only that model."""

import hashlib
import json
import re
from collections.abc import Callable
from weakref import WeakKeyDictionary

from dbt_common.exceptions import CompilationError, DbtBaseException

from dex.dbt_bridge.compat.compiling import (
    NodeCompiler,
    compiled_sql,
    forget_compilation,
    has_batch,
    set_first_build,
    set_full_refresh,
    uncompiled_copy,
)
from dex.dbt_bridge.compat.compiling import own_sql as own_sql
from dex.dbt_bridge.compat.moment import Moment
from dex.dbt_bridge.failures import BudgetReached, from_driver, one_line, root_cause
from dex.dbt_bridge.failures import NotCompiled as NotCompiled
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.read_only import NEEDS_ITS_WRITE, RenderingStopped, WriteGuard
from dex.dbt_bridge.session import Session

# Jinja whose result can change while the project's files stay the same.
IMPURE = re.compile(
    r"\b(adapter\.(?!dispatch|quote|type)|(run_query|statement|is_incremental|load_relation|env_var|graph|flags|"
    r"modules|run_started_at|invocation_id|selected_resources|builtins|context)\b)"
)
SKIPPED_WRITES = "Compiling may not write, so dex skipped"
MOST_NAMED = 5
MOMENTS: WeakKeyDictionary[Session, Moment] = WeakKeyDictionary()


def moment_of(session: Session) -> Moment:
    """The time and the run's id that all of a session's compilations see, across its parses."""
    return MOMENTS.setdefault(session, Moment())


def compile_as_first_build(session: Session) -> None:
    """Makes every incremental model of this parse compile to all that it would hold, and not to its next increment."""
    for node in session.manifest.nodes.values():
        set_first_build(node, moment_of(session).started_at)


class ModelCompiler:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.manifest = session.manifest
        config = session.adapter.config
        self._compiler = NodeCompiler(config, self.manifest, moment_of(session))
        self._setting = json.dumps(
            [config.vars.to_dict(), config.cli_vars, config.to_target_dict(), config.dispatch, config.quoting],
            default=str,
            sort_keys=True,
        )
        self._macro_keys: dict[str, str | None] = {}

    def compile(self, node: Node) -> str | NotCompiled:
        if (known := compiled_sql(node)) is not None:
            return known
        sql = render_safely(self.session, node.name, lambda: self._compiler.compile(node))
        if isinstance(sql, NotCompiled):
            forget_compilation(node)
        return sql

    def compile_whole(self, node: Node) -> str | NotCompiled:
        """What a build from nothing would run, under the names that the nodes have now. The node is untouched."""
        return render_safely(self.session, node.name, lambda: self._compiler.compile_whole(node))

    def compile_increment(self, node: Node) -> str | NotCompiled:
        """What an incremental model runs once it exists, whatever `node` was compiled as."""
        return self.compile_as(node, full_refresh=None)

    def compile_as(self, node: Node, full_refresh: bool | None) -> str | NotCompiled:
        """The node's SQL under this `full_refresh` config. The node is untouched."""
        twin = uncompiled_copy(node)
        set_full_refresh(twin, full_refresh)
        return self.compile(twin)

    def render(self, node: Node, code: str | None = None, is_incremental: bool = False) -> str | NotCompiled:
        """The node's own SQL, or `code` in its place. Ephemeral parents are only named. The node is untouched."""
        text = node.raw_code if code is None else code
        context = {"is_incremental": lambda: is_incremental}
        return render_safely(self.session, node.name, lambda: self._compiler.render(node, text, context))

    def checksum(self, node: Node) -> str | None:
        """Equal for two nodes that must compile alike; None when only compiling can tell."""
        parents = [self._parent_key(id) for id in node.depends_on.nodes]
        macros = [self._macro_key(id) for id in node.depends_on.macros]
        if IMPURE.search(node.raw_code) or has_batch(node) or None in parents or None in macros:
            return None
        own = [self._setting, node.raw_code, node.relation_name, node.config.to_dict(), list(node.columns)]
        return digest(json.dumps([*own, *parents, *macros], default=str, sort_keys=True))

    def _parent_key(self, id: str) -> object:
        parent = self.manifest.nodes.get(id) or self.manifest.sources.get(id)
        if parent is None:
            return None
        if getattr(parent, "is_ephemeral_model", False):
            return self.checksum(parent)
        return [id, parent.relation_name, getattr(parent, "meta", None)]

    def _macro_key(self, id: str) -> str | None:
        if id not in self._macro_keys:
            reached = [id]
            for one in reached:
                reached += [callee for callee in self.manifest.macros[one].depends_on.macros if callee not in reached]
            text = "".join(self.manifest.macros[one].macro_sql for one in reached)
            self._macro_keys[id] = None if IMPURE.search(text) else digest(text)
        return self._macro_keys[id]


def render_safely(session: Session, name: str, render: Callable[[], str]) -> str | NotCompiled:
    """Every rendering of a user's Jinja goes through here. It cannot write, and its scans pass the cost gate."""
    session.name_connection()
    guard = WriteGuard(session)
    outcome: str | NotCompiled
    try:
        with guard.watching():
            outcome = render()
        guard.require_no_temporaries(outcome)
    except (DbtBaseException, RenderingStopped) as error:
        outcome = not_compiled(session, error, guard)
    if guard.skipped:
        report_skipped_writes(session, name, guard.skipped)
    if guard.unpaid_read:
        refusal = session.hooks.admit_read(session, name, guard.unpaid_read)
        return refusal or render_safely(session, name, render)
    if guard.stop_reason:
        return NotCompiled(guard.stop_reason, in_project=False)
    return outcome


def not_compiled(session: Session, error: Exception, guard: WriteGuard) -> NotCompiled:
    origin = root_cause(error)
    if guard.stop_reason:
        return NotCompiled(guard.stop_reason, in_project=False)
    session.disconnect()
    if isinstance(origin, BudgetReached):
        return NotCompiled("Its Jinja reads rows, and the budget ended first.", in_project=False, unfinished=True)
    is_from_driver = from_driver(origin)
    message = session.safe_error(str(origin)) if is_from_driver else one_line(error)
    if guard.skipped and is_from_driver:
        return NotCompiled(f"{NEEDS_ITS_WRITE} {message}", in_project=False)
    if is_from_driver:
        return NotCompiled(message, in_project=False, unfinished=True)
    return NotCompiled(message, in_project=isinstance(error, CompilationError))


def report_skipped_writes(session: Session, name: str, writes: list[str]) -> None:
    """One warning for the whole command, however often each node is compiled."""
    session.skipped_writes.setdefault(name, set()).update(writes)
    named = [f"{node} ({', '.join(sorted(verbs))})" for node, verbs in sorted(session.skipped_writes.items())]
    more = f" and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
    warnings = session.project.cost_summary.warnings
    warnings[:] = [one for one in warnings if not one.startswith(SKIPPED_WRITES)]
    warnings.append(
        f"{SKIPPED_WRITES} what the Jinja of {', '.join(named[:MOST_NAMED])}{more} sends."
        " `dbt compile` would run it: consider a pre-hook."
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
