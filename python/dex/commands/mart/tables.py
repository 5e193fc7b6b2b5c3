"""Every table that a mart could read, and which of their columns are one field. It scans nothing."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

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
from dex.sql.names import unquoted
from dex.sql.row_flow import Link, RowFlow
from dex.sql.tree import Origin


@dataclass(eq=False)
class Column:
    """`original` is the column that it is a copy of, and `root` the earliest such."""

    table: "Table"
    name: str
    family: str | None
    root: Origin
    original: "Column | None" = None
    is_joined: bool = False  # its model takes it from a joined table
    may_repeat_original: bool = False
    is_measure: bool = False  # in the semantic layer
    rolls_up: frozenset[Origin] = frozenset()  # the roots of what it aggregates
    unscaled: "Column | None" = None  # if it only rounds or converts a column, what it would be as a plain copy
    raw: "Column | None" = None  # the raw column, while staging has yet to select it

    @property
    def lineage(self) -> list["Column"]:
        """Itself, and the columns that it is a copy of."""
        return [self, *self.original.lineage] if self.original else [self]

    @property
    def may_repeat(self) -> bool:
        return any(one.may_repeat_original for one in self.lineage)

    @property
    def is_borrowed(self) -> bool:
        """Whether it describes a joined table's rows, and so has only those that matched."""
        return any(one.is_joined for one in self.lineage)

    @cached_property
    def role(self) -> Origin:
        """Its root, except that two copies in one model, such as a home and an away team, are told apart."""
        if not self.original:
            return self.root
        inherited = self.original.role
        twins = [one for one in self.table.columns.values() if one.original and one.original.role == inherited]
        return (self.table.name, self.name) if self.is_joined and len(twins) > 1 else inherited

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
    parent: "Table | None" = None  # whose rows drive it
    upstream: set["Table"] = field(default_factory=set, repr=False)
    flow: RowFlow | None = None
    open_joins: list[Link] = field(default_factory=list)  # those that nothing proves to match one row at most
    staged_by: "Table | None" = None  # for a base model, the staging model that cleans it

    @property
    def merges_rows(self) -> bool:
        return bool(self.flow and self.flow["merges_rows"])

    @property
    def repeats_no_row(self) -> bool:
        """Whether each of its rows is another row of its driving parent."""
        return bool(self.flow and not (self.open_joins or self.flow["merges_rows"] or self.flow["splits_rows"]))

    @property
    def is_unrefined(self) -> bool:
        """Whether it is a raw table that nothing stages yet, or a base model."""
        return not self.node or bool(self.staged_by)

    @property
    def reference(self) -> str:
        return reference(self.node) if self.node else f"ref('{self.name}')"

    @property
    def stored(self) -> Relation:
        """Its entry in the warehouse's catalog."""
        assert self.relation, f"{self.name} is not in the warehouse"
        return self.relation

    def add_key(self, names: list[str] | None) -> None:
        bare = [unquoted(str(name)).lower() for name in names or []]
        key = tuple(self.columns[name] for name in bare if name in self.columns)
        if key and len(key) == len(bare) and set(key) not in map(set, self.keys):
            self.keys.append(key)


class Catalogue:
    """`tables` are the models, and a staging model for each raw table that has none."""

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey = session, survey
        self.by_key: dict[str, Table] = {}
        self.unread: dict[str, str] = {}
        self.foreign_keys: list[tuple[Column, Column]] = []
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
        for id in models:
            self._mark_repeats(self.by_key[self._key_of(id)])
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
        layer = layer_of(self.session.project.config.conventions.layers, node)
        table = Table(node.name, layer, node, self.survey["relations"].get(identifier), depth=1)
        if "unknown" in analysis:
            self.unread[node.name] = analysis["unknown"]
        parent = table.parent = self.by_key.get(analysis.get("driving_parent") or "")
        if flow := analysis.get("row_flow"):
            table.flow = flow
            table.open_joins = [one for one in flow["links"] if one["on_spine"] and not self._is_to_one(one)]
            table.narrowings = int(flow["may_drop_rows"])
        if parent:
            table.narrowings += parent.narrowings
            table.depth += parent.depth
        self._add_columns(table, key, analysis)
        for above in filter(None, (self.by_key.get(self._key_of(id)) for id in node.depends_on.nodes)):
            table.upstream |= {above, *above.upstream}

        profiled_key = self._cache.datasets.get(identifier, {}).get("grain")
        for names in [*self._declared[key], analysis.get("grain"), profiled_key]:
            table.add_key(names)
        if parent and table.repeats_no_row:
            copies = {one.original: name for name, one in table.columns.items() if not one.is_joined}
            for columns in parent.keys:
                table.add_key([copies.get(one, "") for one in columns])
        if parent and layer == "staging" and len(set(node.depends_on.nodes)) == 1:
            if parent.layer == "raw":
                table.raw = parent
            elif parent.layer == "staging" and is_pass_through(parent):
                parent.staged_by = table
        self.by_key[key] = table

    def _is_to_one(self, link: Link) -> bool:
        joined = self.by_key.get(link["subset_of"] or "")
        matched = {self.column_at(theirs) for _, theirs in link["pairs"]}
        return link["is_to_one"] or bool(joined and any(matched.issuperset(key) for key in joined.keys))

    def _add_columns(self, table: Table, key: str, analysis: Analysis) -> None:
        built = table.relation["columns"] if table.relation else {}
        families = {name.lower(): column["family"] for name, column in built.items()}
        joined = table.flow["joined_outputs"] if table.flow else []
        for name in analysis.get("columns") or built:
            column = Column(table, name, families.get(name.lower()), (key, name.lower()))
            inputs = list(filter(None, map(self.column_at, analysis.get("columns", {}).get(name, []))))
            if original := self.column_at(analysis.get("copies", {}).get(name)):
                column.family = column.family or original.family
                column.root = original.root
                column.original = original
                column.is_joined = name in joined
            elif analysis.get("grain") is not None:
                column.rolls_up = frozenset(one.root for one in inputs)
            elif table.flow and (source := self.column_at(table.flow["rescaled"].get(name))):
                column.unscaled = Column(table, name, source.family, source.root, source, is_joined=name in joined)
            table.columns[name.lower()] = column

    def column_at(self, origin: Origin | None) -> Column | None:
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
                    self.column_at((key, unquoted(str(name)).lower()))
                    for key, name in zip((child, parent), pair, strict=True)
                )
                if ours and theirs and ours.root != theirs.root:
                    self._refers.setdefault(ours.root, theirs.root)
                    if len(names) == 1:
                        self.foreign_keys.append((ours, theirs))

    def _mark_repeats(self, table: Table) -> None:
        """A copy may repeat unless its table has one row, at most, for each row of the table that it is from."""
        keys = [set(map(self.field_of, key)) for key in table.keys]
        # A key made of the driving parent's columns shows that no row of the parent is there twice.
        has_parent_key = any(all(one.original and not one.is_joined for one in key) for key in table.keys)
        for column in (one.unscaled or one for one in table.columns.values()):
            if not column.original:
                continue
            above = column.original.table
            shares_a_key = any(set(map(self.field_of, key)) in keys for key in above.keys)
            is_cleaned = (above.layer == "raw" or above.staged_by is table) and not table.open_joins
            keeps_rows = table.repeats_no_row or (has_parent_key and not table.merges_rows) or is_cleaned
            column.may_repeat_original = not (shares_a_key or (keeps_rows and not column.is_joined))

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


def is_pass_through(table: Table) -> bool:
    """Whether it selects its parent's rows and columns as they are."""
    is_unchanged = all(one.original and one.original.name == one.name for one in table.columns.values())
    return is_unchanged and table.repeats_no_row and not table.narrowings
