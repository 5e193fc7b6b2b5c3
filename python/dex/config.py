"""`.dex/config.yml`: the settings that only Python needs."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from dex.errors import DexError
from dex.files import read_mapping

CONFIG_PATH = Path(".dex/config.yml")


class DuckDB(BaseModel):
    path: str | None = None


class Config(BaseModel):
    connector: str | None = None
    duckdb: DuckDB = DuckDB()
    dbt_project_dir: str | None = None
    dbt_target: str | None = None


def read_config(folder: Path) -> Config:
    path = folder / CONFIG_PATH
    try:
        return Config.model_validate(read_mapping(path))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise DexError("configuration", f"{path}: `{key}` is not valid. {problem['msg']}.") from None
