"""A proposal for each finding: an edit where one is mechanical, and otherwise the decision to be made."""

from collections.abc import Callable, Iterator
from typing import Literal, TypedDict

from dex.base.yaml_edit import REMOVE
from dex.base.yaml_nodes import Key
from dex.commands.maintain.reconcile.splices import add_item, alias_back, mentions, passes_on, remove_items
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft, as_text
from dex.editing.files import Files
from dex.editing.model_yaml import add_test
from dex.editing.select_list import Blocked, ModelSql
from dex.editing.sql_edits import SqlEdit, write_edits
from dex.editing.states import lay_over
from dex.envelope import Finding
from dex.operations.explore import read_names
from dex.operations.survey import Survey
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.project.lineage import catalog_of
from dex.sql.names import unquoted
from dex.sql.tree import Origin, Unknown

# What is left to decide, by a finding's code or else by its axis.
DECISIONS = {
    "column_retyped": "Decide whether to cast it back in staging or to adopt the new type.",
    "column_dropped": "Decide whether to restore the column or to change what reads it.",
    "key_lost_uniqueness": "Decide whether to remove the duplicates or to declare a wider grain.",
    "declared_grain_not_unique": "Decide whether the data or the declaration is wrong.",
    "schema": "Decide whether the change is meant; if so, take a new snapshot.",
    "volume": "Find out whether a load failed or the change is real.",
    "grain": "Decide whether the parent's rows or the join should change.",
    "values": "Decide whether to mend the rows or to adapt the models that read them.",
    "semantic": "Decide whether the definition or its users should change.",
}
SETTINGS_THAT_NAME_A_COLUMN = (["loaded_at_field"], ["config", "loaded_at_field"], ["config", "event_time"])
MOST_NAMES_IN_A_REASON = 3


class Proposal(TypedDict):
    axis: str
    finding_code: str
    identifier: str
    column: str | None
    kind: Literal["mechanical", "advisory"]
    action: str
    paths: list[str]


class Proposer:
    """Collects the edits of all its proposals in one `draft`."""

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session = session
        self.survey = survey
        self.draft = Draft(session.project.root)

    def propose(self, finding: Finding) -> Proposal:
        files_before = dict(self.draft.files)
        action = DECISIONS.get(finding["code"]) or DECISIONS[finding["axis"]]
        mend = self._mend_for(finding)
        try:
            if mend:
                action = mend(finding)
            elif self._add_warning_test(finding):
                action += " A test that warns makes them visible."
        except (Blocked, Unknown) as why:
            self.draft.files = files_before
            action += f" dex made no edit, because {why}."
        paths = sorted(path for path, text in self.draft.files.items() if text != files_before.get(path))
        return {
            "axis": finding["axis"],
            "finding_code": finding["code"],
            "identifier": finding["identifier"],
            "column": finding["column"],
            "kind": "mechanical" if mend and paths else "advisory",
            "action": action,
            "paths": paths,
        }

    def _mend_for(self, finding: Finding) -> Callable[[Finding], str] | None:
        """What edits the draft for this finding, and says what it did. Only a change to an input has one."""
        owner = self.survey["owners"].get(finding["identifier"])
        if not owner or owner["kind"] not in ("source", "seed"):
            return None
        mends = {
            "possible_rename": self._rename_column if finding["column"] else self._rename_table,
            "column_added": self._add_column,
            "column_dropped": self._drop_column,
        }
        return mends.get(finding["code"])

    def _rename_column(self, finding: Finding) -> str:
        old, new = finding["data"]["renamed_from"], finding["data"]["renamed_to"]
        origin = origin_of(finding, old)
        edits: list[SqlEdit] = []
        for node, model in self._readers(finding, with_tests=True):
            edits += alias_back(model, origin, old, new, has_readers=node.resource_type != "test")
        write_edits(self.draft, edits)
        for path, entry in self._yaml_entries(finding):
            if column := self.draft.find(path, [*entry, "columns"], old):
                self.draft.put(path, [*column, "name"], as_text(new))
            for keys in SETTINGS_THAT_NAME_A_COLUMN:
                if self.draft.value(path, [*entry, *keys]) == old:
                    self.draft.put(path, [*entry, *keys], as_text(new))
        return f"Read {new}, and keep calling it {old} downstream."

    def _rename_table(self, finding: Finding) -> str:
        name = self.survey["relations"][finding["data"]["renamed_to"]]["name"]
        for path, entry in self._yaml_entries(finding):
            if entry[0] == "sources":
                self.draft.put(path, [*entry, "identifier"], as_text(name))
        return f"Point the source at {name}."

    def _add_column(self, finding: Finding) -> str:
        name = str(finding["column"])
        [names] = read_names(self.session, [self.survey["relations"][finding["identifier"]]])
        if names["columns"][name]["pii"]:
            raise Blocked("the column looks like personal data")
        origin = origin_of(finding, name)
        edits: list[SqlEdit] = []
        for node, model in self._readers(finding):
            is_staging = node.name.startswith("stg_") or "staging" in node.fqn
            if is_staging and not mentions(model.tree, origin) and not passes_on(model.tree, origin):
                edits += add_item(model, name)
        write_edits(self.draft, edits)
        return f"Offer {name} in staging."

    def _drop_column(self, finding: Finding) -> str:
        name, readers = str(finding["column"]), self._readers(finding)
        impacted = {*finding["impacted_models"], *finding["impacted_metrics"], *finding["impacted_exposures"]}
        if further := sorted(impacted - {node.name for node, _ in readers}):
            raise Blocked(f"it reaches {', '.join(further[:MOST_NAMES_IN_A_REASON])}")
        described = [(path, entry, name) for path, entry in self._yaml_entries(finding)]
        edits: list[SqlEdit] = []
        for node, model in readers:
            removals = remove_items(model, origin_of(finding, name))
            edits += removals.values()
            path = yaml_path_of(node)
            if path and (entry := self.draft.find(path, ["models"], node.name)):
                described += [(path, entry, alias) for alias in removals]
        write_edits(self.draft, edits)
        for path, entry, alias in described:
            if column := self.draft.find(path, [*entry, "columns"], alias):
                self.draft.put(path, column, REMOVE)
        return f"Remove {name}, which nothing downstream reads."

    def _add_warning_test(self, finding: Finding) -> bool:
        """Adds a `unique` test that warns, for a one-column key that now has duplicates. Says whether it did."""
        if finding["code"] != "key_lost_uniqueness" or len(finding["data"]["columns"]) != 1:
            return False
        if finding["data"].get("versioned"):
            # A snapshot's key is unique only among its current rows.
            return False
        name = str(finding["column"])
        owner = self.survey["owners"].get(finding["identifier"])
        if not owner or owner["kind"] == "relation" or self._is_in_a_declared_grain(finding, owner["id"], name):
            return False
        for path, entry in self._yaml_entries(finding):
            add_test(self.draft, path, self.draft.entry(path, [*entry, "columns"], name), "unique", severity="warn")
            return True
        return False

    def _is_in_a_declared_grain(self, finding: Finding, owner_id: str, name: str) -> bool:
        """A test on one column of such a grain would repeat it or contradict it."""
        nodes, declared = self.survey["nodes"], self.survey["declared_grains"]
        grains = list(declared.get(finding["identifier"], []))
        for child in nodes[owner_id]["children"]:
            grains += [one for one in declared.get(nodes[child]["identifier"] or "", []) if len(one["columns"]) > 1]
        return name.lower() in {unquoted(column).lower() for grain in grains for column in grain["columns"]}

    def _readers(self, finding: Finding, with_tests: bool = False) -> list[tuple[Node, ModelSql]]:
        """Each statement of the nodes that read the relation directly, with the edits so far in it."""
        project = self._compiled_draft()
        claims = {one["id"] for one in self.survey["claims"][finding["identifier"]]}
        found = []
        for node in project.manifest.nodes.values():
            is_singular_test = node.resource_type == "test" and not hasattr(node, "test_metadata")
            is_wanted = node.resource_type in ("model", "snapshot") or (with_tests and is_singular_test)
            if not is_wanted or claims.isdisjoint(node.depends_on_nodes):
                continue
            if node.package_name != project.manifest.metadata.project_name:
                raise Blocked(f"{node.name} is in a package")
            found += [(node, ModelSql.of(project, statement)) for statement in project.statements(node)]
        return found

    def _compiled_draft(self) -> CompiledProject:
        """The project with the edits so far. A relation has its old columns too, so that broken models resolve."""
        files = self.draft.files
        if any(path.endswith(".sql") and self.session.edits.get(path) != text for path, text in files.items()):
            lay_over(self.session, self.draft)
        project = CompiledProject(self.session, Files(Draft(self.draft.root, dict(files))))
        project.catalog = catalog_of(self.session, self.survey["baseline"]["relations"], self.survey["relations"])
        return project

    def _yaml_entries(self, finding: Finding) -> Iterator[tuple[str, list[Key]]]:
        """Where the project's YAML describes the relation."""
        manifest, key = self.session.manifest, finding["identifier"].lower()
        for source in manifest.sources.values():
            if relation_key(source) == key:
                path = path_of(source)
                group = self.draft.find(path, ["sources"], source.source_name)
                if group and (entry := self.draft.find(path, [*group, "tables"], source.name)):
                    yield path, entry
        for node in manifest.nodes.values():
            if node.is_refable and relation_key(node) == key:
                described_in = yaml_path_of(node)
                if described_in and (entry := self.draft.find(described_in, [f"{node.resource_type}s"], node.name)):
                    yield described_in, entry


def origin_of(finding: Finding, column: str) -> Origin:
    return finding["identifier"].lower(), column.lower()
