"""The native layers that the config lists."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dex.base.files import read_exactly
from dex.base.json_or_yaml import parse
from dex.base.location import Project
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.survey import JobOptions
from dex.project.semantic_layers import ossie, slayer
from dex.project.semantic_layers.neutral import Layer

SETTINGS = {"ossie": "semantic.ossie.files", "slayer": "semantic.slayer.models"}


def listed_paths(project: Project, vendor: str) -> list[str]:
    """From the project's root. The config gives them from its own folder."""
    given = project.config.semantic.documents.get(vendor, [])
    paths = [
        Path(os.path.relpath(project.config_dir / one.replace("\\", "/"), project.root)).as_posix() for one in given
    ]
    endings = ossie.ENDINGS if vendor == "ossie" else slayer.ENDINGS
    for path in (one for one in paths if not one.endswith(endings)):
        raise DexError(
            "configuration", f"{SETTINGS[vendor]} lists {path}, whose name must end in {' or '.join(endings)}."
        )
    return list(dict.fromkeys(paths))


def documents_of(project: Project, vendor: str, files: Mapping[str, str | None]) -> dict[str, dict[str, Any]]:
    """The listed documents that exist, once `files` are laid over the project. None there is a deleted file."""
    documents = {}
    for path in listed_paths(project, vendor):
        text = files[path] if path in files else read_exactly(project.root / path)
        if text is None:
            continue
        document = parse(text.removeprefix("\ufeff"), path)
        if not isinstance(document, dict):
            raise DexError("request", f"{path} must hold a mapping of keys to values.")
        documents[path] = document
    return documents


def read_layer(project: Project, vendor: str, files: Mapping[str, str | None] | None = None) -> Layer:
    documents = documents_of(project, vendor, files or {})
    layer = ossie.read(documents) if vendor == "ossie" else slayer.read(documents)
    layer.notes += [
        f"{SETTINGS[vendor]} lists {path}, which does not exist."
        for path in listed_paths(project, vendor)
        if path not in documents
    ]
    return layer


def for_macros(layer: Layer) -> Json:
    found = asdict(layer)
    for dataset, plain in zip(layer.datasets, found["datasets"], strict=True):
        plain["keys"] = [[dataset.column(name) for name in key] for key in dataset.keys]
    for plain in found["relationships"]:
        for side, columns in (("child", "columns"), ("parent", "parent_columns")):
            if end := layer.dataset(plain[side]):
                plain |= {side: end.name, columns: [end.column(name) for name in plain[columns]]}
    return found


def layer_options(project: Project) -> JobOptions:
    """The options that give the macros every native layer."""
    semantic = project.config.semantic
    layers = [for_macros(read_layer(project, vendor)) for vendor in semantic.documents]
    return {"layers": layers, "vendor": semantic.chosen, "no_dbt_project": project.is_made_up}
