"""Where SQL names a relation's columns through the relation's own name, as in `orders.id`."""

from collections.abc import Iterator

from sqlglot import exp

from dex.commands.refactor.targets import Target
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, key_of
from dex.editing.files import Site, words
from dex.editing.source_map import SourceMap, name_start
from dex.sql.tree import Source, Tree


def qualifier_sites(project: CompiledProject, target: Target) -> Iterator[Site]:
    for node in target.nodes:
        if node.identifier == node.name:
            for child in project.children(node):
                yield from sites_in(project, child, node)


def sites_in(project: CompiledProject, child: Node, parent: Node) -> Iterator[Site]:
    code = child.raw_code
    if not any(code[end:].lstrip('"`').startswith(".") for _, end in words(parent.name, code)):
        return
    for statement in project.statements(child):
        names = list(qualifiers(statement.tree, parent)) if statement.tree else []
        spelt = SourceMap.of(project, statement).mentions(parent.name).sources if names else {}
        for name in names:
            if span := spelt.get(name_start(name)):
                yield Site(project.file_of(child), span, "qualifier")


def qualifiers(tree: Tree, relation: Node) -> Iterator[exp.Identifier]:
    sources = {id(query.node): query.sources for query in tree.root.walk()}
    for column in tree.root.node.root().find_all(exp.Column):
        if column.table.lower() == relation.name.lower():
            source = nearest_source(column, sources)
            if source and source.relation == key_of(relation) and not source.node.alias:
                yield column.args["table"]


def nearest_source(column: exp.Column, sources: dict[int, list[Source]]) -> Source | None:
    """What the column's qualifier stands for, in its own SELECT or else in one around it."""
    select = column.parent_select
    while select:
        for source in sources.get(id(select), []):
            if source.alias.lower() == column.table.lower():
                return source
        select = select.parent_select
    return None
