"""The select list that gives all of a model's columns, with one of them under another name."""

import re

from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.files import Site
from dex.editing.macro_calls import own_macros_of
from dex.editing.source_map import code_places
from dex.sql.names import sql_name, stored_name

# A tag that may choose columns by a var: a branch, a loop or an assignment, or a call that is given one.
GOES_BY_VAR = re.compile(r"\{%(?:(?!%\}).)*?\bvar\s*\(|\{\{\s*(?!config\b|var\b)[\w.]+\([^}]*?\bvar\s*\(", re.DOTALL)


class NoAlias(Exception):
    """The name cannot be given by an alias. The `site` says where and why."""

    def __init__(self, site: Site) -> None:
        super().__init__(site.doubt)
        self.site = site


def spelling(project: CompiledProject, node: Node, column: str) -> str:
    """A column of the node, as SQL must write it."""
    for name in project.built_columns(node):
        if name.lower() == column.lower():
            return stored_name(name, project.dialect)
    is_one_word = re.fullmatch(r"\w+", column)
    return sql_name(column.lower() if is_one_word else column, project.dialect)


def python_string(text: str) -> str:
    return f'"{text}"' if '"' not in text and "\\" not in text else repr(text)


def renaming_list(project: CompiledProject, node: Node, column: str, item: str) -> str:
    """Every column of the node in its place, with `item`, an `a as b`, in that of this one."""
    if project.session.warehouse.renames_in_star:
        return f"* rename ({item})"
    file, columns = project.file_of(node), project.columns(node)
    lacks_rename = "this warehouse has no `* rename`"
    if columns is None:
        raise NoAlias(Site(file, (0, 0), "definition", doubt=f"{lacks_rename}, and {node.name} is not built"))
    for home, code in code_places(project, node, own_macros_of(project.manifest, node)):
        if tag := GOES_BY_VAR.search(home.text, *code):
            doubt = f"{lacks_rename}, and the columns of {node.name} cannot be listed, as they may depend on this var"
            raise NoAlias(Site(home, tag.span(), "definition", doubt=doubt))
    return ", ".join(item if name.lower() == column.lower() else spelling(project, node, name) for name in columns)
