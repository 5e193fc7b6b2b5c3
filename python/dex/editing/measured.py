"""Profiles of models that are not built yet: the profile's macros, run on their planned SQL."""

from collections.abc import Iterator, Mapping

from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.dbt_bridge.queries import describe
from dex.editing.payload import Declaration
from dex.editing.states import Comparison
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.calls import publish_profiles
from dex.operations.jobs import run_job
from dex.project.graph import relation_key
from dex.project.privacy import Flags
from dex.sql.tree import Unknown

# About how often a model's SELECT runs, to profile it and to compare it with the version before.
PROFILE_PASSES, ATTRIBUTION_PASSES = 3, 6


class Planned:
    """For each model: a `relation` with its columns and flags, and a `profile` or else a reason why not."""

    def __init__(self, change: Comparison, ids: list[str], is_asked: bool, stated: Mapping[str, Declaration]) -> None:
        self.change = change
        self.reasons: dict[str, str] = {}
        self.relations = {id: self._relation(id) for id in ids}
        self._withhold_pivoted_names()
        for id, declaration in stated.items():
            kinds = {name: column.pii for name, column in declaration.columns.items()}
            change.session.call("flag_as_declared", relation=self.relations[id], kinds=kinds)
        runs = [id for id in ids if id not in self.reasons]
        is_wanted = change.session.connector == "duckdb" or is_asked
        self.may_scan = (
            change.has_warehouse
            and is_wanted
            and bool(runs)
            and admit(change.session, "plan", lambda: self._lines(runs))
        )
        for id in [] if self.may_scan else runs:
            unasked = f"Measuring on {change.session.connector} needs --attribute-rows."
            self.reasons[id] = change.session.project.cost_summary.offer["hint"] if is_wanted else unasked
        session, survey = change.session, change.survey
        survey["relations"] = survey["relations"] | {one["identifier"]: one for one in self.relations.values()}
        self.flags = Flags(session, survey)
        self.flags.settle(one["identifier"] for one in self.relations.values())
        if self.may_scan and session.connector == "duckdb":
            # Only there do a pivot's names come from its rows, which may be personal by their shape alone.
            self.flags.screen(one["identifier"] for one in self.relations.values() if "pivot" in one["select"].lower())

        measured = {self.relations[id]["identifier"]: id for id in ids if id not in self.reasons}
        survey |= {"selected": dict.fromkeys(measured), "excluded": {}}
        survey["stages"].remove("list_view_columns")
        if measured:
            run_job(session, change.job)
        self.profiles = {measured[one["identifier"]]: one for one in publish_profiles(session, survey)}
        for id in set(measured.values()) - self.profiles.keys():
            self.reasons[id] = f"The warehouse refused its SQL: {self.relations[id]['unreadable']}"

    def _withhold_pivoted_names(self) -> None:
        planned = {one["identifier"]: one for one in self.relations.values()}
        self.change.session.call(
            "withhold_value_names",
            relations=self.change.survey["relations"] | planned,
            every_pivot=self.change.session.project.options.values_free,
        )

    def _lines(self, ids: list[str]) -> Iterator[Line]:
        for id in ids:
            passes = PROFILE_PASSES + ATTRIBUTION_PASSES * (id in self.change.before.sql)
            yield priced(self.change.session, self.relations[id]["identifier"], self.relations[id]["select"], passes)

    def _relation(self, id: str) -> Json:
        change, node = self.change, self.change.after.manifest.nodes[id]
        columns, sql, runs = [(name, "text") for name in change.after.columns(id) or []], "", False
        try:
            if not change.has_warehouse or id not in change.after.sql:
                raise Unknown("the database does not exist yet" if id in change.after.sql else "it has no compiled SQL")
            sql = change.planned_sql(id)
            columns, runs = describe(change.session, sql), True
        except Unknown as unknown:
            self.reasons[id] = f"It was not measured, because {unknown}."
        except DexError as error:
            self.reasons[id] = str(error)
        rows = [[name, kind, True] for name, kind in columns]
        return {
            "identifier": change.survey["nodes"][id]["identifier"] or relation_key(node),
            "database": node.database,
            "schema": node.schema,
            "name": node.name,
            "type": "view",
            "select": sql,
            "runs": runs,
            "sql": f"(\n{sql}\n) as dex_planned",
            "columns": change.session.call("build_columns", dialect=change.survey["dialect"], rows=rows),
            "rows": None,
            "row_estimate": change.built.get(change.survey["nodes"][id]["identifier"], {}).get("row_estimate"),
            "grains": [],
            "unreadable": None,
            "rank_score": None,
        }
