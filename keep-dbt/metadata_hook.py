"""Takes the metadata of the main pyproject.toml, less its bounds on dbt-core, so that pip keeps an installed dbt."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

DBT_CORE = "dbt-core"


class KeepDbt(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        main_file = Path(self.root).parent / "pyproject.toml"
        main = tomllib.loads(main_file.read_text(encoding="utf-8"))["project"]
        for field in metadata["dynamic"]:
            metadata[field] = main[field]
        metadata["dependencies"] = [without_dbt_bounds(requirement) for requirement in main["dependencies"]]


def without_dbt_bounds(requirement: str) -> str:
    return DBT_CORE if Requirement(requirement).name == DBT_CORE else requirement
