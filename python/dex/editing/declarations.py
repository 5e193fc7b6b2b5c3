"""What a model means: drafted from measurements, declared by its author, and checked against the project."""

from collections.abc import Iterator
from typing import Any

from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.measured import Planned
from dex.editing.payload import Declaration
from dex.editing.states import Comparison
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.jobs import run_batch
from dex.project.graph import relation_key
from dex.project.privacy import is_private

MEANING = ("grain", "population", "assumptions")


def find_model(manifest: Graph, name: str) -> Any:
    found = [
        node
        for node in manifest.nodes.values()
        if node.resource_type == "model" and name in (node.name, node.search_name)
    ]
    own = [node for node in found if node.package_name == manifest.metadata.project_name]
    if not own:
        raise DexError("request", f"`{name}` is {'a model of a package' if found else 'not a model of the project'}.")
    return next((node for node in own if node.is_latest_version), own[0])


def check_declaration(change: Comparison, planned: Planned, declaration: Declaration) -> None:
    node = find_model(change.after.manifest, declaration.model)
    columns = {name.lower(): column for name, column in planned.relations[node.unique_id]["columns"].items()}
    filters = (declaration.population and declaration.population.filters) or []

    def refuse(problem: str) -> DexError:
        return DexError("request", f"The declaration of {node.name} {problem}.")

    for name in [*declaration.grain_columns, *declaration.columns, *(one.column for one in filters)]:
        if columns and name.lower() not in columns:
            raise refuse(f"names `{name}`, which the model does not select")
    for name, column in declaration.columns.items():
        if column.references and not refers(change, column.references):
            raise refuse(
                f"says that {name} references `{column.references}`, which is no `model.column` of the project"
            )
        if column.role == "measure" and name in declaration.grain_columns:
            raise refuse(f"has the measure {name} in its grain")
    for one in filters:
        if (one.includes or one.excludes) and is_private(columns.get(one.column.lower(), {})):
            raise DexError(
                "guard",
                f"The declaration of {node.name} lists values of {one.column}, which is flagged as personal data."
                f" Put the rule in words, or have a person add `{node.alias}.{one.column}` to pii_overrides.",
            )


def doubts(change: Comparison, planned: Planned, declaration: Declaration) -> Iterator[str]:
    id = find_model(change.after.manifest, declaration.model).unique_id
    if declaration.grain and id in planned.profiles:
        session, relation = change.session, planned.relations[id] | {"grains": []}
        names = [
            session.call("find_column", relation=relation, name=name)["name"] for name in declaration.grain_columns
        ]
        run_batch(
            session, change.survey, [session.call("grain_probe", survey=change.survey, relation=relation, names=names)]
        )
        if (grain := relation["grains"][0]).get("duplicates"):
            duplicates = session.call("duplicates_in", grain=grain)
            yield f"The declared grain of {declaration.model} has {duplicates}, so its test will fail."


def refers(change: Comparison, reference: str) -> bool:
    model, _, column = reference.rpartition(".")
    for node in change.after.manifest.nodes.values():
        if node.is_refable and node.name == model:
            known = change.lineage.catalog.columns.get(relation_key(node))
            return known is None or column.lower() in map(str.lower, known)
    return False


def drafted(change: Comparison, planned: Planned, id: str) -> Json:
    if not (profile := planned.profiles.get(id)):
        return {"grain": None, "columns": {}, "withheld": {"grain": planned.reasons[id]}}
    draft: Json = change.session.call(
        "draft_declaration", profile=profile, sql_grain=change.after.analyses[id].get("grain")
    )
    return draft


def declared(node: Node) -> Json:
    own = node.config.meta.get("dex") or {}
    columns = {
        name: {
            **(column.config.meta | column.meta).get("dex", {}),
            **({"description": column.description} if column.description else {}),
        }
        for name, column in node.columns.items()
    }
    meaning = {key: own[key] for key in MEANING if key in own}
    return {
        "description": node.description or None,
        **meaning,
        "columns": {name: one for name, one in columns.items() if one},
    }


def missing(stated: Json, columns: list[str]) -> list[str]:
    roles = {name.lower() for name, column in stated["columns"].items() if column.get("role")}
    owed = {
        "description": stated["description"],
        "grain": stated.get("grain"),
        "population.rule": stated.get("population", {}).get("rule"),
    }
    return [key for key, value in owed.items() if not value] + [
        f"columns.{name}.role" for name in columns if name.lower() not in roles
    ]


def decisions(nodes: list[Any]) -> list[Json]:
    assumed = [(node.name, (node.config.meta.get("dex") or {}).get("assumptions") or []) for node in nodes]
    return [{"model": name} | one for name, assumptions in assumed for one in assumptions if isinstance(one, dict)]
