"""A proposal for each finding: an edit where one is mechanical, and otherwise the decision to be made."""

from collections.abc import Iterator
from typing import Any

from dex.base.yaml_edit import REMOVE
from dex.base.yaml_nodes import Key
from dex.commands.maintain.reconcile.splices import Model, Unplaceable, add_item, alias_back, remove_items
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft, as_text
from dex.editing.model_yaml import add_test
from dex.editing.states import lay_over
from dex.envelope import Finding, Json
from dex.operations.survey import Survey
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.project.lineage import Lineage, catalog_of
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown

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


class Proposer:
    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey = session, survey
        self.draft = Draft(session.project.root)
        self.parsed: dict[str, str | None] = {}

    def propose(self, finding: Finding) -> Json:
        code, data, saved = finding["code"], finding["data"], dict(self.draft.files)
        owner = self.survey["owners"].get(finding["identifier"], {})
        mends = {
            "possible_rename": self.rename_column if finding["column"] else self.rename_table,
            "column_added": self.add_column,
            "column_dropped": self.drop_column,
        }
        kind, action = "advisory", DECISIONS.get(code) or DECISIONS[finding["axis"]]
        try:
            if code in mends and owner.get("kind") in ("source", "seed"):
                kind, action = "mechanical", mends[code](finding)
            elif (
                code == "key_lost_uniqueness"
                and len(data["columns"]) == 1
                and owner.get("kind") not in (None, "relation")
            ):
                action += self.show_duplicates(finding, owner["id"])
        except (Unplaceable, Unknown) as why:
            self.draft.files, kind, action = saved, "advisory", f"{action} dex made no edit, because {why}."
        paths = sorted(path for path, text in self.draft.files.items() if text != saved.get(path))
        named = {
            "axis": finding["axis"],
            "finding_code": code,
            "identifier": finding["identifier"],
            "column": finding["column"],
        }
        return named | {"kind": kind if paths else "advisory", "action": action, "paths": paths}

    def rename_column(self, finding: Finding) -> str:
        old, new = finding["data"]["renamed_from"], finding["data"]["renamed_to"]
        origin = (finding["identifier"].lower(), old.lower())
        for node, model in self.readers(finding, tests_too=True):
            if model.mentions(origin) or model.passes_on(origin) or old.lower() in model.compiled.lower():
                self.draft.files[path_of(node)] = alias_back(
                    model, origin, old, as_text(new), node.resource_type != "test"
                )
        for path, entry in self.entries(finding):
            if column := self.draft.find(path, [*entry, "columns"], old):
                self.draft.put(path, [*column, "name"], as_text(new))
            for keys in (["loaded_at_field"], ["config", "loaded_at_field"], ["config", "event_time"]):
                if self.draft.value(path, [*entry, *keys]) == old:
                    self.draft.put(path, [*entry, *keys], as_text(new))
        return f"Read {new}, and keep calling it {old} downstream."

    def rename_table(self, finding: Finding) -> str:
        name = self.survey["relations"][finding["data"]["renamed_to"]]["name"]
        for path, entry in self.entries(finding):
            if entry[0] == "sources":
                self.draft.put(path, [*entry, "identifier"], as_text(name))
        return f"Point the source at {name}."

    def add_column(self, finding: Finding) -> str:
        name, relation = str(finding["column"]), self.survey["relations"][finding["identifier"]]
        if self.session.call("personal_by_name", relation=relation, column=relation["columns"][name]):
            raise Unplaceable("the column looks like personal data")
        origin = (finding["identifier"].lower(), name.lower())
        for node, model in self.readers(finding):
            is_staging = node.name.startswith("stg_") or "staging" in node.fqn
            if is_staging and not (model.mentions(origin) or model.passes_on(origin)):
                self.draft.files[path_of(node)] = add_item(model, as_text(name))
        return f"Offer {name} in staging."

    def drop_column(self, finding: Finding) -> str:
        name, readers = str(finding["column"]), self.readers(finding)
        if further := sorted(
            {*finding["impacted_models"], *finding["impacted_metrics"], *finding["impacted_exposures"]}
            - {node.name for node, _ in readers}
        ):
            raise Unplaceable(f"it reaches {', '.join(further[:3])}")
        listed = [(path, entry, name) for path, entry in self.entries(finding)]
        for node, model in readers:
            text, aliases = remove_items(model, (finding["identifier"].lower(), name.lower()), name)
            if aliases:
                self.draft.files[path_of(node)] = text
            path = yaml_path_of(node)
            if path and (entry := self.draft.find(path, ["models"], node.name)):
                listed += [(path, entry, alias) for alias in aliases]
        for path, entry, alias in listed:
            if column := self.draft.find(path, [*entry, "columns"], alias):
                self.draft.put(path, column, REMOVE)
        return f"Remove {name}, which nothing downstream reads."

    def show_duplicates(self, finding: Finding, owner: str) -> str:
        """A test on one column of a declared grain would repeat it or contradict it."""
        name, relation = str(finding["column"]), self.survey["relations"][finding["identifier"]]
        grains = self.session.call("declared_grains", survey=self.survey, relation=relation)
        below = [self.survey["nodes"][id]["identifier"] for id in self.survey["nodes"][owner]["children"]]
        wider = [
            one
            for identifier in below
            for one in self.survey["declared_grains"].get(identifier, [])
            if len(one["columns"]) > 1
        ]
        if any(name.lower() in map(str.lower, one["columns"]) for one in [*grains, *wider]):
            return ""
        for path, entry in self.entries(finding):
            add_test(self.draft, path, self.draft.entry(path, [*entry, "columns"], name), "unique", severity="warn")
            return " A test that warns makes them visible."
        return ""

    def readers(self, finding: Finding, tests_too: bool = False) -> list[tuple[Any, Model]]:
        """The project's models that read the relation directly, with the edits so far in them."""
        if any(path.endswith(".sql") and self.parsed.get(path) != text for path, text in self.draft.files.items()):
            lay_over(self.session, self.draft)
            self.parsed = dict(self.draft.files)
        manifest = self.session.manifest
        lineage = Lineage(
            self.session, catalog_of(self.session, self.survey["baseline"]["relations"], self.survey["relations"])
        )
        claims, found = {one["id"] for one in self.survey["claims"][finding["identifier"]]}, []
        for node in manifest.nodes.values():
            is_singular = node.resource_type == "test" and not hasattr(node, "test_metadata")
            if (node.resource_type in ("model", "snapshot") or (tests_too and is_singular)) and claims & set(
                node.depends_on_nodes
            ):
                sql, raw = lineage.sql(node), self.draft.text(path_of(node))
                if node.package_name != manifest.metadata.project_name or not isinstance(sql, str) or raw is None:
                    raise Unplaceable(f"{node.name} is in a package, or does not compile")
                found.append((node, Model(raw, sql, resolve(sql, lineage.dialect, lineage.catalog))))
        return found

    def entries(self, finding: Finding) -> Iterator[tuple[str, list[Key]]]:
        """Where the project's YAML describes the relation."""
        manifest = self.session.manifest
        for node in [*manifest.sources.values(), *manifest.nodes.values()]:
            if (
                not (node.resource_type == "source" or node.is_refable)
                or relation_key(node) != finding["identifier"].lower()
            ):
                continue
            if node.resource_type == "source":
                path = path_of(node)
                source = self.draft.find(path, ["sources"], node.source_name)
                entry = source and self.draft.find(path, [*source, "tables"], node.name)
            else:
                path = yaml_path_of(node) or ""
                entry = self.draft.find(path, [f"{node.resource_type}s"], node.name) if path else None
            if entry:
                yield path, entry
