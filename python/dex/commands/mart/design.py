"""Which table each measure is aggregated from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sqlglot import exp

from dex.commands.mart.choices import Ambiguous, Progress, Unusable, keep_least, written_as
from dex.commands.mart.claims import Claim
from dex.commands.mart.expressions import Mention, function_of, mentions, minds_repeats, terms
from dex.commands.mart.facts import Fact, Facts
from dex.commands.mart.finder import Finder, preferred
from dex.commands.mart.paths import Hop, Place
from dex.commands.mart.repeats import Proof, Repeats
from dex.commands.mart.shape import Shape
from dex.commands.mart.tables import Column, Table
from dex.errors import DexError
from dex.project.conventions.layers import LAYERS

# Stands for the measure of a request that has none.
NO_MEASURE = exp.Null()


@dataclass
class Design:
    """With an `anchor`, a count of one model's rows, just those stay. `guesses` are the names that had rivals."""

    shape: Shape
    facts: list[Fact]
    anchor: exp.Expr | None
    guesses: dict[Mention, Column]

    @property
    def hops(self) -> list[Hop]:
        return list(dict.fromkeys(hop for fact in self.facts for _, place in fact.places for hop in place.path))

    @property
    def claims(self) -> list[Claim]:
        of_joins = [one for hop in self.hops for one in hop.claims]
        return list(dict.fromkeys([*of_joins, *(one for fact in self.facts for one in fact.claims)]))


@dataclass(eq=False)
class Candidate:
    """A table that can give a measure, with the places of the measure's fields."""

    fact: Fact
    own: dict[Mention, Place]
    claims: list[Claim] = field(default_factory=list)  # that it holds the amounts once each

    @property
    def table(self) -> Table:
        return self.fact.table

    @property
    def places(self) -> dict[Mention, Place]:
        return self.fact.shared | self.own

    @property
    def inferred_hops(self) -> set[Hop]:
        return {hop for place in self.places.values() if place.is_inferred for hop in place.path}

    @property
    def needs_staging(self) -> bool:
        return any(one.needs for one in self.places.values())

    @property
    def reversals(self) -> int:
        return sum(one.reversals for one in self.places.values())

    @property
    def narrowings(self) -> int:
        """To join a filtered model of the same rows is no better than to read it."""
        same_rows = [hop.table for hop in self.inferred_hops if hop.is_same_rows]
        return max(one.narrowings for one in (self.table, *same_rows))

    @property
    def all_claims(self) -> list[Claim]:
        return [*self.claims, *self.fact.claims, *(claim for one in self.places.values() for claim in one.claims)]


Failures = dict[Table, Unusable | Ambiguous]


class Designer:
    """`base` is the model that the request reads `from`."""

    def __init__(self, finder: Finder, shape: Shape, base: Table | None) -> None:
        self.finder = finder
        self.names = finder.names
        self.shape = shape
        self.base = base
        self.repeats = Repeats(finder.identities, finder.evidence)
        measured = [one for measure in shape.measures for one in amounts_of(measure)]
        named = {table for one in measured for table in self.names.qualifying_tables(one)}
        self.facts = Facts(finder, shape, named | ({base} if base else set()))
        self._counts_rows = not all(map(amounts_of, shape.measures))
        self._chosen: list[Fact] = []
        self._guesses: dict[Mention, Column] = {}

    def design(self, anchor: Table | None) -> Design:
        # A count of rows goes with the other measures, so it comes last.
        for measure in sorted(self.shape.measures, key=lambda one: not amounts_of(one)):
            best = self._for_amounts(measure) if amounts_of(measure) else self._for_rows(measure)
            best.fact.own[measure] = best.own
            best.fact.claims += best.claims
            self._choose(best.fact)
        count = None
        if anchor:
            self._choose(anchored := self.facts.of(anchor))
            if len(self._chosen) > 1:
                count = exp.Count(this=exp.Literal.number(1))
                anchored.own[count] = {}
        if not self._chosen:
            self._choose(self._for_rows(NO_MEASURE).fact)
        self._require_rows_of_base()
        for mention in self._chosen[0].shared:
            self._require_one_meaning(mention)
        return Design(self.shape, self._chosen, count, self._guesses)

    def _choose(self, fact: Fact) -> None:
        if fact not in self._chosen:
            self._chosen.append(fact)

    def _for_amounts(self, measure: exp.Expr) -> Candidate:
        """The best table that holds the measure's amounts once each."""
        amounts = amounts_of(measure)
        holding = self._holding(amounts)
        if self.base and (self.base in holding or not minds_repeats(measure)):
            candidates, failures = self._try(measure, [self.base])
        else:
            candidates, failures = self._try(measure, holding)
        if not candidates and not minds_repeats(measure) and self.base not in holding:
            # What repeats cannot inflate may also come through a join, from rows that reach the grain.
            candidates, more = self._try(measure, set(self.names.tables) - holding)
            failures |= more
        candidates = self._meant(candidates, failures, amounts)

        def cost(one: Candidate) -> tuple[int, ...]:
            columns = [one.own[mention].column for mention in amounts]
            sums_measures = isinstance(function_of(measure), exp.Sum) and all(column.is_measure for column in columns)
            adds_a_table = one.fact not in self._chosen and not minds_repeats(measure)
            joins = 0 if one.table in holding else sum(len(place.path) for place in one.places.values())
            return (
                one.needs_staging,
                one.reversals,
                any(column.is_borrowed for column in columns) and minds_repeats(measure),
                one.narrowings,
                not sums_measures,
                -self._fields_held(one.table) if self._counts_rows else 0,
                adds_a_table,
                len(one.inferred_hops),
                joins,
                any(map(self.repeats.is_possible, columns)),
            )

        return min(candidates, key=cost)

    def _for_rows(self, measure: exp.Expr) -> Candidate:
        """For a count of rows: the other measures' table, or else the coarsest that has everything."""
        tables = [self.base] if self.base else [one.table for one in self._chosen]
        tables = keep_least(tables, lambda one: sum(not self.finder.own(one, field) for field in mentions(measure)))
        if len(tables) > 1:
            names, text = [one.name for one in tables], measure.sql().lower()
            raise DexError(
                "request",
                f"`{text}` could count {' or '.join(names)}. Count a key of one of them, or give it as `from`.",
                {"choices": [{"field": text, "options": [written_as(f"from: {name}") for name in names]}]},
            )
        candidates, failures = self._try(measure, tables or self._holding(self.shape.fields))
        shared = list(candidates[0].fact.shared) if candidates else self.shape.grain_fields
        candidates = self._meant(candidates, failures, shared)

        def cost(one: Candidate) -> tuple[int, ...]:
            places = one.places.values()
            return (
                one.needs_staging,
                one.reversals,
                all(place.path or place.column.is_borrowed for place in places),
                one.narrowings,
                measure is NO_MEASURE and not one.fact.is_at_grain,
                sum(bool(place.path) or self.repeats.is_possible(place.column) for place in places),
            )

        return min(candidates, key=cost)

    def _holding(self, fields: list[Mention]) -> set[Table]:
        """The tables that have any of them. A field with a role belongs to the tables with that foreign key."""
        held = (Mention(steps[0]) if (steps := self.names.steps_of(one)) else one for one in fields)
        return {column.table for one in held for column in self.names.holders(one)}

    def _try(self, measure: exp.Expr, tables: Iterable[Table]) -> tuple[list[Candidate], Failures]:
        candidates = []
        failures: Failures = {}
        for table in sorted(tables, key=lambda one: (not one.node, -LAYERS.index(one.layer), -one.depth, one.name)):
            try:
                candidates.append(self._candidate(measure, table))
            except (Unusable, Ambiguous) as failure:
                failures[table] = failure
        return candidates, failures

    def _candidate(self, measure: exp.Expr, table: Table) -> Candidate:
        amounts = amounts_of(measure)
        places = {}
        for mention in mentions(measure):
            own = self.finder.own(table, mention) if mention in amounts else []
            places[mention] = own[0] if own else self.facts.place(table, mention)
        for mention in self.shape.grain_fields:
            self.facts.require_reach(table, mention)
        claims: list[Claim] = []
        for term in terms(measure) if minds_repeats(measure) else ():
            claims += self._proof_of_once(table, {one: places[one] for one in term})
        return Candidate(self.facts.of(table), places, claims)

    def _proof_of_once(self, table: Table, term: dict[Mention, Place]) -> Proof:
        """A repeated value is added up only where the project, or the request, says that it is meant to be."""
        own = {mention: place.column for mention, place in term.items() if not place.path}
        is_meant = any(one.is_measure or mention.qualifier == table.name.lower() for mention, one in own.items())
        if is_meant or any(map(self.names.steps_of, term)):
            return ()
        proofs = [proof for one in own.values() if (proof := self.repeats.proof_of_once(one)) is not None]
        if proofs:
            return min(proofs, key=len)
        if own:
            mention, column = next(iter(own.items()))
            raise Unusable(
                f"Aggregating `{mention.name}` at this grain {self.repeats.harm(column)}."
                f" Count distinct values, or write `{table.name}.{mention.name}` if each row is meant to count.",
                Progress.REPEATED,
            )
        mention, place = next(iter(term.items()))
        raise Unusable(
            f"Aggregating `{mention.name}` at this grain may count a value more than once, since many rows of"
            f" {table.name} can join one of {place.column.table.name}. Give it a column of its own.",
            Progress.REPEATED,
        )

    def _meant(self, candidates: list[Candidate], failures: Failures, fields: list[Mention]) -> list[Candidate]:
        """The candidates that read the fields as the request means them. If none does, the failure is raised."""
        if not candidates:
            raise self._most_telling(failures)
        likeliest = keep_least(keep_least(candidates, lambda one: bool(one.inferred_hops)), lambda one: one.reversals)
        self._require_no_better_failure(likeliest, failures, fields)
        for mention in fields:
            likeliest = self._one_field(likeliest, mention)
        # Where tables differ on what a dimension or a condition means, the one with more of the fields is believed.
        if any(self._meanings(one) != self._meanings(likeliest[0]) for one in likeliest):
            likeliest = keep_least(likeliest, lambda one: -self._fields_held(one.table))
        # A table that needs inferred joins may have more rows of the very same fields.
        meanings = self._meanings(max(likeliest, key=lambda one: self._fields_held(one.table)))
        return [
            one for one in candidates if one in likeliest or (one.inferred_hops and self._meanings(one) == meanings)
        ]

    def _meanings(self, candidate: Candidate) -> dict[Mention, object]:
        return {mention: self.finder.field_of(place.column) for mention, place in candidate.places.items()}

    def _most_telling(self, failures: Failures) -> DexError:
        """That of the table with the most of the request's fields, and of those the one that got furthest."""

        def rank(table: Table) -> tuple[int, ...]:
            failure = failures[table]
            progress = failure.progress if isinstance(failure, Unusable) else len(Progress)
            return (*self._fit(table), progress)

        return failures[max(failures, key=rank)] if failures else DexError("request", "The request names no field.")

    def _require_no_better_failure(
        self, candidates: list[Candidate], failures: Failures, fields: list[Mention]
    ) -> None:
        """Another field of the same name is no stand-in for one that fits the request as well, or better."""
        best = max(candidates, key=lambda one: self._fit(one.table))
        served = {self.finder.field_of(one.places[mention].column) for one in candidates for mention in fields}
        for table, failure in failures.items():
            own = {mention: place for mention in fields for place in self.finder.own(table, mention)}
            rivals = [mention for mention, place in own.items() if self.finder.field_of(place.column) not in served]
            # A table that only borrows the fields has no say while another can serve.
            is_in_doubt = isinstance(failure, Ambiguous) and not all(
                self.repeats.is_possible(one.column) for one in own.values()
            )
            is_rival = bool(rivals and best.inferred_hops and not table.is_unrefined)
            if self._fit(table) > self._fit(best.table) and (is_in_doubt or is_rival or self._is_misread(table, best)):
                raise failure
            if self._fit(table) == self._fit(best.table) and is_in_doubt and is_rival:
                self.finder.require_one_field([own[rivals[0]], best.places[rivals[0]]], rivals[0])

    def _is_misread(self, table: Table, candidate: Candidate) -> bool:
        """Whether the table has every field of the request, and the candidate takes some name for another field."""
        if table.is_unrefined or self._fields_held(table) < len(self.shape.fields):
            return False
        return any(
            self.finder.field_of(self.finder.own(table, mention)[0].column) != meaning
            for mention, meaning in self._meanings(candidate).items()
        )

    def _fit(self, table: Table) -> tuple[int, int]:
        return self._fields_held(table), self._identities_held(table)

    def _one_field(self, candidates: list[Candidate], mention: Mention) -> list[Candidate]:
        """Of several fields of one name, the one whose table fits the rest of the request best."""

        def column(one: Candidate) -> Column:
            return one.places[mention].column

        meant = preferred([one.places[mention] for one in candidates], mention)
        roots = {one.column.root for one in meant}
        candidates = [one for one in candidates if one.places[mention] in meant and not column(one).rolls_up & roots]
        if len({self.finder.field_of(column(one)) for one in candidates}) == 1:
            return candidates
        ranks: list[Callable[[Candidate], int]] = [
            lambda one: -self._fields_held(one.table, but=mention.name),
            lambda one: one.table.is_unrefined,
            lambda one: -self._identities_held(one.table),
            lambda one: one.fact not in self._chosen,
        ]
        best = candidates
        for rank in ranks:
            best = keep_least(best, rank)
        best = [one for one in best if not any(self._supersedes(column(other), column(one)) for other in best)]
        try:
            self.finder.require_one_field([one.places[mention] for one in best], mention)
        except Ambiguous as doubt:
            doubt.claims += [claim for one in best for claim in one.all_claims]
            raise
        self._guesses[mention] = column(best[0])
        return best

    def _supersedes(self, column: Column, other: Column) -> bool:
        """A mart's column takes the place of its intermediate's, and of one that it only rounds or converts."""
        if other.table not in column.table.upstream or column.root == other.root:
            return False
        if other.table.layer == "intermediate" and column.table.layer == "marts":
            return not column.rolls_up
        unscaled = column.lineage[-1].unscaled
        if not unscaled or unscaled.root != other.root or unscaled.is_borrowed or column.is_borrowed:
            return False
        return column.table.narrowings == other.table.narrowings and not self.repeats.is_possible(unscaled)

    def _fields_held(self, table: Table, but: str = "") -> int:
        return sum(bool(self.finder.own(table, one)) for one in self.shape.fields if one.name != but)

    def _identities_held(self, table: Table) -> int:
        own = (place.column for one in self.shape.fields for place in self.finder.own(table, one))
        return sum(map(self.finder.identities.is_own, own))

    def _require_rows_of_base(self) -> None:
        others = [one.table.name for one in self._chosen if one.table is not self.base]
        if self.base and self.base.narrowings and others:
            raise DexError(
                "guard",
                f"{self.base.name} filters its rows, and a measure of {others[0]} would not be limited to them."
                " Leave out `from`, and say which rows you mean with `filter`.",
            )

    def _require_one_meaning(self, mention: Mention) -> None:
        """Each table may use its own column of the name, such as its own date. One that it joins to must be shared."""
        places = [one.shared[mention] for one in self._chosen]
        own = {self.finder.field_of(one.column) for one in places if not one.path}
        if any(self.finder.field_of(one.column) not in own for one in places):
            self.finder.require_one_field(places, mention)


def amounts_of(measure: exp.Expr) -> list[Mention]:
    return list(dict.fromkeys(one for term in terms(measure) for one in term))
