"""A column in the list that a staging model gives to `fill_staging_columns`, as Fivetran's packages do.

That macro writes `null` for an entry which the parent lacks, so the entry must take the new name. Its `alias` keeps
the old one.
"""

import re

from dex.commands.refactor.name_uses import without_fields
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.files import Site
from dex.editing.macro_calls import macros_of, own_macros_of
from dex.editing.source_map import code_places

FILLING_MACRO = "fill_staging_columns"
FORM = "list_entry"
ENTRY = re.compile(r"\{[^{}]*\}")
ALIAS_KEY = re.compile(r"""["']alias["']\s*:""")


def list_entries(project: CompiledProject, node: Node, word: str) -> list[Site]:
    """Each `{"name": word, ...}` in the node and in its package's macros, if the node fills its columns from them."""
    if not any(macro.name == FILLING_MACRO for macro in macros_of(project.manifest, node)):
        return []
    name_key = re.compile(rf"""(?i)["']name["']\s*:\s*(?P<quote>["'])(?P<name>{re.escape(word)})["']""")
    sites = []
    for file, code in code_places(project, node, own_macros_of(project.manifest, node)):
        for entry in ENTRY.finditer(file.text, *code):
            if found := name_key.search(file.text, *entry.span()):
                quote, name = found["quote"], without_fields(found["name"])
                with_alias = f"{{}}{quote}, {quote}alias{quote}: {quote}{name}"
                sites.append(Site(file, found.span("name"), FORM, "{}" if ALIAS_KEY.search(entry[0]) else with_alias))
    return sites
