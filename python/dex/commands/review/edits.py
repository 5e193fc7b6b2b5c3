"""Which nodes a branch may have changed, and why. Compiling them then tells which really did."""

import filecmp
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from dex.commands.review.sides import Side
from dex.dbt_bridge.compat.scratch import compile_settings, package_folder, variables_of
from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.clock_text import without_volatile_parts
from dex.editing.macro_calls import macros_of
from dex.project.graph import path_of, relation_key

# These describe a node, and reach its rows only if its Jinja reads them.
DESCRIBING = {"access", "docs", "grants", "group", "meta", "persist_docs", "tags", "contract", "description"}
DISPATCH_PREFIX = re.compile(r"^[a-z0-9]+__")
# A macro is called, handed on as `package.name`, or named in a string.
NAMED = re.compile(r"\b(\w+)\s*\(|['\".](\w+)")
VAR_BY_EXPRESSION = re.compile(r"\bvar\s*\(\s*(?!['\"]\w+['\"]\s*[,)])")
MACRO_BY_EXPRESSION = re.compile(r"\bcontext\s*(\[|\.get\b)")
READS_THE_GRAPH = re.compile(r"\bgraph\s*[.\[]")
MOST_NAMED = 3
YAML_CHANGED = "its YAML changed"


class Edits:
    def __init__(self, before: Side, after: Side) -> None:
        self.before = before
        self.after = after
        old, new = before.manifest.macros, after.manifest.macros
        changed = [id for id in old.keys() | new.keys() if text_of(old.get(id)) != text_of(new.get(id))]
        self._macros = {bare_name(new.get(id) or old[id]) for id in changed}
        old_vars, new_vars = variables_of(before.parse.config), variables_of(after.parse.config)
        differing = [key for key in old_vars.keys() | new_vars.keys() if old_vars.get(key) != new_vars.get(key)]
        self._variables = {key.rpartition(".")[2] for key in differing}

    def own_causes(self, id: str) -> list[str]:
        """What differs in the node itself. Such a node is reported whatever it compiles to."""
        old, new = self.before.manifest.nodes.get(id), self.after.manifest.nodes.get(id)
        if old is None or new is None:
            return [self._why_on_one_side(id)]
        causes = []
        if old.raw_code.strip() != new.raw_code.strip():
            causes.append("its SQL was edited" if new.language == "sql" else "its code was edited")
        if new.resource_type == "seed" and not filecmp.cmp(file_of(self.before, old), file_of(self.after, new), False):
            causes.append("its file was edited")
        if path_of(old) != path_of(new):
            causes.append(f"it was moved from {path_of(old)}")
        if keys := self.changed_settings(id) - DESCRIBING:
            causes.append(f"its config changed ({listed(keys)})")
        elif relation_key(old) != relation_key(new):
            causes.append("its relation's name changed")
        return causes

    def possible_causes(self, id: str) -> list[str]:
        """What else differs that the Jinja of a node, on both sides, may read."""
        old, new = self.before.manifest.nodes[id], self.after.manifest.nodes[id]
        causes = list(self._changed_parents(id))
        if self._macros or self._variables or self._has_other_graph:
            names, code = self._reach(new)
            variables = self._variables if VAR_BY_EXPRESSION.search(code) else set()
            if variables := names & self._variables or variables:
                causes.append(f"the var {listed(variables)} changed")
            macros = self._macros if MACRO_BY_EXPRESSION.search(code) else set()
            if macros := names & self._macros or macros:
                causes.append(f"the macro {listed(macros)} changed")
            if self._has_other_graph and READS_THE_GRAPH.search(code):
                causes.append("the graph that its Jinja reads changed")
        if compile_settings(self.before.parse.config) != compile_settings(self.after.parse.config):
            causes.append("dbt_project.yml changed")
        if self.changed_settings(id) & DESCRIBING or declared_columns(old) != declared_columns(new):
            causes.append(YAML_CHANGED)
        return causes

    def changed_settings(self, id: str) -> set[str]:
        old, new = (side.manifest.nodes[id].config.to_dict() for side in (self.before, self.after))
        unequal = [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
        return {key for key in unequal if as_text(old.get(key)) != as_text(new.get(key))}

    def changes_materialization(self, id: str) -> bool:
        """Whether a macro that builds the node's relation changed. A review runs only the node's SELECT."""
        if not self._macros:
            return False
        manifest, node = self.after.manifest, self.after.manifest.nodes[id]
        project, adapter = manifest.metadata.project_name, manifest.metadata.adapter_type
        materialization = manifest.find_materialization_macro_by_name(project, node.config.materialized, adapter)
        reached = [materialization, *macros_of(manifest, materialization)] if materialization else []
        return any(bare_name(one) in self._macros for one in reached)

    def _why_on_one_side(self, id: str) -> str:
        is_new = id in self.after.manifest.nodes
        side, other = (self.after, self.before) if is_new else (self.before, self.after)
        if id in other.manifest.disabled:
            return "it was enabled" if is_new else "it was disabled"
        code = side.manifest.nodes[id].raw_code
        for twin in sorted(other.nodes.keys() - side.nodes.keys()) if id.startswith("model.") else []:
            if twin.startswith("model.") and other.nodes[twin].raw_code == code:
                return f"it was renamed {'from' if is_new else 'to'} {other.label(twin)}"
        return "it was added" if is_new else "it was removed"

    def _changed_parents(self, id: str) -> Iterator[str]:
        before, after = self.before, self.after
        if before.parents(id) != after.parents(id):
            yield "its parents changed"
        for parent in after.parents(id):
            if parent in before.nodes and location_of(before.nodes[parent]) != location_of(after.nodes[parent]):
                yield f"the {after.nodes[parent].resource_type} {after.label(parent)} is read from elsewhere"

    def _reach(self, node: Node) -> tuple[set[str], str]:
        """The names in the node's code and in every macro that it may call, and all of that code.

        dbt's own list lacks what is called only under `execute`, so names in the text count too.
        """
        texts = [node.raw_code]
        names = {bare_name(self.after.manifest.macros[id]) for id in node.depends_on.macros} | names_in(node.raw_code)
        queue = list(names)
        for name in queue:
            for macro in self._macros_by_name.get(name, []):
                texts.append(macro.macro_sql)
                fresh = self._names_in_macro(macro) - names
                names |= fresh
                queue += fresh
        return names, "\n".join(texts)

    def _names_in_macro(self, macro: Macro) -> set[str]:
        macros = self.after.manifest.macros
        return names_in(macro.macro_sql) | {bare_name(macros[id]) for id in macro.depends_on.macros if id in macros}

    @cached_property
    def _macros_by_name(self) -> dict[str, list[Macro]]:
        found = defaultdict(list)
        for macro in self.after.manifest.macros.values():
            if macro.package_name != "dex":
                found[bare_name(macro)].append(macro)
        return found

    @cached_property
    def _has_other_graph(self) -> bool:
        old, new = self.before.nodes, self.after.nodes
        return old.keys() != new.keys() or any(as_seen(old[id]) != as_seen(new[id]) for id in new)


def bare_name(macro: Macro) -> str:
    """`postgres__cents` is reached by a call of `cents`."""
    return DISPATCH_PREFIX.sub("", macro.name)


def names_in(code: str) -> set[str]:
    return {DISPATCH_PREFIX.sub("", called or named) for called, named in NAMED.findall(code)}


def text_of(macro: Macro | None) -> str | None:
    return macro.macro_sql if macro else None


def file_of(side: Side, node: Node) -> Path:
    return package_folder(side.parse.config, node.package_name) / path_of(node)


def as_text(setting: object) -> str:
    """A config may read the clock, and the two parses were moments apart."""
    return without_volatile_parts(json.dumps(setting, sort_keys=True, default=str))


def location_of(node: Node) -> object:
    """A source's config and `meta` can name a file, or a time by which it is filtered."""
    settings = node.config.to_dict() if node.resource_type == "source" else {}
    return relation_key(node), node.config.get("event_time"), settings, getattr(node, "source_meta", None)


def declared_columns(node: Node) -> object:
    return [(name, one.data_type, one.quote, one.meta, one.config.meta) for name, one in node.columns.items()]


def as_seen(node: Node) -> object:
    return relation_key(node), node.fqn, node.description, node.config.to_dict(), declared_columns(node)


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - MOST_NAMED} more" if len(ordered) > MOST_NAMED else ""
    return ", ".join(ordered[:MOST_NAMED]) + more
