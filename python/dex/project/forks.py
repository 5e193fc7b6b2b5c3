"""A package's model, as a fork's stamp remembers it. dbt's graph has no disabled node, so a macro cannot read one."""

import json
from pathlib import Path

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.nodes import Graph, Node
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.workspace import PACKAGES
from dex.envelope import Json
from dex.operations.maintain import hash_original

# What decides where a model's rows go, and how they are refreshed.
IDENTITY = ("materialized", "database", "schema", "alias", "unique_key", "incremental_strategy")


def originals(manifest: Graph, name: str, package: str | None = None) -> list[Node]:
    nodes = [*manifest.nodes.values(), *(one for some in manifest.disabled.values() for one in some)]
    return [
        one
        for one in nodes
        if (one.resource_type, one.name) == ("model", name)
        and one.package_name != manifest.metadata.project_name
        and package in (None, one.package_name)
    ]


def package_folder(session: Session, name: str) -> Path:
    files = sorted((session.folder / PACKAGES).glob(f"*/{PROJECT_FILE}"))
    return next(one.parent for one in files if read_mapping(one).get("name") == name)


def yaml_entry(session: Session, node: Node) -> Json:
    """From the package's own files, since a disabled node has lost its columns."""
    folder = package_folder(session, node.package_name)
    for models in read_mapping(folder / PROJECT_FILE).get("model-paths") or ["models"]:
        for path in sorted(one for one in (folder / models).rglob("*.y*ml") if one.suffix in (".yml", ".yaml")):
            for entry in read_mapping(path).get("models") or []:
                if entry.get("name") == node.name:
                    return dict(entry)
    return {}


def identity_of(node: Node) -> Json:
    parents = [*(one.name for one in node.refs), *(".".join(one) for one in node.sources)]
    return {key: value for key in IDENTITY if (value := node.config.get(key))} | {"parents": sorted(set(parents))}


def without_descriptions(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): without_descriptions(one) for key, one in value.items() if key != "description"}
    return list(map(without_descriptions, value)) if isinstance(value, list) else value


def present_stamp(session: Session, fork: Node, original: Node) -> Json:
    contract = json.dumps(
        [without_descriptions(yaml_entry(session, original)), identity_of(original)], sort_keys=True, default=str
    )
    version = read_mapping(package_folder(session, original.package_name) / PROJECT_FILE).get("version")
    return {"version": str(version), **hash_original(session, original, contract), "identity": identity_of(fork)}


def stamp_on(node: Node) -> Json | None:
    own = node.config.meta.get("dex") if node.resource_type == "model" else None
    stamp = own.get("fork") if isinstance(own, dict) else None
    return stamp if isinstance(stamp, dict) else None


def present_stamps(session: Session) -> dict[str, Json | None]:
    """What each fork's stamp would be today; None if its original is gone."""
    found: dict[str, Json | None] = {}
    for id, node in session.manifest.nodes.items():
        if stamp := stamp_on(node):
            original = next(iter(originals(session.manifest, node.name, stamp.get("package"))), None)
            found[id] = present_stamp(session, node, original) if original else None
    return found
