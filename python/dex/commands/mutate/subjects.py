"""What the macros cannot get for a model to mutate: compiled SQL, unit tests and SQL mutants."""

import contextlib
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from sqlglot import exp

from dex.base.files import read_text
from dex.dbt_bridge.compat.compiling import set_full_refresh
from dex.dbt_bridge.compiler import ModelCompiler, NotCompiled, own_sql
from dex.dbt_bridge.nodes import Node, UnitTestDefinition
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.unit_tests import compile_unit_test
from dex.editing.examples import sql_around
from dex.editing.source_map import Generated, SourceMap
from dex.operations.mutation import Dependant, Mutant, MutationJob, Subject, UnitTest
from dex.sql.catalog import Catalog
from dex.sql.mutants import Mutable, Variant
from dex.sql.resolve import resolve
from dex.sql.tree import Field, Tree, Unknown, origins


@dataclass
class Model:
    """`subject` is the macros' record. `seconds` is how long one of its mutants may take."""

    node: Node
    subject: Subject
    mutable: Mutable | None = None
    seconds: float = 0
    # The model as each unit test compiles it, by the test's id.
    variants: dict[str, Variant] = field(default_factory=dict)


class SubjectCompiler:
    def __init__(self, session: Session, job: MutationJob) -> None:
        self.session = session
        self.nodes = session.manifest.nodes
        self.suppressed = job["survey"]["suppressed"]
        self.compiler = ModelCompiler(session)
        # A mutant is judged by all that it would hold, not by its next increment.
        for node in self.nodes.values():
            if node.config.materialized == "incremental":
                set_full_refresh(node, True)

    def prepare(self, subject: Subject) -> Model:
        node = self.nodes[subject["id"]]
        model = Model(node, subject)
        sql = self.compiler.compile(node) if node.language == "sql" else f"select * from {node.relation_name}"
        if isinstance(sql, NotCompiled):
            self.suppressed[subject["name"]] = f"It was left out, because {sql.reason}."
            return model
        subject["select"] = sql
        subject["source"] = self._source(node)
        if node.is_ephemeral_model:
            name = self.session.adapter.Relation.add_ephemeral_prefix(node.identifier)
            subject["swap"] = [f"{name} as (\n{own_sql(node)}\n)", f"{name} as (select * from {subject['scratch']})"]
        for dependant in (*subject["readers"], *subject["tests"]):
            self.compile(dependant)
        try:
            self._add_sql_mutants(model)
        except Unknown as unknown:
            self.suppressed[f"SQL mutants of {subject['name']}"] = f"There are none, because {unknown}."
        if node.config.materialized == "incremental":
            self.suppressed[f"incremental runs of {subject['name']}"] = "Mutants are judged as a full refresh."
        for definition in self.session.manifest.unit_tests.values():
            if definition.depends_on.nodes[:1] == [node.unique_id] and definition.config.enabled:
                self.add_unit_test(model, definition)
        return model

    def compile(self, dependant: Dependant) -> None:
        sql = self.compiler.compile(self.nodes[dependant["id"]])
        if isinstance(sql, NotCompiled):
            dependant["compile_error"] = sql.message
        else:
            dependant["sql"] = sql

    def add_unit_test(self, model: Model, definition: UnitTestDefinition) -> None:
        unit: UnitTest = {"id": definition.unique_id, "name": definition.name}
        model.subject["units"].append(unit)
        compiled = compile_unit_test(self.session, definition)
        if isinstance(compiled, NotCompiled):
            unit["compile_error"] = compiled.message
            return
        if model.mutable:
            try:
                model.variants[definition.unique_id] = Variant(model.mutable, compiled.sql)
            except Unknown as unknown:
                unit["compile_error"] = f"{unknown}."
                return
        unit["sql"] = compiled.sql
        unit["fixtures"] = sql_around(compiled.fixtures)
        unit["rows"] = compiled.expected_rows
        unit["expected_sql"] = compiled.expected_sql

    def _add_sql_mutants(self, model: Model) -> None:
        if model.node.language != "sql":
            raise Unknown("it is a Python model")
        mutable = model.mutable = Mutable(model.subject["select"], self.session.warehouse.dialect)
        source_map = self._source_map(model)
        mutants: list[Mutant] = []
        for place in mutable.sites:
            origin = source_map.between(*mutable.span(place))
            macro = origin.macro if isinstance(origin, Generated) else None
            mutant = cast(Mutant, mutable.describe(place))  # The next line makes it one.
            mutant.update({"line": origin.line, "macro": macro, "place": place})
            mutants.append(mutant)
        model.subject["sql_mutants"] = self._fewer_in_packages(model.subject, mutants)

    def _source_map(self, model: Model) -> SourceMap:
        source, sql = model.subject["source"], model.subject["select"]
        # dbt compiles a file without the blank space at its ends.
        code = len(source) - len(source.lstrip()), len(source.rstrip())
        # A second compile repeats any read that the Jinja makes, and leaves out inlined ephemeral parents.
        may_render = self.session.warehouse.is_free and sql == own_sql(model.node)
        return SourceMap(source, sql, partial(self.compiler.render, model.node) if may_render else None, code)

    def _fewer_in_packages(self, subject: Subject, mutants: list[Mutant]) -> list[Mutant]:
        """A package tests its own macros. Each call of one keeps a mutant of each operator, the outermost."""
        packages = {"dbt", *self.session.adapter.config.dependencies} - {self.session.manifest.metadata.project_name}
        kept: dict[object, Mutant] = {}
        for number, mutant in enumerate(mutants):
            is_packaged = str(mutant["macro"]).partition(".")[0] in packages
            key = (mutant["line"], mutant["macro"], mutant["operator"]) if is_packaged else number
            kept[key] = mutant
        if left_out := len(mutants) - len(kept):
            reason = "Each call of a package's macro gets one mutant of each operator."
            self.suppressed[f"{left_out} more in macros that {subject['name']} calls"] = reason
        return list(kept.values())

    def _source(self, node: Node) -> str:
        """dbt keeps a file without the blank lines at its start, which would shift every line number."""
        folder = self.session.folder
        if node.package_name != self.session.manifest.metadata.project_name:
            folder /= self.session.adapter.config.dependencies[node.package_name].project_root
        return read_text(folder / node.original_file_path).replace("\r\n", "\n") or node.raw_code


def note_reads(model: Model, catalog: Catalog) -> None:
    """Tell the macros which of the model's columns each test and reader depends on, where that is certain."""
    subject = model.subject
    if not model.mutable or subject["baseline"]["rejected"]:
        return
    key = catalog.key_of(exp.to_table(subject["scratch"], dialect=model.mutable.dialect))
    catalog.columns[key] = list(subject["baseline"]["columns"])
    for dependant in (*subject["tests"], *subject["readers"]):
        if "sql" not in dependant:
            continue
        is_only_counted = dependant.get("config", {}).get("fail_calc") == "count(*)"
        with contextlib.suppress(Unknown):
            used = fields_used(resolve(dependant["sql"], model.mutable.dialect, catalog), is_only_counted)
            dependant["reads"] = [name for relation, name in origins(used) if relation == key]


def fields_used(tree: Tree, is_only_counted: bool) -> list[Field]:
    """What a statement's result depends on. A `*` matters only if its rows are more than counted."""
    used = [control for query in tree.root.walk() for control in query.controls]
    used += [bound for fields in tree.bindings.values() for bound in fields]
    if not is_only_counted:
        used += tree.root.fields
        used += [source.guess("*") for source in tree.root.open]
    return used


def write_sql(model: Model, mutants: list[Mutant]) -> None:
    """Give each SQL mutant its statement, and the same defect in each unit test's."""
    for mutant in mutants:
        if model.mutable and (place := mutant.get("place")):
            mutant["sql"] = model.mutable.sql(place)
            mutant["units"] = {id: variant.sql(place) for id, variant in model.variants.items()}
