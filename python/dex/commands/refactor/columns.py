"""Following a column's name from where it is defined, through the SQL of all that reads it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from sqlglot import exp

from dex.commands.refactor.column_lists import list_entries
from dex.commands.refactor.column_mentions import Mention, mentions_in
from dex.commands.refactor.name_uses import old_name_sites, without_fields
from dex.commands.refactor.targets import Target, all_nodes
from dex.commands.refactor.trace import Trace as Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.aliases import without_comments
from dex.editing.bare_readers import bare_reads, source_reads
from dex.editing.compiled_project import CompiledProject, Statement, key_of, refers_to
from dex.editing.files import File, Site, words
from dex.editing.macro_calls import asks_for_columns, column_askers, macros_of
from dex.editing.source_map import Mentions, SourceMap, code_span, mentions_of, spellings
from dex.errors import DexError
from dex.project.graph import downstream, path_of
from dex.sql.select_lists import Span
from dex.sql.tree import Field, named

WORD = re.compile(r"\w+")
LONGEST_NAME = 255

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
    own_macros = [one for one in macros_of(project.manifest, node) if one.package_name == node.package_name]
    if any(words(trace.word, one.macro_sql) for one in own_macros):
        return
    for statement in project.statements(node):
        fields = [one for query in statement.tree.root.walk() for one in query.fields] if statement.tree else []
        aliases = {one: one.item.args["alias"] for one in named(fields, trace.word) if isinstance(one.item, exp.Alias)}
        spelt = mentions_of(project, statement, trace.word).sources if aliases else {}
        waiting = [one for one, name in aliases.items() if Mention(name, "definition").start not in spelt]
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
            start = Mention(defining.item.args["alias"], "definition").start
            if start not in mentions_of(project, statement, trace.word).sources:
                defining = definition(outputs[0], outermost=True) or defining
        found.append((statement, defining))
    return found


@dataclass
class NodeSites:
    """`entangled` has those of the sites whose text also writes something other than the column, each with why."""

    sites: list[Site] = field(default_factory=list)
    entangled: list[Site] = field(default_factory=list)


def sites_in(project: CompiledProject, trace: Trace, node: Node, is_home: bool) -> NodeSites:
    """The sites of one node: in its SQL, and in the queries that its Jinja runs."""
    file, found = project.file_of(node), NodeSites()
    statements = [*project.statements(node), *project.queries(node)]
    compiled: set[Span] = set()
    other_uses: dict[Span, str] = {}
    for statement in statements:
        if statement.tree:
            followed = mentions_of(project, statement, trace.word)
            compiled |= {*followed.sources.values(), *followed.steering}
            mentions = list(mentions_in(trace, statement, statement.tree))
            for mention in mentions:
                if span := followed.sources.get(mention.start):
                    found.sites.append(spelt_site(file, span, mention, statement.sql))
                else:
                    found.sites += generated_sites(project, node, mention, SourceMap.of(project, statement))
            if not is_home:
                found.sites += [Site(file, span, "macro_argument") for span in followed.steering]
            other_uses |= uses_besides(mentions, followed, statement.sql)
        found.sites += old_name_sites(project, trace, statement)
    if not is_home:
        found.sites += column_askers(project.manifest, project.files, node)
    found.sites += uncompiled_sites(project, trace, statements, compiled)
    found.entangled = [replace(one, doubt=other_uses[one.span]) for one in found.sites if one.span in other_uses]
    return found


def uses_besides(mentions: list[Mention], followed: Mentions, sql: str) -> dict[Span, str]:
    """The spellings that reach the SQL somewhere that is not the column, each with what it makes there."""
    code, starts = without_comments(sql), {mention.start for mention in mentions}
    uses = {}
    for offset, span in followed.sources.items():
        if offset in starts or code[offset].isspace():
            continue
        end = offset + span[1] - span[0]
        before, after = re.findall(r"\w*\Z", code[max(offset - LONGEST_NAME, 0) : offset]), WORD.match(code, end)
        made = before[0] + code[offset:end] + (after[0] if after else "")
        is_longer = len(made) > end - offset
        uses[span] = f"this also makes `{made}`" if is_longer else "this is also another column's name, or a value"
    return uses


def spelt_site(file: File, span: Span, mention: Mention, sql: str) -> Site:
    if mention.form != "unaliased":
        return Site(file, span, mention.form, doubt=mention.doubt, owned=mention.form == "definition")
    start, end = span
    after = file.text[end : end + 1]
    quote = after if mention.name.quoted and after == sql[mention.start + end - start] else ""
    return Site(file, span, "definition", f"{without_fields(file.text[start:end])}{quote} as {quote}{{}}", owned=True)


def generated_sites(project: CompiledProject, node: Node, mention: Mention, source_map: SourceMap) -> list[Site]:
    """The sites of a name that the node's own file does not spell: in its macros, or else where Jinja builds it."""
    if mention.form not in ("definition", "unaliased") and (entries := list_entries(project, node, mention.name.name)):
        return entries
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
    hides_outputs = any(one.trouble for one in statements if one.query_number is None)
    spans = [span for span in spellings(file, trace.word, code_span(file, node.raw_code)) if span not in compiled]
    unread = next((one for one in statements if one.trouble and words(trace.word, without_comments(one.sql))), None)
    if unread and not spans:
        yield Site(file, (0, 0), "mention", doubt=f"a macro names it, and dex cannot read {node.name}, as {trouble}")
    for span in spans:
        in_text = any(start <= span[0] < end for start, end in file.passages[0].template.text)
        if trouble:
            yield Site(file, span, "mention", doubt=f"dex cannot read {node.name}, because {trouble}")
        elif in_text and not in_comment(file.text, span[0]):
            yield Site(file, span, "mention", doubt="this target and these vars leave it out of the SQL")
    if (
        hides_outputs
        and not spans
        and node.resource_type != "test"
        and not was_built_without(project, node, trace.word)
    ):
        yield Site(file, (0, 0), "mention", doubt=f"{node.name} may pass it on. dex cannot tell, because {trouble}")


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
        calls = [call for call in file.passages[0].template.calls if start <= call.start < end]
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
