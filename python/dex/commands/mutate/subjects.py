"""What the macros cannot get for a model to mutate: compiled SQL, unit tests and SQL mutants."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from dex.base.files import read_text
from dex.dbt_bridge.compiler import ModelCompiler, NotCompiled, own_sql
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.unit_tests import compile_unit_test
from dex.editing.examples import reading
from dex.envelope import Json
from dex.sql.catalog import Catalog
from dex.sql.mutants import Mutable, Twin
from dex.sql.resolve import dialect_of, resolve
from dex.sql.tokens import SourceMap
from dex.sql.tree import Unknown, origins


@dataclass
class Model:
    """`subject` is the macros' record. `seconds` is how long one of its mutants may take."""

    node: Node
    subject: Json
    mutable: Mutable | None = None
    seconds: float = 0
    twins: dict[str, Twin] = field(default_factory=dict)


class Subjects:
    def __init__(self, session: Session, job: Json) -> None:
        self.session, self.job, self.nodes = session, job, session.manifest.nodes
        self.suppressed: dict[str, str] = job["survey"]["suppressed"]
        self.compiler = ModelCompiler(session)
        # A mutant is judged by all that it would hold, not by its next increment.
        for node in self.nodes.values():
            if node.config.materialized == "incremental":
                node.config.full_refresh = True

    def prepare(self, subject: Json) -> Model:
        node = self.nodes[subject["id"]]
        model = Model(node, subject)
        sql = self.compiler.compile(node) if node.language == "sql" else f"select * from {node.relation_name}"
        if isinstance(sql, NotCompiled):
            self.suppressed[subject["name"]] = f"It was left out, because {sql.reason}."
            return model
        subject |= {"select": sql, "source": self._source(node)}
        if node.is_ephemeral_model:
            name = self.session.adapter.Relation.add_ephemeral_prefix(node.identifier)
            subject["swap"] = [f"{name} as (\n{own_sql(node)}\n)", f"{name} as (select * from {subject['scratch']})"]
        for part in (*subject["readers"], *subject["tests"]):
            self.compile(subject, part)
        try:
            if node.language != "sql":
                raise Unknown("it is a Python model")
            model.mutable = Mutable(sql, dialect_of(self.session.connector))
            subject["sql_mutants"] = self._thinned(subject, sql_mutants(model.mutable, subject["source"]))
        except Unknown as unknown:
            self.suppressed[f"SQL mutants of {subject['name']}"] = f"There are none, because {unknown}."
        if node.config.materialized == "incremental":
            self.suppressed[f"incremental runs of {subject['name']}"] = "Mutants are judged as a full refresh."
        for definition in self.session.manifest.unit_tests.values():
            if definition.depends_on.nodes[:1] == [node.unique_id] and definition.config.enabled:
                self.add_unit_test(model, definition)
        return model

    def compile(self, subject: Json, part: Json) -> None:
        sql = self.compiler.compile(self.nodes[part["id"]])
        if isinstance(sql, str):
            part["sql"] = sql
        elif "config" in part:
            self._exclude(subject, part["name"], sql)

    def add_unit_test(self, model: Model, definition: Any) -> None:
        test = compile_unit_test(self.session, definition)
        if isinstance(test, NotCompiled):
            self._exclude(model.subject, definition.name, test)
            return
        if model.mutable:
            try:
                model.twins[definition.unique_id] = Twin(model.mutable, test.sql)
            except Unknown as unknown:
                self._exclude(model.subject, definition.name, NotCompiled(f"{unknown}.", in_project=True))
                return
        model.subject["units"].append(
            {
                "id": definition.unique_id,
                "name": definition.name,
                "sql": test.sql,
                "fixtures": reading(test.fixtures),
                "rows": test.expected_rows,
                "expected_sql": test.expected_sql,
            }
        )

    def _thinned(self, subject: Json, mutants: list[Json]) -> list[Json]:
        """A package tests its own macros. Each call of one keeps a mutant of each operator, the outermost."""
        packages = {"dbt", *self.session.adapter.config.dependencies} - {self.session.manifest.metadata.project_name}
        kept = {}
        for number, one in enumerate(mutants):
            is_packaged = str(one["macro"]).partition(".")[0] in packages
            kept[(one["line"], one["macro"], one["operator"]) if is_packaged else number] = one
        if left_out := len(mutants) - len(kept):
            reason = "Each call of a package's macro gets one mutant of each operator."
            self.suppressed[f"{left_out} more in macros that {subject['name']} calls"] = reason
        return list(kept.values())

    def _exclude(self, subject: Json, name: str, failure: NotCompiled) -> None:
        reason = f"It does not compile: {failure.message}"
        self.session.call("exclude_test", subject=subject, test={"name": name}, status="error", reason=reason)

    def _source(self, node: Node) -> str:
        """dbt keeps a file without the blank lines at its start, which would shift every line number."""
        own = node.package_name == self.session.manifest.metadata.project_name
        folder = (
            self.session.folder if own else self.session.adapter.config.dependencies[node.package_name].project_root
        )
        return read_text(self.session.folder / folder / node.original_file_path).replace("\r\n", "\n") or node.raw_code


def sql_mutants(mutable: Mutable, source: str) -> list[Json]:
    places = SourceMap(mutable.tokens, source)
    return [
        mutable.describe(place) | dict(zip(("line", "macro"), places.origin(place[0]), strict=True)) | {"place": place}
        for place in mutable.sites
    ]


def note_reads(model: Model, catalog: Catalog) -> None:
    """Tells the macros which of the model's columns each test and reader depends on, where that is certain."""
    subject = model.subject
    if not model.mutable or subject["baseline"]["rejected"]:
        return
    key = catalog.key_of(exp.to_table(subject["scratch"], dialect=model.mutable.dialect))
    catalog.columns[key] = list(subject["baseline"]["columns"])
    for part in (part for part in (*subject["tests"], *subject["readers"]) if "sql" in part):
        with contextlib.suppress(Unknown):
            tree = resolve(part["sql"], model.mutable.dialect, catalog)
            only_counted = part.get("config", {}).get("fail_calc") == "count(*)"
            used = [one for query in tree.root.walk() for one in query.controls]
            used += [one for fields in tree.bindings.values() for one in fields]
            used += [] if only_counted else [*tree.root.fields, *(one.guess("*") for one in tree.root.open)]
            part["reads"] = [name for relation, name in origins(used) if relation == key]


def write_sql(model: Model, mutants: list[Json]) -> None:
    """Gives each SQL mutant its statement, and the same defect in each unit test's."""
    for mutant in mutants:
        if model.mutable and (place := mutant.get("place")):
            mutant["sql"] = model.mutable.sql(place)
            mutant["units"] = {id: twin.sql(place) for id, twin in model.twins.items()}
