"""How a new column gets from the model that defines it to one further down."""

from dataclasses import dataclass

from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, key_of
from dex.editing.macro_calls import asks_for_columns
from dex.editing.select_list import Blocked, ModelSql, SelectList
from dex.editing.sql_edits import Addition
from dex.project.graph import downstream, path_of
from dex.sql.rows import driving_source
from dex.sql.tree import Query, Source


@dataclass(frozen=True)
class Route:
    """`chain` runs from the model that defines the column to one that gets it."""

    chain: tuple[str, ...]
    additions: tuple[Addition, ...] = ()


def editable_model(project: CompiledProject, node: Node) -> ModelSql:
    """The SQL of a full build of one of the project's own models."""
    is_own = path_of(node) in project.files.own and node.package_name not in project.files.packages
    if not is_own or node.resource_type != "model":
        raise Blocked(f"{node.name} is not one of the project's own models")
    return ModelSql.of(project, project.statements(node)[0])


def offered_sources(query: Query) -> list[Source]:
    """The sources whose columns a query can list, with the one that gives its rows first."""
    sources = [one for one in query.sources if not (one.join and one.join.kind in ("SEMI", "ANTI"))]
    return sorted(sources, key=lambda one: one is not driving_source(query))


class Router:
    """Finds how a column of `origin` can reach the models below it."""

    def __init__(self, project: CompiledProject, origin: Node, column: str) -> None:
        self.project = project
        self.column = column
        nodes = project.manifest.nodes
        below = [nodes[id] for id in downstream(project.manifest, {origin.unique_id}) if id in nodes]
        self._below = {key_of(node): node for node in below if node.resource_type != "test"}
        self._routes: dict[str, Route | Blocked] = {origin.unique_id: Route((origin.name,))}

    def to(self, node: Node) -> Route:
        if node.unique_id not in self._routes:
            try:
                self._routes[node.unique_id] = self._into_model(node)
            except Blocked as blocked:
                self._routes[node.unique_id] = blocked
        known = self._routes[node.unique_id]
        if isinstance(known, Blocked):
            raise known
        return known

    def _into_model(self, node: Node) -> Route:
        model = editable_model(self.project, node)
        if asks_for_columns(self.project.manifest, node):
            raise Blocked(f"{node.name} asks the warehouse which columns to list")
        route = self._through(model, model.tree.root)
        if not route:
            raise Blocked(f"{node.name} only filters by its parent")
        return Route((*route.chain, node.name), route.additions)

    def _through(self, model: ModelSql, query: Query) -> Route | None:
        """None when the query takes no columns from the column's model."""
        if not any(source.relation in self._below for inner in query.walk() for source in inner.sources):
            return None
        select_list = SelectList(model, query)
        select_list.require_plain_rows()
        obstacles = []
        for source in offered_sources(query):
            try:
                route = self._into_source(model, source)
            except Blocked as blocked:
                obstacles.append(blocked)
                continue
            if route:
                addition = select_list.pass_on(source, self.column)
                return Route(route.chain, (*route.additions, addition)) if addition else route
        if obstacles:
            raise obstacles[0]
        return None

    def _into_source(self, model: ModelSql, source: Source) -> Route | None:
        if source.relation in self._below:
            return self.to(self._below[source.relation])
        return self._through(model, source.query) if source.query else None
