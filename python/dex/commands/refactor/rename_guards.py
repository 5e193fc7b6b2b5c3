"""What may not be renamed or removed, and what a rename leaves for the user to do."""

import re
from collections.abc import Iterator

from dex.base.config import CONFIG_PATH
from dex.commands.refactor.names import name_sites
from dex.commands.refactor.targets import RELATIONS, Target, all_nodes, find_target
from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.files import Site
from dex.editing.refreshes import refreshes
from dex.errors import DexError
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.sql.names import is_plain


def moved_key(node: Node, new: str) -> str:
    """The key of a node's relation once the node has a new name."""
    if node.config.alias or node.resource_type == "snapshot":
        return relation_key(node)
    return (
        relation_key(node).removesuffix(node.identifier.lower())
        + str(node.identifier.replace(node.name, new, 1)).lower()
    )


def refuse_foreign(target: Target) -> None:
    if target.package:
        raise DexError(
            "request", f"{target.name} belongs to the package {target.package}, and `dbt deps` would undo a change."
        )


def public_contracts(reading: CompiledProject, nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if node.resource_type == "model" and node.config.contract.enforced and node.access == "public":
            place = reading.files.draft.place(yaml_path_of(node) or path_of(node), "enforced")
            yield f"{place}: {node.name} is public and has an enforced contract. Give it a new version instead."


def time_spine(reading: CompiledProject, target: Target) -> Iterator[str]:
    models = [one for one in reading.manifest.nodes.values() if one.resource_type == "model"]
    if (
        target.word == "metricflow_time_spine"
        and reading.manifest.semantic_models
        and not any(getattr(one, "time_spine", None) for one in models)
    ):
        yield f"{path_of(target.nodes[0])}:1: dbt finds the time spine by this name. Declare `time_spine` first."


def require_plain_column(name: str) -> None:
    if not is_plain(name):
        raise DexError(
            "request", f"`{name}` would need quoting. Use lower-case letters, digits and `_`, and no SQL keyword."
        )


def refuse_bad_name(target: Target, new: str) -> None:
    if target.kind == "column":
        require_plain_column(new)
    if not re.fullmatch(r"[A-Za-z_][\w:.-]*" if target.kind == "var" else r"[A-Za-z_]\w*", new, re.ASCII):
        raise DexError("request", f"`{new}` is not a name. Use letters, digits and `_`, and start with a letter.")
    if new == target.word or (new.lower() == target.word.lower() and target.kind in ("column", *RELATIONS)):
        raise DexError("request", f"The {target.kind} is named `{target.word}` already.")


def collisions(reading: CompiledProject, target: Target, new: str) -> Iterator[str]:
    """For any kind of target but a column."""
    manifest, draft = reading.manifest, reading.files.draft
    if target.kind == "var":
        sites = name_sites(manifest, reading.files, Target("var", new, new))
        yield from (f"{site.place}: the var `{new}` is in use." for site in sites if not site.doubt)
    elif target.kind in RELATIONS:
        wanted = {moved_key(one, new) for one in target.nodes} - {relation_key(one) for one in target.nodes}
        for node in all_nodes(manifest):
            if node.resource_type in RELATIONS and node.name.lower() == new.lower():
                yield f"{path_of(node)}:1: the {node.resource_type} `{node.name}` exists."
            elif node.resource_type in (*RELATIONS, "source") and relation_key(node) in wanted:
                yield f"{draft.place(path_of(node), new)}: {node.name} has the relation {node.schema}.{new}."
    else:
        name = f"{target.nodes[0].source_name}.{new}" if target.table else new
        other = find_target(manifest, target.kind, name)
        # A macro may share its name with a package's, but one that dbt has would override it.
        if other and other.word == new and (target.kind == "source" or other.package not in reading.files.packages):
            place = f"in {other.package}" if other.package else draft.place(path_of(other.definitions[0]), new)
            yield f"{place}: the {target.kind} `{name}` exists."


def overrides(reading: CompiledProject, target: Target, sites: list[Site]) -> Iterator[str]:
    """dbt and packages call some macros by name."""
    names, head = {macro.name for macro in target.macros}, target.word.partition("__")[2]
    others = [one for one in reading.manifest.macros.values() if one.unique_id not in target.ids]
    by_dbt = [one for one in others if one.name in names and one.package_name not in reading.files.packages]
    by_dbt += [one for one in others if one.name == head and "dispatch" in one.macro_sql]
    if by_dbt or re.fullmatch(r"ref|source|materialization_.*|get_incremental_\w+_sql", target.word):
        place = next((site.place for site in sites if site.form == "definition"), path_of(target.macros[0]))
        yield f"{place}: {by_dbt[0].package_name if by_dbt else 'dbt'} calls this macro by its name."


def column_limits(reading: CompiledProject, target: Target, trace: Trace) -> Iterator[str]:
    defined = {statement.node.unique_id for statement, _ in trace.definitions} | trace.named_at_edge
    for node in trace.carriers.values():
        place = f"{path_of(node)}:1"
        if node.resource_type == "source":
            yield f"{reading.files.draft.place(path_of(node), node.name)}: a source's columns are named by its loader."
        elif node.resource_type == "snapshot":
            yield f"{place}: the snapshot {node.name} stores it, and its history would be split over two columns."
        elif node.resource_type == "model" and node.unique_id in target.ids - defined:
            statement = reading.statements(node)[0]
            parents = [reading.manifest.nodes.get(id) or reading.manifest.sources[id] for id in node.depends_on_nodes]
            having = [one.name for one in parents if reading.has(one, target.word)]
            star = reading.files.get(path_of(node)).text.partition("*")[0].count("\n") + 1
            yield (
                f"{place}: dex cannot read {node.name}, because {statement.trouble}."
                if statement.trouble
                else f"{path_of(node)}:{star}: {node.name} only passes it on with `*`."
                f" Change it in {having[0] if having else 'the parent'}, or list it here first."
            )


def is_only_an_operation(reading: CompiledProject, target: Target) -> bool:
    """Whether the macro is no generic test, and nothing in the project calls it."""
    if any(macro.name.startswith("test_") for macro in target.macros):
        return False
    callers: list[Node | Macro] = [*reading.manifest.nodes.values(), *reading.manifest.macros.values()]
    return not any(target.ids & set(one.depends_on.macros) for one in callers)


def consequences(reading: CompiledProject, target: Target, new: str, carriers: list[Node]) -> Iterator[str]:
    yield from refreshes(carriers)
    for node in target.nodes if target.kind in ("model", "seed") else ():
        if node.config.alias or node.config.materialized == "ephemeral":
            continue
        yield left_behind(node)
        if node.config.materialized == "incremental":
            yield f"{new} is incremental, and its first run under this name is a full refresh."
    if target.kind == "var":
        yield f"Jobs that pass `--vars` with {target.word} must now pass {new}."
    if target.kind == "macro" and is_only_an_operation(reading, target):
        yield f"Jobs that run `dbt run-operation {target.word}` must now name {new}."
    if target.kind in ("column", *RELATIONS):
        config = reading.session.project.config_dir / CONFIG_PATH
        if config.is_file() and re.search(rf"(?i)\b{re.escape(target.word)}\b", config.read_text(encoding="utf-8")):
            yield f".dex/config.yml mentions {target.word}, and a plan does not edit that file."


def left_behind(node: Node) -> str:
    return f"The relation {node.schema}.{node.identifier} will be left behind. Drop it once nothing reads it."
