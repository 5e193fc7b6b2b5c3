"""Following a finding up the lineage to the first relation that shows it, and telling whether data or code changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dex.dbt_bridge.session import Session
from dex.envelope import Finding, Json
from dex.operations.explanation import Lead, edited_nodes
from dex.operations.survey import Survey, SurveyNode
from dex.project.lineage import Lineage, catalog_of
from dex.project.runs import Run
from dex.sql.analysis import Analysis

Changed = Literal["data", "code", "unknown"]

# Findings that are themselves an edit to the project.
EDIT_CODES = {
    *("model_added", "model_removed", "model_changed", "test_removed", "declaration_changed"),
    *("definition_added", "definition_removed", "definition_changed"),
}
# Faults that a column has if the column that it copies has them.
INHERITED_CODES = {"grain_broken", "key_lost_uniqueness", "declared_grain_not_unique", "join_orphans"}
INHERITED_CODES |= {"join_orphans_increased", "population_contradicted", "unit_out_of_range", "future_rows"}


@dataclass(frozen=True)
class Origin:
    """`clause` ends the summary, and `nodes` are those whose files may hold the cause.

    `kind` is that of its dbt node, if it has one.
    """

    identifier: str
    column: str | None
    changed: Changed
    words: str
    clause: str
    nodes: Sequence[str] = ()
    selectors: Sequence[str] = ()
    kind: str | None = None

    def published(self, uncommitted: Sequence[str]) -> Json:
        edits = f" There are uncommitted edits to {', '.join(uncommitted)}." if uncommitted else ""
        return {
            "identifier": self.identifier,
            "column": self.column,
            "changed": self.changed,
            "words": self.words + edits,
        }


@dataclass(frozen=True)
class Place:
    node: str
    column: str | None


class Tracer:
    """Reads the SQL of the models above these leads, and of those next to them, into the survey."""

    def __init__(self, session: Session, survey: Survey, run: Run, leads: Sequence[Lead]) -> None:
        self.survey, self.run, self.nodes = survey, run, survey["nodes"]
        self.edited = edited_nodes(session, survey)
        self.owners = {identifier.lower(): node for identifier, node in survey["owners"].items()}

        starts = {node["id"] for lead in leads if (node := self._node_of(lead))}
        below = {child for id in starts for child in self.nodes[id]["children"]}
        self.analyses = survey.setdefault("analyses", {})
        if unread := (self._above(starts) | below) - self.analyses.keys():
            catalog = catalog_of(session, survey["baseline"].get("relations", {}), survey["relations"])
            self.analyses |= Lineage(session, catalog).analyse(unread & session.manifest.nodes.keys())

    def origin_of(self, finding: Finding) -> Origin | None:
        cause = self.run.leads[self.run.cause_of(finding["id"])["id"]]
        own = self.run.leads[finding["id"]]
        node = self._node_of(cause)
        if not node:
            return self._outside_the_graph(cause)
        place = Place(node["id"], cause["column"] if cause["join"] is None else None)
        if cause["code"] in EDIT_CODES:
            is_same_node = self._node_of(own) is node and own["join"] is None
            return self._from_code(Place(node["id"], own["column"] if is_same_node else None), [node["id"]])
        if cause["join"] is not None and not self.run.base:
            return self._from_join(place, cause)

        while parent := self._parent_that_shows(place, cause):
            place = parent
        return self._judged(place, cause)

    def _judged(self, place: Place, lead: Lead) -> Origin:
        node, name = self.nodes[place.node], self._name(place)
        path = self._path(place)
        if self.run.base:
            return self._origin(place, "code", f"This branch brings it to {name}.", "comes from this branch", path)
        if edited := [id for id in path if id in self.edited and self.nodes[id]["kind"] != "seed"]:
            return self._after_edits(place, edited, lead)
        if node["kind"] in ("source", "seed"):
            kind, table = node["kind"], self._name(Place(place.node, None))
            so = "the fault is in the data" if lead["axis"] == "verify" else "the data changed"
            words = f"It starts in the {kind} {table}, before any model reads it, so {so}."
            nodes = [place.node] if kind == "seed" else []
            return self._origin(place, "data", words, f"comes from the data in the {kind} {table}", nodes)
        if lead["axis"] == "verify" or not self.survey["baseline"]:
            words = f"It first shows in {name}. {self._why_unknown()}"
            return self._origin(place, "unknown", words, f"first shows in {name}", path)
        words = f"It first shows in {name}. No code at or above it changed since the baseline, so the data did."
        return self._origin(place, "data", words, f"comes from the data that reached {name}", [])

    def _why_unknown(self) -> str:
        if self.survey["baseline"]:
            return "No code at or above it changed since the baseline: the data did, or the fault is older."
        return "With no baseline, dex cannot tell whether data or code changed."

    def _after_edits(self, place: Place, edited: Sequence[str], lead: Lead) -> Origin:
        """Verify does not know when its finding arose, so an edit further up is only a suspect."""
        if lead["axis"] != "verify":
            return self._from_code(place, edited)
        if place.node in edited:
            origin = self._from_code(place, edited)
            return replace(origin, words=f"{origin.words} The fault may be older than that edit.")
        name, names = self._name(place), ", ".join(self.nodes[id]["name"] for id in edited)
        words = (
            f"It first shows in {name}. Above it, the code of {names} changed since the baseline,"
            " but the fault may be older, or in the data."
        )
        origin = self._origin(place, "unknown", words, f"first shows in {name}", edited)
        return replace(origin, selectors=self._selectors(edited))

    def _from_code(self, place: Place, edited: Sequence[str]) -> Origin:
        names = ", ".join(self.nodes[id]["name"] for id in edited)
        is_own = list(edited) == [place.node]
        whose = "its code" if is_own else f"the code of {names}"
        words = f"It first shows in {self._name(place)}, and {whose} changed since the baseline."
        origin = self._origin(place, "code", words, f"follows a change to the code of {names}", edited)
        return replace(origin, selectors=self._selectors(edited))

    def _from_join(self, place: Place, lead: Lead) -> Origin:
        """A join's fault is made in its own model, by its SQL or by the keys that it reads."""
        path = self._path(place)
        if edited := [id for id in path if id in self.edited]:
            return self._after_edits(place, edited, lead)
        name = self._name(place)
        words = f"It first shows in {name}, at its {lead['data']['joins'][0]}. {self._why_unknown()}"
        return self._origin(place, "unknown", words, f"first shows at a join in {name}", path)

    def _outside_the_graph(self, lead: Lead) -> Origin | None:
        name = lead["identifier"].rpartition(".")[2]
        if lead["code"] in EDIT_CODES or self.run.base:
            words = f"The project's code for {name} changed."
            return Origin(lead["identifier"], lead["column"], "code", words, "comes from a change to the code")
        if lead["identifier"] in self.survey["relations"] | self.survey["baseline"].get("relations", {}):
            words = f"No node of the project builds {name}, so the change was made in the warehouse."
            return Origin(lead["identifier"], lead["column"], "data", words, "comes from outside the project")
        return None

    def _origin(self, place: Place, changed: Changed, words: str, clause: str, nodes: Sequence[str]) -> Origin:
        node = self.nodes[place.node]
        identifier, selectors = node["identifier"] or node["name"], self._selectors([place.node])
        return Origin(identifier, place.column, changed, words, clause, nodes, selectors, node["kind"])

    def _selectors(self, ids: Sequence[str]) -> list[str]:
        """What dbt must build once these nodes are mended."""
        selectors = []
        for node in (self.nodes[id] for id in ids):
            if node["kind"] == "source":
                selectors.append(f"source:{node['raw']['source_name']}.{node['name']}+")
            elif node["kind"] in ("model", "seed", "snapshot"):
                selectors.append(f"{node['name']}+")
        return selectors

    def _parent_that_shows(self, place: Place, lead: Lead) -> Place | None:
        """An input that has a finding like this one, or that must have the fault since the model only copies it."""
        inputs = list(self._inputs(place))
        for other in self.run.leads.values():
            node = self._node_of(other)
            if node and other["axis"] == lead["axis"] and other["code"] == lead["code"]:
                for parent in inputs:
                    if parent == Place(node["id"], other["column"] and other["column"].lower()):
                        return Place(parent.node, other["column"])

        analysis, node = self.analyses.get(place.node, {}), self.nodes[place.node]
        copied = lowered(analysis.get("copies", {})).get((place.column or "").lower())
        # A table may hold what its parent no longer does, and a check would have found the fault there.
        is_current = lead["axis"] == "verify" or node["raw"].get("config", {}).get("materialized") == "view"
        is_inherited = lead["code"] in INHERITED_CODES or lead["axis"] == "values"
        if copied and is_current and is_inherited and only_selects(analysis) and place.node not in self.edited:
            return next(iter(self._places([copied])), None)
        return None

    def _inputs(self, place: Place) -> Iterator[Place]:
        """The stored columns that this one is computed from or, for whole rows, the node's parents."""
        columns = lowered(self.analyses.get(place.node, {}).get("columns", {}))
        if place.column and place.column.lower() in columns:
            yield from (one for one in self._places(columns[place.column.lower()]) if one.node != place.node)
        else:
            yield from (Place(id, None) for id in self.nodes[place.node]["parents"])

    def _path(self, start: Place) -> list[str]:
        """The nodes whose code can change this column or these rows, the nearest first. Sources have none."""
        places = [start]
        for place in places:
            parents = self.nodes[place.node]["parents"]
            inlined = [Place(id, None) for id in parents if not self.nodes[id]["identifier"]]
            controls = self._places(self.analyses.get(place.node, {}).get("controls", []))
            for parent in (*self._inputs(place), *controls, *inlined):
                if parent not in places:
                    places.append(parent)
        ids = dict.fromkeys(place.node for place in places)
        return [id for id in ids if self.nodes[id]["kind"] != "source"]

    def _places(self, origins: Iterable[Sequence[str]]) -> list[Place]:
        return [Place(self.owners[key]["id"], name.lower()) for key, name in origins if key in self.owners]

    def _above(self, ids: set[str]) -> set[str]:
        queue = list(ids)
        for id in queue:
            queue += set(self.nodes[id]["parents"]) - set(queue)
        return set(queue)

    def _node_of(self, lead: Lead) -> SurveyNode | None:
        by_name = (node for node in self.nodes.values() if node["name"] == lead["identifier"])
        return self.nodes.get(lead["node"] or "") or self.owners.get(lead["identifier"].lower()) or next(by_name, None)

    def _name(self, place: Place) -> str:
        node = self.nodes[place.node]
        source = node["raw"].get("source_name")
        return ".".join(filter(None, [source, node["name"], place.column]))


def lowered(by_name: Json) -> Json:
    return {name.lower(): value for name, value in by_name.items()}


def only_selects(analysis: Analysis) -> bool:
    """Whether each of a model's rows is one row of its only input."""
    relations = {key for key, _ in analysis.get("reads", [])}
    return len(relations) == 1 and not (analysis.get("joins") or analysis.get("other_joins") or analysis.get("grain"))
