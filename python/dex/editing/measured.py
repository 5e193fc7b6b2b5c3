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
from dex.operations.explore import planned_columns
from dex.operations.jobs import run_job
from dex.operations.plans import PlannedRelation
from dex.operations.privacy import withhold_value_names
from dex.project.graph import relation_key
from dex.project.privacy import Flags
from dex.sql.tree import Unknown

# About how often a model's SELECT runs, to profile it and to compare it with the version before.
PROFILE_PASSES = 3
ATTRIBUTION_PASSES = 6


class PlannedModels:
    """By id: each model's relation with its columns and flags, and its profile or else the reason why it has none."""

    def __init__(self, change: Comparison, ids: list[str], is_asked: bool, stated: Mapping[str, Declaration]) -> None:
        """`is_asked` says that the user wants measurements even where they cost something."""
        self.change = change
        self.reasons: dict[str, str] = {}
        self.relations = {id: self._relation(id, stated.get(id)) for id in ids}
        by_identifier = {one["identifier"]: one for one in self.relations.values()}
        session, survey = change.session, change.survey
        # A new dict, since `change.built` may be the old one.
        survey["relations"] = {**survey["relations"], **by_identifier}
        withhold_value_names(session, survey["relations"], session.project.options.values_free)

        self.may_scan = self._ask_to_scan(is_asked)
        self.flags = Flags(session, survey)
        self.flags.settle(by_identifier)
        if self.may_scan and session.warehouse.is_free:
            # Only DuckDB takes a pivot's names from its rows, which may be personal by their shape alone.
            self.flags.screen(key for key, one in by_identifier.items() if "pivot" in one["select"].lower())
        self.profiles = self._profile()

    def _measurable(self) -> list[str]:
        return [id for id in self.relations if id not in self.reasons]

    def _ask_to_scan(self, is_asked: bool) -> bool:
        session, ids = self.change.session, self._measurable()
        if not ids:
            return False
        if not (is_asked or session.warehouse.is_free):
            reason = f"Measuring on {session.connector} needs --attribute-rows."
        elif admit(session, "plan", self._prices):
            return True
        else:
            reason = session.project.cost_summary.offer["hint"]
        self.reasons |= dict.fromkeys(ids, reason)
        return False

    def _prices(self) -> Iterator[Line]:
        for id in self._measurable():
            relation = self.relations[id]
            passes = PROFILE_PASSES + (ATTRIBUTION_PASSES if id in self.change.before.sql else 0)
            yield priced(self.change.session, relation["identifier"], relation["select"], passes)

    def _profile(self) -> dict[str, Json]:
        session, survey = self.change.session, self.change.survey
        ids = {self.relations[id]["identifier"]: id for id in self._measurable()}
        survey["selected"] = dict.fromkeys(ids)
        survey["excluded"] = {}
        survey["stages"].remove("list_view_columns")
        if ids:
            run_job(session, self.change.job)
        profiles = {ids[one["identifier"]]: one for one in publish_profiles(session, survey)}
        for id in set(ids.values()) - profiles.keys():
            self.reasons[id] = f"The warehouse refused its SQL: {self.relations[id]['unreadable']}"
        return profiles

    def _relation(self, id: str, declaration: Declaration | None) -> PlannedRelation:
        change, node = self.change, self.change.after.manifest.nodes[id]
        sql = ""
        columns = [(name, "text") for name in change.after.columns(id) or []]
        try:
            sql = self._planned_sql(id)
            columns = describe(change.session, sql)
        except Unknown as unknown:
            self.reasons[id] = f"It was not measured, because {unknown}."
        except DexError as error:
            self.reasons[id] = str(error)
        kinds = {name: column.pii for name, column in declaration.columns.items()} if declaration else {}
        identifier = change.survey["nodes"][id]["identifier"] or relation_key(node)
        built = change.built.get(identifier)
        return {
            "identifier": identifier,
            "database": node.database,
            "schema": node.schema,
            "name": node.name,
            "type": "view",
            "select": sql,
            "runs": id not in self.reasons,
            "sql": f"(\n{sql}\n) as dex_planned",
            "columns": planned_columns(change.session, change.survey, columns, kinds),
            "rows": None,
            "row_estimate": built.get("row_estimate") if built else None,
            "grains": [],
            "unreadable": None,
            "rank_score": None,
        }

    def _planned_sql(self, id: str) -> str:
        if id not in self.change.after.sql:
            raise Unknown("it has no compiled SQL")
        if not self.change.has_warehouse:
            raise Unknown("the database does not exist yet")
        return self.change.planned_sql(id)
