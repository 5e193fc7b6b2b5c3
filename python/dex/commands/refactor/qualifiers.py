"""Where SQL names a relation's columns through the relation's own name, as in `orders.id`."""

from collections.abc import Iterator

from sqlglot import exp

from dex.commands.refactor.targets import Target
from dex.editing.compiled_project import CompiledProject, key_of
from dex.editing.files import Site, words
from dex.editing.marks import file_of, marks_of
from dex.sql.tree import Tree


def qualifier_sites(reading: CompiledProject, target: Target) -> Iterator[Site]:
    for node in (one for one in target.nodes if one.identifier == one.name):
        for child in reading.children(node):
            is_qualified = any(
                child.raw_code[end:].lstrip('"`').startswith(".") for _, end in words(node.name, child.raw_code)
            )
            for statement in reading.statements(child) if is_qualified else []:
                names = list(qualifiers(statement.tree, key_of(node), node.name)) if statement.tree else []
                sources = marks_of(reading, statement, node.name).sources if names else {}
                spans = [sources.get(name.meta.get("start", -1) + name.quoted) for name in names]
                yield from (Site(file_of(reading, statement), span, "qualifier") for span in spans if span)


def qualifiers(tree: Tree, key: str, name: str) -> Iterator[exp.Identifier]:
    sources = {id(query.node): query.sources for query in tree.root.walk()}
    for column in tree.root.node.root().find_all(exp.Column):
        select = column.parent_select if column.table.lower() == name.lower() else None
        while select:
            if source := next((one for one in sources.get(id(select), []) if one.alias.lower() == name.lower()), None):
                yield from [column.args["table"]] if source.relation == key and not source.node.alias else []
                break
            select = select.parent_select
