"""`dex transform`."""

from collections.abc import Mapping, Sequence

from dex.api.base import Base, StrPath, absolute, edits_of, names, texts
from dex.base.location import (
    find_plans_dir,
    find_project,
)
from dex.commands.transform.apply import apply, list_plans
from dex.editing.payload import read_payload
from dex.envelope import Envelope, Json, Severity


class Transform(Base):
    def init(self, name: str, *, layered_schemas: bool = False, packages: bool = True) -> Envelope:
        """Creates a dbt project for `connector`."""
        from dex.commands.transform.init import init

        return init(self._options, name, layered_schemas, packages)

    def plan(self, intent: str, edits: Mapping[str, object] | str, *, attribute_rows: bool = False) -> Envelope:
        """Validates, measures and stores a change. `edits` is the payload, or its JSON or YAML text."""
        payload = read_payload(edits)
        from dex.commands.transform.plan import plan

        return self._run(find_project, plan, intent, payload, attribute_rows)

    def scaffold(self, tables: Sequence[str], intent: str = "") -> Envelope:
        """Plans a source entry and a staging model for each table."""
        from dex.commands.transform.scaffold import scaffold

        return self._run(find_project, scaffold, intent, names(tables))

    def apply(self, plan_id: str | None = None) -> Envelope:
        """Writes a plan, by default the newest that is waiting."""
        return apply(find_plans_dir(self._options), self._options, plan_id)

    def plans(self) -> Envelope:
        return list_plans(find_plans_dir(self._options))

    def build(
        self,
        select: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        full_refresh: bool = False,
        install_deps: bool = True,
        verify: bool = False,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Runs `dbt build` on a dev target. `select` and `exclude` are dbt's own selectors."""
        from dex.commands.transform.build import Build, build

        return self._run(
            find_project,
            build,
            Build(texts(select), texts(exclude), full_refresh, install_deps, verify or bool(fail_on), fail_on),
        )

    def deps(self) -> Envelope:
        """Installs the project's dbt packages."""
        from dex.commands.transform.deps import deps

        return self._run(find_project, deps)

    def scaffold_unit_test(self, model: str) -> Envelope:
        """Plans a unit test that pins what the model does with made-up rows."""
        from dex.commands.transform.unit_test import scaffold_unit_test

        return self._run(find_project, scaffold_unit_test, model)

    def mutate(
        self,
        select: Sequence[str],
        *,
        max_mutants: int | None = None,
        downstream: bool | None = None,
        check_equivalence: bool | None = None,
        show_sql: bool = False,
        propose: bool = False,
        report: StrPath | None = None,
    ) -> Envelope:
        """Plants defects in the selected models, and reports the ones that their tests miss."""
        from dex.commands.mutate.command import Mutation, mutate

        selectors = [word for name in names(select) for word in name.split()]
        asked = Mutation(selectors, max_mutants, downstream, check_equivalence, show_sql, propose, absolute(report))
        return self._run(find_project, mutate, asked)

    def macro(self, name: str | None = None) -> Envelope:
        """Lists the shipped macros, or plans a copy of one."""
        from dex.commands.transform.plan import plan_macro
        from dex.editing.shipped_macros import list_macros

        return self._run(find_project, plan_macro, name) if name else list_macros()

    def references(self, subjects: Sequence[str], *, kind: str | None = None, full: bool = False) -> Envelope:
        """Lists every use of these names."""
        from dex.commands.refactor.references import references

        return self._run(find_project, references, names(subjects), kind, full)

    def rename(self, kind: str, old: str, new: str, edits: str | Json | None = None) -> Envelope:
        """Plans a rename. The files in `edits` are taken as they are given."""
        from dex.commands.refactor.rename import rename

        return self._run(find_project, rename, kind, old, new, edits_of(edits))

    def remove(self, kind: str, name: str, edits: str | Json | None = None) -> Envelope:
        """Plans a removal, together with the `edits` that take out its reads."""
        from dex.commands.refactor.remove import remove

        return self._run(find_project, remove, kind, name, edits_of(edits))

    def place(self, column: str, targets: Sequence[str], expr: str, *, explain: bool = False) -> Envelope:
        """Plans a derived column for these models, defined once if it can be."""
        from dex.commands.refactor.place import place

        return self._run(find_project, place, column, names(targets), expr, explain)

    def lint(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        strict: bool = False,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Reports where models depart from the project's conventions."""
        from dex.commands.lint.command import lint

        return self._run(find_project, lint, names(objects), names(exclude), strict, fail_on)
