"""What a model means: drafted from measurements, declared by its author, and checked against the project."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.measured import PlannedModels
from dex.editing.payload import Declaration
from dex.editing.states import Comparison
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.plans import draft_declaration, duplicates_of_grain
from dex.project.graph import relation_key
from dex.project.privacy import is_private

MEANING = ("grain", "population", "assumptions")


@dataclass(frozen=True)
class Reference:
    """The column that a foreign key points to. `ref` is the call that names its node."""

    node: Node
    ref: str
    column: str


def nodes_named(manifest: Graph, name: str) -> list[Node]:
    """What `ref` could mean by `orders`, `orders.v1` or `shop.orders`, the likeliest first.

    A name may hold dots of its own, so it is never split: each node is asked whether it answers to the whole.
    """
    found = []
    for node in manifest.nodes.values():
        if node.is_refable:
            spellings = (node.name, node.search_name)
            if name in spellings or name in (f"{node.package_name}.{one}" for one in spellings):
                found.append(node)

    def rank(node: Node) -> tuple[bool, bool, bool]:
        is_own = node.package_name == manifest.metadata.project_name
        return name in (node.name, node.search_name), is_own, getattr(node, "is_latest_version", False)

    return sorted(found, key=rank, reverse=True)


def find_model(manifest: Graph, name: str) -> Node:
    found = [node for node in nodes_named(manifest, name) if node.resource_type == "model"]
    own = [node for node in found if node.package_name == manifest.metadata.project_name]
    if not own:
        raise DexError("request", f"`{name}` is {'a model of a package' if found else 'not a model of the project'}.")
    return own[0]


def find_reference(manifest: Graph, text: str) -> Reference | None:
    """Read `model.column`, where both may hold dots. The longest name of a node wins."""
    dots = [position for position, character in enumerate(text) if character == "."]
    for dot in reversed(dots):
        name, column = text[:dot], text[dot + 1 :]
        if nodes := nodes_named(manifest, name):
            return Reference(nodes[0], ref_call(nodes[0], name), column)
    return None


def ref_call(node: Node, name: str) -> str:
    """It names a package or a version only where `name` does."""
    arguments = [repr(node.name)]
    if name not in (node.name, node.search_name):
        arguments.insert(0, repr(node.package_name))
    if name not in (node.name, f"{node.package_name}.{node.name}"):
        arguments.append(f"v={node.version!r}")
    return f"ref({', '.join(arguments)})"


def check_declaration(change: Comparison, planned: PlannedModels, declaration: Declaration) -> None:
    node = find_model(change.after.manifest, declaration.model)
    columns = {name.lower(): column for name, column in planned.relations[node.unique_id]["columns"].items()}
    filters = (declaration.population and declaration.population.filters) or []

    def refuse(problem: str) -> DexError:
        return DexError("request", f"The declaration of {node.name} {problem}.")

    for name in [*declaration.grain_columns, *declaration.columns, *(one.column for one in filters)]:
        if columns and name.lower() not in columns:
            raise refuse(f"names `{name}`, which the model does not select")
    for name, stated in declaration.columns.items():
        if stated.references and not exists(change, stated.references):
            raise refuse(
                f"says that {name} references `{stated.references}`, which is no `model.column` of the project"
            )
        if stated.role == "measure" and name in declaration.grain_columns:
            raise refuse(f"has the measure {name} in its grain")
    for one in filters:
        column = columns.get(one.column.lower())
        if (one.includes or one.excludes) and column and is_private(column):
            raise DexError(
                "guard",
                f"The declaration of {node.name} lists values of {one.column}, which is flagged as personal data."
                f" Put the rule in words, or have a person add `{node.alias}.{one.column}` to pii_overrides.",
            )


def exists(change: Comparison, text: str) -> bool:
    reference = find_reference(change.after.manifest, text)
    if not reference:
        return False
    known = change.after.catalog.columns.get(relation_key(reference.node))
    return known is None or reference.column.lower() in map(str.lower, known)


def grain_warnings(change: Comparison, planned: PlannedModels, declaration: Declaration) -> Iterator[str]:
    id = find_model(change.after.manifest, declaration.model).unique_id
    if not declaration.grain or id not in planned.profiles:
        return
    try:
        duplicates = duplicates_of_grain(
            change.session, change.survey, planned.relations[id], declaration.grain_columns
        )
    except DexError as error:
        yield f"The declared grain of {declaration.model} was not checked. {error}"
        return
    if duplicates:
        yield f"The declared grain of {declaration.model} has {duplicates}, so its test will fail."


def drafted(change: Comparison, planned: PlannedModels, id: str) -> Json:
    if profile := planned.profiles.get(id):
        return draft_declaration(change.session, profile, change.after.analyses[id].get("grain"))
    return {"grain": None, "columns": {}, "withheld": {"grain": planned.reasons[id]}}


def declared(node: Node) -> Json:
    columns = {}
    for name, column in node.columns.items():
        meaning = dict({**column.config.meta, **column.meta}.get("dex", {}))
        if column.description:
            meaning["description"] = column.description
        if meaning:
            columns[name] = meaning
    own = node.config.meta.get("dex") or {}
    return {
        "description": node.description or None,
        **{key: own[key] for key in MEANING if key in own},
        "columns": columns,
    }


def missing(stated: Json, columns: Iterable[str]) -> list[str]:
    owed = {
        "description": stated["description"],
        "grain": stated.get("grain"),
        "population.rule": stated.get("population", {}).get("rule"),
    }
    with_role = {name.lower() for name, column in stated["columns"].items() if column.get("role")}
    roles = [f"columns.{name}.role" for name in columns if name.lower() not in with_role]
    return [key for key, value in owed.items() if not value] + roles


def decisions(nodes: Iterable[Node]) -> list[Json]:
    found = []
    for node in nodes:
        assumptions = (node.config.meta.get("dex") or {}).get("assumptions") or []
        found += [{"model": node.name} | one for one in assumptions if isinstance(one, dict)]
    return found
