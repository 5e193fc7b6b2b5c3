"""`dex mart plan`: the smallest change that serves a request, as an ordinary plan."""

import posixpath
from collections import Counter
from functools import cached_property

from sqlglot import exp

from dex.base.location import Project
from dex.commands.mart.cautions import cautions
from dex.commands.mart.claim_tests import claim_tests
from dex.commands.mart.claims import Evidence
from dex.commands.mart.declaring import declare, meaning
from dex.commands.mart.design import Design
from dex.commands.mart.expressions import Mention
from dex.commands.mart.formulas import Formulas
from dex.commands.mart.in_place import InPlace, NotSupplied, refuse_a_rebuild
from dex.commands.mart.names import Names
from dex.commands.mart.repeats import Repeats
from dex.commands.mart.request import Feed, Request, Wanted
from dex.commands.mart.settling import Settler
from dex.commands.mart.shape import Shape, fields_of
from dex.commands.mart.sources import stage
from dex.commands.mart.sql import AUDIT, Writer
from dex.commands.mart.tables import Catalogue, Table
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.compiled_project import CompiledProject
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.model_yaml import has_dbt_utils
from dex.editing.paths import resource_folders
from dex.editing.payload import Column, Declaration
from dex.editing.propose import MayChangeRows, propose
from dex.editing.sql_edits import Addition, write_edits
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.calls import empty_envelope, job_options, open_profile
from dex.operations.mart import mart_reach
from dex.operations.session import open_session
from dex.project.conventions.layers import by_folder, by_name
from dex.project.graph import path_of, relation_key


def plan_mart(project: Project, request: Request, attribute: bool) -> Envelope:
    with open_session(project) as session:
        return Planner(session, request, attribute).plan()


class Planner:
    def __init__(self, session: Session, request: Request, attribute: bool) -> None:
        self.session, self.request, self.attribute = session, request, attribute
        self.dialect, self.draft = session.warehouse.dialect, Draft(session.project.root)
        session.connect()
        self.survey = open_profile(session, job_options(session.project, (), (), scan=True))["surveys"][0]
        self.catalogue = Catalogue(session, self.survey)
        self.names = Names(self.catalogue, "marts")
        self.formulas = Formulas(request, self.dialect, self.names.is_field)
        self.joins: list[dict[str, str]] = []
        self.warnings: list[str] = []
        self.fields: dict[tuple[str, str], dict[str, str]] = {}
        self.stated: list[Declaration] = []
        self.added: dict[str, list[Node]] = {}
        self.additions: list[Addition] = []
        self.sources: list[dict[str, str]] = []

    @cached_property
    def reading(self) -> CompiledProject:
        return CompiledProject(self.session, Files(Draft(self.draft.root)), self.survey["relations"])

    def plan(self) -> Envelope:
        request, why_not = self.request, ""
        if request.add_to:
            node = find_model(self.session.manifest, request.add_to)
            try:
                return self._in_place(node)
            except NotSupplied as cause:
                why_not = f"{node.name} cannot take the columns ({cause}), so they go in a new model with its rows. "
        wanted = fields_of([*self.formulas.columns.values(), *self.formulas.conditions])
        if missing := [one for one in wanted if not self.names.holders(one)]:
            return self._hard_gap(missing)
        anchor = None
        if request.add_to:
            request, anchor = self._beside(node), self.catalogue.by_key[relation_key(node)]
            self.formulas = Formulas(request, self.dialect, self.names.is_field)
        return self._new_model(request, anchor, why_not)

    def _hard_gap(self, missing: list[Mention]) -> Envelope:
        envelope = empty_envelope(self.session)
        envelope.data = {
            "decision": "hard_gap",
            "reason": f"No model and no raw table has {' or '.join(f'`{one}`' for one in missing)}.",
            "fields": [],
            "joins": [],
            "missing_fields": [
                {"name": str(one), "nearest": self._measures(one) + self.names.nearest(one)} for one in missing
            ],
            "blast_radius": None,
            "plan_id": None,
            "paths": [],
            "suppressed": {name: f"Its SQL is unknown, because {why}." for name, why in self.catalogue.unread.items()},
        }
        return envelope

    def _measures(self, mention: Mention) -> list[str]:
        """The semantic layer's measures of that name, as a request would write them."""
        return [
            f"{one['fields']['agg']} of {self.survey['nodes'][one['model']]['name']}.{one['column']}"
            for one in self.survey["definitions"].values()
            if one["kind"] == "measure"
            and one.get("element") == mention.name
            and one.get("column")
            and one.get("model")
        ]

    def _in_place(self, node: Node) -> Envelope:
        grain, keys = {one.name for one in self.request.grain}, self.catalogue.by_key[relation_key(node)].keys
        if grain and keys and grain not in [{one.name.lower() for one in key} for key in keys]:
            now = ", ".join(one.name for one in keys[0])
            raise DexError(
                "guard", f"The grain of {node.name} is {now}, and dex never changes one. Ask for a new model."
            )
        if self.request.audit:
            raise DexError("request", "`audit` is for a new model.")
        for mention in fields_of(list(self.formulas.columns.values())):
            if mention.leading and self.names.steps_of(mention):
                raise NotSupplied(f"`{mention}` names its own path")
        model, wanted = (
            InPlace(self.reading, self.catalogue, node),
            [one for one in self.request.columns if one.name not in grain],
        )
        self.additions = [item for one in wanted for item in model.additions(one.name, self.formulas.columns[one.name])]
        self.added = {one.name: [node] for one in wanted}
        self.stated.append(
            Declaration(
                model=node.name, columns={one.name: meaning(one, self.formulas.columns[one.name]) for one in wanted}
            )
        )
        for mention, place in model.found.items():
            self._note(mention, place, "model")
        reason = (
            f"The parents of {node.name} supply every field, so its grain, key, relation, parents and refresh stay."
        )
        return self._review("change_in_place", reason, f"Add {', '.join(self.added)} to {node.name}", [])

    def _beside(self, node: Node) -> Request:
        """The request for a new model at the grain of the one that could not take the columns."""
        table = self.catalogue.by_key[relation_key(node)]
        if not (self.request.grain or table.keys):
            raise DexError(
                "request", f"The parents of {node.name} cannot give the columns, and a new model needs a `grain`."
            )
        grain = self.request.grain or [Wanted(name=one.name) for one in table.keys[0]]
        name = self.request.name or f"{node.name}_{self.request.columns[0].name}".lower()
        layer = self.request.layer or ("marts" if table.layer == "marts" else "intermediate")
        name = name if self.request.name or layer == "marts" else "int_" + name.partition("_")[2]
        return self.request.model_copy(update={"name": name, "grain": grain, "layer": layer})

    def _new_model(self, request: Request, anchor: Table | None, why_not: str) -> Envelope:
        name, layers = request.name or "", self.session.project.config.conventions.layers
        layer = request.layer or ("intermediate" if by_name(layers, name) == "intermediate" else "marts")
        key, names = f"{name}_key", Names(self.catalogue, layer)
        shape = Shape([one.name for one in request.grain], self.formulas.columns, self.formulas.conditions)
        self._require_free(name, "Give it as `add_to`, or pick another name.")
        for taken in self.formulas.columns.keys() & {key, *(AUDIT if request.audit else ())}:
            raise DexError("request", f"dex adds the column `{taken}` itself. Pick another name.")
        for one in (one for one in shape.fields if not names.holders(one)):
            raise DexError("guard", f"Only a mart has `{one}`, and an intermediate model may not read one.")
        evidence = Evidence(self.session, self.survey)
        settler = Settler(names, evidence, request, shape)
        design = settler.design(anchor, self.attribute)
        repeats = Repeats(settler.relationships.identities, evidence)
        self.warnings += cautions(design, repeats, [one for one in request.via if "=" not in one])
        self.joins = [{"on": str(hop), "basis": hop.basis.name.lower()} for hop in design.hops]
        created = self._stage_what_is_lacking(design)
        self._write_model(request, self._folder(layer), key, design, evidence)

        facts = " and ".join(one.table.name for one in design.facts)
        raws = sorted({str(one.raw) for fact in design.facts for _, place in fact.places for one in place.needs})
        if raws:
            decision = "new_source"
            reason = f"Only raw tables have {', '.join(raws)}, so staging comes first."
        else:
            decision = "new_mart" if layer == "marts" else "new_intermediate"
            reason = "Existing models hold every field."
        if len(design.facts) > 1:
            reason += f" {facts} are each brought to the grain before they meet."
        return self._review(decision, why_not + reason, f"Add {name}", [*created, name])

    def _write_model(self, request: Request, folder: str, key: str, design: Design, evidence: Evidence) -> None:
        declaration = declare(request, key, design, evidence, self.dialect)
        self.stated.append(declaration)
        name = declaration.model
        cast = None if has_dbt_utils(self.session.manifest) else self.survey["dialect"]["text"]
        self.draft.files[f"{folder}/{name}.sql"] = Writer(design, self.dialect, key, cast, request.audit).model()
        columns = [{"name": one} | ({"data_tests": ["unique"]} if one == key else {}) for one in declaration.columns]
        self.draft.append(f"{folder}/{name}.yml", ["models"], {"name": name, "description": "", "columns": columns})
        tests_folder = resource_folders(self.draft.root, "test")[0]
        for test, sql in claim_tests(name, design.claims, self.dialect).items():
            self.draft.files[f"{tests_folder}/{test}.sql"] = sql

    def _stage_what_is_lacking(self, design: Design) -> list[str]:
        places = [one for fact in design.facts for one in fact.places]
        for mention, place in places:
            self._note(mention, str(place.column), "raw" if place.column.raw else place.column.table.layer)
        lacking = list(dict.fromkeys(one for _, place in places for one in place.needs))
        for column in lacking:
            if not column.table.node or not column.raw:
                continue
            model = InPlace(self.reading, self.catalogue, column.table.node)
            try:
                self.additions += model.additions(column.name, exp.column(column.raw.name))
            except NotSupplied as cause:
                raise DexError("request", f"{column.table.name} cannot select {column}: {cause}.") from None
            self.added.setdefault(column.name, []).append(column.table.node)
            self.stated.append(
                Declaration(
                    model=column.table.name, columns={column.name: Column(description=f"From {column}.", pii="none")}
                )
            )
        new = list(dict.fromkeys(one.table for one in lacking if not one.table.node))
        feeds = {name.rpartition(".")[2].lower(): one for name, one in self.request.sources.items()}
        for table in new:
            raw_table: Table = table.raw or table
            self._require_free(
                table.name, f"It is not a plain staging model of {raw_table.name}, so add the columns to it by hand."
            )
            feed = (
                feeds.get(raw_table.name.lower())
                or feeds.get(str(getattr(raw_table.node, "name", "")).lower())
                or Feed()
            )
            declaration, refresh = stage(self.session, self.draft, self._folder("staging"), table, raw_table, feed)
            self.stated.append(declaration)
            self.sources.append(refresh)
        return [one.name for one in new]

    def _require_free(self, name: str, advice: str) -> None:
        manifest = self.session.manifest
        nodes = [*manifest.nodes.values(), *(one for some in manifest.disabled.values() for one in some)]
        if any(one.name.lower() == name and one.resource_type in ("model", "seed", "snapshot") for one in nodes):
            raise DexError("request", f"{name} already exists. {advice}")

    def _folder(self, layer: str) -> str:
        """Where most of the layer's models are."""
        layers, manifest = self.session.project.config.conventions.layers, self.session.manifest
        own = (one for id, one in manifest.nodes.items() if id.startswith(f"model.{manifest.metadata.project_name}."))
        folders = Counter(posixpath.dirname(path_of(one)) for one in own if by_folder(layers, one) == layer)
        usual = f"{resource_folders(self.draft.root, 'model')[0]}/{[*getattr(layers, layer).folders, layer][0]}"
        return max(sorted(folders), key=folders.__getitem__, default=usual)

    def _note(self, mention: Mention, place: str, layer: str) -> None:
        model, _, column = place.partition(".")
        self.fields[str(mention), place] = {"name": str(mention), "table": model, "column": column, "layer": layer}

    def _review(self, decision: str, reason: str, intent: str, created: list[str]) -> Envelope:
        changed = {one.unique_id: one.name for some in self.added.values() for one in some}
        starred = []
        if self.additions:
            write_edits(edits := Draft(self.draft.root), self.additions)
            starred = refuse_a_rebuild(self.reading, edits, self.added)
            self.draft.files |= edits.files
        reach = mart_reach(self.session, self.survey, list(changed))
        envelope = propose(self.session, self.draft, intent, MayChangeRows(self.stated, self.attribute))
        staged = {one["source"].lower() for one in self.sources}
        envelope.warnings += self.warnings + [
            f"`sources.{name}` was not used: the plan adds no staging model for it."
            for name in self.request.sources
            if name.rpartition(".")[2].lower() not in staged
        ]
        radius = {"created": created, "changed": sorted(changed.values()), "gain_columns": starred, **reach}
        found = {
            "fields": list(self.fields.values()),
            "joins": self.joins,
            "missing_fields": [],
            "sources": self.sources,
        }
        envelope.data = {"decision": decision, "reason": reason, "blast_radius": radius} | found | envelope.data
        return envelope
