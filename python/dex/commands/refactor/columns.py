"""Following a column's name from where it is defined, through the SQL of all that reads it."""

import re
from collections.abc import Iterator
from graphlib import TopologicalSorter

from sqlglot import exp

from dex.commands.refactor.column_mentions import Mention, mentions_in
from dex.commands.refactor.name_uses import old_name_sites, without_fields
from dex.commands.refactor.targets import Target, all_nodes
from dex.commands.refactor.trace import Trace as Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.bare_readers import bare_reads, source_reads
from dex.editing.compiled_project import CompiledProject, Statement, key_of
from dex.editing.files import File, Site
from dex.editing.macro_calls import asks_for_columns, column_askers, macros_of
from dex.editing.source_map import SourceMap, code_span, spellings
from dex.errors import DexError
from dex.project.graph import downstream, path_of
from dex.sql.select_lists import Span
from dex.sql.tree import Field


def trace_column(project: CompiledProject, target: Target, outermost: bool = False) -> Trace:
    """With `outermost`, the last item that lists the column counts as its definition, even where an alias made it."""
    trace, nodes = Trace(target.word, outermost), project.manifest.nodes
    for node in target.nodes:
        if project.columns(node) is None or project.has(node, target.word):
            trace.carriers[node.unique_id] = node
    if not trace.carriers:
        raise DexError("request", f"{target.name.rpartition('.')[0]} has no column named `{target.word}`.")

    below = downstream(project.manifest, set(trace.carriers)) & nodes.keys()
    parents_first = TopologicalSorter({id: nodes[id].depends_on_nodes for id in sorted(below)}).static_order()
    for node in (nodes[id] for id in parents_first if id in below):
        is_home = node.unique_id in trace.carriers
        if is_home or trace.carriers.keys() & set(node.depends_on_nodes):
            trace.readers[node.unique_id] = node
            visit(project, trace, node, is_home)
    trace.sites += switched_off(project, trace)
    trace.sites += outside_the_graph(project, trace)
    return trace


def visit(project: CompiledProject, trace: Trace, node: Node, is_home: bool) -> None:
    """Adds a node's sites to the trace, and the node to its carriers if it passes the column on."""
    file = project.file_of(node)
    if node.resource_type == "seed":
        trace.sites += [Site(file, span, "seed_header", owned=True) for span in header_sites(trace.word, file.text)]
        return
    if getattr(node, "test_metadata", None):
        return

    statements = project.statements(node)
    for statement in statements:
        outputs = statement.tree.root.guess(trace.word) if statement.tree else []
        if is_home and outputs and (defining := definition(outputs[0], trace.outermost)):
            trace.definitions.append((statement, defining))
        elif node.resource_type in ("model", "snapshot") and any(map(trace.carries, outputs)):
            trace.carriers[node.unique_id] = node

    compiled: set[Span] = set()
    for statement in statements:
        if statement.tree:
            source_map = SourceMap.of(project, statement)
            followed = source_map.mentions(trace.word)
            compiled |= {*followed.sources.values(), *followed.steering}
            for mention in mentions_in(trace, statement, statement.tree):
                if span := followed.sources.get(mention.start):
                    trace.sites.append(spelt_site(file, span, mention, statement.sql))
                else:
                    trace.sites += generated_sites(project, node, mention, source_map)
            if not is_home:
                trace.sites += [Site(file, span, "macro_argument") for span in followed.steering]
        trace.sites += old_name_sites(project, trace, statement)
    if not is_home:
        trace.sites += column_askers(project.manifest, project.files, node)
    trace.sites += uncompiled_sites(project, trace, statements, compiled)


def spelt_site(file: File, span: Span, mention: Mention, sql: str) -> Site:
    if mention.form != "unaliased":
        return Site(file, span, mention.form, doubt=mention.doubt, owned=mention.form == "definition")
    start, end = span
    after = file.text[end : end + 1]
    quote = after if mention.name.quoted and after == sql[mention.start + end - start] else ""
    return Site(file, span, "definition", f"{without_fields(file.text[start:end])}{quote} as {quote}{{}}", owned=True)


def generated_sites(project: CompiledProject, node: Node, mention: Mention, source_map: SourceMap) -> list[Site]:
    """The sites of a name that the node's own file does not spell: in its macros, or else where Jinja builds it."""
    in_macros: list[Site] = []
    for macro in macros_of(project.manifest, node):
        if macro.package_name == node.package_name:
            home = project.file_of(macro)
            spans = spellings(home, mention.name.name, code_span(home, macro.macro_sql))
            in_macros += [Site(home, span, "macro_body") for span in spans]
    if in_macros:
        return in_macros
    file, line = project.file_of(node), source_map.line_start(mention.start)
    if mention.form in ("definition", "unaliased"):
        return [Site(file, line, "definition", None, "Jinja puts its name together")]
    if asks_for_columns(project.manifest, node):
        return []
    return [Site(file, line, "generated", None, mention.doubt)]


def uncompiled_sites(
    project: CompiledProject, trace: Trace, statements: list[Statement], compiled: set[Span]
) -> Iterator[Site]:
    """The mentions that reached no SQL which dex could read."""
    node = statements[0].node
    file = project.file_of(node)
    trouble = next((one.trouble for one in statements if one.trouble), None)
    spans = [span for span in spellings(file, trace.word, code_span(file, node.raw_code)) if span not in compiled]
    for span in spans:
        in_text = any(start <= span[0] < end for start, end in file.passages[0].template.text)
        if trouble:
            yield Site(file, span, "mention", doubt=f"dex cannot read {node.name}, because {trouble}")
        elif in_text and not in_comment(file.text, span[0]):
            yield Site(file, span, "mention", doubt="this target and these vars leave it out of the SQL")
    if trouble and not spans and node.resource_type != "test" and not was_built_without(project, node, trace.word):
        yield Site(file, (0, 0), "mention", doubt=f"{node.name} may pass it on. dex cannot tell, because {trouble}")


def outside_the_graph(project: CompiledProject, trace: Trace) -> Iterator[Site]:
    """Readers that dbt does not know of. It may build them before the column changes, so they are not rewritten."""
    for carrier in trace.carriers.values():
        for read in [*bare_reads(project, carrier), *source_reads(project, carrier)]:
            is_followed = read.statement.node.unique_id in trace.readers and read.key == key_of(carrier)
            # The hooks of a node that has the column are edited with the rest of its config.
            is_own_hook = read.in_hook and read.statement.node.unique_id in trace.carriers
            if not is_followed and not is_own_hook and read.may_use(trace.word):
                yield read.site


def header_sites(word: str, table: str) -> list[tuple[int, int]]:
    """The cell of a CSV header that is this word."""
    header = re.match(r"\s*[^\r\n]*", table)
    cell = rf'(?i)(?:^|[,;|\t])[\s\ufeff"]*({re.escape(word)})(?=[ "]*(?:[,;|\t]|$))'
    return [one.span(1) for one in re.finditer(cell, header[0] if header else "")]


def in_comment(text: str, position: int) -> bool:
    return "--" in text[text.rfind("\n", 0, position) + 1 : position]


def was_built_without(project: CompiledProject, node: Node, column: str) -> bool:
    built = project.catalog.columns.get(key_of(node))
    return built is not None and column.lower() not in map(str.lower, built)


def definition(output: Field, outermost: bool) -> Field | None:
    """The outermost item that gives the name by an alias, or else the outermost that lists it."""
    chain = [output]
    while chain[-1].expression is None and chain[-1].inputs and chain[-1].inputs[0] not in chain:
        if chain[-1].inputs[0].name.lower() != output.name.lower():
            break
        chain.append(chain[-1].inputs[0])
    aliased = [one for one in chain if isinstance(one.item, exp.Alias)]
    return aliased[0] if aliased and not outermost else next((one for one in chain if one.listed), None)


def switched_off(project: CompiledProject, trace: Trace) -> Iterator[Site]:
    """dbt does not compile a disabled node, so its mentions cannot be told apart."""
    names = {node.name for node in trace.carriers.values()}
    for node in all_nodes(project.manifest):
        if node.config.enabled or not path_of(node).endswith((".sql", ".py")):
            continue
        if names & {*(ref.name for ref in node.refs), *(source[1] for source in node.sources)}:
            file = project.file_of(node)
            for span in spellings(file, trace.word, code_span(file, node.raw_code)):
                yield Site(file, span, "mention", doubt=f"{node.name} is disabled, so dex cannot compile it")
