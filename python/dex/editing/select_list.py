"""The one editor of a select list: it adds, renames and removes an output column, and keeps the query's rows.

Each method returns edits for `sql_edits.write_edits`, or raises `Blocked`. It judges its own query alone: what the
column does further down, through `*`, is a question for `sql/implicit_reads.py`.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlglot import exp

from dex.editing.compiled_project import CompiledProject, Statement
from dex.editing.draft import as_text
from dex.editing.files import File
from dex.editing.source_map import SourceMap, Written, starts_in
from dex.editing.sql_edits import Addition, Removal, Replacement
from dex.sql.implicit_reads import distinct_on, groups_by_all, is_plain_distinct, output_use, set_operation_of
from dex.sql.names import sql_name, unquoted
from dex.sql.resolve import aggregates_in
from dex.sql.rows import is_grouped
from dex.sql.select_lists import Span, item_span, masked
from dex.sql.tree import Field, Query, Source, Tree, named

# Functions that sqlglot has no class for: those that give several rows for one, and those that differ at each call.
SET_RETURNING = re.compile(
    r"(?i)unlist|generate_subscripts|regexp_matches|(regexp_split|string)_to_table"
    r"|jsonb?_(array_elements|each)(_text)?|jsonb?_object_keys|jsonb_path_query|stack|inline(_outer)?"
)
VOLATILE = re.compile(r"(?i)nextval|clock_timestamp|uuidv[47]|uuid_generate_v[14]")
# Where some warehouse takes a bare name for an output's before it looks at the sources.
ALIAS_FIRST_CLAUSES = ("distinct", "group", "having", "qualify", "order")


class Blocked(Exception):
    """The edit needs a person. The message says what stands in the way."""


class WouldChangeRows(Blocked):
    """The edit can be written, but the query would give other rows."""


@dataclass(frozen=True)
class ModelSql:
    """One statement of a model, with the way back to its file."""

    name: str
    file: File
    tree: Tree
    source_map: SourceMap

    @classmethod
    def of(cls, project: CompiledProject, statement: Statement) -> "ModelSql":
        node = statement.node
        if not statement.tree:
            raise Blocked(f"dex cannot read {node.name}, because {statement.trouble}")
        return cls(node.name, project.file_of(node), statement.tree, SourceMap.of(project, statement))

    def list_of(self, output: Field) -> "SelectList":
        return SelectList(self, next(query for query in self.tree.root.walk() if output in query.fields))


class SelectList:
    """The select list of one query in a model. A `name` that it is given is SQL, quoted if it needs to be."""

    def __init__(self, model: ModelSql, query: Query) -> None:
        self.model = model
        self.query = query
        self.select = query.node

    def add(self, name: str, sql: str, value: exp.Expr, reads: Collection[Field]) -> Addition:
        """Add `sql as name`. `value` is it parsed, and `reads` the source columns that it has outside aggregates."""
        self._require_select()
        if not self.keeps_rows_with(value, reads):
            raise WouldChangeRows(f"`{name}` would change the rows of {self.model.name}")
        is_copy = isinstance(value, exp.Column) and value.name.lower() == name.lower()
        if is_copy:
            return self._append(sql)
        self._require_free(name)
        return self._append(f"{sql} as {name}")

    def add_over_outputs(self, name: str, text: str, value: exp.Expr) -> Addition:
        """Add a column that `text`, parsed as `value`, computes from the list's own outputs."""
        self._require_select()
        if self._adds_rows(value):
            raise WouldChangeRows(f"`{name}` would change the rows of {self.model.name}")
        self._require_free(name)
        sql, copied_to = "", 0
        identifiers = [column.this for column in value.find_all(exp.Column)]
        for identifier in sorted(identifiers, key=lambda one: one.meta["start"]):
            start, end = identifier.meta["start"], identifier.meta["end"] + 1
            outputs = self.query.guess(identifier.name)
            if not outputs:
                raise Blocked(f"{self.model.name} has no column `{identifier.name}`")
            sql += as_text(text[copied_to:start]) + self._spelling(outputs[0], as_text(text[start:end]))
            copied_to = end
        return self._append(f"{sql}{as_text(text[copied_to:])} as {name}")

    def pass_on(self, source: Source, name: str, always_qualify: bool = False) -> Addition | None:
        """List a new column of one of the query's sources. None when a star will bring it."""
        self.require_plain_rows()
        items = self.select.expressions
        if any(item.is_star and item.text("table").lower() in ("", source.alias.lower()) for item in items):
            return None
        is_qualified = always_qualify or len(self.query.sources) > 1 or items[0].unalias().text("table")
        return self._append(qualifier(source, self.model.tree.dialect) + name if is_qualified else name)

    def rename(self, output: Field, name: str) -> list[Replacement]:
        """Give an output this alias, and follow it into the rest of the query."""
        identifier = self._identifier_of(output)
        start, end = self._written(identifier, output).span
        if isinstance(output.item, exp.Alias):
            edits = [Replacement(self.model.file, start, end, name)]
        else:
            edits = [Replacement(self.model.file, end, end, f" as {name}")]
        if unquoted(name).lower() == output.name.lower():
            return edits

        operation = set_operation_of(self.query)
        if operation and (operation.args.get("by_name") or operation.args.get("order")):
            raise WouldChangeRows("a set operation matches or orders its columns by name")
        if named(self.query.fields, unquoted(name)):
            raise Blocked(f"{self.model.name} has a column `{name}` already")
        self._require_free(name)
        uses = self._alias_uses(output)
        if uses and self._source_columns(unquoted(name)):
            raise WouldChangeRows(f"`{name}` is also a column of what {self.model.name} reads")
        for column in uses:
            if self._source_columns(output.name) and not self._is_sort_key(column):
                raise Blocked(f"`{output.name}` may mean the output or its input in {self.model.name}")
            edits.append(Replacement(self.model.file, *self._written(column.this, output).span, name))
        return edits

    def remove(self, output: Field) -> Removal:
        if len(self.select.expressions) < 2:
            raise Blocked("it is the only item of its select list")
        if why := self._why_rows_need(output):
            raise WouldChangeRows(why)
        _, end = self._item_span(output)
        # Which comma goes with the item would depend on what the block gives.
        if re.match(r"\s*,?\s*\{%", self.model.file.text[end:]):
            raise self._jinja_writes(output)
        return Removal(self.model.file, self._written(self._identifier_of(output), output).span[0])

    def line_of(self, output: Field) -> int:
        return self.model.source_map.span(output.item or self.select).line

    def keeps_rows_with(self, value: exp.Expr, reads: Collection[Field]) -> bool:
        """Whether the query gives the same rows with one more item. The arguments are those of `add`."""
        if self._adds_rows(value):
            return False
        if aggregates_in(value) and not is_grouped(self.query):
            return False
        if is_grouped(self.query) or self.select.args.get("distinct"):
            passed_on = {one.inputs[0] for one in self.query.fields if one.expression is None and one.inputs}
            return passed_on.issuperset(reads)
        return True

    def require_plain_rows(self) -> None:
        """Raise unless any column of the query's sources can be listed with no effect on its rows."""
        if not isinstance(self.select, exp.Select):
            raise Blocked(f"{self.model.name} has a set operation or a list of column names on the way")
        if is_grouped(self.query):
            raise WouldChangeRows(f"{self.model.name} aggregates its rows on the way")
        if self.select.args.get("distinct"):
            raise WouldChangeRows(f"{self.model.name} deduplicates its rows on the way")

    def _require_select(self) -> None:
        if not isinstance(self.select, exp.Select) or set_operation_of(self.query):
            raise Blocked(f"{self.model.name} ends in a set operation")

    def _require_free(self, name: str) -> None:
        if self._bare_mentions(unquoted(name)):
            raise WouldChangeRows(f"{self.model.name} would read the new column where it now means its own `{name}`")

    def _adds_rows(self, value: exp.Expr) -> bool:
        compares_every_item = is_plain_distinct(self.select) or groups_by_all(self.select)
        return returns_rows(value, self.model.tree.dialect) or (compares_every_item and is_volatile(value))

    def _why_rows_need(self, output: Field) -> str | None:
        if why := output_use(self.query, output):
            return why
        if output.expression and returns_rows(output.expression, self.model.tree.dialect):
            return "it turns one row into several"
        aggregated = [one for one in self.query.fields if aggregates_in(one.expression)]
        if aggregated == [output] and not self.select.args.get("group"):
            return "it is the only aggregate, which makes one row of many"
        is_found_without_item = is_plain_copy(output) and len(self._source_columns(output.name)) == 1
        if self._alias_uses(output) and not is_found_without_item:
            return f"the rest of its query reads `{output.name}`"
        return None

    def _source_columns(self, name: str) -> list[Field]:
        return [one for source in self.query.sources for one in named(source.fields, name)]

    def _bare_mentions(self, name: str) -> list[exp.Column]:
        """Where the name stands with no table and outside aggregates, so that an output could answer to it."""
        clauses = [self.select.args[key] for key in ALIAS_FIRST_CLAUSES if self.select.args.get(key)]
        nodes = [
            node
            for clause in clauses
            for node in clause.dfs(prune=lambda one: isinstance(one, exp.Query) or is_plain_aggregate(one))
        ]
        columns = [node for node in nodes if isinstance(node, exp.Column)]
        return [column for column in columns if not column.table and column.name.lower() == name.lower()]

    def _alias_uses(self, output: Field) -> list[exp.Column]:
        """Where the query reads its own output, or may: as a lateral alias, or in a clause after the list."""
        bindings = self.model.tree.bindings
        uses = [one for one in self.select.find_all(exp.Column) if output in bindings.get(id(one), [])]
        uses = [one for one in uses if one.name.lower() == output.name.lower()]
        if not is_plain_copy(output):
            uses += [one for one in self._bare_mentions(output.name) if not is_among(one, uses)]
        return uses

    def _is_sort_key(self, column: exp.Column) -> bool:
        """A whole key of ORDER BY or DISTINCT ON means the output on every warehouse."""
        order, on = self.select.args.get("order"), distinct_on(self.select)
        keys = [key.this for key in order.expressions] if order else []
        return is_among(column, [*keys, *(on.expressions if on else [])])

    def _spelling(self, output: Field, name: str) -> str:
        """How the list can say one of its own outputs, since not every warehouse lets it use the alias."""
        if isinstance(output.item, exp.Alias):
            return self._aliased_value(output, output.item)
        if not is_plain_copy(output):
            raise Blocked(f"{self.model.name} makes `{output.name}` inside a star")
        source = output.source or output.inputs[0].source
        is_shared = len(self._source_columns(output.name)) > 1
        is_qualified = output.item is not None and output.item.unnest().text("table")
        return qualifier(source, self.model.tree.dialect) + name if source and (is_shared or is_qualified) else name

    def _aliased_value(self, output: Field, item: exp.Alias) -> str:
        if is_volatile(item.this):
            raise Blocked(f"`{output.name}` in {self.model.name} would have another value if it were computed again")
        start, _ = self._item_span(output)
        alias_start, _ = self._written(item.args["alias"], output).span
        value = re.sub(r"(?i)\s*(\bas\s*)?\Z", "", self.model.file.text[start:alias_start])
        if not value or "--" in value:
            raise self._jinja_writes(output)
        is_one_term = isinstance(item.this, exp.Column | exp.Func | exp.Paren) and not isinstance(item.this, exp.Binary)
        return value if is_one_term else f"({value})"

    def _append(self, item: str) -> Addition:
        sql = self.model.source_map.sql
        from_clause = self.select.args.get("from_")
        if not from_clause:
            raise Blocked(f"a select list of {self.model.name} has no FROM")
        # sqlglot keeps no position for a keyword, so this is the last one before the clause's first name.
        first_name = min(starts_in([from_clause]), default=0)
        if first_name < min(starts_in(self.select.expressions), default=0):
            raise Blocked(f"{self.model.name} has a FROM before its select list")
        keywords = list(re.finditer(r"(?i)\bfrom\b", masked(sql[:first_name])))
        place = self.model.source_map.between(*keywords[-1].span()) if keywords else None
        if not isinstance(place, Written):
            raise Blocked(f"Jinja writes a select list of {self.model.name}")
        return Addition(self.model.file, place.span[0], item)

    def _identifier_of(self, output: Field) -> exp.Identifier:
        """The word of its item that names an output."""
        item = output.item
        identifier = (item.args.get("alias") or item.unnest().this) if item else None
        if not isinstance(identifier, exp.Identifier):
            raise Blocked(f"`{output.name}` has no item of its own in {self.model.name}")
        return identifier

    def _written(self, identifier: exp.Expr, output: Field) -> Written:
        place = self.model.source_map.span(identifier)
        if not isinstance(place, Written) or place.in_loop:
            raise self._jinja_writes(output)
        return place

    def _item_span(self, output: Field) -> Span:
        """Where the file spells an output's item, and nothing besides."""
        identifier, text = self._identifier_of(output), self.model.file.text
        start, end = item_span(text, self._written(identifier, output).span[0])
        if "{%" in text[start:end] or not self._has_written_edges(identifier):
            raise self._jinja_writes(output)
        return start, end

    def _has_written_edges(self, identifier: exp.Identifier) -> bool:
        """Whether the file spells what stands on each side of the item. If not, its Jinja writes other SQL too."""
        source_map = self.model.source_map
        code = masked(source_map.sql)
        start, end = item_span(source_map.sql, identifier.meta["start"])
        before = len(code[:start].rstrip()) - 1
        after = len(code) - len(code[end:].lstrip())
        edges = [edge for edge in (before, after) if edge < len(code)]
        return all(isinstance(source_map.between(edge, edge + 1), Written) for edge in edges)

    def _jinja_writes(self, output: Field) -> Blocked:
        return Blocked(f"Jinja writes `{output.name}` in {self.model.name}")


def qualifier(source: Source, dialect: str = "") -> str:
    """The `t.` before a column of this source."""
    if not source.alias:
        return ""
    alias = source.node.args.get("alias")
    if alias and alias.this:
        return f"{alias.this.sql(dialect)}."
    return f"{sql_name(source.alias.lower(), dialect)}."


def is_plain_copy(output: Field) -> bool:
    """Whether an output is a source's column under that column's own name."""
    return output.expression is None and all(one.name.lower() == output.name.lower() for one in output.inputs[:1])


def returns_rows(value: exp.Expr, dialect: str) -> bool:
    """Whether a select item calls a set-returning function."""
    for node in value.dfs(prune=lambda one: isinstance(one, exp.Query)):
        if isinstance(node, exp.Explode | exp.Unnest | exp.Inline | exp.ExplodingGenerateSeries):
            return True
        if isinstance(node, exp.GenerateSeries) and dialect == "postgres":
            return True
        if isinstance(node, exp.Anonymous) and SET_RETURNING.fullmatch(node.name):
            return True
    return False


def is_volatile(value: exp.Expr) -> bool:
    unknown_calls = value.find_all(exp.Anonymous)
    return bool(value.find(exp.Rand, exp.Uuid)) or any(VOLATILE.fullmatch(call.name) for call in unknown_calls)


def is_plain_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)


def is_among(node: exp.Expr, nodes: Iterable[exp.Expr]) -> bool:
    """By identity, since sqlglot takes any two nodes that read alike for equal."""
    return any(node is other for other in nodes)
