"""`dex semantic ossie` and `dex semantic slayer`: whole documents, checked and stored as a plan."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from dex.base.extras import require_extra
from dex.base.location import Project
from dex.commands.semantic.changes import Name, classify, intent_of, published, spoken
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.paths import inside
from dex.editing.payload import Edit
from dex.editing.propose import SameRows, propose
from dex.envelope import Envelope, Json
from dex.errors import DexError, refusal
from dex.operations.calls import job_options
from dex.operations.explore import missing_in_layers
from dex.operations.session import open_session
from dex.operations.survey import JobOptions
from dex.project.semantic_layers.documents import SETTINGS, documents_of, for_macros, listed_paths, read_layer
from dex.project.semantic_layers.neutral import Dataset, Layer, Metric, Relationship

Element = Dataset | Relationship | Metric


def plan_native(project: Project, vendor: str, verb: str, intent: str, edits: Sequence[Edit]) -> Envelope:
    draft = draft_of(project, vendor, edits)
    if vendor == "slayer":
        ask_slayer(documents_of(project, vendor, draft.files))
    after = read_layer(project, vendor, draft.files)
    try:
        before = read_layer(project, vendor)
    except DexError:
        # The plan may be what mends a document, and nothing can then be said to exist or not.
        before, verb = Layer(vendor, []), "plan"
    sent = [name for name, one in elements(after) if one.path in draft.files]
    changes = classify(verb, contents(before), contents(after), sent)
    with open_session(project) as session:
        known = set(problems_of(session, before, []))
        notes = list(after.notes)
        problems = [
            (path, text)
            for path, text in problems_of(session, after, notes)
            if path in draft.files or (path, text) not in known
        ]
        if problems:
            raise refusal(f"The {vendor} layer would not work, so no plan was stored:", [text for _, text in problems])
        envelope = propose(session, draft, intent or intent_of(changes), SameRows())
    envelope.data |= published(changes) | {"vendor": vendor, "notes": list(dict.fromkeys(notes)), "metric_values": []}
    return envelope


def draft_of(project: Project, vendor: str, edits: Sequence[Edit]) -> Draft:
    draft, listed = Draft(project.root), listed_paths(project, vendor)
    if not edits:
        raise DexError("request", "There is nothing to plan. Give whole documents with --edits-file.")
    for edit in edits:
        path = inside(project.root, edit.path)
        if path not in listed:
            wanted = json.dumps([*project.config.semantic.documents.get(vendor, []), path])
            raise DexError(
                "guard",
                f"{path} is not in {SETTINGS[vendor]}. Add it with `dex config set {SETTINGS[vendor]} '{wanted}'`.",
            )
        if path in draft.files:
            raise DexError("request", f"{path} is edited twice.")
        if edit.kind not in (None, "semantic_document"):
            raise DexError("request", f"{path} is a `semantic_document`, not `{edit.kind}`.")
        draft.files[path] = edit.content if edit.op == "upsert" else None
    return draft


def ask_slayer(documents: dict[str, Json]) -> None:
    require_extra("slayer")
    command = [sys.executable, "-P", "-m", "dex.project.semantic_layers.slayer_check"]
    run = subprocess.run(command, input=json.dumps(documents, default=str), capture_output=True, text=True, check=False)
    if run.returncode:
        raise DexError("execution_failure", f"SLayer could not check the models: {run.stderr.strip().splitlines()[-1]}")
    if problems := json.loads(run.stdout):
        raise refusal("This is not a valid SLayer model:", problems)


def elements(layer: Layer) -> list[tuple[Name, Element]]:
    metric = "measure" if "metrics" in layer.unavailable else "metric"
    groups: dict[str, Sequence[Element]] = {
        "dataset": layer.datasets,
        "relationship": layer.relationships,
        metric: layer.metrics,
    }
    return [((kind, one.name), one) for kind, group in groups.items() for one in group]


def contents(layer: Layer) -> dict[Name, object]:
    return {name: one.content for name, one in elements(layer)}


def problems_of(session: Session, layer: Layer, notes: list[str]) -> Iterator[tuple[str, str]]:
    """Each fault, after the path of its document. What cannot be checked is added to `notes`."""
    yield from ((text.partition(",")[0], text) for text in layer.problems)
    found = elements(layer)
    found += [
        (("field", f"{dataset.name}.{one.name}"), dataset) for dataset in layer.datasets for one in dataset.fields
    ]
    counts = Counter((kind, name.lower()) for (kind, name), _ in found)
    yield from (
        (one.path, f"{one.path}: {spoken(name)} is defined twice.")
        for name, one in found
        if counts[name[0], name[1].lower()] > 1
    )
    for one in layer.relationships:
        if len(one.columns) != len(one.parent_columns):
            yield (
                one.path,
                f"{one.path}: The sides of the relationship {one.name} differ in length.",
            )
    for dataset in layer.datasets:
        if dataset.time and not dataset.field(dataset.time):
            yield (
                dataset.path,
                f"{dataset.path}: The time dimension `{dataset.time}` is not a column of {dataset.name}.",
            )

    notes += [
        f"The source of {one.name} is a query, so its columns were not checked."
        for one in layer.datasets
        if not one.relation
    ]
    for missing in missing_in_layers(session, catalog_options(session, layer)):
        if missing["relation"] and not missing["column"]:
            notes.append(f"dex could not find {missing['relation']} in the warehouse, so its columns were not checked.")
        else:
            path, who = missing["path"], spoken((missing["kind"], missing["name"]))
            yield path, f"{path}: {who} reads {missing['what']}, which does not exist."


def catalog_options(session: Session, layer: Layer) -> JobOptions:
    """Options to hold the layer against the warehouse's catalog, or against nothing if that is out of reach."""
    options = job_options(session.project, (), (), scan=False)
    options["layers"] = [for_macros(layer)]
    try:
        session.connect()
    except DexError:
        session.disconnect()
        options["no_warehouse"] = True
    return options
