"""Compiling models one at a time, so that one failure spoils only that model."""

import copy
import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from dbt.compilation import Compiler
from dbt_common.exceptions import CompilationError, DbtBaseException

from dex.runner.failures import from_driver, one_line, root_cause
from dex.runner.session import Session

# Jinja whose result can change while the project's files stay the same.
IMPURE = re.compile(
    r"\b(adapter\.(?!dispatch|quote|type)|(run_query|statement|is_incremental|load_relation|env_var|graph|flags|"
    r"modules|run_started_at|invocation_id|selected_resources|builtins|context)\b)"
)


@dataclass(frozen=True)
class NotCompiled:
    """`in_project` is false when the warehouse refused a query that the model's Jinja makes."""

    message: str
    in_project: bool


class ModelCompiler:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.manifest = session.manifest
        config = session.adapter.config
        self._compiler = Compiler(config)
        self._setting = json.dumps(
            [config.vars.to_dict(), config.cli_vars, config.to_target_dict(), config.dispatch, config.quoting],
            default=str,
            sort_keys=True,
        )
        self._macro_keys: dict[str, str | None] = {}

    def compile(self, node: Any) -> str | NotCompiled:
        self.session.name_connection()
        try:
            if not node.extra_ctes_injected:
                self._compiler.compile_node(node, self.manifest, {}, write=False)
            return str(node.compiled_code)
        except DbtBaseException as error:
            return not_compiled(self.session, error)

    def compile_increment(self, node: Any) -> str | NotCompiled:
        """What an incremental model runs once it exists, whatever `node` was compiled as."""
        twin = copy.deepcopy(node)
        twin.config.full_refresh, twin.extra_ctes_injected, twin.extra_ctes = None, False, []
        return self.compile(twin)

    def render(self, node: Any, code: str | None = None, is_incremental: bool = False) -> str | NotCompiled:
        """The node's own SQL, or `code` in its place. Ephemeral parents are only named. The node is untouched."""
        self.session.name_connection()
        twin = copy.deepcopy(node)
        twin.raw_code = node.raw_code if code is None else code
        try:
            self._compiler._compile_code(twin, self.manifest, {"is_incremental": lambda: is_incremental})
        except DbtBaseException as error:
            return not_compiled(self.session, error)
        return str(twin.compiled_code)

    def checksum(self, node: Any) -> str | None:
        """Equal for two nodes that must compile alike; None when only compiling can tell."""
        parts = [self._setting, node.raw_code, node.relation_name, node.config.to_dict(), list(node.columns)]
        for id in node.depends_on.nodes:
            parent = self.manifest.nodes.get(id) or self.manifest.sources.get(id)
            is_inlined = getattr(parent, "is_ephemeral_model", False)
            parts.append(
                self.checksum(parent) if is_inlined else [id, parent.relation_name, getattr(parent, "meta", None)]
            )
        parts += [self._macro_key(id) for id in node.depends_on.macros]
        if IMPURE.search(node.raw_code) or any(part is None for part in parts[5:]):
            return None
        return digest(json.dumps(parts, default=str, sort_keys=True))

    def _macro_key(self, id: str) -> str | None:
        if id not in self._macro_keys:
            reached = [id]
            for one in reached:
                reached += [callee for callee in self.manifest.macros[one].depends_on.macros if callee not in reached]
            text = "".join(self.manifest.macros[one].macro_sql for one in reached)
            self._macro_keys[id] = None if IMPURE.search(text) else digest(text)
        return self._macro_keys[id]


def not_compiled(session: Session, error: Exception) -> NotCompiled:
    session.disconnect()
    if from_driver(origin := root_cause(error)):
        return NotCompiled(session.call("safe_error", message=str(origin)), in_project=False)
    return NotCompiled(one_line(error), in_project=isinstance(error, CompilationError))


def own_sql(node: Any) -> str:
    """A compiled node's SQL, without the ephemeral models that dbt put in front of it."""
    return str(node._pre_injected_sql or node.compiled_code)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
