"""The convention rules, as a plan's warnings."""

import contextlib
from collections.abc import Sequence
from typing import Any

import yaml

from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.paths import YAML
from dex.editing.store import Change
from dex.operations.calls import job_options
from dex.project.conventions.problems import open_survey, problems
from dex.project.conventions.subject import Subject

MOST_WARNINGS = 10


def convention_warnings(session: Session, changes: Sequence[Change]) -> list[str]:
    """For the models whose SQL, YAML entry or exposure changes. The session must hold the changes."""
    paths = {one.path for one in changes}
    entries = {(one.path, name) for one in changes if one.path.endswith(YAML) for name in changed_entries(one)}

    def is_touched(node: Node) -> bool:
        path, patch = (
            one.replace("\\", "/") for one in (node.original_file_path, getattr(node, "patch_path", None) or "")
        )
        is_changed = (path in paths and not path.endswith(YAML)) or entries & {
            (path, node.name),
            (patch.partition("://")[2], node.name),
        }
        return bool(is_changed) and node.package_name == manifest.metadata.project_name

    manifest = session.manifest
    exposed = {id for one in manifest.exposures.values() if is_touched(one) for id in one.depends_on.nodes}
    models = [
        one for id, one in manifest.nodes.items() if id.startswith("model.") and (is_touched(one) or id in exposed)
    ]
    if not models:
        return []
    subject = Subject(session, open_survey(session, job_options(session.project, (), (), False)))
    found = sorted(problems(subject, models, strict=False), key=lambda one: one["severity"] != "high")
    more = f"And {len(found) - MOST_WARNINGS} more on conventions, which `dex transform lint` lists."
    return [f"{one['detail']} ({one['code']})" for one in found[:MOST_WARNINGS]] + [more] * (len(found) > MOST_WARNINGS)


def changed_entries(change: Change) -> list[str]:
    def entries(text: str | None) -> list[Any]:
        with contextlib.suppress(yaml.YAMLError, AttributeError, TypeError):  # The plan may be what mends the file.
            document = yaml.safe_load(text or "{}")
            return [one for key in ("models", "exposures") for one in document.get(key) or [] if isinstance(one, dict)]
        return []

    before = entries(change.before)
    return [str(one.get("name")) for one in entries(change.after) if one not in before]
