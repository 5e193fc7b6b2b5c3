"""Verify and the affected tests, on both sides."""

from collections.abc import Iterator

from dex.commands.review.building import BUDGET_ENDED
from dex.commands.review.sides import Failure, Side, Table
from dex.commands.review.walk import Walk
from dex.dbt_bridge.compiler import NotCompiled
from dex.dbt_bridge.failures import BudgetReached, StatementError
from dex.dbt_bridge.unit_tests import compile_unit_test
from dex.editing.examples import sql_around
from dex.operations.jobs import run_job
from dex.operations.review import Result, UnitTestSql, findings_before, open_verification, run_data_test, run_unit_test
from dex.operations.survey import Finding, Survey, SurveyNode
from dex.project.graph import downstream


class Checks:
    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._before, self._after = walk.before, walk.after
        self._session = walk.after.session
        self._changed = {id for id in walk.changes if not walk.reach.is_shared(id)}
        self._rewritten = {id for id, change in walk.changes.items() if change.has_other_sql}

    def run(self) -> list[Finding]:
        """Measures both surveys, and returns what was found before the branch."""
        tests = list(self._affected_tests())
        ids = self._changed | self._rewritten | set(self._declared_otherwise())
        if not tests and not ids:
            return []
        results = {side.name: self._results(side, tests) for side in (self._after, self._before)}
        for side in (self._before, self._after):
            for id in sorted((ids | referenced_by(side, ids)) & side.nodes.keys()):
                self._walk.builder.outcome(side, id)
        for side in (self._before, self._after):
            self._verify(side, ids, results[side.name] | self._failed_models(side))
        for what in sorted({*self._before.survey["unfinished"]} - {*self._after.survey["unfinished"]}):
            leave_unfinished(self._after.survey, f"{what}, at the base", self._before.survey["suppressed"][what])
        self._before.enter()
        return findings_before(self._session, self._before.survey, self._after.survey)

    def _affected_tests(self) -> Iterator[str]:
        before, after, edits = self._before.manifest, self._after.manifest, self._walk.reach.edits
        for id, test in after.nodes.items():
            if test.resource_type != "test" or not test.config.enabled:
                continue
            parents = self._walk.reach.built_parents(id)
            if self._changed.intersection(parents) or edits.own_causes(id) or edits.possible_causes(id):
                yield id
        for id, unit in after.unit_tests.items():
            earlier = before.unit_tests.get(id)
            is_edited = not earlier or (earlier.given, earlier.expect) != (unit.given, unit.expect)
            if unit.config.enabled and (is_edited or self._rewritten.intersection(unit.depends_on_nodes)):
                yield id

    def _declared_otherwise(self) -> Iterator[str]:
        """The models whose rows are the same, and of which the YAML now claims something else."""
        old, new = self._before.survey["nodes"], self._after.survey["nodes"]
        for id in self._after.nodes.keys() & self._before.nodes.keys():
            if id.startswith("model.") and claims_of(old[id]) != claims_of(new[id]):
                yield id

    def _results(self, side: Side, tests: list[str]) -> dict[str, Result]:
        results = {}
        for number, id in enumerate(tests, 1):
            self._session.progress(f"Running test {number} of {len(tests)}, {side.name} the branch")
            try:
                result = self._result(side, id)
            except StatementError as error:
                result = self._error(error.cause)
            except BudgetReached:
                result = self._not_run(side, id, Failure("unknown", BUDGET_ENDED, id, unfinished=True))
            if result:
                results[id] = result
        return results

    def _result(self, side: Side, id: str) -> Result | None:
        if id not in side.manifest.nodes and id not in side.manifest.unit_tests:
            return None
        if failure := self._walk.builder.failed_parent(side, id):
            return None if failure.origin in self._walk.changes else self._not_run(side, id, failure)
        self._walk.scratch.open()
        if id in side.manifest.unit_tests:
            return self._unit_result(side, id)
        compiled = self._walk.builder.compiling.runnable(side, id)
        if isinstance(compiled, Failure):
            return self._error(compiled.reason) if compiled.kind == "fails" else self._not_run(side, id, compiled)
        return run_data_test(self._session, side.survey, compiled.sql, side.manifest.nodes[id].config.to_dict())

    def _unit_result(self, side: Side, id: str) -> Result | None:
        model = side.parents(id)[0]
        self._walk.builder.failed_parent(side, model)
        with side.reading_scratch([model, *side.parents(model)]):
            compiled = compile_unit_test(self._session, side.manifest.unit_tests[id])
        if isinstance(compiled, NotCompiled):
            failure = Failure("unknown", compiled.message, id, compiled.unfinished)
            return self._error(compiled.message) if compiled.in_project else self._not_run(side, id, failure)
        opening, closing = sql_around(compiled.fixtures)
        unit: UnitTestSql = {
            "sql": opening + compiled.sql + closing,
            "rows": compiled.expected_rows,
            "expected_sql": compiled.expected_sql,
        }
        relation = side.relation(model)
        return run_unit_test(self._session, side.survey, unit, relation["columns"] if relation else {})

    def _error(self, message: str) -> Result:
        return {"status": "error", "safe_message": self._walk.scratch.with_real_names(message)}

    def _not_run(self, side: Side, id: str, failure: Failure) -> Result | None:
        test = side.manifest.nodes.get(id) or side.manifest.unit_tests[id]
        what = f"the test {test.name}"
        side.survey["suppressed"][what] = failure.reason
        if self._walk.leaves_unfinished(failure):
            leave_unfinished(side.survey, what, failure.reason)
        return None

    def _failed_models(self, side: Side) -> dict[str, Result]:
        """Those that fail on this side, by their own fault, and not on the other."""
        failed = {}
        for id, change in self._walk.changes.items():
            outcome = side.outcomes.get(id)
            is_mended = isinstance(self._after.outcomes.get(id), Table)
            is_news = change.verdict == "breaks" if side is self._after else is_mended
            if is_news and isinstance(outcome, Failure) and outcome.kind == "fails" and outcome.origin == id:
                failed[id] = self._error(outcome.reason)
        return failed

    def _verify(self, side: Side, ids: set[str], results: dict[str, Result]) -> None:
        self._walk.scratch.open()
        built = sorted(id for id in ids if isinstance(side.outcomes.get(id), Table))
        parents = {parent for id in [*built, *results] for parent in side.parents(id)}
        side.enter()
        side.show_relations({*built, *parents, *referenced_by(side, ids)})
        survey = side.survey
        survey["analyses"] = {id: side.analysis(id) for id in self._walk.changes.keys() & side.compiled.keys()}
        survey["analyses"] |= {id: side.analysis(id) for id in built if id in side.compiled}
        for id in downstream(side.manifest, set(built)) & side.nodes.keys():
            survey["analyses"].setdefault(id, {"unknown": "the review did not read its SQL"})
        open_verification(self._session, survey, built, results)
        run_job(self._session, {"options": {}, "surveys": [survey]})


def referenced_by(side: Side, ids: set[str]) -> set[str]:
    """The nodes to which these have a declared relationship."""
    return {join["parent"] for join in side.survey["declared"]["joins"] if join["child"] in ids}


def claims_of(node: SurveyNode) -> object:
    types = {name: column["data_type"] for name, column in node["raw"]["columns"].items() if column.get("data_type")}
    return types, node["meta"], node["raw"].get("constraints")


def leave_unfinished(survey: Survey, what: str, why: str) -> None:
    survey["suppressed"][what] = why
    if what not in survey["unfinished"]:
        survey["unfinished"].append(what)
