"""Following a column's name from where it is defined, through the SQL of all that reads it."""

import re
from collections.abc import Callable, Iterator
from graphlib import TopologicalSorter

from sqlglot import exp

from dex.commands.refactor.column_lists import list_entries
from dex.commands.refactor.column_sites import sites_in
from dex.commands.refactor.targets import Target, all_nodes
from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.bare_readers import bare_reads, source_reads
from dex.editing.compiled_project import CompiledProject, Statement, key_of, refers_to
from dex.editing.files import Site, words
from dex.editing.macro_calls import asks_for_columns, own_macros_of
from dex.editing.source_map import code_span, mentions_of, name_start, spellings
from dex.errors import DexError
from dex.project.graph import downstream, path_of
from dex.sql.tree import Field, named

Visit = Callable[[CompiledProject, Trace, Node, bool], None]
"""Adds a node's sites to the trace, and the node to its carriers if it passes the column on. True marks the target."""


def trace_column(project: CompiledProject, target: Target, outermost: bool = False) -> Trace:
    """With `outermost`, the last item that lists the column counts as its definition, even where an alias made it."""
    trace = walk(project, target, Trace(target.word, outermost), visit)
    for node in uncompiled_readers(project, trace):
        trace.sites += unread_mentions(project, trace, node)
    trace.sites += [site for site, _ in trace.outside]
    return trace


def walk(project: CompiledProject, target: Target, trace: Trace, visit: Visit) -> Trace:
    """Visits the target, and then each node that reads a carrier, parents first."""
    nodes = project.manifest.nodes
    for node in target.nodes:
        if project.columns(node) is None or project.has(node, target.word):
            trace.carriers[node.unique_id] = node
    if not trace.carriers:
        owner = target.name.removesuffix(f".{target.word}")
        raise DexError("request", f"{owner} has no column named `{target.word}`.")

    below = downstream(project.manifest, set(trace.carriers)) & nodes.keys()
    parents_first = TopologicalSorter({id: nodes[id].depends_on_nodes for id in sorted(below)}).static_order()
    for node in (nodes[id] for id in parents_first if id in below):
        is_home = node.unique_id in trace.carriers
        if is_home or trace.carriers.keys() & set(node.depends_on_nodes):
            trace.readers[node.unique_id] = node
            if node.resource_type == "seed":
                file = project.file_of(node)
                headers = header_sites(trace.word, file.text)
                trace.sites += [Site(file, span, "seed_header", owned=True) for span in headers]
            elif not getattr(node, "test_metadata", None):
                visit(project, trace, node, is_home)
    trace.outside += outside_the_graph(project, trace)
    return trace


def visit(project: CompiledProject, trace: Trace, node: Node, is_home: bool) -> None:
    if is_home:
        trace.definitions += definitions_in(project, trace, node, trace.outermost)
    elif passes_it_on(project, trace, node):
        trace.carriers[node.unique_id] = node
    trace.sites += sites_in(project, trace, node, is_home).sites


def outputs_of(statement: Statement, word: str) -> list[Field]:
    return statement.tree.root.guess(word) if statement.tree else []


def passes_it_on(project: CompiledProject, trace: Trace, node: Node) -> bool:
    outputs = [one for statement in project.statements(node) for one in outputs_of(statement, trace.word)]
    return node.resource_type in ("model", "snapshot") and any(map(trace.carries, outputs))


def add_followers(project: CompiledProject, trace: Trace, node: Node) -> None:
    """Finds each `max(amount) as amount` that a loop over a parent's columns writes."""
    if not asks_for_columns(project.manifest, node) or list_entries(project, node, trace.word):
        return
    if any(words(trace.word, one.macro_sql) for one in own_macros_of(project.manifest, node)):
        return
    for statement in project.statements(node):
        fields = [one for query in statement.tree.root.walk() for one in query.fields] if statement.tree else []
        aliases = {one: one.item.args["alias"] for one in named(fields, trace.word) if isinstance(one.item, exp.Alias)}
        spelt = mentions_of(project, statement, trace.word).sources if aliases else {}
        waiting = [one for one, name in aliases.items() if name_start(name) not in spelt]
        while ready := [one for one in waiting if any(map(trace.carries, one.inputs))]:
            trace.followers += ready
            waiting = [one for one in waiting if one not in ready]


def definitions_in(
    project: CompiledProject, trace: Trace, node: Node, outermost: bool
) -> list[tuple[Statement, Field]]:
    """The item that gives the column its name in each statement. An alias that a macro writes is passed over."""
    found = []
    for statement in project.statements(node):
        outputs = outputs_of(statement, trace.word)
        defining = definition(outputs[0], outermost) if outputs else None
        if not defining:
            continue
        if isinstance(defining.item, exp.Alias):
            start = name_start(defining.item.args["alias"])
            if start not in mentions_of(project, statement, trace.word).sources:
                defining = definition(outputs[0], outermost=True) or defining
        found.append((statement, defining))
    return found


def outside_the_graph(project: CompiledProject, trace: Trace) -> Iterator[tuple[Site, Node]]:
    """Readers that dbt does not know of. It may build them before the column changes, so they are not rewritten."""
    for carrier in trace.carriers.values():
        for read in [*bare_reads(project, carrier), *source_reads(project, carrier)]:
            is_followed = read.statement.node.unique_id in trace.readers and read.key == key_of(carrier)
            # The hooks of a node that has the column are edited with the rest of its config.
            is_own_hook = read.in_hook and read.statement.node.unique_id in trace.carriers
            if not is_followed and not is_own_hook and read.may_use(trace.word):
                yield read.site, carrier


def header_sites(word: str, table: str) -> list[tuple[int, int]]:
    """The cell of a CSV header that is this word."""
    header = re.match(r"\s*[^\r\n]*", table)
    cell = rf'(?i)(?:^|[,;|\t])[\s\ufeff"]*({re.escape(word)})(?=[ "]*(?:[,;|\t]|$))'
    return [one.span(1) for one in re.finditer(cell, header[0] if header else "")]


def definition(output: Field, outermost: bool) -> Field | None:
    """The outermost item that gives the name by an alias, or else the outermost that lists it."""
    chain = [output]
    while chain[-1].expression is None and chain[-1].inputs and chain[-1].inputs[0] not in chain:
        if chain[-1].inputs[0].name.lower() != output.name.lower():
            break
        chain.append(chain[-1].inputs[0])
    aliased = [one for one in chain if isinstance(one.item, exp.Alias)]
    return aliased[0] if aliased and not outermost else next((one for one in chain if one.listed), None)


def uncompiled_readers(project: CompiledProject, trace: Trace) -> Iterator[Node]:
    """The nodes that read a carrier only under another target or other vars: disabled, or in a branch left out."""
    carriers = trace.carriers.values()
    names = {node.name for node in carriers}
    for node in all_nodes(project.manifest):
        if not path_of(node).endswith((".sql", ".py")) or not words(trace.word, node.raw_code):
            continue
        if node.config.enabled and trace.carriers.keys() & {node.unique_id, *node.depends_on_nodes}:
            continue
        file = project.file_of(node)
        start, end = code_span(file, node.raw_code)
        calls = [call for call in file.template.calls if start <= call.start < end]
        looked_up = {*(ref.name for ref in node.refs), *(source[1] for source in node.sources)}
        has_ref = any(refers_to(call, carrier) for call in calls for carrier in carriers)
        if has_ref or (not node.config.enabled and names & looked_up):
            yield node


def unread_mentions(project: CompiledProject, trace: Trace, node: Node) -> list[Site]:
    """dbt does not compile an uncompiled reader's read, so its mentions cannot be told apart."""
    file = project.file_of(node)
    doubt = f"{node.name} is disabled, so dex cannot compile it"
    if node.config.enabled:
        doubt = f"{node.name} reads its relation only under another target or other vars"
    spans = spellings(file, trace.word, code_span(file, node.raw_code))
    return [Site(file, span, "mention", doubt=doubt) for span in spans]
