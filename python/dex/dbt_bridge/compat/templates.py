"""Keeps dex's macros compiled between commands.

dbt compiles a macro from its text in every process, which for dex's takes longer than running them.
"""

from dbt_common.clients.jinja import get_environment, template_cache
from jinja2 import DictLoader, Environment, FileSystemBytecodeCache

from dex.dbt_bridge.nodes import Graph

DICT_ATTRIBUTES = frozenset(dir(dict))


def load_compiled_macros(manifest: Graph) -> None:
    """Fills dbt's template cache from Jinja's bytecode cache, which is private to the user and checks the text."""
    texts = {
        id: macro.macro_sql
        for id, macro in manifest.macros.items()
        if macro.package_name == "dex" and macro.macro_sql not in template_cache.file_cache
    }
    environment = get_environment()
    read_keys_first(environment)
    environment.loader = DictLoader(texts)
    environment.bytecode_cache = FileSystemBytecodeCache(pattern="dex_%s.cache")
    for id, text in texts.items():
        template_cache.file_cache[text] = environment.get_template(id)


def read_keys_first(environment: Environment) -> None:
    """Jinja finds `column.name` by failing to get an attribute. This gives the same value with no exception."""
    get_attribute = environment.getattr

    def get_key_or_attribute(owner: object, name: str) -> object:
        if type(owner) is not dict or name in DICT_ATTRIBUTES:
            return get_attribute(owner, name)
        return owner[name] if name in owner else environment.undefined(obj=owner, name=name)

    vars(environment)["getattr"] = get_key_or_attribute
