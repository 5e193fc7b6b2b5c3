"""Every table that a mart could read, and which of their columns are one field. It scans nothing."""

from collections import defaultdict
from dataclasses import dataclass, field

from dex.base.cache import read_cache
from dex.commands.mart.evidence import read_evidence
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.staging import staged_names
from dex.operations.survey import Relation, Survey
from dex.project.conventions.layers import layer_of
from dex.project.graph import reference, relation_key
from dex.project.lineage import Lineage, catalog_of
from dex.sql.analysis import Analysis
from dex.sql.tree import Origin


@dataclass(eq=False)
class Column:
    """`root` is the earliest column that it is a copy of. With a `raw` column, staging has yet to select it."""

    table: "Table"
    name: str
    family: str | None
    root: Origin
    is_repeated: bool = False
    is_measure: bool = False
    rolls_up: frozenset[Origin] = frozenset()
    raw: "Column | None" = None

    def __str__(self) -> str:
        return f"{(self.raw or self).table.name}.{(self.raw or self).name}"


@dataclass(eq=False)
class Table:
    """`narrowings` counts the models on the way to it that may drop rows. A staging model may have a `raw` table."""

    name: str
    layer: str
    node: Node | None = None
    relation: Relation | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    keys: list[tuple[Column, ...]] = field(default_factory=list)
    narrowings: int = 0
    depth: int = 0
    raw: "Table | None" = None

    @property
    def reference(self) -> str:
        return reference(self.node) if self.node else f"ref('{self.name}')"

    @property
    def stored(self) -> Relation:
        """A raw table's entry in the warehouse's catalog."""
        assert self.relation, f"{self.name} is not a raw table"
        return self.relation

    def add_key(self, names: list[str] | None) -> None:
        bare = [str(name).strip('"`').lower() for name in names or []]
        key = tuple(self.columns[name] for name in bare if name in self.columns)
        if key and len(key) == len(bare) and set(key) not in map(set, self.keys):
            self.keys.append(key)


class Catalogue:
    """`tables` are the models, and a staging model for each raw table that has none."""

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey = session, survey
        self.by_key: dict[str, Table] = {}
        self.unread: dict[str, str] = {}
        self._refers: dict[Origin, Origin] = {}
        self._cache, self._declared = read_cache(session.project.root), defaultdict(list)
        for grain in survey["declared"]["grains"]:
            if not grain.get("warn_only"):
                self._declared[self._key_of(grain["node"])].append(grain["columns"])
        self._add_raw_tables()
        analyses = Lineage(session, catalog_of(session, survey["relations"])).analyse()
        models = {id: analysis for id, analysis in analyses.items() if id.startswith("model.")}
        for id, analysis in models.items():
            self._add_model(session.manifest.nodes[id], analysis)
        self._add_relationships()
        for id, analysis in models.items():
            self._mark_repeats(self.by_key[self._key_of(id)], analysis)
        for one in survey["definitions"].values():
            if one["kind"] in ("measure", "metric") and (table := self.by_key.get(self._key_of(one.get("model")))):
                for column in filter(None, (table.columns.get(name.lower()) for name in one["columns"])):
                    column.is_measure = True
        self.tables = [
            one for one in self.by_key.values() if one.layer != "raw" and one.node and self._may_be_read(one.node)
        ]
        self._offer_raw_columns()

    def field_of(self, column: Column) -> Origin:
        """A foreign key is the same field as the key that it refers to."""
        chain = [column.root]
        while chain[-1] in self._refers and self._refers[chain[-1]] not in chain:
            chain.append(self._refers[chain[-1]])
        return min(chain[chain.index(self._refers[chain[-1]]) :]) if chain[-1] in self._refers else chain[-1]

    def _key_of(self, id: str | None) -> str:
        node = self._node(id)
        return relation_key(node) if node else ""

    def _node(self, id: str | None) -> Node | None:
        manifest = self.session.manifest
        return (manifest.nodes.get(id) or manifest.sources.get(id)) if id else None

    def _may_be_read(self, node: Node) -> bool:
        return node.access != "private" and (node.version is None or node.is_latest_version)

    def _add_raw_tables(self) -> None:
        owners = self.survey["owners"]
        kinds = defaultdict(set)
        for node in self.survey["nodes"].values():
            kinds[(node["identifier"] or "").rpartition(".")[0].lower()].add(node["kind"])
        probed = read_evidence(self.session.project)
        for identifier, relation in self.survey["relations"].items():
            owner, beside = owners.get(identifier), kinds[identifier.rpartition(".")[0].lower()]
            # A table that no node claims, among models, is a leftover.
            is_leftover = "model" in beside and not beside & {"source", "seed"}
            is_dex_own = "_dex" in relation["schema"].lower()
            is_raw = owner["kind"] != "model" if owner else not (is_leftover or is_dex_own)
            if not is_raw:
                continue
            sources = [one for one in self.survey["claims"].get(identifier, []) if one["kind"] == "source"]
            claimant = sources[0] if sources else owner
            table = Table(relation["name"], "raw", self._node(claimant["id"]) if claimant else None, relation)
            for name, one in relation["columns"].items():
                table.columns[name.lower()] = Column(table, name, one["family"], (identifier.lower(), name.lower()))
            self.by_key[identifier.lower()] = table
            proven = [
                probed.get(identifier, {}).get("proven_key"),
                self._cache.datasets.get(identifier, {}).get("grain"),
            ]
            for key in [*proven, *self._declared[identifier.lower()]]:
                table.add_key(key)

    def _add_model(self, node: Node, analysis: Analysis) -> None:
        key = relation_key(node)
        identifier = self.survey["nodes"][node.unique_id]["identifier"] or ""
        table = Table(node.name, layer_of(self.session.project.config.conventions.layers, node), node)
        if "unknown" in analysis:
            self.unread[node.name] = analysis["unknown"]
        self._add_columns(table, key, analysis, self.survey["relations"].get(identifier))

        parent = self.by_key.get(analysis.get("driving_parent") or "")
        has_inner_join = any(join["kind"] == "inner" and join["on_spine"] for join in analysis.get("joins", []))
        table.narrowings = 1 if analysis.get("filters") or has_inner_join else 0
        table.depth = 1
        if parent:
            table.narrowings += parent.narrowings
            table.depth += parent.depth

        profiled_key = self._cache.datasets.get(identifier, {}).get("grain")
        for names in [*self._declared[key], analysis.get("grain"), profiled_key]:
            table.add_key(names)
        if parent and keeps_rows(analysis):
            copies = {one.root: name for name, one in table.columns.items()}
            for columns in parent.keys:
                table.add_key([copies.get(one.root, "") for one in columns])
        if parent and parent.layer == "raw" and table.layer == "staging" and len(set(node.depends_on.nodes)) == 1:
            table.raw = parent
        self.by_key[key] = table

    def _add_columns(self, table: Table, key: str, analysis: Analysis, relation: Relation | None) -> None:
        built = relation["columns"] if relation else {}
        families = {name.lower(): column["family"] for name, column in built.items()}
        for name in analysis.get("columns") or built:
            column = Column(table, name, families.get(name.lower()), (key, name.lower()))
            if original := self._stored(analysis.get("copies", {}).get(name)):
                column.family = column.family or original.family
                column.root = original.root
            elif analysis.get("grain") is not None:
                inputs = map(self._stored, analysis["columns"][name])
                column.rolls_up = frozenset(one.root for one in inputs if one)
            table.columns[name.lower()] = column

    def _stored(self, origin: Origin | None) -> Column | None:
        table = self.by_key.get(origin[0]) if origin else None
        return table.columns.get(origin[1]) if table and origin else None

    def _add_relationships(self) -> None:
        edges = [
            (self._key_of(one["child"]), one["columns"], self._key_of(one["parent"]), one["parent_columns"])
            for one in self.survey["declared"]["joins"]
        ] + [
            (one["from_dataset"].lower(), one["from_columns"], one["to_dataset"].lower(), one["to_columns"])
            for one in self._cache.relationships
            if one["verified"]
        ]
        for child, names, parent, parent_names in edges:
            for pair in zip(names, parent_names, strict=False):
                ours, theirs = (
                    self._stored((key, str(name).strip('"`').lower()))
                    for key, name in zip((child, parent), pair, strict=True)
                )
                if ours and theirs and ours.root != theirs.root:
                    self._refers.setdefault(ours.root, theirs.root)

    def _mark_repeats(self, table: Table, analysis: Analysis) -> None:
        """A copy is repeated unless its table has one row, at most, for each row of the table that it is from."""
        keys = [set(map(self.field_of, key)) for key in table.keys]
        for name, origin in analysis.get("copies", {}).items():
            if original := self._stored(origin):
                above, drives = original.table, origin[0] == analysis["driving_parent"]
                roots = {one.root for one in above.columns.values()}
                is_one_to_one = any(set(map(self.field_of, key)) in keys for key in above.keys) or (
                    drives
                    and analysis["grain"] is None
                    and (not analysis["joins"] or any({one.root for one in key} <= roots for key in table.keys))
                )
                is_cleaned = drives and above.layer == "raw" and not analysis["joins"]
                table.columns[name.lower()].is_repeated = original.is_repeated or not (is_one_to_one or is_cleaned)

    def _offer_raw_columns(self) -> None:
        raws = [one for one in self.by_key.values() if one.layer == "raw"]
        own = self.session.manifest.metadata.project_name
        stagings = {
            one.raw: one
            for one in sorted(self.tables, key=lambda one: -one.narrowings)
            if one.raw and one.node and one.node.package_name == own
        }
        for raw, names in zip(raws, staged_names(self.session, [one.stored for one in raws]), strict=True):
            table = stagings.get(raw)
            if not table:
                self.tables.append(table := Table(names.model, "staging", depth=1, raw=raw))
            selected = {one.root for one in table.columns.values()}
            for column in (one for one in raw.columns.values() if one.root not in selected):
                name = names.aliases[column.name]
                name = f"raw_{name}" if name.lower() in table.columns else name
                table.columns[name.lower()] = Column(table, name, column.family, column.root, raw=column)
            for key in raw.keys if not table.node else []:
                table.add_key([names.aliases[one.name] for one in key])


def keeps_rows(analysis: Analysis) -> bool:
    return not analysis["joins"] and analysis["grain"] is None
