"""Keeps dex's macros compiled between commands.

dbt compiles a macro from its text in every process, which for dex's takes longer than running them.
"""

from dbt_common.clients.jinja import get_environment, template_cache
from jinja2 import DictLoader, FileSystemBytecodeCache

from dex.dbt_bridge.nodes import Graph


def load_compiled_macros(manifest: Graph) -> None:
    """Fills dbt's template cache from Jinja's bytecode cache, which is private to the user and checks the text."""
    texts = {
        id: macro.macro_sql
        for id, macro in manifest.macros.items()
        if macro.package_name == "dex" and macro.macro_sql not in template_cache.file_cache
    }
    environment = get_environment()
    environment.loader = DictLoader(texts)
    environment.bytecode_cache = FileSystemBytecodeCache(pattern="dex_%s.cache")
    for id, text in texts.items():
        template_cache.file_cache[text] = environment.get_template(id)
