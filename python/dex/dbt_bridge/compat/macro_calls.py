"""Calling dex's macros in one context, where dbt would build a new one for every call."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from dex.dbt_bridge.nodes import Graph


class MacroCaller:
    """What `adapter.execute_macro` does, for as long as the adapter and the parse stay the same."""

    def __init__(self, adapter: Any, manifest: Graph) -> None:
        self.adapter = adapter
        self.manifest = manifest
        any_macro = next(macro for macro in manifest.macros.values() if macro.package_name == "dex")
        context = adapter._macro_context_generator(any_macro, adapter.config, manifest, "dex")
        self._macros = context["dex"]
        for macro in self._macros.values():
            # dbt binds a macro anew on each call, which copies the whole context.
            macro.get_macro = cache(macro.get_macro)

    def call(self, name: str, arguments: Mapping[str, object]) -> Any:
        with self.adapter.connections.exception_handler(f"macro {name}"):
            return self._macros[name](**arguments)
