"""The Python API: one method for each command.

dbt takes seconds to import, so each method imports its command only when it is called.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, get_args

from dex import configure
from dex.config import CONFIG_PATH, unknown_keys
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.explore.diagram import diagram
from dex.files import read_mapping
from dex.plans.apply import apply, list_plans
from dex.plans.payload import Edit, Payload, read_payload
from dex.project import (
    Options,
    Progress,
    Project,
    find_plans_dir,
    find_project,
    find_state_dir,
    find_warehouse,
    find_watched,
    silent,
)
from dex.semantic.extras import require_extra

StrPath = str | PathLike[str]
P = ParamSpec("P")
Verb = Literal["define", "update", "plan"]
Vendor = Literal["dbt", "ossie", "slayer"]


class Dex:
    """A dbt project. Each method returns an `Envelope`, or raises `DexError`.

    The arguments are the command's flags of the same names. dbt keeps process-wide state, so make
    one call at a time in a process.
    """

    def __init__(
        self,
        project_dir: StrPath | None = None,
        *,
        repo_root: StrPath | None = None,
        profiles_dir: StrPath | None = None,
        target: str | None = None,
        vars: Mapping[str, Any] | None = None,
        connector: str | None = None,
        path: StrPath | None = None,
        scope: Sequence[str] = (),
        confirm: bool = False,
        budget: float | None = None,
        session_ceiling: float | None = None,
        no_session_ceiling: bool = False,
        values_free: bool = False,
        progress: Progress = silent,
    ) -> None:
        if not all(one is None or 0 <= one < math.inf for one in (budget, session_ceiling)):
            raise DexError("request", "A budget or a ceiling must be a number, zero or more.")
        if session_ceiling is not None and no_session_ceiling:
            raise DexError("request", "Give either --session-ceiling or --no-session-ceiling.")
        self._options = Options(
            project_dir=absolute(project_dir),
            repo_root=absolute(repo_root),
            profiles_dir=absolute(profiles_dir),
            target=target,
            vars=vars or {},
            connector=connector,
            path=absolute(path),
            scope=names(scope),
            confirm=confirm,
            budget=budget,
            session_ceiling=session_ceiling,
            no_session_ceiling=no_session_ceiling,
            values_free=values_free,
            progress=progress,
        )

    def demo(self, directory: StrPath, *, fail_on: Severity | None = None) -> Envelope:
        """Builds a small project in a new folder, plants drift in it, and checks it."""
        from dex.demo import run_demo

        return run_demo(Path(directory), self._options.progress, fail_on)

    def snapshot(
        self, objects: Sequence[str] = (), *, exclude: Sequence[str] = (), project_only: bool = False, scan: bool = True
    ) -> Envelope:
        """Writes the baseline. With `objects`, accepts the present state of only those."""
        from dex.maintain.snapshot import snapshot

        return self._run(
            find_watched, snapshot, names(objects), exclude=names(exclude), project_only=project_only, scan=scan
        )

    def check(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        axes: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Reports what changed since the baseline, on `axes` or on all five."""
        from dex.maintain.check import check

        return self._run(
            find_watched, check, names(objects), exclude=names(exclude), axes=names(axes), scan=scan, fail_on=fail_on
        )

    def verify(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Reports what is wrong with the project now, with no baseline."""
        from dex.maintain.verify import verify

        return self._run(find_project, verify, names(objects), exclude=names(exclude), scan=scan, fail_on=fail_on)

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
        from dex.transform.build import Build, build

        return self._run(
            find_project,
            build,
            Build(texts(select), texts(exclude), full_refresh, install_deps, verify or bool(fail_on), fail_on),
        )

    def deps(self) -> Envelope:
        """Installs the project's dbt packages."""
        from dex.transform.deps import deps

        return self._run(find_project, deps)

    def plan(self, intent: str, edits: Mapping[str, Any] | str, *, attribute_rows: bool = False) -> Envelope:
        """Validates, measures and stores a change. `edits` is the payload, or its JSON or YAML text."""
        payload = read_payload(edits)
        from dex.transform.plan import plan

        return self._run(find_project, plan, intent, payload, attribute_rows)

    def scaffold(self, tables: Sequence[str], intent: str = "") -> Envelope:
        """Plans a source entry and a staging model for each table."""
        from dex.transform.scaffold import scaffold

        return self._run(find_project, scaffold, intent, names(tables))

    def scaffold_unit_test(self, model: str) -> Envelope:
        """Plans a unit test that pins what the model does with made-up rows."""
        from dex.transform.unit_test import scaffold_unit_test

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
        from dex.mutate.command import Mutation, mutate

        selectors = [word for name in names(select) for word in name.split()]
        asked = Mutation(selectors, max_mutants, downstream, check_equivalence, show_sql, propose, absolute(report))
        return self._run(find_project, mutate, asked)

    def macro(self, name: str | None = None) -> Envelope:
        """Lists the shipped macros, or plans a copy of one."""
        from dex.transform.macro import list_macros
        from dex.transform.plan import plan_macro

        return self._run(find_project, plan_macro, name) if name else list_macros()

    def references(self, subjects: Sequence[str], *, kind: str | None = None, full: bool = False) -> Envelope:
        """Lists every use of these names."""
        from dex.refactor.references import references

        return self._run(find_project, references, names(subjects), kind, full)

    def rename(self, kind: str, old: str, new: str, edits: str | Json | None = None) -> Envelope:
        """Plans a rename. The files in `edits` are taken as they are given."""
        from dex.refactor.rename import rename

        return self._run(find_project, rename, kind, old, new, edits_of(edits))

    def remove(self, kind: str, name: str, edits: str | Json | None = None) -> Envelope:
        """Plans a removal, together with the `edits` that take out its reads."""
        from dex.refactor.remove import remove

        return self._run(find_project, remove, kind, name, edits_of(edits))

    def place(self, column: str, targets: Sequence[str], expr: str, *, explain: bool = False) -> Envelope:
        """Plans a derived column for these models, defined once if it can be."""
        from dex.refactor.place import place

        return self._run(find_project, place, column, names(targets), expr, explain)

    def reconcile(self, axes: Sequence[str] = ()) -> Envelope:
        """Checks for drift, and proposes one plan."""
        from dex.reconcile.command import reconcile

        return self._run(find_watched, reconcile, names(axes))

    def apply(self, plan_id: str | None = None) -> Envelope:
        """Writes a plan, by default the newest that is waiting."""
        return apply(find_plans_dir(self._options), self._options, plan_id)

    def plans(self) -> Envelope:
        return list_plans(find_plans_dir(self._options))

    def init(self, name: str, *, layered_schemas: bool = False, packages: bool = True) -> Envelope:
        """Creates a dbt project for `connector`."""
        from dex.transform.init import init

        return init(self._options, name, layered_schemas, packages)

    def connect_test(self) -> Envelope:
        """Connects, and reports the engine."""
        from dex.explore.mapping import connect_test

        return self._run(find_warehouse, connect_test)

    def inventory(self, limit: int | None = None) -> Envelope:
        """Lists and ranks the relations, from metadata."""
        from dex.explore.mapping import inventory

        return self._run(find_warehouse, inventory, limit)

    def profile(self, objects: Sequence[str], *, refresh: bool = False) -> Envelope:
        """Profiles these relations."""
        from dex.explore.mapping import profile

        return self._run(find_warehouse, profile, names(objects), refresh)

    def map(self, *, full: bool = False, verify: bool = False, refresh: bool = False) -> Envelope:
        """Profiles the warehouse and finds its relationships."""
        from dex.explore.mapping import map_warehouse

        return self._run(find_warehouse, map_warehouse, full, verify, refresh)

    def relationships(self, *, verify: bool = False, refresh: bool = False) -> Envelope:
        """Lists the declared relationships, and infers others."""
        from dex.explore.mapping import relationships

        return self._run(find_warehouse, relationships, verify, refresh)

    def query(self, statements: Sequence[str]) -> Envelope:
        """Runs SELECT statements through the firewall."""
        from dex.explore.query import query

        return self._run(find_warehouse, query, texts(statements))

    def cluster(self, relation: str, *, features: Sequence[str] = (), k: int | None = None) -> Envelope:
        """Runs k-means on a sample of a relation."""
        from dex.explore.cluster import cluster

        return self._run(find_warehouse, cluster, relation, names(features), k)

    def diagram(self, *, full: bool = False) -> Envelope:
        """Draws the cached map in Mermaid."""
        return diagram(find_state_dir(self._options), full)

    def semantic(
        self,
        verb: Verb,
        intent: str = "",
        *,
        edits: str | Json | None = None,
        definitions: str | Json | None = None,
        vendor: Vendor = "dbt",
    ) -> Envelope:
        """Plans a change to a semantic layer: whole files in `edits` or, for dbt, single `definitions`."""
        if verb not in get_args(Verb) or vendor not in get_args(Vendor):
            raise DexError(
                "request", f"The verbs are {', '.join(get_args(Verb))}, and the vendors {', '.join(get_args(Vendor))}."
            )
        if (edits is None and definitions is None) or (definitions is not None and vendor != "dbt"):
            raise DexError(
                "request",
                "Give --edits-file" + (" or --definitions-file." if vendor == "dbt" else ", with whole documents."),
            )
        if vendor != "dbt":
            from dex.semantic.native_plan import plan_native

            return self._run(find_watched, plan_native, vendor, verb, intent, edits_of(edits))
        require_extra("semantic")
        from dex.semantic.dbt_plan import plan_dbt
        from dex.semantic.splicing import read_definitions

        return self._run(
            find_project,
            plan_dbt,
            verb,
            intent,
            edits_of(edits),
            [] if definitions is None else read_definitions(definitions),
        )

    def semantic_list(
        self,
        metrics: Sequence[str] = (),
        *,
        for_dimension: Sequence[str] = (),
        search: str | None = None,
        full: bool = False,
    ) -> Envelope:
        """Lists the metrics, and what each can be grouped by."""
        from dex.semantic.listing import list_semantic

        return self._run(find_watched, list_semantic, names(metrics), names(for_dimension), search, full)

    def semantic_values(self, dimension: str, *, limit: int | None = None) -> Envelope:
        """Lists a dimension's values."""
        from dex.semantic.querying import dimension_values

        return self._run(find_watched, dimension_values, dimension, limit)

    def semantic_query(
        self,
        metrics: Sequence[str],
        *,
        group_by: Sequence[str] = (),
        where: Sequence[str] = (),
        order_by: Sequence[str] = (),
        grain: str | None = None,
        limit: int | None = None,
    ) -> Envelope:
        """Renders metrics, or a saved query, with MetricFlow and runs the SQL through the firewall."""
        from dex.semantic.querying import query_metrics

        return self._run(
            find_watched, query_metrics, names(metrics), names(group_by), texts(where), names(order_by), grain, limit
        )

    def config_get(self, key: str | None = None) -> Envelope:
        return configure.config_get(self._options, key)

    def config_set(self, values: Mapping[str, Any]) -> Envelope:
        """Shows the change to these dotted keys, and with `confirm` writes it."""
        return configure.config_set(self._options, values)

    def config_unset(self, keys: Sequence[str]) -> Envelope:
        return configure.config_unset(self._options, texts(keys))

    def config_validate(self) -> Envelope:
        return configure.config_validate(self._options)

    def _run(
        self,
        find: Callable[[Options], Project],
        command: Callable[Concatenate[Project, P], Envelope],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Envelope:
        project = find(self._options)
        envelope = command(project, *args, **kwargs)
        project.tab.add_to(envelope)
        envelope.warnings += [
            f"{CONFIG_PATH}: {note}" for note in unknown_keys(read_mapping(project.config_dir / CONFIG_PATH))
        ]
        return envelope


def edits_of(payload: str | Json | None) -> list[Edit]:
    given = Payload() if payload is None else read_payload(payload)
    if given.declarations:
        raise DexError("request", "Only `dex transform plan` takes declarations.")
    return given.edits


def absolute(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser().resolve()


def texts(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def names(given: Sequence[str]) -> list[str]:
    """The names in a list or in one string, each of which may be separated by commas."""
    return [name.strip() for text in texts(given) for name in text.split(",") if name.strip()]
