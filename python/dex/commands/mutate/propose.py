"""`--propose`: a plan that adds tests which kill the survivors."""

from collections.abc import Iterator
from dataclasses import replace

from dex.commands.mutate.invariants import Invariants
from dex.commands.mutate.proposal import Proposal, fewest, name_for, outline
from dex.commands.mutate.search import Case, Search
from dex.commands.mutate.subjects import Model, Subjects, write_sql
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.examples import Example, inputs_of
from dex.editing.review import store
from dex.editing.states import lay_over
from dex.envelope import Envelope, Json
from dex.operations.trials import TrialRunner
from dex.project.lineage import catalog_of
from dex.sql.mutants import Twin
from dex.sql.resolve import dialect_of, resolve
from dex.sql.tree import Unknown

NOTE = "The proposed tests pin present behaviour, right or wrong, and want a review."


def propose(session: Session, job: Json, models: list[Model], envelope: Envelope) -> None:
    survived = {one["id"] for one in envelope.data["mutants"] if one["status"] == "survived"}
    taken = {one.name for one in (*session.manifest.nodes.values(), *session.manifest.unit_tests.values())}
    proposers = [Proposer(session, job, model, survived) for model in models]
    proposers = [one for one in proposers if one.survivors]
    for proposer in proposers:
        session.progress(f"Looking for tests of {proposer.name}")
        proposer.find(taken)

    draft = Draft(session.project.root)
    if [one.write(draft, proposer.model.node) for proposer in proposers for one in proposer.proposals]:
        lay_over(session, draft)
        for proposer in proposers:
            session.progress(f"Running the tests proposed for {proposer.name}")
            proposer.prove()

    draft = Draft(session.project.root)
    tests = [
        outline(one, proposer.name, one.write(draft, proposer.model.node))
        for proposer in proposers
        for one in proposer.proposals
    ]
    killed = {id for test in tests for id in test["kills"]}
    remaining = {id: proposer.reason for proposer in proposers for id in proposer.survivors if id not in killed}
    store(session, envelope, f"Add tests that kill the surviving mutants of {envelope.data['model']}", draft)
    summary = {"survivors": len(survived), "killed": len(killed), "remaining": remaining, "note": NOTE}
    envelope.data["proposal"] = {"tests": tests} | summary
    envelope.warnings += [NOTE] * bool(tests)


class Proposer:
    """The proposals for one model. `reason` says why a survivor has none."""

    def __init__(self, session: Session, job: Json, model: Model, survived: set[str]) -> None:
        self.session, self.job, self.model, self.name = session, job, model, model.subject["name"]
        self.survivors = {one["id"]: one for one in model.subject["mutants"] if one["id"] in survived}
        self.proposals: list[Proposal] = []
        self.reason = "no made-up rows told them from the model, so they may mean the same"

    def find(self, taken: set[str]) -> None:
        """A survivor that an invariant kills gets a data test, and only the others a unit test."""
        if self.model.node.package_name != self.session.manifest.metadata.project_name:
            self.reason = "the model belongs to a package"
            return
        try:
            self.proposals = self._data_tests()
            self.proposals += self._unit_tests(self._left(self.proposals))
        except Unknown as unknown:
            self.reason = str(unknown)
        for one in self.proposals:
            names = (one.name + (f"_{number}" if number > 1 else "") for number in range(1, len(taken) + 2))
            one.name = next(name for name in names if name not in taken)
            taken.add(one.name)

    def prove(self) -> None:
        """Runs the proposals as dbt compiled them, and keeps the fewest that pass on the model and kill mutants."""
        subjects, manifest = Subjects(self.session, self.job), self.session.manifest
        model = replace(self.model, subject=self._bare_subject(), twins={})
        by_name = {one.name: one for one in self.proposals}
        for node in manifest.nodes.values():
            if node.resource_type == "test" and node.name in by_name:
                model.subject["tests"].append(test := data_test(node.unique_id, node.name, node.config.to_dict()))
                subjects.compile(model.subject, test)
        for definition in manifest.unit_tests.values():
            if definition.name in by_name:
                subjects.add_unit_test(model, definition)
        self._run(model, self.proposals)
        data = fewest([one for one in self.proposals if one.kind != "unit"], set(self.survivors))
        self.proposals = data + fewest([one for one in self.proposals if one.kind == "unit"], self._left(data))

    def _data_tests(self) -> list[Proposal]:
        survey, subject = self.job["survey"], self._bare_subject()
        tree = resolve(
            subject["select"], dialect_of(self.session.connector), catalog_of(self.session, survey["relations"])
        )
        found = Invariants(self.session, survey, self.model, tree) if subject["baseline"]["rows"] else ()
        candidates = list({one.name: one for one in found}.values())
        subject["tests"] = [data_test(one.name, one.name, {}) | {"sql": one.sql} for one in candidates]
        self._run(replace(self.model, subject=subject), candidates)
        return fewest(candidates, set(self.survivors))

    def _unit_tests(self, ids: set[str]) -> Iterator[Proposal]:
        if not ids:
            return
        if not self.model.mutable:
            raise Unknown("dex cannot read the model's SQL")
        if not self.model.node.depends_on.nodes:
            raise Unknown("the model has no inputs to make up")
        bench, node = TrialRunner(self.session, self.job), self.model.node
        example = Example(self.session, node, inputs_of(self.session, self.job["survey"], node))
        for given in example.inputs.values():
            self.session.call(
                "mark_input_columns", survey=self.job["survey"], id=given.node.unique_id, columns=given.columns
            )
        twin = Twin(self.model.mutable, example.sql)
        mutants = {id: dict(one) for id, one in self.survivors.items() if id in ids}
        for one in mutants.values():
            one["sql"] = f"(\n{example.sql}\n)".join(one["around"]) if "around" in one else twin.sql(one["place"])
        for case in Search(bench, example, mutants, self.model.seconds).cases():
            yield self._unit_test(example, case)

    def _unit_test(self, example: Example, case: Case) -> Proposal:
        """Named after the rule that most of its kills share, those in the SQL first."""
        mutants = [self.survivors[id] for id in case.kills]
        rules = [one["rule"] for one in mutants if "place" in one] or [one["rule"] for one in mutants]
        name = name_for(self.name, max(rules, key=rules.count))
        protected = dict.fromkeys(one["rule"].replace("_", " ") for one in mutants if "place" in one)
        columns = dict.fromkeys(one["column"] for one in mutants if "around" in one and one["column"])
        parts = [*protected, *([f"the values of {', '.join(columns)}"] if columns else [])] or ["the model's rows"]
        description = f"Made-up rows, and what the model makes of them today. Protects: {'; '.join(parts)}."
        return Proposal(name, "unit", example.unit_test(name, description, case.given, case.result, case.columns))

    def _left(self, proposals: list[Proposal]) -> set[str]:
        return self.survivors.keys() - {id for one in proposals for id in one.kills}

    def _bare_subject(self) -> Json:
        empty: Json = {key: [] for key in ("tests", "units", "readers", "excluded")}
        return self.model.subject | empty | {"contract": None, "mutants": list(map(dict, self.survivors.values()))}

    def _run(self, model: Model, proposals: list[Proposal]) -> None:
        """Notes which survivors each proposal kills. One that fails on the model kills none."""
        subject, job = model.subject, self.job | {"equivalence": {"enabled": False}}
        self.session.disconnect()
        bench = TrialRunner(self.session, job)
        bench.run(subject, self.session.call("open_baseline", job=job, subject=subject), None)
        self.session.call("settle_baseline", job=job, subject=subject)
        write_sql(model, subject["mutants"])
        for trial in self.session.call("list_trials", job=job, subject=subject):
            trial["thorough"] = True
            bench.run(subject, trial, model.seconds)
        ids = {test["name"]: test["id"] for test in (*subject["tests"], *subject["units"])}
        for proposal in proposals:
            id = ids.get(proposal.name)
            proposal.kills = [one["id"] for one in subject["mutants"] if one["trial"]["results"].get(id) == 2]
        self.session.disconnect()


def data_test(id: str, name: str, config: Json) -> Json:
    return {"id": id, "name": name, "config": config, "parents": [], "downstream": False}
