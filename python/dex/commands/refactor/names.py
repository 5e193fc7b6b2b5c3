"""The sites of a model, a seed, a snapshot, a source, a macro or a var."""

import re
from collections.abc import Iterator

from dex.base.location import PROJECT_FILE
from dex.commands.refactor.targets import Target, find_target, project_name
from dex.dbt_bridge.nodes import Graph
from dex.editing.files import SELECTORS, Files, Passage, Site, in_order, words
from dex.editing.macro_calls import macros_of
from dex.editing.model_yaml import TEST_KEYS
from dex.editing.templates import Argument, Call
from dex.project.graph import path_of

LOOKUPS = ("ref", "source", "builtins.ref", "builtins.source")
NON_NODE_SELECTOR_METHODS = ("source", "tag", "path", "package", "group", "selector")
# How many characters before a name are searched for its `from schema.`.
LOOK_BEHIND = 200


def name_sites(manifest: Graph, files: Files, target: Target) -> list[Site]:
    passages = files.passages(target.word.removeprefix("test_"))
    if target.kind == "var":
        sites = [site for one in passages for site in var_sites(one, target, [project_name(manifest), *files.packages])]
        sites += computed_vars(files, target)
    elif target.kind == "macro":
        sites = [site for one in passages for site in macro_sites(manifest, one, target)]
    else:
        sites = [site for one in passages for site in relation_sites(manifest, one, target)]
        sites += computed_lookups(manifest, files, target, sites)
        sites += [
            Site(files.get(path_of(node), node.package_name), (0, 0), "definition", None, owned=True)
            for node in target.nodes
            if target.kind in ("model", "seed")
        ]
    return in_order([*sites, *(site for one in passages if sites for site in prose(one, target.word))])


def prose(passage: Passage, word: str) -> Iterator[Site]:
    for block in passage.template.blocks:
        for span in words(word, passage.value, [block.span]) if block.tag == "docs" else []:
            if passage.said(span) == word:
                yield passage.site(span, "docs_block", becomes=None, owned=True)


def naming(manifest: Graph, call: Call, target: Target) -> Argument | None:
    """The argument of a `ref` or a `source` that may give the target's name."""
    given = call.arguments
    node = target.nodes[0]
    if call.name not in LOOKUPS or call.name.endswith("source") != (target.kind == "source") or not given:
        return None
    if target.kind == "source":
        source, table = given[0], given[-1]
        fits = source.may_be(node.source_name) and (not target.table or table.may_be(target.table))
        if not fits:
            return None
        return table if target.table else source
    if len(given) > 1:
        return given[1] if given[0].may_be(node.package_name) and given[1].may_be(node.name) else None
    nearest = find_target(manifest, target.kind, node.name) if given[0].may_be(node.name) else None
    return given[0] if nearest and nearest.package == target.package else None


def relation_sites(manifest: Graph, passage: Passage, target: Target) -> Iterator[Site]:
    file, keys, word = passage.file, passage.keys, target.word
    for call in passage.template.calls:
        if (argument := naming(manifest, call, target)) and argument.value == word:
            yield passage.site(argument.span, f"{call.name.rpartition('.')[2]}_call")
    for block in passage.template.blocks:
        if block.tag == target.kind and block.name == word and file.package == target.package:
            yield passage.site((block.name_start, block.name_start + len(word)), "definition", owned=True)
    for start, end in passage.template.strings:
        if passage.said((start, end)) in target.ids and (at := passage.said((start, end)).rfind(f".{word}")) >= 0:
            yield passage.site((start + at + 1, start + at + 1 + len(word)), "node_id")
    if not keys:
        yield from hard_coded(passage, target)
    elif file.path == SELECTORS:
        if not passage.is_key and keys[-1] not in ("name", "description", "method") and selects(passage, target):
            yield from (passage.site_in_value(span, "selector") for span in words(word, passage.value))
    elif passage.value == word and file.package == target.package:
        yield from declared(passage, target)
    elif keys[-1] == "references" and "dex" in keys and passage.value.rpartition(".")[0] == target.name:
        yield passage.site_in_value(words(word, passage.value)[0], "declaration")


def selects(passage: Passage, target: Target) -> bool:
    if ":" in passage.value:
        method: str | int = passage.value.partition(":")[0].lstrip("+@0123456789")
    else:
        method = passage.file.values.get((*passage.keys[:-1], "method")) or passage.keys[-1]
    if target.kind == "source":
        return method == "source"
    return method not in NON_NODE_SELECTOR_METHODS


def declared(passage: Passage, target: Target) -> Iterator[Site]:
    keys = passage.keys
    node = target.nodes[0]
    section = f"{target.kind}s"
    if passage.file.path.endswith(PROJECT_FILE):
        fqn = node.fqn[: len(node.fqn) - node.fqn[::-1].index(target.word)]
        if passage.is_key and list(keys) == [section, *fqn]:
            yield passage.whole("project_config", owned=True)
    elif passage.is_key:
        return
    elif target.table:
        if keys[::2] == (section, "tables", "name") and passage.file.name_at(keys[:2]) == node.source_name:
            yield passage.whole("definition", owned=True)
    elif keys[::2] == (section, "name"):
        is_all = path_of(node) == passage.file.path
        yield passage.whole("definition" if is_all else f"yaml_{target.kind}_entry", owned=True)
    elif keys[::2] == ("unit_tests", "model") and target.kind == "model":
        yield passage.whole("unit_test_model", owned=True)


def hard_coded(passage: Passage, target: Target) -> Iterator[Site]:
    """`from schema.name` reads the relation behind dbt's back, and would go on reading the old one."""
    node = target.nodes[0]
    if target.kind == "source" or node.identifier != node.name or not passage.file.path.endswith(".sql"):
        return
    code = re.sub(r"--[^\n]*|/\*.*?\*/", lambda one: " " * len(one[0]), passage.value, flags=re.DOTALL)
    lead = rf'(?i)\b(?:from|join)\s+(?:\S+\.)?["`]?{re.escape(str(node.schema))}["`]?\.["`]?\Z'
    for start, end in words(target.word, code, passage.template.text):
        if re.search(lead, code[max(start - LOOK_BEHIND, 0) : start]):
            yield passage.site((start, end), "relation_name", doubt="it names the relation without `ref`")


def computed_lookups(manifest: Graph, files: Files, target: Target, known: list[Site]) -> Iterator[Site]:
    """Where a name is computed, the manifest says whether it came to this one. A literal may then spell it."""
    spelt = {site.file for site in known if site.form.endswith("_call")}
    for node in manifest.nodes.values():
        if not target.ids & set(node.depends_on_nodes) or not path_of(node).endswith(".sql"):
            continue
        file = files.get(path_of(node), node.package_name)
        own = file.passages[0]
        macros = [files.get(path_of(one), one.package_name) for one in macros_of(manifest, node)]
        found = [(call, naming(manifest, call, target)) for call in own.template.calls]
        computed = [call for call, argument in found if argument and argument.value is None]
        is_spelt = bool(spelt & {file, *macros})
        if is_spelt and not computed:
            continue
        literals = [own.site(span, "string") for span in own.template.strings if own.said(span) == target.word]
        read = {
            ("vars", call.arguments[0].value) for call in own.template.calls if call.name == "var" and call.arguments
        }
        literals += [
            one.whole("var_value")
            for one in files.get(PROJECT_FILE).passages
            if one.value == target.word and not one.is_key and {one.keys[:2], one.keys[:3:2]} & read
        ]
        yield from literals
        if not literals and not is_spelt:
            start = next((call.start for call in [*computed, *own.template.calls] if call.name != "config"), 0)
            yield Site(file, (start, start), "computed_call", doubt=f"{node.name} reads it by a name that is computed")


def macro_sites(manifest: Graph, passage: Passage, target: Target) -> Iterator[Site]:
    file, keys, word = passage.file, passage.keys, target.word
    package = target.macros[0].package_name
    members = {macro.name for macro in target.macros}
    # A bare name means the file's own package first, and the project's second.
    is_near = file.package == target.package or (
        not target.package and f"macro.{file.package}.{word}" not in manifest.macros
    )
    # A generic test is defined and used without its macro's `test_`.
    test = word.removeprefix("test_") if word.startswith("test_") else None

    def ending(start: int, name: str, form: str, owned: bool = False) -> Site:
        end = start + len(name)
        if name.endswith(word):
            return passage.site((end - len(word), end), form, owned=owned)
        return passage.site((end - len(test or ""), end), form, becomes="{test}", owned=owned)

    for block in passage.template.blocks:
        if file.package == target.package and ("test_" if block.tag == "test" else "") + block.name in members:
            yield ending(block.name_start, block.name, "definition", owned=True)
    for name, start in passage.template.names:
        owner, _, member = name.rpartition(".")
        if member in members and (owner == package or (not owner and is_near)):
            yield ending(start, member, "macro_call")
    for call in passage.template.calls:
        given = [*call.arguments, *call.keywords.values()]
        is_ours = given[1].may_be(package) if len(given) > 1 else is_near
        if call.name == "adapter.dispatch" and given and given[0].value == word and is_ours:
            yield passage.site(given[0].span, "dispatch")
    if keys[::2] == ("macros", "name") and passage.value in members and file.package == target.package:
        yield ending(0, passage.value, "yaml_macro_entry", owned=True)
    elif test and passage.value in (f"{package}.{test}", test if is_near else None):
        holder = keys[:-2] if passage.is_key or keys[-1:] == ("test_name",) else keys[:-1]
        if holder[-1:] and holder[-1] in TEST_KEYS:
            yield ending(0, passage.value, "yaml_test")


def var_sites(passage: Passage, target: Target, packages: list[str]) -> Iterator[Site]:
    keys = passage.keys
    for call in passage.template.calls:
        if call.name in ("var", "var.has_var") and call.arguments and call.arguments[0].value == target.word:
            yield passage.site(call.arguments[0].span, "var_call")
    if passage.is_key and passage.value == target.word:
        if passage.file.path.endswith(PROJECT_FILE) and keys[:-1] in [("vars",), *(("vars", one) for one in packages)]:
            yield passage.whole("definition", owned=True)
        elif keys[0] == "unit_tests" and keys[2:-1] == ("overrides", "vars"):
            yield passage.whole("unit_test_override", owned=True)


def computed_vars(files: Files, target: Target) -> Iterator[Site]:
    """A computed name counts in the project's own files. In a macro it needs a fixed part, or a caller's literal."""
    for passage in (one for one in files.passages("var") if not one.file.package):
        for call in passage.template.calls:
            given = call.arguments[0] if call.name == "var" and call.arguments else None
            if not given or given.value is not None or not given.may_be(target.word):
                continue
            in_macro = any(block.tag != "snapshot" for block in passage.template.blocks)
            literals = [
                one.site(span, "string", doubt=f"{passage.site(given.span, '').place} may pass it to `var`")
                for one in (files.passages(target.word) if in_macro else [])
                for other in one.template.calls
                if other.name in {block.name for block in passage.template.blocks}
                for _, span in other.strings
                if one.said(span) == target.word
            ]
            yield from literals
            if not in_macro or given.pattern != ".*":
                var_span = (call.start, call.start + len("var"))
                yield passage.site(var_span, "computed_call", doubt="the var's name is computed")
