"""The route of a column's rename: where the new name starts, which readers follow it, and where it stops.

The model edits the item that defines the column, or else renames it at its edge. A reader is rewritten, or else
aliases the name back. If it can do neither, the rename stops at the models above it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sqlglot import exp

from dex.commands.refactor import rename_guards as guards
from dex.commands.refactor.column_sites import sites_in
from dex.commands.refactor.column_versions import Inherited, by_version
from dex.commands.refactor.column_yaml import yaml_sites
from dex.commands.refactor.columns import (
    add_followers,
    definitions_in,
    passes_it_on,
    uncompiled_readers,
    unread_mentions,
    walk,
)
from dex.commands.refactor.model_edge import edge_of
from dex.commands.refactor.name_uses import new_name_sites
from dex.commands.refactor.read_back import stop_at
from dex.commands.refactor.renaming_lists import NoAlias
from dex.commands.refactor.targets import Target
from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.aliases import Aliases, ReadBack, Wrap
from dex.editing.compiled_project import CompiledProject, refers_to
from dex.editing.files import Site, in_order, words
from dex.editing.macro_calls import macros_of
from dex.project.graph import path_of


@dataclass
class Survey:
    """What a rename would edit, and the `problems` that forbid it. All else is for a column."""

    sites: list[Site]
    problems: list[str]
    carriers: list[Node] = field(default_factory=list)
    aliases: Aliases = field(default_factory=Aliases)
    inherited: list[Inherited] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    homes: set[str] = field(default_factory=set)


@dataclass
class Route:
    """What earlier tries have shown, by the id of the node. It only grows, so the tries come to an end.

    `stops` has the readers that must alias the name back, each with the place and the cause.
    """

    given_paths: set[str]
    stops: dict[str, str] = field(default_factory=dict)
    at_edge: set[str] = field(default_factory=set)
    wrapped: set[str] = field(default_factory=set)
    may_edit_macros: bool = True

    def stop(self, id: str, cause: str) -> bool:
        """False if the rename stopped there already."""
        is_new = id not in self.stops
        self.stops.setdefault(id, cause)
        return is_new

    def stop_above(self, node: Node, passing: set[str], cause: str) -> bool:
        """Stops at the node's parents that are `passing` the column on. False if there are none."""
        stopped = [self.stop(id, cause) for id in node.depends_on_nodes if id in passing]
        return any(stopped)

    def avoid_differences(self, project: CompiledProject, tried: Survey, differences: Mapping[str, str]) -> bool:
        """Takes in what the check of the last try found. False if no other route is left."""
        if self.may_edit_macros and any(site.form == "macro_body" for site in tried.sites):
            self.may_edit_macros = False
            return True
        nodes, carriers = project.manifest.nodes, {one.unique_id for one in tried.carriers}
        differing = {id: line.removesuffix(".") for line, id in differences.items()}
        # A reader may differ only because its parent does.
        first = [
            nodes[id] for id in differing if id in nodes and not differing.keys() & set(nodes[id].depends_on_nodes)
        ]
        has_changed = False
        for node in first:
            id = node.unique_id
            if id in tried.homes:
                has_changed |= id not in tried.aliases.wraps and id not in self.wrapped
                (self.wrapped if id in self.at_edge else self.at_edge).add(id)
            elif carriers & set(node.depends_on_nodes):
                can_stop = not getattr(node, "test_metadata", None) and self.stop(id, differing[id])
                has_changed |= can_stop or self.stop_above(node, carriers - tried.homes, differing[id])
        return has_changed


def survey_column(project: CompiledProject, target: Target, new: str, route: Route) -> Survey:
    """A try that learns of another stop is made again, which compiles nothing twice."""
    while True:
        known_stops = len(route.stops)
        survey = Try(project, target, new, route).survey()
        if len(route.stops) == known_stops:
            return survey


class Try:
    """One walk down from the model, along the route as it is known."""

    def __init__(self, project: CompiledProject, target: Target, new: str, route: Route) -> None:
        self.project, self.target, self.new, self.route = project, target, new, route
        self.trace = Trace(target.word, outermost=False)
        self.wraps: dict[str, Wrap] = {}
        self.read_backs: dict[str, list[ReadBack]] = {}
        self.warnings: list[str] = []

    def survey(self) -> Survey:
        project, trace = self.project, self.trace
        walk(project, self.target, trace, self._visit)
        for node in uncompiled_readers(project, trace):
            mentions = unread_mentions(project, trace, node)
            if mentions and path_of(node) not in self.route.given_paths:
                self._stop_at(node, mentions)
        for site, carrier in trace.outside:
            trace.sites.append(site)
            if carrier.unique_id in self._passing and site.file.path not in self.route.given_paths:
                self.route.stop(carrier.unique_id, cause_of(site))

        carriers = list(trace.carriers.values())
        problems = [*guards.column_limits(project, self.target, trace), *guards.public_contracts(project, carriers)]
        problems += [cause_of(site) + "." for node in carriers for site in self._name_taken(node)]
        in_yaml, inherited = by_version(project, carriers, yaml_sites(project.files, trace))
        sites, aliases = in_order([*trace.sites, *in_yaml]), Aliases(self.wraps, self.read_backs)
        return Survey(sites, problems, carriers, aliases, inherited, self.warnings, self.target.ids)

    @property
    def _passing(self) -> set[str]:
        """The carriers that only pass the column on, and so could keep its old name."""
        return self.trace.carriers.keys() - self.target.ids

    def _visit(self, project: CompiledProject, trace: Trace, node: Node, is_home: bool) -> None:
        if is_home and not self._inherits_it(node):
            self._visit_home(node)
            return
        add_followers(project, trace, node)
        is_carrier = passes_it_on(project, trace, node)
        if is_carrier:
            trace.carriers[node.unique_id] = node
        sites = self._sites(node, is_home=False)
        obstacles = [site for site in sites if site.doubt]
        obstacles += [*self._shared_macros(sites, node), *(self._must_keep_name(node) if is_carrier else ())]
        obstacles = obstacles or list(self._unproven(node))
        may_stop = not is_home and path_of(node) not in self.route.given_paths
        if is_home:
            trace.named_at_edge.add(node.unique_id)
        if not may_stop or not (obstacles or node.unique_id in self.route.stops):
            trace.sites += sites
            return
        trace.carriers.pop(node.unique_id, None)
        self._stop_at(node, obstacles)

    def _unproven(self, node: Node) -> Iterator[Site]:
        """Code that dex cannot read may put the name together. An alias rules that out, where one can be written."""
        trouble = next((one.trouble for one in self.project.statements(node) if one.trouble), None)
        if trouble is None or self.project.file_of(node).package:
            return
        try:
            stop_at(self.project, node, self._carriers_read_by(node), self.trace.word, self.new)
        except NoAlias:
            self.warnings.append(f"{node.name} does not spell `{self.trace.word}`, but dex cannot read it: {trouble}.")
            return
        yield Site(self.project.file_of(node), (0, 0), "mention", doubt=f"dex cannot read it, because {trouble}")

    def _inherits_it(self, node: Node) -> bool:
        """Whether one version of the model passes the column on from another."""
        return bool(self.target.ids & set(node.depends_on_nodes)) and passes_it_on(self.project, self.trace, node)

    def _sites(self, node: Node, is_home: bool) -> list[Site]:
        found = sites_in(self.project, self.trace, node, is_home)
        return [*found.sites, *found.entangled, *new_name_sites(self.project, self.trace, node, self.new)]

    def _visit_home(self, node: Node) -> None:
        trace, id = self.trace, node.unique_id
        if node.resource_type != "model" or path_of(node) in self.route.given_paths:
            trace.definitions += definitions_in(self.project, trace, node, outermost=False)
            trace.named_at_edge.add(id)
            return
        obstacles: list[Site] = []
        for outermost in () if id in self.route.at_edge else (False, True):
            earlier = list(trace.definitions)
            trace.definitions += definitions_in(self.project, trace, node, outermost)
            sites = self._sites(node, is_home=True)
            obstacles = [site for site in sites if site.doubt]
            if not obstacles and self._is_defined_in_file(node, sites):
                trace.sites += sites
                return
            trace.definitions = earlier

        trace.named_at_edge.add(id)
        try:
            edge = edge_of(self.project, node, trace.word, self.new, must_wrap=id in self.route.wrapped)
        except NoAlias as impossible:
            trace.sites += [impossible.site, *(obstacles if node.language == "sql" else ())]
            return
        # Inside, the name changes only where the model reads its own relation.
        reads_itself = (
            node.language == "sql" and bool(words("this", node.raw_code)) and node.config.materialized == "incremental"
        )
        trace.sites += [*edge.sites, *(self._sites(node, is_home=True) if reads_itself else ())]
        self.warnings += edge.warnings
        if edge.wrap:
            self.wraps[id] = edge.wrap

    def _is_defined_in_file(self, node: Node, sites: list[Site]) -> bool:
        """Whether the model's own text names the column in each statement. A string cannot take an alias."""
        file = self.project.file_of(node)
        items = [one.item for statement, one in self.trace.definitions if statement.node is node]
        definitions = [site for site in sites if site.form == "definition"]
        if not definitions or len(items) < len(self.project.statements(node)):
            return False
        if any(site.file is not file for site in sites):
            return False
        sql = file.template.text
        is_in_sql = all(any(start <= site.span[0] < end for start, end in sql) for site in definitions)
        return is_in_sql or all(isinstance(item, exp.Alias) for item in items)

    def _shared_macros(self, sites: list[Site], node: Node) -> Iterator[Site]:
        """A macro's text is rewritten only if all that call it read the column."""
        for site in (one for one in sites if one.form == "macro_body"):
            in_file = [one for one in macros_of(self.project.manifest, node) if path_of(one) == site.file.path]
            holders = [one for one in in_file if words(self.trace.word, one.macro_sql)]
            others = [one for one in self._callers(holders) if not self._carriers_read_by(one)]
            if others:
                yield replace(site, doubt=f"{others[0].name} calls this macro too, for another column")
            elif not self.route.may_edit_macros:
                yield replace(site, doubt="this macro has the name for something else too")

    def _callers(self, macros: list[Macro]) -> list[Node]:
        ids, manifest = {macro.unique_id for macro in macros}, self.project.manifest
        nodes = manifest.nodes.values() if ids else ()
        return [node for node in nodes if any(one.unique_id in ids for one in macros_of(manifest, node))]

    def _carriers_read_by(self, node: Node) -> list[Node]:
        return [one for id, one in self.trace.carriers.items() if id in node.depends_on_nodes]

    def _must_keep_name(self, node: Node) -> Iterator[Site]:
        """Why a reader that passes the column on may not give it out under the new name."""
        file = self.project.file_of(node)
        if node.resource_type == "snapshot":
            yield Site(file, (0, 0), "mention", doubt=f"the snapshot {node.name} stores it")
        if any(guards.public_contracts(self.project, [node])):
            yield Site(file, (0, 0), "mention", doubt=f"{node.name} is public and has an enforced contract")
        yield from self._name_taken(node)

    def _name_taken(self, node: Node) -> Iterator[Site]:
        if self.project.has(node, self.new):
            file = self.project.file_of(node)
            at = next(iter(words(self.new, file.text)), (0, 0))
            yield Site(file, at, "mention", doubt=f"{node.name} has a column `{self.new}`")

    def _stop_at(self, node: Node, obstacles: list[Site]) -> None:
        """Has the node alias the name back, or else the rename stop above it."""
        trace, route, file = self.trace, self.route, self.project.file_of(node)
        cause = cause_of(obstacles[0]) if obstacles else route.stops[node.unique_id]
        # The check holds it to its old text, so a read of it without `ref` is not followed.
        trace.readers.pop(node.unique_id, None)
        calls = file.template.calls
        read = [
            one
            for id, one in trace.carriers.items()
            if id in node.depends_on_nodes or any(refers_to(call, one) for call in calls)
        ]
        try:
            if file.package:
                raise NoAlias(Site(file, (0, 0), "mention", doubt=f"the package {file.package} reads it"))
            stop = stop_at(self.project, node, read, trace.word, self.new)
        except NoAlias as impossible:
            trace.sites += with_reason(obstacles, impossible.site)
            for one in read:
                if one.unique_id in self._passing:
                    route.stop(one.unique_id, cause)
            return
        trace.sites += stop.sites if read else obstacles
        self.read_backs[node.unique_id] = stop.read_backs
        self.warnings.append(f"{node.name} aliases the column back to `{trace.word}`. {cause}.")
        for caller in self._callers(stop.macros):
            if any(one.unique_id in caller.depends_on_nodes for one in read):
                route.stop(caller.unique_id, cause)


def with_reason(obstacles: list[Site], no_alias: Site) -> list[Site]:
    """A place is listed once, so two reasons that share one are joined."""
    shared = [one.doubt for one in obstacles if (one.file, one.span) == (no_alias.file, no_alias.span)]
    return [replace(no_alias, doubt="; ".join(map(str, [*shared[:1], no_alias.doubt]))), *obstacles]


def cause_of(site: Site) -> str:
    return f"{site.place}: {site.doubt}"
