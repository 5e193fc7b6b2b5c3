"""Making dbt's nodes stand for scratch tables. Nodes and configs are `Any` here, since these members are dbt's own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from dbt.context.providers import generate_runtime_model_context

from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.nodes import Graph


class Place(NamedTuple):
    """Where a table is, with no quotes."""

    database: str | None
    schema: str
    name: str

    @property
    def key(self) -> str:
        return ".".join(part for part in self if part).lower()


@contextmanager
def moved(node: Any, place: Place) -> Iterator[None]:
    """Inside, `ref` or `source` gives this place for the node."""
    name_field = "identifier" if node.resource_type == "source" else "alias"
    with ExitStack() as stack:
        for field, value in zip(("database", "schema", name_field), place, strict=True):
            stack.enter_context(replaced(node, field, value))
        yield


def names_of(adapter: Any, node: Any, place: Place) -> tuple[str, str]:
    """The place's schema and its table as SQL, quoted as dbt would quote the node."""
    with moved(node, place):
        relation = adapter.Relation.create_from(adapter.config, node)
    return relation.without_identifier().render(), relation.render()


def give_ephemeral_models_tables(manifest: Graph) -> None:
    """Their readers then name them, as they do any other model."""
    for node in manifest.nodes.values():
        if node.is_ephemeral_model:
            config: Any = node.config
            config.materialized = "table"


def forget_relations(adapter: Any) -> None:
    """dbt lists a schema's relations once."""
    adapter.cache.clear()


def package_folder(config: Any, package: str) -> Path:
    return Path(config.load_dependencies()[package].project_root)


def load_seed(adapter: Any, manifest: Graph, seed: Any, place: Place) -> None:
    """Types and fills the table with the macros that `dbt seed` uses, and runs none of the seed's hooks."""
    root = str(package_folder(adapter.config, seed.package_name))
    with moved(seed, place), replaced(seed, "root_path", root):
        context = generate_runtime_model_context(seed, adapter.config, manifest)
        rows = context["load_agate_table"]()
        context["create_csv_table"](context["model"], rows)
        context["load_csv_rows"](context["model"], rows)
    if adapter.connections.get_thread_connection().transaction_open:
        adapter.connections.commit()


def variables_of(config: Any) -> dict[str, object]:
    """The project's and its packages' vars, each under its scope and name, such as `shop.vat`."""
    found: dict[str, object] = {}
    for package, project in config.load_dependencies().items():
        for name, value in project.vars.to_dict().items():
            is_scope = name in config.load_dependencies() and isinstance(value, dict)
            inner = value if is_scope else {name: value}
            found |= {f"{package}.{name if is_scope else ''}.{key}": one for key, one in inner.items()}
    return found


def compile_settings(config: Any) -> object:
    """What else in dbt_project.yml can change any model's SQL."""
    return config.dispatch, config.quoting
