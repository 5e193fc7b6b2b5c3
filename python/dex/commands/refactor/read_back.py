"""Stopping a rename at a reader, which aliases the column back to its old name wherever it reads the relation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dex.commands.refactor.name_uses import without_fields
from dex.commands.refactor.renaming_lists import NoAlias, python_string, renaming_list, spelling
from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.aliases import LONE_STAR, QUERY_END, ReadBack, without_comments
from dex.editing.compiled_project import CompiledProject, refers_to, sql_of
from dex.editing.draft import as_text
from dex.editing.files import File, Site
from dex.editing.macro_calls import macros_of, own_macros_of
from dex.editing.paths import YAML
from dex.editing.source_map import SourceMap, code_places, code_span, spellings
from dex.editing.templates import Call, pieces_of
from dex.sql.names import RESERVED, sql_name
from dex.sql.select_lists import Span

FORM = "aliased_back"
JINJA_STATEMENTS = r"(?:\s|\{%(?:(?!%\}).)*%\})*"
BEFORE_A_TABLE = re.compile(rf"(?is)(?:\b(?:from|join|pivot|unpivot)|,){JINJA_STATEMENTS}\Z")
LONE_STAR_FROM = re.compile(rf"(?i)({LONE_STAR})\s+from\s+\Z")
NEXT_WORD = re.compile(r"""\s*(\w+|["`.])""")
# Besides reserved words, these may follow a table and are no alias.
NOT_AN_ALIAS = ("positional", "minus", "cluster", "distribute", "sort", "prewhere", "settings", "global")
# These go with a stored table, and not with a subquery.
TABLE_CLAUSES = (".", "tablesample", "sample", "at", "before", "for", "final")
WHOLE_REF = re.compile(r"\{\{-?\s*ref\s*\([^{}]*\)\s*-?\}\}")
CATALOG_QUERY = re.compile(
    r"(?i)\b(?:information_schema\W+columns|duckdb_columns|pragma_table_info|show\s+columns|describe\s"
    r"|get_columns_in_query|get_column_schema_from_query|(?<=\.)column_names\b)"
)
# Enough text before a tag to hold the start of its query.
LOOK_BEHIND = 400


@dataclass(frozen=True)
class Tag:
    """A `{{ }}` that writes the relation. One that `varies` writes others too, in a loop or for another caller."""

    file: File
    span: Span
    varies: bool


@dataclass
class Stop:
    """`macros` are those that the sites are in, whose other callers must stop too."""

    sites: list[Site] = field(default_factory=list)
    read_backs: list[ReadBack] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)


def stop_at(project: CompiledProject, node: Node, carriers: list[Node], old: str, new: str) -> Stop:
    """The edits that give the node each of these relations as it was."""
    if (file := project.file_of(node)).path.endswith(YAML):
        raise NoAlias(
            Site(file, (0, 0), FORM, doubt="YAML defines it, so it has no SQL that could alias the name back")
        )
    require_no_catalog_query(project, node)
    stop = Stop()
    for carrier in carriers:
        read_back = read_back_of(project, carrier, old, new)
        stop.read_backs.append(read_back)
        if node.language == "python":
            stop.sites += python_sites(project, node, read_back)
            continue
        tags = tags_of(project, node, carrier, read_back, stop)
        stop.sites += [site_of(tag, read_back) for tag in dict.fromkeys(tags)]
    return stop


def require_no_catalog_query(project: CompiledProject, node: Node) -> None:
    """Jinja that looks columns up with SQL of its own would find the new name, and the check would not see that."""
    packages = [node.package_name, *project.files.packages]
    macros = [one for one in macros_of(project.manifest, node) if one.package_name in packages]
    for file, code in code_places(project, node, macros):
        if found := CATALOG_QUERY.search(without_comments(file.text), *code):
            doubt = f"{node.name} looks up columns in the warehouse here, so the name cannot be aliased back"
            raise NoAlias(Site(file, found.span(), FORM, doubt=doubt))


def read_back_of(project: CompiledProject, carrier: Node, old: str, new: str) -> ReadBack:
    items = renaming_list(project, carrier, old, f"{new} as {spelling(project, carrier, old)}")
    projection = project.session.warehouse.python_projection
    name = sql_of(carrier) if carrier.is_ephemeral_model else carrier.identifier
    alias = sql_name(name.lower(), project.dialect)
    python_call = projection % python_string(items) if projection else None
    return ReadBack(carrier.name, sql_of(carrier), name, alias, items, python_call)


def python_sites(project: CompiledProject, node: Node, read_back: ReadBack) -> list[Site]:
    file = project.file_of(node)
    ends = read_back.python_reads_in(file.text)
    if not ends or not read_back.python_call:
        at = ends[0] if ends else 0
        raise NoAlias(Site(file, (at, at), FORM, doubt="dex cannot alias a column in this warehouse's Python"))
    return [Site(file, (end, end), FORM, without_fields(read_back.python_call)) for end in ends]


def tags_of(project: CompiledProject, node: Node, carrier: Node, read_back: ReadBack, stop: Stop) -> list[Tag]:
    """Each plain `ref` in the file, in any branch, and whatever else wrote the relation into the compiled SQL."""
    file = project.file_of(node)
    code = code_span(file, node.raw_code)
    tags = [Tag(file, span, varies=False) for span, call in ref_tags(file, code) if refers_to(call, carrier)]
    is_read_now = node.config.enabled and carrier.unique_id in node.depends_on_nodes
    if not is_read_now or not all(one.sql for one in project.statements(node)):
        require_only_tags(file, code, carrier, tags)
        return tags

    plain_spans = {tag.span for tag in tags}
    for statement in [*project.statements(node), *project.queries(node)]:
        source_map = SourceMap.of(project, statement)
        for start in read_back.reads_in(statement.sql):
            piece = source_map.tag_of(start, start + len(read_back.relation))
            if piece and piece.span not in plain_spans:
                tags.append(Tag(file, piece.span, varies=piece.in_loop))
            elif not piece:
                in_macros = likely_tags(project, node, carrier)
                if not in_macros:
                    doubt = f"Jinja writes the read of {carrier.name} here, so the name cannot be aliased back"
                    raise NoAlias(Site(file, source_map.line_start(start), FORM, doubt=doubt))
                stop.macros += [macro for macro, _ in in_macros]
                tags += [tag for _, tag in in_macros]
    return tags


def require_only_tags(file: File, code: Span, carrier: Node, tags: list[Tag]) -> None:
    """With no compiled SQL to go by, each `ref` of the relation must be a tag of its own, or in a comment."""
    text = without_comments(file.text)
    calls = [call for call in file.template.calls if code[0] <= call.start < code[1]]
    for call in calls:
        is_a_tag = any(tag.span[0] <= call.start < tag.span[1] for tag in tags)
        if refers_to(call, carrier) and not is_a_tag and not text[call.start].isspace():
            doubt = f"Jinja is given {carrier.name} here, so the name cannot be aliased back"
            raise NoAlias(Site(file, (call.start, call.start), FORM, doubt=doubt))
    if not tags:
        raise NoAlias(Site(file, (code[0], code[0]), FORM, doubt=f"no plain `ref` of {carrier.name} can be aliased"))


def ref_tags(file: File, within: Span) -> Iterator[tuple[Span, Call]]:
    """The tags that are one call of `ref`, outside SQL's comments and strings."""
    text, calls = without_comments(file.text), file.template.calls
    for piece in pieces_of(file.text):
        start, end = piece.span
        is_in_sql = within[0] <= start < within[1] and text[start] == "{" and not text[:start].endswith("'")
        if is_in_sql and WHOLE_REF.fullmatch(file.text, start, end):
            yield piece.span, next(call for call in calls if start <= call.start < end)


def likely_tags(project: CompiledProject, node: Node, carrier: Node) -> list[tuple[Macro, Tag]]:
    """A computed `ref` is edited only if no plain one explains the read, or the node passes the carrier's name."""
    tags = list(macro_tags(project, node, carrier))
    plain = [(macro, tag) for macro, tag in tags if not tag.varies]
    file = project.file_of(node)
    is_passed = bool(spellings(file, carrier.name, code_span(file, node.raw_code)))
    return plain if plain and not is_passed else tags


def macro_tags(project: CompiledProject, node: Node, carrier: Node) -> Iterator[tuple[Macro, Tag]]:
    """The `ref` tags that may be the carrier's, in the macros of the node's own package."""
    for macro in own_macros_of(project.manifest, node):
        file = project.file_of(macro)
        for span, call in ref_tags(file, code_span(file, macro.macro_sql)):
            name = call.arguments[-1] if call.arguments else None
            if refers_to(call, carrier):
                yield macro, Tag(file, span, varies=False)
            elif name and name.value is None and name.may_be(carrier.name):
                yield macro, Tag(file, span, varies=True)


def site_of(tag: Tag, read_back: ReadBack) -> Site:
    file, (start, end) = tag.file, tag.span
    text = without_comments(file.text)
    window = max(start - LOOK_BEHIND, 0)
    following = NEXT_WORD.match(text, end)
    next_word = following[1].lower() if following else ""
    if not BEFORE_A_TABLE.search(text, window, start) or next_word in TABLE_CLAUSES:
        raise NoAlias(Site(file, tag.span, FORM, doubt=f"a subquery cannot stand for {read_back.model} here"))

    star = LONE_STAR_FROM.search(text, window, start)
    if star and read_back.items.startswith("*") and re.compile(QUERY_END).match(text, end) and not tag.varies:
        renaming = as_text(read_back.items.removeprefix("*"))
        return Site(file, (star.end(1), star.end(1)), FORM, without_fields(renaming))

    written = file.text[start:end]
    expression = written.strip("{}-+ \t\r\n")
    subquery = as_text(read_back.subquery("\0")).replace("\0", f"{{{{ {expression} }}}}")
    has_alias = next_word == "as" or (next_word and not RESERVED.fullmatch(next_word) and next_word not in NOT_AN_ALIAS)
    if not has_alias:
        subquery += f" as {read_back.alias}"
    if tag.varies:
        relation = expression if re.fullmatch(r"\w+(\(.*\))?", expression) else f"({expression})"
        is_carrier = f"{relation}.identifier == {read_back.identifier!r}"
        subquery = f"{{% if {is_carrier} %}}{subquery}{{% else %}}{written}{{% endif %}}"
    return Site(file, tag.span, FORM, without_fields(subquery))
