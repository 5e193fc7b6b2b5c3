"""`--propose`: a plan that adds tests which kill the survivors."""

from collections.abc import Iterator
from dataclasses import replace

from dex.commands.mutate.invariants import Invariants
from dex.commands.mutate.proposal import GenericTest, Proposal, UnitTest, fewest, killed_by, name_for
from dex.commands.mutate.search import Case, Search
from dex.commands.mutate.subjects import Model, SubjectCompiler, write_sql
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.examples import Example, inputs_of
from dex.editing.propose import SameRows, add_plan, propose
from dex.editing.staging import free_name
from dex.editing.states import lay_over
from dex.envelope import Envelope
from dex.operations.mutation import Dependant, MutationJob, Subject, list_trials, open_baseline
from dex.operations.trials import TrialRunner
from dex.project.lineage import catalog_of
from dex.sql.mutants import Variant
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown

NOTE = "The proposed tests pin present behaviour, right or wrong, and want a review."


def propose_tests(session: Session, job: MutationJob, models: list[Model], envelope: Envelope) -> None:
    survived = {verdict["id"] for verdict in envelope.data["mutants"] if verdict["status"] == "survived"}
    taken = {node.name for node in (*session.manifest.nodes.values(), *session.manifest.unit_tests.values())}
    proposers = [Proposer(session, job, model, survived) for model in models]
    proposers = [proposer for proposer in proposers if proposer.survivors]
    for proposer in proposers:
        session.progress(f"Looking for tests of {proposer.name}")
        proposer.find(taken)

    candidates, _ = drafted(session, proposers)
    if candidates.files:
        lay_over(session, candidates)
        for proposer in proposers:
            session.progress(f"Running the tests proposed for {proposer.name}")
            proposer.prove()

    draft, tests = drafted(session, proposers)
    intent = f"Add tests that kill the surviving mutants of {envelope.data['model']}"
    add_plan(envelope, propose(session, draft, intent, SameRows()))
    killed = killed_by([proposal for proposer in proposers for proposal in proposer.proposals])
    envelope.data["proposal"] = {
        "tests": tests,
        "survivors": len(survived),
        "killed": len(killed),
        "remaining": {id: proposer.reason for proposer in proposers for id in proposer.survivors if id not in killed},
        "note": NOTE,
    }
    if tests:
        envelope.warnings.append(NOTE)


def drafted(session: Session, proposers: list["Proposer"]) -> tuple[Draft, list[dict[str, object]]]:
    """A draft with every proposal, and each one as the envelope lists it."""
    draft = Draft(session.project.root)
    tests: list[dict[str, object]] = []
    for proposer in proposers:
        for test in proposer.proposals:
            path = test.write(draft, proposer.model.node)
            tests.append(
                {"name": test.name, "kind": test.kind, "model": proposer.name, "path": path, "kills": test.kills}
                | {"column": test.column if isinstance(test, GenericTest) else None, "text": test.snippet()}
                | {"is_new_file": not (draft.root / path).exists()}
            )
    return draft, tests


class Proposer:
    """The proposals for one model. `reason` says why a survivor has none."""

    def __init__(self, session: Session, job: MutationJob, model: Model, survived: set[str]) -> None:
        self.session = session
        self.job = job
        self.model = model
        self.name = model.subject["name"]
        self.survivors = {mutant["id"]: mutant for mutant in model.subject["mutants"] if mutant["id"] in survived}
        self.proposals: list[Proposal] = []
        self.reason = "no made-up rows told them from the model, so they may mean the same"

    def find(self, taken: set[str]) -> None:
        """A survivor that an invariant kills gets a data test, and only the others a unit test."""
        if self.model.node.package_name != self.session.manifest.metadata.project_name:
            self.reason = "the model belongs to a package"
            return
        try:
            self.proposals = self._data_tests()
            self.proposals += self._unit_tests(self._left_by(self.proposals))
        except Unknown as unknown:
            self.reason = str(unknown)
        for proposal in self.proposals:
            proposal.name = free_name(proposal.name, taken)
            taken.add(proposal.name)

    def prove(self) -> None:
        """Run the proposals as dbt compiled them, and keep the fewest that pass on the model and kill mutants."""
        compiler = SubjectCompiler(self.session, self.job)
        model = replace(self.model, subject=self._subject_without_tests(), variants={})
        names = {proposal.name for proposal in self.proposals}
        for node in self.session.manifest.nodes.values():
            if node.resource_type == "test" and node.name in names:
                test = data_test(node.unique_id, node.name, node.config.to_dict())
                compiler.compile(test)
                model.subject["tests"].append(test)
        for definition in self.session.manifest.unit_tests.values():
            if definition.name in names:
                compiler.add_unit_test(model, definition)
        self._note_kills(model, self.proposals)
        data_tests = fewest([one for one in self.proposals if one.kind != "unit"], set(self.survivors))
        unit_tests = fewest([one for one in self.proposals if one.kind == "unit"], self._left_by(data_tests))
        self.proposals = data_tests + unit_tests

    def _data_tests(self) -> list[Proposal]:
        survey, subject = self.job["survey"], self._subject_without_tests()
        catalog = catalog_of(self.session, survey["relations"])
        tree = resolve(subject["select"], self.session.warehouse.dialect, catalog)
        if not subject["baseline"]["rows"]:
            return []
        by_name = {test.name: test for test in Invariants(self.session, survey, self.model, tree)}
        for name, candidate in by_name.items():
            subject["tests"].append({**data_test(name, name, {}), "sql": candidate.sql})
        candidates: list[Proposal] = list(by_name.values())
        self._note_kills(replace(self.model, subject=subject), candidates)
        return fewest(candidates, set(self.survivors))

    def _unit_tests(self, ids: set[str]) -> Iterator[Proposal]:
        if not ids:
            return
        node = self.model.node
        if not self.model.mutable:
            raise Unknown("dex cannot read the model's SQL")
        if not node.depends_on.nodes:
            raise Unknown("the model has no inputs to make up")
        runner = TrialRunner(self.session, self.job)
        example = Example(self.session, node, inputs_of(self.session, self.job["survey"], node))
        variant = Variant(self.model.mutable, example.sql)
        mutants = {id: mutant.copy() for id, mutant in self.survivors.items() if id in ids}
        for mutant in mutants.values():
            if "around" in mutant:
                mutant["sql"] = f"(\n{example.sql}\n)".join(mutant["around"])
            else:
                mutant["sql"] = variant.sql(mutant["place"])
        for case in Search(runner, example, mutants, self.model.seconds).cases():
            yield self._unit_test(example, case)

    def _unit_test(self, example: Example, case: Case) -> Proposal:
        """Named after the rule that most of its kills share, those in the SQL first."""
        mutants = [self.survivors[id] for id in case.kills]
        sql_rules = [mutant["rule"] for mutant in mutants if "place" in mutant]
        rules = sql_rules or [mutant["rule"] for mutant in mutants]
        name = name_for(self.name, max(rules, key=rules.count))

        protected = list(dict.fromkeys(rule.replace("_", " ") for rule in sql_rules))
        columns = dict.fromkeys(mutant["column"] for mutant in mutants if "around" in mutant and mutant["column"])
        if columns:
            protected.append(f"the values of {', '.join(columns)}")
        listed = "; ".join(protected) or "the model's rows"
        description = f"Made-up rows, and what the model makes of them today. Protects: {listed}."
        return UnitTest(name, "unit", example.unit_test(name, description, case.given, case.result, case.columns))

    def _left_by(self, proposals: list[Proposal]) -> set[str]:
        return self.survivors.keys() - killed_by(proposals)

    def _subject_without_tests(self) -> Subject:
        return {
            **self.model.subject,
            "tests": [],
            "units": [],
            "readers": [],
            "excluded": [],
            "contract": None,
            "mutants": [mutant.copy() for mutant in self.survivors.values()],
        }

    def _note_kills(self, model: Model, proposals: list[Proposal]) -> None:
        """Note which survivors each proposal kills. One that fails on the model kills none."""
        subject = model.subject
        job: MutationJob = {**self.job, "equivalence": {"enabled": False, "reason": None}}
        self.session.disconnect()
        runner = TrialRunner(self.session, job)
        runner.run(subject, open_baseline(self.session, job, subject), None)
        write_sql(model, subject["mutants"])
        for trial in list_trials(self.session, job, subject):
            trial["thorough"] = True
            runner.run(subject, trial, model.seconds)
        test_ids = {test["name"]: test["id"] for test in subject["tests"]}
        test_ids |= {unit["name"]: unit["id"] for unit in subject["units"]}
        for proposal in proposals:
            test_id = test_ids.get(proposal.name, "")
            proposal.kills = [
                mutant["id"] for mutant in subject["mutants"] if mutant["trial"]["results"].get(test_id) == "fail"
            ]
        self.session.disconnect()


def data_test(id: str, name: str, config: dict[str, object]) -> Dependant:
    return {"id": id, "name": name, "config": config, "parents": [], "downstream": False}
