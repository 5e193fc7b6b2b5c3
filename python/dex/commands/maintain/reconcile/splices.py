"""The edits that follow a change to a stored column, in a model that reads its table."""

import re

from sqlglot import exp

from dex.editing.draft import as_text
from dex.editing.select_list import Blocked, ModelSql, SelectList
from dex.editing.source_map import Written, name_start
from dex.editing.sql_edits import Addition, Removal, Replacement
from dex.sql.implicit_reads import star_uses
from dex.sql.names import sql_name
from dex.sql.rows import folds
from dex.sql.select_lists import Span
from dex.sql.tree import Field, Origin, Tree, copies

WHOLE_TABLE = re.compile(r"(?i)\bselect\s+\*(?=\s+from\s+\{\{-?\s*(source|ref)\s*\()")


def mentions(tree: Tree, origin: Origin) -> list[exp.Column]:
    """Where the SQL names the stored column itself, rather than a select item made from it."""
    columns = [one for one in tree.root.node.root().find_all(exp.Column) if not one.is_star]
    return [one for one in columns if any(is_stored(bound, origin) for bound in tree.bindings.get(id(one), [])[:1])]


def passes_on(tree: Tree, origin: Origin) -> bool:
    """Whether stars alone carry the column to the output."""
    return any(is_stored(one, origin) for one in tree.root.fields)


def alias_back(model: ModelSql, origin: Origin, old: str, new: str, has_readers: bool = True) -> list[Replacement]:
    """Read the column by its new name, and give it out by the old one."""
    try:
        return respelt_mentions(model, origin, old, new, has_readers)
    except Blocked:
        stars = list(WHOLE_TABLE.finditer(model.file.text))
        if len(stars) != 1 or len(model.tree.relations) != 1:
            raise
        after_star = stars[0].end()
        return [Replacement(model.file, after_star, after_star, f", {spelt(model, new)} as {spelt(model, old)}")]


def remove_items(model: ModelSql, origin: Origin) -> dict[str, Removal]:
    """The removal of each select item that merely passes the column on, by the name that it gives it."""
    removals = {}
    for column in mentions(model.tree, origin):
        output = output_of(model.tree, column.parent if isinstance(column.parent, exp.Alias) else column)
        if not output or is_read(model.tree, output):
            raise Blocked("the model computes with it")
        if output.name in removals:
            raise Blocked("the model lists it more than once")
        removals[output.name] = model.list_of(output).remove(output)
    return removals


def add_item(model: ModelSql, name: str) -> list[Addition]:
    """One more column in the model's only select list."""
    queries = list(model.tree.root.walk())
    listing = [query for query in queries if any(one.listed for one in query.fields)]
    reshapes_rows = any(folds(model.tree, query) or query.branches for query in queries)
    if len(listing) != 1 or not listing[0].sources or len(model.tree.relations) != 1 or reshapes_rows:
        raise Blocked("the model does more than rename one table's columns")
    addition = SelectList(model, listing[0]).pass_on(listing[0].sources[0], spelt(model, name))
    return [addition] if addition else []


def respelt_mentions(model: ModelSql, origin: Origin, old: str, new: str, has_readers: bool) -> list[Replacement]:
    tree = model.tree
    using = [pair for query in tree.root.walk() for source in query.sources for pair in source.using]
    is_join_key = any(copies(key)[-1].origin == origin for pair in using for key in pair)
    if is_join_key or (has_readers and passes_on(tree, origin)):
        raise Blocked("it is passed on by `*` or joined with USING")
    edits = []
    columns = mentions(tree, origin)
    for column in columns:
        start, end = span_in_file(model, column, columns, old)
        edits.append(Replacement(model.file, start, end, spelt(model, new)))
        if output := output_of(tree, column):
            edits += model.list_of(output).rename(output, model.file.text[start:end])
    return edits


def span_in_file(model: ModelSql, column: exp.Column, all_mentions: list[exp.Column], name: str) -> Span:
    """Where the file spells a mention: as SQL, or as a string that a macro turns into nothing but such mentions."""
    place = model.source_map.span(column.this)
    if isinstance(place, Written):
        return place.span
    sources = model.source_map.mentions(name).sources
    span = sources.get(name_start(column.this))
    landings = {offset for offset, source in sources.items() if source == span}
    if not span or not landings <= {name_start(one.this) for one in all_mentions}:
        raise Blocked(f"`{name}` comes from a macro or a loop")
    start, end = span
    around = model.file.text[start - 1] + model.file.text[end : end + 1]
    has_own_quotes = column.this.quoted and around in ('""', "``")
    return (start - 1, end + 1) if has_own_quotes else span


def is_stored(one: Field, origin: Origin) -> bool:
    """Whether the field is the stored column, with no select item on the way."""
    chain = copies(one)
    return chain[-1].origin == origin and not any(link.listed for link in chain)


def output_of(tree: Tree, item: exp.Expr) -> Field | None:
    return next((one for query in tree.root.walk() for one in query.fields if one.item is item), None)


def is_read(tree: Tree, output: Field) -> bool:
    def is_output(one: Field) -> bool:
        return output in copies(one)

    is_named = any(is_output(one) for fields in tree.bindings.values() for one in fields)
    return is_named or any(any(star_uses(query, is_output)) for query in tree.root.walk())


def spelt(model: ModelSql, name: str) -> str:
    """A column's name as a model's file must have it."""
    return str(as_text(sql_name(name, model.tree.dialect)))
