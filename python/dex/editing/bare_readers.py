"""Nodes that read a relation by its name in the warehouse, with no `ref`, so that dbt's graph does not show them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.nodes import Node
from dex.editing.aliases import without_comments
from dex.editing.compiled_project import NODES_WITH_SQL, CompiledProject, Statement
from dex.editing.files import Site, words
from dex.editing.macro_calls import own_macros_of
from dex.editing.source_map import SourceMap, code_span, spellings
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.sql.tree import Tree, upstream

# A call that takes a table's name, or a whole query, as text.
TABLE_AS_TEXT = re.compile(r"(?i)\b(?P<function>query_table|query|identifier|table)\s*\(\s*(?P<text>['\[][^)]*)")
# A table's name in a template, which runs up to the first space outside Jinja.
TEMPLATED_NAME = r"""((?:[\w."`]|\{\{[^}]*\}\})+)"""
TABLE_IN_TEMPLATE = re.compile(rf"(?i)\b(?:from|join)\s+{TEMPLATED_NAME}")
TABLE_IN_HOOK = re.compile(rf"(?i)\b(?:from|join|update|into|using)\s+{TEMPLATED_NAME}")


@dataclass(frozen=True)
class BareRead:
    """`key` is the relation's name in the statement's tree, if it has one. `site` is where the reader names it."""

    statement: Statement
    key: str
    site: Site
    # True for a `ref` inside a string or a hook: it follows the relation's name, though dex cannot follow its columns.
    by_ref: bool = False
    in_hook: bool = False

    def may_use(self, column: str) -> bool:
        tree = self.statement.tree
        if tree is None or not self.key:
            return bool(words(column, self.statement.sql)) or "*" in self.statement.sql
        used = [*tree.root.fields, *tree.root.guess(column)]
        used += [one for fields in tree.bindings.values() for one in fields]
        for query in tree.root.walk():
            used += [*query.controls, *(one for source in query.sources for one in source.arguments)]
        return any(one.origin in ((self.key, column.lower()), (self.key, "*")) for one in upstream(used))


def bare_reader_sites(project: CompiledProject, relations: Iterable[Node]) -> list[Site]:
    """Each place that would go on reading one of these relations once it is renamed or removed."""
    return [read.site for relation in relations for read in bare_reads(project, relation) if not read.by_ref]


def bare_reads(project: CompiledProject, relation: Node) -> Iterator[BareRead]:
    if getattr(relation, "is_ephemeral_model", False):
        return
    name = relation.identifier
    in_vars = any(
        one.keys[:1] == ("vars",) and words(name, one.value) for one in project.files.get(PROJECT_FILE).passages
    )
    for node in project.manifest.nodes.values():
        if node.resource_type not in NODES_WITH_SQL or node.unique_id == relation.unique_id:
            continue
        yield from reads_in_hooks(project, node, relation)
        may_come_from_var = in_vars and "var(" in node.raw_code
        is_named_indirectly = may_come_from_var or builds_a_table_name(node) or TABLE_AS_TEXT.search(node.raw_code)
        if is_named_indirectly or spells(project, node, name):
            for statement in project.statements(node):
                yield from reads_in(project, statement, relation)
                yield from reads_in_text(project, statement, relation)


def source_reads(project: CompiledProject, relation: Node) -> Iterator[BareRead]:
    """The reads that go through a source which is declared over a model's or a seed's own relation."""
    for source in project.manifest.sources.values():
        if relation_key(source) != relation_key(relation) or source.unique_id == relation.unique_id:
            continue
        for node in project.children(source):
            file = project.file_of(node)
            at = next(iter(words(source.name, file.text)), (0, 0))
            doubt = f"{node.name} reads {relation.name} through the source {source.source_name}, and not by `ref`"
            site = Site(file, at, "relation_name", doubt=doubt)
            yield from (BareRead(one, relation_key(source), site) for one in project.statements(node))


def spells(project: CompiledProject, node: Node, name: str) -> bool:
    """Whether the node's code, or that of a macro of its package, has the name outside a `ref`."""
    if any(words(name, macro.macro_sql) for macro in own_macros_of(project.manifest, node)):
        return True
    if not words(name, node.raw_code):
        return False
    file = project.file_of(node)
    return node.resource_type == "operation" or bool(spellings(file, name, code_span(file, node.raw_code)))


def builds_a_table_name(node: Node) -> bool:
    """Whether Jinja puts a table's name together from parts, as in `sales_{{ region }}`."""
    tables = TABLE_IN_TEMPLATE.findall(node.raw_code)
    return any("~" in table or "{{" in table[1:] or "}}" in table[:-1] for table in tables)


def reads_in_text(project: CompiledProject, statement: Statement, relation: Node) -> Iterator[BareRead]:
    """The reads such as `query_table('sales')`, which a tree shows as no table."""
    node = statement.node
    for call in TABLE_AS_TEXT.finditer(without_comments(statement.sql)):
        for offset, _ in words(relation.identifier, call["text"]):
            start = call.start("text") + offset
            span = SourceMap.of(project, statement).line_start(start)
            doubt = f"{node.name} reads {relation.name} through a string, in `{call['function']}`"
            site = Site(project.file_of(node), span, "relation_name", doubt=doubt)
            yield BareRead(statement, "", site, by_ref=is_from_lookup(project, statement, relation, start))


def reads_in_hooks(project: CompiledProject, node: Node, relation: Node) -> Iterator[BareRead]:
    """A hook is rendered only when it runs, so this goes by its text."""
    hooks = [*node.config.get("pre_hook", []), *node.config.get("post_hook", [])]
    for hook in hooks:
        sql = without_comments(hook.sql)
        tables = TABLE_IN_HOOK.findall(sql)
        has_bare_name = any(may_be_named(relation, table) for table in tables)
        has_ref = any("ref(" in table and words(relation.name, table) for table in tables)
        if has_bare_name or has_ref:
            statement = Statement(node, False, sql, trouble="it is a hook")
            site = hook_site(project, node, relation)
            yield BareRead(statement, "", site, by_ref=not has_bare_name, in_hook=True)


def may_be_named(relation: Node, table: str) -> bool:
    """Whether a table's name as a hook has it, with any Jinja, may stand for the relation."""
    *qualifiers, name = re.sub(r'["`]', "", table).lower().split(".")
    may_be_in_schema = not qualifiers or qualifiers[-1] == relation.schema.lower() or "}}" in qualifiers[-1]
    return name == relation.identifier.lower() and may_be_in_schema


def hook_site(project: CompiledProject, node: Node, relation: Node) -> Site:
    """The first mention of the relation in the files that may configure the node."""
    doubt = f"a hook of {node.name} reads {relation.name}"
    for path in filter(None, [path_of(node), yaml_path_of(node), PROJECT_FILE]):
        file = project.files.get(path, node.package_name)
        if mentions := words(relation.identifier, file.text) or words(relation.name, file.text):
            return Site(file, mentions[0], "relation_name", doubt=doubt)
    return Site(project.file_of(node), (0, 0), "relation_name", doubt=doubt)


def reads_in(project: CompiledProject, statement: Statement, relation: Node) -> Iterator[BareRead]:
    node, name = statement.node, relation.identifier
    if statement.tree:
        found = list(tables_in(project, statement.tree, relation))
    else:
        found = [(start, "") for start in after_from(statement.sql, name)]
    if not found:
        return
    source_map = SourceMap.of(project, statement)
    spelt = source_map.mentions(name).sources
    for start, key in found:
        if start not in spelt and is_from_lookup(project, statement, relation, start):
            continue
        span = spelt.get(start) or source_map.line_start(start)
        doubt = f"{node.name} reads {relation.name} without `ref`"
        yield BareRead(statement, key, Site(project.file_of(node), span, "relation_name", doubt=doubt))


def is_from_lookup(project: CompiledProject, statement: Statement, relation: Node, start: int) -> bool:
    """Whether the name at this offset is part of what one of the node's `ref` or `source` calls compiles to."""
    manifest = project.manifest
    for id in [statement.node.unique_id, *statement.node.depends_on_nodes]:
        parent = manifest.nodes.get(id) or manifest.sources.get(id)
        if parent and parent.relation_name and parent.identifier == relation.identifier:
            mentions = re.finditer(re.escape(parent.relation_name), statement.sql)
            if any(one.start() <= start < one.end() for one in mentions):
                return True
    return False


def tables_in(project: CompiledProject, tree: Tree, relation: Node) -> Iterator[tuple[int, str]]:
    """The offset of each table name that stands for the relation, with its key in the tree."""
    ctes = {id(source.node) for query in tree.root.walk() for source in query.sources if source.query}
    for table in tree.root.node.root().find_all(exp.Table):
        if table.name.lower() != relation.identifier.lower() or id(table) in ctes:
            continue
        key = project.catalog.key_of(table)
        if key in tree.relations and stands_for(project, table, relation):
            yield table.this.meta["start"] + table.this.quoted, key


def stands_for(project: CompiledProject, table: exp.Table, relation: Node) -> bool:
    """A short name means the first relation on the search path. If none is known there, it may be this one."""
    manifest = project.manifest
    nodes = [*manifest.sources.values(), *(one for one in manifest.nodes.values() if one.is_refable)]
    known = {*project.catalog.columns, *map(relation_key, nodes)}
    name = ".".join(part.name for part in table.parts).lower()
    for candidate in [name, *(f"{place.lower()}.{name}" for place in project.catalog.search_path)]:
        if candidate in known:
            return candidate == relation_key(relation)
    return relation_key(relation).endswith(f".{name}")


def after_from(sql: str, name: str) -> list[int]:
    """Where SQL that cannot be resolved has the name as a table."""
    code = without_comments(sql)
    table = rf"""(?i)\b(?:from|join|summarize|describe)\s+(?:[\w"`]+\.)*["`]?({re.escape(name)})(?![\w$.])"""
    is_cte = re.search(rf"(?i)\b{re.escape(name)}\s+as\s*\(", code)
    return [one.start(1) for one in re.finditer(table, code) if "." in one[0] or not is_cte]
