"""Where one node's files spell a traced column's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dex.commands.refactor.column_lists import list_entries
from dex.commands.refactor.column_mentions import Mention, mentions_in
from dex.commands.refactor.name_uses import old_name_sites, without_fields
from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.aliases import without_comments
from dex.editing.compiled_project import CompiledProject, Statement, key_of
from dex.editing.files import File, Site, words
from dex.editing.macro_calls import asks_for_columns, column_askers, own_macros_of
from dex.editing.source_map import Mentions, SourceMap, code_span, mentions_of, spellings
from dex.sql.select_lists import Span

WORD = re.compile(r"\w+")
LONGEST_NAME = 255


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
    for macro in own_macros_of(project.manifest, node):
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
        in_text = any(start <= span[0] < end for start, end in file.template.text)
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


def in_comment(text: str, position: int) -> bool:
    return "--" in text[text.rfind("\n", 0, position) + 1 : position]


def was_built_without(project: CompiledProject, node: Node, column: str) -> bool:
    built = project.catalog.columns.get(key_of(node))
    return built is not None and column.lower() not in map(str.lower, built)
