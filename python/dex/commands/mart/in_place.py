"""Adding a column to a model from the parents that it has, with its rows left as they are."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sqlglot import exp

from dex.commands.mart.choices import Ambiguous, written_as
from dex.commands.mart.currency import require_currency
from dex.commands.mart.expressions import (
    NUMBERS,
    Mention,
    lower_case,
    measures_in,
    mentions,
    minds_repeats,
    null_safe,
    qualified,
    terms,
    written,
)
from dex.commands.mart.tables import Catalogue, Column
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.place_guards import check_new_columns
from dex.editing.routes import editable_model, offered_sources
from dex.editing.select_list import Blocked, SelectList, qualifier
from dex.editing.sql_edits import Addition
from dex.errors import DexError
from dex.project.graph import relation_key
from dex.sql.names import unquoted
from dex.sql.parsing import parse
from dex.sql.rows import Step, driving_relation, driving_source, is_grouped, steps
from dex.sql.tree import Field, Query, Source, copies, named, origins

# Ranks a closing `select * from final` just behind `final` itself, so that it stays as it is.
BARE_STAR_PENALTY = 1.5


class NotSupplied(Exception):
    """The model's parents, as it reads them, cannot give the column. A new model may."""


class InPlace:
    def __init__(self, reading: CompiledProject, catalogue: Catalogue, node: Node) -> None:
        self.reading, self.catalogue, self.node = reading, catalogue, node
        self.found: dict[Mention, str] = {}
        try:
            self.model = editable_model(reading, node)
        except Blocked as blocked:
            raise DexError("request", f"{blocked}, so dex cannot add to it.") from None

    def additions(self, name: str, expression: exp.Expr) -> list[Addition]:
        """Defines the column in the last query that sees all of its fields, and passes it on from there."""
        if self.reading.has(self.node, name):
            raise DexError("request", f"{self.node.name} has a column `{name}` already.")
        try:
            if self._is_over_computed_outputs(expression):
                return [self._from_outputs(name, expression)]
            return self._from_sources(name, expression)
        except Blocked as blocked:
            raise NotSupplied(str(blocked)) from None

    def _is_over_computed_outputs(self, expression: exp.Expr) -> bool:
        """Whether it reads only the model's outputs, and one that the last select list itself computes."""
        wanted = mentions(expression)
        if measures_in(expression) or any(one.qualifier for one in wanted):
            return False
        outputs = [named(self.model.tree.root.fields, one.name) for one in wanted]
        return all(outputs) and any(found[0].expression for found in outputs)

    def _from_outputs(self, name: str, expression: exp.Expr) -> Addition:
        own, dialect = self.catalogue.by_key[relation_key(self.node)].columns, self.reading.dialect
        text = lower_case(null_safe(expression, lambda one: own[one.name.lower()].family in NUMBERS), dialect)
        self.found |= {one: f"{self.node.name}.{one.name}" for one in mentions(expression)}
        return SelectList(self.model, self.model.tree.root).add_over_outputs(name, text, parse(text, dialect)[0])

    def _from_sources(self, name: str, expression: exp.Expr) -> list[Addition]:
        wanted, measures = mentions(expression), measures_in(expression)
        some_query_has_them = False
        for step in sorted(steps(self.model.tree), key=distance_from_the_end):
            fields = {mention: one for mention in wanted if (one := self._field(step.query, mention))}
            if any(mention not in fields for mention in wanted) or not isinstance(step.query.node, exp.Select):
                continue
            # Where an inner query gives a name a new value, the name means that value, which a later query sees.
            redefines_one = any(one.expression for mention in wanted for one in named(step.query.fields, mention.name))
            if redefines_one and step.later and not measures:
                continue
            some_query_has_them = True
            if self._keeps_the_grain(step, expression, fields):
                for measure in measures:
                    self._require_true_total(step.query, measure, fields)
                return list(self._additions_from(step, name, expression, fields))
        if not some_query_has_them:
            raise NotSupplied(f"no query of {self.node.name} has {' and '.join(map(str, wanted))}")
        why = "no query there aggregates its fields" if measures else "its fields can differ within one of its rows"
        raise DexError("guard", f"`{name}` would change the grain of {self.node.name}: {why}. Ask for a new model.")

    def _field(self, query: Query, mention: Mention) -> Field | None:
        def is_named(source: Source) -> bool:
            table = self.catalogue.by_key.get(driving_relation(source) or "")
            return mention.qualifier in ("", source.alias.lower(), table and table.name.lower())

        def meaning(one: Field) -> object:
            stored = self._stored(one)
            return self.catalogue.field_of(stored) if stored else copies(one)[-1]

        sources = filter(is_named, offered_sources(query))
        found = [one for source in sources for one in named(source.fields, mention.name)]
        if len(set(map(meaning, found))) > 1:
            raise Ambiguous(str(mention), (written_as(f"{one.source.alias}.{one.name}") for one in found if one.source))
        return found[0] if found else None

    def _stored(self, one: Field) -> Column | None:
        return self.catalogue.column_at(copies(one)[-1].origin)

    def _keeps_the_grain(self, step: Step, expression: exp.Expr, fields: dict[Mention, Field]) -> bool:
        folds_later = any(is_grouped(one) or one.node.args.get("distinct") or one.branches for one in step.later)
        if folds_later or any(step.query in one.subqueries for one in step.later):
            return False
        return SelectList(self.model, step.query).keeps_rows_with(expression, unaggregated(expression, fields))

    def _require_true_total(self, query: Query, measure: exp.Expr, fields: dict[Mention, Field]) -> None:
        first = driving_source(query)
        for term in terms(measure) if minds_repeats(measure) else ():
            stored = [self._stored(fields[one]) for one in term if fields[one].source is first]
            is_once = any(not one or one.is_measure or not one.may_repeat for one in stored)
            if not (is_once and self._joins_to_one(query)):
                raise NotSupplied(f"its joins may repeat {term[0]}, which would inflate the total")
        group = query.node.args.get("group")
        grouped = [one.name for one in self.model.tree.reads(group)] if group else []
        kept = [one.name for one in query.fields if not (one.expression and measures_in(one.expression))]
        inputs = [f"{source.alias}.{one.name}" for source in query.sources for one in source.fields]
        require_currency(measure, inputs, grouped + kept)

    def _joins_to_one(self, query: Query) -> bool:
        """Whether no join repeats a row of the query's driving source."""
        for source in query.sources:
            if source.query and is_grouped(source.query):
                continue
            if source is not driving_source(query):
                if not self._is_joined_on_a_key(source):
                    return False
            elif source.query and not self._joins_to_one(source.query):
                return False
        return True

    def _is_joined_on_a_key(self, source: Source) -> bool:
        relation = driving_relation(source) or ""
        table = self.catalogue.by_key.get(relation)
        compared = [one for pair in source.using for one in pair]
        if source.join and (condition := source.join.args.get("on")):
            compared += self.model.tree.reads(condition)
        matched = set(origins(compared))
        keys = table.keys if table else []
        return any(matched.issuperset((relation, one.name.lower()) for one in key) for key in keys)

    def _in_terms_of(self, expression: exp.Expr, fields: dict[Mention, Field]) -> exp.Expr:
        """The expression with each field named as its query names it."""

        def placed(node: exp.Expr) -> exp.Expr:
            one = fields[Mention.of(node)] if isinstance(node, exp.Column) else None
            if not one or not one.source:
                return node
            return qualified(unquoted(qualifier(one.source).rstrip(".")), one.name, self.reading.dialect)

        def is_amount(column: exp.Column) -> bool:
            stored = self._stored(fields[Mention.of(column)])
            own = self.catalogue.by_key[relation_key(self.node)].columns.get(column.name.lower())
            return getattr(stored or own, "family", None) in NUMBERS

        for mention, one in fields.items():
            self.found[mention] = str(self._stored(one) or f"{self.node.name}.{one.name}")
        return null_safe(expression, is_amount).transform(placed)

    def _additions_from(
        self, step: Step, name: str, expression: exp.Expr, fields: dict[Mention, Field]
    ) -> Iterator[Addition]:
        value = self._in_terms_of(expression, fields)
        sql = written(value, self.reading.dialect)
        yield SelectList(self.model, step.query).add(name, sql, value, unaggregated(expression, fields))
        for inner, outer in pairwise((step.query, *step.later)):
            source = next((one for one in outer.sources if one.query is inner), None)
            if not source:
                raise Blocked(f"{self.node.name} has a subquery or a list of column names on the way")
            if addition := SelectList(self.model, outer).pass_on(source, name, always_qualify=True):
                yield addition


def unaggregated(expression: exp.Expr, fields: dict[Mention, Field]) -> list[Field]:
    columns = expression.find_all(exp.Column)
    return [fields[Mention.of(one)] for one in columns if not one.find_ancestor(exp.AggFunc, exp.Filter)]


def distance_from_the_end(step: Step) -> float:
    return len(step.later) + (BARE_STAR_PENALTY if is_only_a_star(step.query) else 0)


def is_only_a_star(query: Query) -> bool:
    return len(query.sources) == 1 and not any(one.listed for one in query.fields)


def refuse_a_rebuild(reading: CompiledProject, draft: Draft, targets: Mapping[str, Sequence[Node]]) -> list[str]:
    """Refuses what would break or rebuild a model. Returns the others that get a column, through `*`."""
    gainers = check_new_columns(reading, draft, targets).gainers
    gained = {one.name: one for some in gainers.values() for one in some}
    reading.session.lay_over({})
    if rebuilt := [name for name, one in gained.items() if one.config.materialized == "incremental"]:
        raise DexError(
            "guard",
            f"{', '.join(rebuilt)} is incremental, and a new column would force a rebuild. Ask for a new model.",
        )
    return sorted(gained.keys() - {one.name for some in targets.values() for one in some})
