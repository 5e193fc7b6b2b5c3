"""The convention rules, as a plan's warnings."""

import contextlib
from collections.abc import Sequence

import yaml

from dex.dbt_bridge.nodes import Graph, Node, Resource
from dex.dbt_bridge.session import Session
from dex.editing.paths import YAML
from dex.editing.store import Change
from dex.envelope import Json
from dex.operations.calls import job_options
from dex.project.conventions.problems import open_job, problems
from dex.project.conventions.subject import Subject
from dex.project.graph import path_of, yaml_path_of

MOST_WARNINGS = 10


def convention_warnings(session: Session, changes: Sequence[Change]) -> list[str]:
    """For the models whose SQL, YAML entry or exposure changes. The session must hold the changes."""
    models = touched_models(session.manifest, changes)
    if not models:
        return []
    job = open_job(session, job_options(session.project, (), (), scan=False))
    subject = Subject(session, job["surveys"][0])
    found = sorted(problems(subject, models, strict=False), key=lambda one: one["severity"] != "high")

    warnings = [f"{one['detail']} ({one['code']})" for one in found[:MOST_WARNINGS]]
    if len(found) > MOST_WARNINGS:
        warnings.append(f"And {len(found) - MOST_WARNINGS} more on conventions, which `dex transform lint` lists.")
    return warnings


def touched_models(manifest: Graph, changes: Sequence[Change]) -> list[Node]:
    code_paths = {change.path for change in changes if not change.path.endswith(YAML)}
    entries = {(one.path, name) for one in changes if one.path.endswith(YAML) for name in changed_entries(one)}

    def is_touched(resource: Resource, yaml_path: str | None) -> bool:
        is_own = resource.package_name == manifest.metadata.project_name
        return is_own and (path_of(resource) in code_paths or (yaml_path, resource.name) in entries)

    exposures = [one for one in manifest.exposures.values() if is_touched(one, path_of(one))]
    exposed = {id for exposure in exposures for id in exposure.depends_on.nodes}
    models = [node for node in manifest.nodes.values() if node.resource_type == "model"]
    return [model for model in models if model.unique_id in exposed or is_touched(model, yaml_path_of(model))]


def changed_entries(change: Change) -> list[str]:
    """The names of the models and exposures whose entry in a YAML file is new or different."""
    before = entries_in(change.before)
    return [str(entry.get("name")) for entry in entries_in(change.after) if entry not in before]


def entries_in(text: str | None) -> list[Json]:
    with contextlib.suppress(yaml.YAMLError, AttributeError, TypeError):  # The plan may be what mends the file.
        document = yaml.safe_load(text or "{}")
        return [one for key in ("models", "exposures") for one in document.get(key) or [] if isinstance(one, dict)]
    return []
