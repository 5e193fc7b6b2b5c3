"""Calling dex's macros in one context, where dbt would build a new one for every call."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from dbt.clients.jinja import MacroGenerator
from dbt_common.exceptions.macros import MacroReturn
from jinja2 import Template

from dex.dbt_bridge.compat.own_macros import PACKAGE, own_macros, with_own_macros
from dex.dbt_bridge.compat.templates import compiled_template, jinja_globals
from dex.dbt_bridge.nodes import Graph


class OwnMacro(MacroGenerator):  # type: ignore[misc]
    """One of dex's macros. dbt would bind it anew on each call, which copies the whole context."""

    def get_template(self) -> Template:
        return compiled_template(self.macro.name)

    @cached_property
    def bound(self) -> Callable[..., Any]:
        macro: Callable[..., Any] = self.get_macro()
        return macro

    def __call__(self, /, *arguments: object, **named: object) -> Any:
        try:
            return self.bound(*arguments, **named)
        except MacroReturn as returned:
            return returned.value
        except Exception:
            # dbt words the error, and says in which macro it arose.
            with self.exception_handler():
                raise


class MacroCaller:
    """What `adapter.execute_macro` does, for as long as the adapter and the parse stay the same."""

    def __init__(self, adapter: Any, manifest: Graph) -> None:
        self.adapter = adapter
        self.manifest = manifest
        any_macro = next(iter(own_macros().values()))
        with with_own_macros(manifest):
            context = adapter._macro_context_generator(any_macro, adapter.config, manifest, PACKAGE)
        context.update(jinja_globals() | context)
        self._macros = {name: OwnMacro(macro, context) for name, macro in own_macros().items()}
        # Up to dbt 1.11, `adapter.dispatch` looks in this dict too. From 1.12 it is a view of the manifest's macros.
        if isinstance(context[PACKAGE], dict):
            context[PACKAGE].update(self._macros)
        context[PACKAGE] = self._macros

    def call(self, name: str, arguments: Mapping[str, object]) -> Any:
        with self.adapter.connections.exception_handler(f"macro {name}"):
            return self._macros[name](**arguments)
