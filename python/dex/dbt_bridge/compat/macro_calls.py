"""Calling dex's macros in one context, where dbt would build a new one for every call."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from dex.dbt_bridge.compat.own_macros import PACKAGE, own_macros, with_own_macros
from dex.dbt_bridge.compat.templates import compiled_template
from dex.dbt_bridge.nodes import Graph


class MacroCaller:
    """What `adapter.execute_macro` does, for as long as the adapter and the parse stay the same."""

    def __init__(self, adapter: Any, manifest: Graph) -> None:
        self.adapter = adapter
        self.manifest = manifest
        any_macro = next(iter(own_macros().values()))
        with with_own_macros(manifest):
            context = adapter._macro_context_generator(any_macro, adapter.config, manifest, PACKAGE)
        self._macros = context[PACKAGE]
        for name, macro in self._macros.items():
            macro.get_template = partial(compiled_template, name)
            # dbt binds a macro anew on each call, which copies the whole context.
            macro.get_macro = cache(macro.get_macro)

    def call(self, name: str, arguments: Mapping[str, object]) -> Any:
        with self.adapter.connections.exception_handler(f"macro {name}"):
            return self._macros[name](**arguments)
