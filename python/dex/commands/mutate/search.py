"""Searching for made-up rows on which a model and its surviving mutants differ."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from dex.base.cells import plain
from dex.editing.examples import Example, Given
from dex.editing.synthetic_rows import FixtureRow, family_of, nth_value, random_values
from dex.operations.mutation import Mutant
from dex.operations.trials import TrialRunner
from dex.warehouses import Rows

# Sets of rows that are compared in one round.
TRIES = 6
# Rounds with no kill before the search ends. After half of them, rows may break the inputs' own tests.
PATIENCE = 8
# Draws of one set of rows, looking for one that gets through the model's filters.
DRAWS = 20
# A longer result is too much for a person to review. A mutant's may be longer, but not without end.
MOST_ROWS = 20
MOST_MUTANT_ROWS = 10 * MOST_ROWS
NULL_CHANCE = 0.12
# These two apply only to rows that may break the inputs' tests.
REPEATED_KEY_CHANCE = 0.5
REPEATED_ROW_CHANCE = 0.3


@dataclass
class Case:
    """Inputs, the model's rows for them, and the rows of each mutant that differs: None for an error."""

    given: Given
    result: Rows
    kills: dict[str, Rows | None]
    columns: list[str]


class Search:
    """`mutants` have the `sql` that the example would run. The same model always gives the same cases."""

    def __init__(self, runner: TrialRunner, example: Example, mutants: dict[str, Mutant], seconds: float) -> None:
        self.runner = runner
        self.example = example
        self.mutants = mutants
        self.seconds = seconds
        self.random = Random(example.node.name)

    def cases(self) -> Iterator[Case]:
        """Takes the best of a few tries, again and again. Later tries may break the inputs' own tests."""
        left, misses = list(self.mutants), 0
        while left and misses < PATIENCE:
            may_break_tests = misses >= PATIENCE // 2
            tries = [self._case(self._rows(left, may_break_tests), left) for _ in range(TRIES)]
            killing = [case for case in tries if case and case.kills]
            ranked = sorted(killing, key=lambda case: -len(case.kills))
            if best := next(filter(None, map(self._stable, ranked)), None):
                yield self._narrowed(self._shrunk(best))
                left = [id for id in left if id not in best.kills]
            else:
                misses += 1

    def _rows(self, ids: list[str], may_break_tests: bool) -> Given:
        """Rows aimed at one of these mutants, of which the model keeps some if any can be found."""
        aim = self.mutants[self.random.choice(ids)]["before"]
        for _ in range(DRAWS):
            given = {name: self._input_rows(name, aim, may_break_tests) for name in self.example.inputs}
            if (result := self._run(self.example.sql, given)) and result.rows:
                break
        return given

    def _input_rows(self, name: str, aim: str, may_break_tests: bool) -> list[FixtureRow]:
        random, hints = self.random, self.example.hints
        rows: list[FixtureRow] = [{} for _ in range(random.choice([3, 4, 4, 5] if may_break_tests else [3, 4]))]
        for column in self.example.columns_for(name):
            origin = name, column["name"].lower()
            values = random_values(random, column, hints, origin, len(rows), aim)
            if column["is_unique"] and not (may_break_tests and random.random() < REPEATED_KEY_CHANCE):
                numbers = sorted(random.sample(range(1, len(rows) + 2), len(rows)))
                values = [nth_value(column, family_of(column, hints, origin), n) for n in numbers]
            may_be_null = may_break_tests or not (column["is_filled"] or column["is_unique"])
            for row, value in zip(rows, values, strict=True):
                is_null = may_be_null and random.random() < NULL_CHANCE
                row[column["name"]] = None if is_null else value
        return [*rows, rows[0]] if may_break_tests and random.random() < REPEATED_ROW_CHANCE else rows

    def _run(self, sql: str, given: Given) -> Rows | None:
        return self.runner.select(f"{sql.join(self.example.around(given))} limit {MOST_MUTANT_ROWS}", self.seconds)

    def _case(
        self, given: Given, ids: list[str], columns: list[str] | None = None, needs_all: bool = False
    ) -> Case | None:
        result = self._run(self.example.sql, given)
        if not result or len(result.rows) > MOST_ROWS:
            return None
        case = Case(given, result, {}, columns or self.example.pinnable(result))
        for id in ids if case.columns else ():
            rows = self._run(self.mutants[id]["sql"], given)
            if differs(result, rows, case.columns):
                case.kills[id] = rows
            elif needs_all:
                return None
        return case

    def _stable(self, case: Case) -> Case | None:
        """What holds however a tie is broken, and with the inputs in the opposite order."""
        for sql in self.example.tie_breaks:
            if (settled := self._run(sql, case.given)) and differs(case.result, settled, case.columns):
                return None
        backwards = self._case({name: rows[::-1] for name, rows in case.given.items()}, list(case.kills), case.columns)
        if not backwards or not backwards.kills or differs(case.result, backwards.result, case.columns):
            return None
        return Case(case.given, case.result, {id: case.kills[id] for id in backwards.kills}, case.columns)

    def _smaller(self, case: Case, given: Given, columns: list[str]) -> Case:
        other = self._case(given, list(case.kills), columns, needs_all=True)
        other = other and self._stable(other)
        return other if other and other.kills.keys() == case.kills.keys() else case

    def _shrunk(self, case: Case) -> Case:
        """Without the rows that no kill needs."""
        for name in case.given:
            for number in reversed(range(len(case.given[name]))):
                rows = case.given[name]
                case = self._smaller(case, case.given | {name: rows[:number] + rows[number + 1 :]}, case.columns)
        return case

    def _narrowed(self, case: Case) -> Case:
        """Expecting only the first column and those that a kill needs, and giving only what they are made from."""
        columns = case.columns
        for name in reversed(case.columns[1:]):
            fewer = [one for one in columns if one != name]
            if all(differs(case.result, rows, fewer) for rows in case.kills.values()):
                columns = fewer
        given = {}
        for name, rows in case.given.items():
            needed = [one["name"] for one in self.example.columns_for(name, columns)]
            given[name] = [{key: row.get(key) for key in needed} for row in rows]
        return self._smaller(Case(case.given, case.result, case.kills, columns), given, columns)


def differs(model: Rows, mutant: Rows | None, columns: list[str]) -> bool:
    return mutant is None or counted(model, columns) != counted(mutant, columns)


def counted(result: Rows, columns: list[str]) -> Counter[tuple[object, ...]]:
    positions = [number for number, name in enumerate(result.columns) if name in columns]
    values = ([plain(row[at]) for at in positions] for row in result.rows)
    return Counter(tuple(str(one) if isinstance(one, dict | list) else one for one in row) for row in values)
