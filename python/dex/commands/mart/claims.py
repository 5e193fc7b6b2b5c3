"""What a design takes for true of the data where no test says so, and the exact counts that decide it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dex.commands.mart.tables import Column, Table
from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.dbt_bridge.session import Session
from dex.operations.jobs import run_batch
from dex.operations.mart import Counts, key_counts_probe, match_counts_probe
from dex.operations.probes import batch_sql
from dex.operations.survey import Probe, Survey

Columns = tuple[Column, ...]

# A count that fails leads to another design, with counts of its own. The first round's price stands for them too.
LIKELY_ROUNDS = 2
PROBES_A_STATEMENT = 32


@dataclass(frozen=True)
class Question:
    """The counts of some `columns` of a table or, with `parents`, of their matches there."""

    table: Table
    columns: Columns = ()
    parents: Columns = ()

    @property
    def can_be_asked(self) -> bool:
        return bool(self.table.node and self.table.relation) and all(map(is_built, self.columns + self.parents))


def is_built(column: Column) -> bool:
    relation = column.table.relation
    return bool(relation and column.name.lower() in map(str.lower, relation["columns"]))


def in_words(columns: Columns) -> str:
    return str(columns[0]) if len(columns) == 1 else f"{columns[0].table.name} ({', '.join(names_of(columns))})"


def names_of(columns: Columns) -> list[str]:
    return [one.name for one in columns]


class Claim(ABC):
    """Its `str` completes "dex has not counted whether…". `counts` answer its `questions`, in their order."""

    @property
    @abstractmethod
    def questions(self) -> list[Question]: ...

    @abstractmethod
    def holds(self, counts: list[Counts]) -> bool: ...

    @abstractmethod
    def measured(self, counts: list[Counts]) -> str:
        """The counts, in words."""


@dataclass(frozen=True)
class Unique(Claim):
    """A null matches nothing in a join, so a key that is only joined to may have them."""

    columns: Columns
    allows_nulls: bool = True

    def __str__(self) -> str:
        return f"{in_words(self.columns)} is unique"

    @property
    def questions(self) -> list[Question]:
        return [Question(self.columns[0].table, self.columns)]

    def holds(self, counts: list[Counts]) -> bool:
        return counts[0]["keyed_groups"] == self._rows(counts[0])

    def measured(self, counts: list[Counts]) -> str:
        return f"{in_words(self.columns)} has {counts[0]['keyed_groups']:,} values in {self._rows(counts[0]):,} rows"

    def _rows(self, counts: Counts) -> int:
        return counts["keyed_rows"] if self.allows_nulls else counts["rows"]


@dataclass(frozen=True)
class SameRowCount(Claim):
    table: Table
    parent: Table

    def __str__(self) -> str:
        return f"{self.table.name} has as many rows as {self.parent.name}"

    @property
    def questions(self) -> list[Question]:
        return [Question(self.table), Question(self.parent)]

    def holds(self, counts: list[Counts]) -> bool:
        return counts[0]["rows"] == counts[1]["rows"]

    def measured(self, counts: list[Counts]) -> str:
        return f"{self.table.name} has {counts[0]['rows']:,} rows for the {counts[1]['rows']:,} of {self.parent.name}"


@dataclass(frozen=True)
class OneValue(Claim):
    column: Column

    def __str__(self) -> str:
        return f"{self.column} has one value"

    @property
    def questions(self) -> list[Question]:
        return [Question(self.column.table, (self.column,))]

    def holds(self, counts: list[Counts]) -> bool:
        return counts[0]["keyed_groups"] <= 1

    def measured(self, counts: list[Counts]) -> str:
        values = counts[0]["keyed_groups"]
        return f"{self.column} has {values:,} value{'' if values == 1 else 's'}"


@dataclass(frozen=True)
class Determines(Claim):
    columns: Columns
    dependent: Column

    def __str__(self) -> str:
        return f"{in_words(self.columns)} determines {self.dependent.name}"

    @property
    def questions(self) -> list[Question]:
        table = self.dependent.table
        return [Question(table, self.columns), Question(table, (*self.columns, self.dependent))]

    def holds(self, counts: list[Counts]) -> bool:
        return counts[0]["groups"] == counts[1]["groups"]

    def measured(self, counts: list[Counts]) -> str:
        alone, together = (one["groups"] for one in counts)
        return f"{in_words(self.columns)} has {alone:,} values, and {together:,} with {self.dependent.name}"


@dataclass(frozen=True)
class Matches(Claim):
    """At least this share of the rows that have a key find it among the `parents`."""

    columns: Columns
    parents: Columns
    least_share: float

    def __str__(self) -> str:
        return f"{in_words(self.columns)} refers to {in_words(self.parents)}"

    @property
    def questions(self) -> list[Question]:
        return [Question(self.columns[0].table, self.columns, self.parents)]

    def holds(self, counts: list[Counts]) -> bool:
        return counts[0]["matched_rows"] >= self.least_share * counts[0]["keyed_rows"]

    def measured(self, counts: list[Counts]) -> str:
        share = f"{counts[0]['matched_rows']:,} of {counts[0]['keyed_rows']:,} rows"
        return f"{in_words(self.columns)} is found in {in_words(self.parents)} for {share}"


class Evidence:
    """The counts so far. While it `is_hopeful`, a claim that could be counted passes for true."""

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session = session
        self.survey = survey
        self.is_hopeful = False
        self.why_not_counted = ""
        self._answers: dict[Question, Counts] = {}

    def verdict(self, claim: Claim) -> bool | None:
        """None if it has not been counted."""
        counts = self._counts(claim)
        return claim.holds(counts) if all(counts) else None

    def may_hold(self, claims: Iterable[Claim]) -> bool:
        return all(self.verdict(one) or self.is_open(one) for one in claims)

    def is_open(self, claim: Claim) -> bool:
        """Whether counting has yet to decide it."""
        has_failed = any(self._answers.get(one) == {} for one in claim.questions)
        can_count = self.is_hopeful and not has_failed and all(one.can_be_asked for one in claim.questions)
        return can_count and self.verdict(claim) is None

    def says(self, claim: Claim) -> str:
        if self.verdict(claim) is None:
            return f"dex has not counted whether {claim}"
        return claim.measured(self._counts(claim))

    def count(self, claims: Iterable[Claim]) -> None:
        """Decides the open claims. If the gate allows no scan, it stops hoping."""
        asked = (one for claim in claims if self.is_open(claim) for one in claim.questions)
        answers = {one: Counts() for one in asked if one not in self._answers}
        probes = [self._probe(one, counts) for one, counts in answers.items()]
        if not admit(self.session, "plan", lambda: self._prices(probes)):
            self.is_hopeful = False
            self.why_not_counted = self.session.project.cost_summary.offer["hint"]
            return
        for start in range(0, len(probes), PROBES_A_STATEMENT):
            self.session.progress("Counting keys")
            run_batch(self.session, self.survey, probes[start : start + PROBES_A_STATEMENT])
        self._answers |= answers
        if not all(answers.values()):
            self.why_not_counted = "A count failed, or the budget ended first."

    def _counts(self, claim: Claim) -> list[Counts]:
        return [self._answers.get(one, {}) for one in claim.questions]

    def _prices(self, probes: list[Probe]) -> Iterator[Line]:
        for probe in probes:
            yield priced(self.session, probe["reads"][0], batch_sql(self.session, [probe]), LIKELY_ROUNDS)

    def _probe(self, question: Question, counts: Counts) -> Probe:
        relation, names = question.table.stored, names_of(question.columns)
        if not question.parents:
            return key_counts_probe(self.session, self.survey, relation, names, counts)
        parent, parent_names = question.parents[0].table.stored, names_of(question.parents)
        return match_counts_probe(self.session, self.survey, relation, names, parent, parent_names, counts)
