"""Compiles dex's own macros so that they run fast, and keeps them compiled between commands.

dbt compiles a macro from its text in every process, and its sandbox vets each attribute and each call. For dex's
macros both take longer than their work. Users' Jinja never comes here, and run-operations still use dbt's sandbox.
"""

import operator
from functools import cache
from typing import Any

from dbt_common.clients.jinja import get_environment
from jinja2 import DictLoader, Environment, FileSystemBytecodeCache, Template, nodes
from jinja2.compiler import CodeGenerator, Frame

from dex.dbt_bridge.compat.own_macros import own_macros

DICT_ATTRIBUTES = frozenset(dir(dict))
# Jinja checks a cached macro's text, but not how it was compiled: a change to `DirectCalls` needs a new name here.
CACHED_FILES = "dex_direct_%s.cache"


class DirectCalls(CodeGenerator):
    """Compiles a call to a plain call. Nothing that dex's macros call asks for Jinja's context."""

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.write("environment.call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")


def compiled_template(name: str) -> Template:
    return own_environment().get_template(name)


@cache
def jinja_globals() -> dict[str, Any]:
    """`range`, `dict` and the like. The caller adds them to the context, where a macro finds them soonest."""
    return dict(get_environment().globals)


@cache
def own_environment() -> Environment:
    """dbt's environment, with Jinja's bytecode cache, which is private to the user."""
    environment: Environment = get_environment()
    environment.globals.clear()
    environment.code_generator_class = DirectCalls
    vars(environment)["call"] = operator.call
    read_keys_first(environment)
    environment.loader = DictLoader({name: macro.macro_sql for name, macro in own_macros().items()})
    environment.bytecode_cache = FileSystemBytecodeCache(pattern=CACHED_FILES)
    environment.cache = {}  # Jinja's own keeps only the last 400.
    return environment


def read_keys_first(environment: Environment) -> None:
    """Jinja finds `column.name` by failing to get an attribute. This gives the same value with no exception."""

    def get_key_or_attribute(owner: object, name: str) -> object:
        if type(owner) is not dict or name in DICT_ATTRIBUTES:
            return Environment.getattr(environment, owner, name)
        return owner[name] if name in owner else environment.undefined(obj=owner, name=name)

    vars(environment)["getattr"] = get_key_or_attribute
