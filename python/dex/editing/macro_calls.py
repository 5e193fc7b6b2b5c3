"""The macros that a node calls, and those of them that ask the warehouse for a relation's columns."""

from dex.dbt_bridge.nodes import Graph, Macro, Node
from dex.editing.files import Files, Site
from dex.project.graph import path_of

ASK_FOR_COLUMNS = "get_columns_in_relation"


def macros_of(manifest: Graph, node: Node | Macro) -> list[Macro]:
    """The macros that a node calls, at any depth."""
    ids = list(node.depends_on.macros)
    for id in ids:
        ids += [callee for callee in manifest.macros[id].depends_on.macros if callee not in ids]
    return [manifest.macros[id] for id in ids]


def own_macros_of(manifest: Graph, node: Node) -> list[Macro]:
    """Those of them that are in the node's own package."""
    return [macro for macro in macros_of(manifest, node) if macro.package_name == node.package_name]


def asks_for_columns(manifest: Graph, node: Node | Macro) -> bool:
    """Whether a node's select lists may follow the warehouse, as those of `dbt_utils.star` do."""
    own_code = str(getattr(node, "macro_sql", None) or getattr(node, "raw_code", ""))
    texts = [own_code, *(macro.macro_sql for macro in macros_of(manifest, node))]
    return any(ASK_FOR_COLUMNS in text for text in texts)


def column_askers(manifest: Graph, files: Files, node: Node) -> list[Site]:
    """The calls in a node's file that ask the warehouse for a relation's columns."""
    file = files.get(path_of(node), node.package_name)
    if not file.path.endswith(".sql"):
        return []
    askers = {macro.name for macro in macros_of(manifest, node) if asks_for_columns(manifest, macro)}
    sites = []
    for call in file.template.calls:
        name = call.name.rpartition(".")[2]
        if name == ASK_FOR_COLUMNS or name in askers:
            sites.append(Site(file, (call.start, call.start), "star" if name == "star" else "all_columns", None))
    return sites
