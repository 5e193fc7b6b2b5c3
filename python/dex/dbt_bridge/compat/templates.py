"""Keeps dex's macros compiled between commands.

dbt compiles a macro from its text in every process, which for dex's takes longer than running them.
"""

from functools import cache

from dbt_common.clients.jinja import get_environment
from jinja2 import DictLoader, Environment, FileSystemBytecodeCache, Template

from dex.dbt_bridge.compat.own_macros import own_macros

DICT_ATTRIBUTES = frozenset(dir(dict))


def compiled_template(name: str) -> Template:
    return own_environment().get_template(name)


@cache
def own_environment() -> Environment:
    """dbt's environment, with Jinja's bytecode cache, which is private to the user and checks the text."""
    environment: Environment = get_environment()
    read_keys_first(environment)
    environment.loader = DictLoader({name: macro.macro_sql for name, macro in own_macros().items()})
    environment.bytecode_cache = FileSystemBytecodeCache(pattern="dex_%s.cache")
    environment.cache = {}  # Jinja's own keeps only the last 400.
    return environment


def read_keys_first(environment: Environment) -> None:
    """Jinja finds `column.name` by failing to get an attribute. This gives the same value with no exception."""
    get_attribute = environment.getattr

    def get_key_or_attribute(owner: object, name: str) -> object:
        if type(owner) is not dict or name in DICT_ATTRIBUTES:
            return get_attribute(owner, name)
        return owner[name] if name in owner else environment.undefined(obj=owner, name=name)

    vars(environment)["getattr"] = get_key_or_attribute
