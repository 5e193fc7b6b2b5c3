"""Which table each measure is aggregated from, and how the grain is reached from there."""

from dataclasses import dataclass, field
from enum import IntEnum

from sqlglot import exp

from dex.commands.mart.expressions import (
    Mention,
    beside_aggregates,
    function_of,
    measures_in,
    mentions,
    minds_repeats,
    terms,
)
from dex.commands.mart.paths import Ambiguous, Finder, Path, Place, preferred
from dex.commands.mart.tables import Column, Table
from dex.errors import DexError
from dex.project.conventions.layers import LAYERS

UNRELATED = "Declare a relationship with a test, or run `dex explore relationships --verify`."


@dataclass
class Fact:
    """One table's rows, brought to the grain. `own` has the places of each measure's fields."""

    table: Table
    shared: dict[Mention, Place]
    is_at_grain: bool
    own: dict[exp.Expr, dict[Mention, Place]] = field(default_factory=dict)

    @property
    def places(self) -> list[tuple[Mention, Place]]:
        return [one for some in (self.shared, *self.own.values()) for one in some.items()]


@dataclass
class Design:
    """`hidden` attributes only serve a formula. With an `anchor`, a count of one model's rows, just those stay."""

    grain: dict[str, exp.Expr]
    attributes: dict[str, exp.Expr]
    measured: dict[str, exp.Expr]
    facts: list[Fact]
    hidden: set[str]
    anchor: exp.Expr | None


class Progress(IntEnum):
    """How far a table got before it failed, which is the order of the checks."""

    UNREACHABLE = 0
    REPEATED = 1
    VARIES_IN_GRAIN = 2
    AMBIGUOUS = 3


class Unusable(DexError):
    """A table cannot serve, though another may. Of several failures, the one that got furthest is told."""

    def __init__(self, message: str, progress: Progress) -> None:
        super().__init__("guard", message)
        self.progress = progress


def furthest(failures: list[Unusable]) -> DexError:
    return max(failures, key=lambda one: one.progress, default=DexError("request", "The request names no field."))


class Designer:
    def __init__(self, finder: Finder, grain: list[str], expressions: dict[str, exp.Expr]) -> None:
        self.finder = finder
        self.grain = {name: expressions[name] for name in grain}
        self.measured = {name: one for name, one in expressions.items() if measures_in(one)}
        self.attributes = {name: one for name, one in expressions.items() if name not in [*grain, *self.measured]}
        known = {*self.grain.values(), *self.attributes.values()}
        beside = {one.name.lower(): one for whole in self.measured.values() for one in beside_aggregates(whole, known)}
        self.hidden = {name if name not in expressions else f"{name}_value": one for name, one in beside.items()}
        self.attributes |= self.hidden
        self._facts: dict[Table, Fact] = {}
        for name in self.measured.keys() & self.grain.keys():
            raise DexError("request", f"`{name}` is an aggregate, so it cannot be part of the grain.")

    def design(self, anchor: Table | None = None) -> Design:
        measures = list(dict.fromkeys(one for whole in self.measured.values() for one in measures_in(whole)))
        chosen: list[Fact] = []
        for measure in sorted(measures, key=lambda one: not any(terms(one))):
            if any(terms(measure)):
                fact, places = self._fact_for_amounts(measure, chosen)
            else:
                fact, places = self._rows_for(measure, chosen)
            fact.own[measure] = places
            if fact not in chosen:
                chosen.append(fact)
        count = None
        if anchor:
            anchored = self._fact(anchor)
            if anchored not in chosen:
                chosen.append(anchored)
            if len(chosen) > 1:
                count = exp.Count(this=exp.Literal.number(1))
                anchored.own[count] = {}
        chosen = chosen or [self._rows_for(exp.Null(), [])[0]]
        for mention in chosen[0].shared:
            self.finder.require_one_field([one.shared[mention] for one in chosen], mention)
        return Design(self.grain, self.attributes, self.measured, chosen, set(self.hidden), count)

    def _fact_for_amounts(self, measure: exp.Expr, chosen: list[Fact]) -> tuple[Fact, dict[Mention, Place]]:
        """The best table that holds the measure's amounts once each."""
        amounts = list(dict.fromkeys(one for term in terms(measure) for one in term))
        usable: list[tuple[Fact, dict[Mention, Place]]] = []
        failures = []
        holding = {one.table for mention in amounts for one in self.finder.holders(mention)}
        # What repeats cannot inflate may also come through a join, from rows that reach the grain.
        others = [] if minds_repeats(measure) else self._ranked(set(self.finder.tables) - holding)
        for table in [*self._ranked(holding), *others]:
            if table not in holding and any(fact.table in holding for fact, _ in usable):
                break
            try:
                places = self._places(table, mentions(measure), own_first=amounts)
                self._require_reach(table, [one for whole in self.grain.values() for one in mentions(whole)])
                for term in terms(measure) if minds_repeats(measure) else ():
                    self._require_once(table, {one: places[one] for one in term})
                usable.append((self._fact(table), places))
            except Unusable as failure:
                failures.append(failure)
            except Ambiguous as doubt:
                # A table that only borrows the amounts has no say while another can serve.
                own = [one for mention in amounts for one in self.finder.holders(mention) if one.table is table]
                if not all(map(self._is_repeated, own)):
                    raise
                failures.append(Unusable(str(doubt), Progress.AMBIGUOUS))
        if not usable:
            raise furthest(failures)
        for mention in amounts:
            meant = preferred([places[mention] for _, places in usable], mention)
            roots = {one.column.root for one in meant}
            meant = [one for one in meant if not one.column.rolls_up & roots]
            self.finder.require_one_field(meant, mention)
            usable = [one for one in usable if one[1][mention] in meant]

        def cost(option: tuple[Fact, dict[Mention, Place]]) -> tuple[int, ...]:
            fact, places = option
            columns = [places[one].column for one in amounts]
            read = [*fact.shared.values(), *places.values()]
            needs_staging = any(one.needs for one in read)
            sums_measures = isinstance(function_of(measure), exp.Sum) and all(one.is_measure for one in columns)
            adds_a_table = fact not in chosen and not minds_repeats(measure)
            joins = 0 if fact.table in holding else sum(len(one.path) for one in read)
            reads_repeats = any(map(self._is_repeated, columns))
            return (needs_staging, fact.table.narrowings, not sums_measures, adds_a_table, joins, reads_repeats)

        return min(usable, key=cost)

    def _rows_for(self, measure: exp.Expr, chosen: list[Fact]) -> tuple[Fact, dict[Mention, Place]]:
        """For a count of rows: the other measures' table, or else the coarsest that has everything."""
        if len(chosen) > 1:
            tables = " or ".join(one.table.name for one in chosen)
            raise DexError("request", f"`{measure.sql().lower()}` could count {tables}. Count a key of one of them.")
        every = [one for whole in [*self.grain.values(), *self.attributes.values(), measure] for one in mentions(whole)]
        holding = self._ranked({one.table for mention in every for one in self.finder.holders(mention)})
        usable = []
        failures = []
        for table in [one.table for one in chosen] or holding:
            try:
                usable.append((self._fact(table), self._places(table, mentions(measure))))
            except Unusable as failure:
                failures.append(failure)
        if not usable:
            raise furthest(failures)
        for mention in usable[0][0].shared:
            meant = preferred([fact.shared[mention] for fact, _ in usable], mention)
            self.finder.require_one_field(meant, mention)
            usable = [one for one in usable if one[0].shared[mention] in meant]

        def cost(option: tuple[Fact, dict[Mention, Place]]) -> tuple[int, ...]:
            fact, own = option
            read = [*fact.shared.values(), *own.values()]
            needs_staging = any(one.needs for one in read)
            must_group = isinstance(measure, exp.Null) and not fact.is_at_grain
            from_other_tables = sum(bool(one.path) or self._is_repeated(one.column) for one in read)
            return (needs_staging, fact.table.narrowings, must_group, from_other_tables)

        return min(usable, key=cost)

    def _ranked(self, tables: set[Table]) -> list[Table]:
        return sorted(tables, key=lambda one: (not one.node, -LAYERS.index(one.layer), -one.depth, one.name))

    def _is_repeated(self, column: Column) -> bool:
        is_key = (column,) in column.table.keys
        return not is_key and (column.is_repeated or self.finder.field_of(column) != column.root)

    def _require_once(self, table: Table, term: dict[Mention, Place]) -> None:
        """A repeated value is added up only where the project, or the request, says that it is meant to be."""
        for mention, place in term.items():
            is_meant = place.column.is_measure or mention.qualifier == table.name.lower()
            if not place.path and (is_meant or not self._is_repeated(place.column)):
                return
        name = next(iter(term)).name
        raise Unusable(
            f"Aggregating `{name}` at this grain would count a value more than once, since {table.name} repeats it."
            f" Count distinct values, or write `{table.name}.{name}` if each row is meant to count.",
            Progress.REPEATED,
        )

    def _places(
        self, table: Table, wanted: list[Mention], own_first: list[Mention] | None = None
    ) -> dict[Mention, Place]:
        found = {}
        for mention in wanted:
            own = [
                Place((), one)
                for one in self.finder.holders(mention)
                if one.table is table and mention in (own_first or [])
            ]
            self._require_reach(table, [mention])
            if not (places := preferred(own, mention) or self.finder.places(table, mention)):
                raise Unusable(
                    f"No `{mention.qualifier}` leads from {table.name} to `{mention.name}`.", Progress.UNREACHABLE
                )
            found[mention] = places[0]
        return found

    def _require_reach(self, table: Table, wanted: list[Mention]) -> None:
        for mention in (one for one in wanted if not self.finder.reachable(table, one)):
            holder = min(self.finder.holders(mention), key=lambda one: (self._is_repeated(one), -one.table.depth))
            raise Unusable(
                f"A row of {(table.raw if table.raw and not table.node else table).name} has no single `{mention}`:"
                f" no declared or verified relationship leads from it to one row of {holder.table.name}. {UNRELATED}",
                Progress.UNREACHABLE,
            )

    def _fact(self, table: Table) -> Fact:
        if table not in self._facts:
            shared = self._places(table, [one for whole in self.grain.values() for one in mentions(whole)])
            plain = [shared[Mention.of(one)] for one in self.grain.values() if isinstance(one, exp.Column)]
            roots = {one.column.root for one in plain} | {
                ours.root
                for one in plain
                for hop in one.path[-1:]
                for ours, theirs in zip(hop.ours, hop.theirs, strict=True)
                if theirs is one.column
            }

            def is_settled(path: Path) -> bool:
                keys = [*table.keys, *(hop.ours for hop in path)]
                return any({one.root for one in key} <= roots for key in keys)

            for name, whole in self.attributes.items():
                for mention in mentions(whole):
                    self._require_reach(table, [mention])
                    settled = self.finder.places(
                        table, mention, lambda one: one.column.root in roots or is_settled(one.path)
                    )
                    if not settled:
                        raise Unusable(
                            f"`{name}` can differ within one row of the grain. Add it to the grain, or aggregate it.",
                            Progress.VARIES_IN_GRAIN,
                        )
                    shared.setdefault(mention, settled[0])
            self._facts[table] = Fact(table, shared, is_settled(()))
        return self._facts[table]
