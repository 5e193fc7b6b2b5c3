"""dex's own macros, given to dbt without its parser.

There are over a thousand. Parsed, they would cost seconds at first, and then time in the context of every node.
"""

import re
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from dbt.artifacts.resources.types import NodeType
from dbt.contracts.graph.nodes import Macro

from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.nodes import Graph
from dex.dbt_bridge.workspace import bundled_package

PACKAGE = "dex"
MACRO_BLOCK = re.compile(r"(?ms)^\{%-? macro (?P<name>\w+).*?^\{%-? endmacro -?%\}")


@cache
def own_macros() -> dict[str, Macro]:
    """By name."""
    package = bundled_package()
    macros = {}
    for file in sorted(package.glob("macros/**/*.sql")):
        path = str(file.relative_to(package))
        for block in MACRO_BLOCK.finditer(file.read_text(encoding="utf-8")):
            name = block["name"]
            macros[name] = Macro(
                name=name,
                unique_id=f"macro.{PACKAGE}.{name}",
                resource_type=NodeType.Macro,
                package_name=PACKAGE,
                path=path,
                original_file_path=path,
                macro_sql=block[0],
            )
    return macros


def with_own_macros(manifest: Graph) -> AbstractContextManager[None]:
    """A context that dbt builds meanwhile has them all."""
    parsed: Any = manifest
    packages = parsed.get_macros_by_package() | {PACKAGE: own_macros()}
    return replaced(manifest, "get_macros_by_package", lambda: packages)
