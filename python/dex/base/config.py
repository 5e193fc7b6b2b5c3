"""`.dex/config.yml`: the settings that only Python needs."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, create_model, model_validator

from dex.base.files import read_mapping
from dex.errors import DexError
from dex.warehouses import Warehouse, known_warehouses, warehouse_named

CONFIG_PATH = Path(".dex/config.yml")


class Block(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def without_empty_keys(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class DatabaseFile(Block):
    """The embedded database, which dex can also open with no dbt project."""

    schemas: list[str] = []
    path: str | None = None
    memory_limit: str = Field(default="600MB", pattern=r"^\d+(\.\d+)? ?[KMGT]i?B$")


class Override(Block):
    """`column_name` with `scope` is the form that exmergo-dex-core writes for many tables."""

    column: str | None = None
    column_name: str | None = None
    scope: str = "*"
    reason: str = ""

    @model_validator(mode="after")
    def names_a_column(self) -> Self:
        if "." not in (self.column or "") and not self.column_name:
            raise ValueError("give `column` as table.column")
        return self

    @property
    def pattern(self) -> str:
        return (self.column or f"{self.scope}.{self.column_name}").lower()


class Query(Block):
    max_rows: int = Field(default=50, gt=0, le=100_000)
    max_cell_chars: int = Field(default=256, gt=0)
    timeout_seconds: float = Field(default=30, gt=0, le=86_400)


class Mutation(Block):
    timeout_seconds: float | None = Field(default=None, gt=0, le=86_400)


class Budget(Block):
    """In the warehouse's unit."""

    ceiling: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    session_ceiling: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    no_session_ceiling: bool = False


class Layer(Block):
    folders: list[str]
    prefixes: list[str] = []


class Layers(Block):
    """From the lowest up."""

    staging: Layer = Layer(folders=["staging", "base"], prefixes=["stg_", "base_"])
    intermediate: Layer = Layer(folders=["intermediate"], prefixes=["int_"])
    marts: Layer = Layer(folders=["marts", "mart"])

    @model_validator(mode="before")
    @classmethod
    def over_the_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults = {name: one.default.model_dump() for name, one in cls.model_fields.items()}
        return {name: defaults.get(name, {}) | one if isinstance(one, dict) else one for name, one in given.items()}


# A severity, or whether the rule is on. YAML reads `off` as false.
Level = Literal["low", "medium", "high"] | bool | None


class Conventions(Block):
    resolved_keys: bool = True
    strict: bool = False
    layers: Layers = Layers()
    source_outside_staging: Level = None
    staging_reads_many_sources: Level = None
    layer_reads_upwards: Level = None
    misplaced_model: Level = None
    missing_description: Level = None
    untested_key: Level = None
    personal_data_exposed: Level = None
    upstream_wildcard: Level = None
    unqualified_column: Level = None
    unclassified_column: Level = None


class Mart(Block):
    large_rows: int = Field(default=10_000_000, gt=0)


class Ossie(Block):
    files: list[str] = []


class Slayer(Block):
    models: list[str] = []


class Semantic(Block):
    vendor: Literal["dbt", "ossie", "slayer"] | None = None
    ossie: Ossie = Ossie()
    slayer: Slayer = Slayer()

    @property
    def documents(self) -> dict[str, list[str]]:
        """The paths of each native layer that has any."""
        return {
            vendor: paths for vendor, paths in [("ossie", self.ossie.files), ("slayer", self.slayer.models)] if paths
        }

    @property
    def chosen(self) -> str:
        return self.vendor or next(iter(self.documents), "dbt")


class Connection(Block):
    connector: str | None = None
    duckdb: DatabaseFile = DatabaseFile()


def allowlist_block(warehouse: Warehouse) -> type[Block]:
    lists: dict[str, Any] = dict.fromkeys((*warehouse.schema_keys, *warehouse.database_keys), (list[str], []))
    return create_model(warehouse.name, __base__=Block, **lists)


def with_allowlists() -> type[Connection]:
    """Adds a block for each warehouse, named after it."""
    blocks: dict[str, Any] = {}
    for name, warehouse in known_warehouses().items():
        if warehouse.schema_keys and name not in Connection.model_fields:
            block = allowlist_block(warehouse)
            blocks[name] = (block, block())
    return create_model("Allowlists", __base__=Connection, **blocks)


# A type checker cannot follow a base class that is made at run time.
if TYPE_CHECKING:
    Allowlists = Connection
else:
    Allowlists = with_allowlists()


class Config(Allowlists):
    budget: Budget = Budget()
    dbt_project_dir: str | None = None
    dbt_target: str | None = None
    pii_overrides: list[Override] = Field(default_factory=list)
    query: Query = Query()
    mutation: Mutation = Mutation()
    conventions: Conventions = Conventions()
    mart: Mart = Mart()
    semantic: Semantic = Semantic()
    commit_co_author: str = Field(default="dex <dex@example.invalid>", pattern=r"^[^<>\n]+ <[^<>\s]+>$")
    profile_top_n: int = Field(default=25, gt=0)
    profile_freshness_hours: float = Field(default=24, ge=0)

    def allowed_schemas(self, connector: str) -> list[str]:
        if connector not in known_warehouses():
            return []
        warehouse = warehouse_named(connector)
        block = getattr(self, connector, None)
        schemas = [name for key in warehouse.schema_keys for name in getattr(block, key)]
        databases = [name for key in warehouse.database_keys for name in getattr(block, key)]
        qualified = [name for name in databases if "." in name]
        return [name.rpartition(".")[2] for name in schemas + qualified]


def read_config(folder: Path) -> Config:
    return validated(read_mapping(folder / CONFIG_PATH), folder / CONFIG_PATH)


def validated(document: dict[str, Any], path: Path) -> Config:
    try:
        return Config.model_validate(document)
    except ValidationError as error:
        problems = [f"`{'.'.join(map(str, one['loc']))}` is not valid. {one['msg']}." for one in error.errors()]
        raise DexError("configuration", f"{path}: {' '.join(problems)}") from None


def settings(block: BaseModel, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each setting's dotted key and value."""
    for name, value in block.model_dump().items():
        if isinstance(inner := getattr(block, name), BaseModel):
            yield from settings(inner, f"{prefix}{name}.")
        elif isinstance(inner, list):
            yield prefix + name, block.model_dump(exclude_unset=True).get(name, value)
        else:
            yield prefix + name, value


def unknown_keys(document: dict[str, Any], block: BaseModel | None = None, prefix: str = "") -> Iterator[str]:
    """A sentence for each key that dex does not read."""
    block = block or Config()
    for name, value in document.items():
        if name not in type(block).model_fields:
            nearest = difflib.get_close_matches(f"{prefix}{name}", [key for key, _ in settings(Config())], 1, 0.5)
            yield f"`{prefix}{name}` is not a setting." + (f" The nearest is `{nearest[0]}`." if nearest else "")
        elif isinstance(inner := getattr(block, name), BaseModel) and isinstance(value, dict):
            yield from unknown_keys(value, inner, f"{prefix}{name}.")
