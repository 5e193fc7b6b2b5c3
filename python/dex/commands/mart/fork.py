"""`dex mart fork` and `refresh-fork`: the project's own model in place of a package's."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE, Project
from dex.commands.mart.sql import config_call
from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.nodes import Graph, Node
from dex.dbt_bridge.session import Session
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.macro_calls import macros_of
from dex.editing.paths import resource_folders
from dex.editing.propose import SameRows, propose
from dex.editing.states import lay_over
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.session import open_session
from dex.project.forks import identity_of, originals, package_folder, present_stamp, stamp_on
from dex.project.graph import path_of

JINJA_TAG = re.compile(r"(?s)\{[{%].*?[}%]\}")


def fork(project: Project, model: str, reason: str) -> Envelope:
    """dbt applies the package's YAML to the copy and allows no second entry, so the stamp goes in the SQL's config."""
    if not reason.strip():
        raise DexError("request", "Say with --reason why the package's model will not do.")
    with open_session(project) as session:
        original, draft = find_original(session.manifest, model), Draft(project.root)
        package, name, code = str(original.package_name), original.name, own_code(session, original, original.raw_code)
        sql, config = ModelCompiler(session).render(original), original.config.to_dict()
        for key in ("pre-hook", "post-hook"):
            config[key] = [one | {"sql": own_code(session, original, one["sql"])} for one in config[key]]
        path = posixpath.join(resource_folders(project.root, "model")[0], "forks", *original.fqn) + ".sql"
        draft.files[path] = f"{code}\n"
        draft.put(PROJECT_FILE, ["models", *map(str, original.fqn), "+enabled"], False)
        carry_variables(session, draft, original)
        lay_over(session, draft)

        settings = lost_settings(config, find_model(session.manifest, name).config.to_dict())
        draft.files[path] = f"{config_call(settings)}{code}\n"
        lay_over(session, draft)
        node = find_model(session.manifest, name)
        copied = ModelCompiler(session).render(node)
        if str(copied).strip() != str(sql).strip() or identity_of(node) != identity_of(original):
            raise DexError("guard", f"Outside its package, {name} would not build the same relation from the same SQL.")
        stamp = {"package": package, "reason": reason} | present_stamp(
            session, node, originals(session.manifest, name, package)[0]
        )
        meta = config["meta"] | {"dex": (config["meta"].get("dex") or {}) | {"fork": stamp}}
        draft.files[path] = f"{config_call(settings | {'meta': meta})}{code}\n"
        return planned(
            session, draft, name, stamp, f"Fork {package}.{name}", f"{path} takes the place of {package}.{name}."
        )


def refresh_fork(project: Project, model: str) -> Envelope:
    with open_session(project) as session:
        name = model.rpartition(".")[2]
        if any(one.config.enabled for one in originals(session.manifest, name)):
            raise DexError("request", f"{name} is not a fork yet. Run `dex mart fork {name} --reason …`.")
        node, draft = find_model(session.manifest, name), Draft(project.root)
        if not (stamp := stamp_on(node)):
            raise DexError("request", f"{node.name} is not a fork: its meta.dex has no `fork`.")
        if not (found := originals(session.manifest, node.name, stamp.get("package"))):
            raise DexError("prerequisite", f"The package {stamp.get('package')} has no model {node.name} any more.")
        changed = {key: one for key, one in present_stamp(session, node, found[0]).items() if one != stamp.get(key)}
        for key, value in changed.items():
            text = draft.text(path_of(node)) or ""
            place = re.search(rf"""(?s)['"]fork['"]\s*:.*?['"]{key}['"]\s*:\s*('[^']*'|"[^"]*"|{{[^{{}}]*}})""", text)
            if not place:
                raise DexError(
                    "request", f"The stamp's `{key}` is not in the config of {path_of(node)}. Set it to {value!r}."
                )
            draft.files[path_of(node)] = text[: place.start(1)] + repr(value) + text[place.end(1) :]
        summary = (
            f"The stamp changes in: {', '.join(changed)}. The rest is left as it is." if changed else "The stamp holds."
        )
        return planned(session, draft, node.name, stamp | changed, f"Restamp the fork {node.name}", summary)


def planned(
    session: Session, draft: Draft, name: str, stamp: Mapping[str, object], intent: str, summary: str
) -> Envelope:
    envelope = propose(session, draft, intent, SameRows())
    envelope.data = {"model": name, "fork": stamp, "summary": summary} | envelope.data
    return envelope


def lost_settings(before: dict[str, Any], after: dict[str, Any]) -> dict[str, object]:
    """What the package's dbt_project.yml gave the original. Of tags and hooks, which add up, only the missing."""
    lost = {key: before.get(key) for key in before | after if before.get(key) != after.get(key) and key != "meta"}
    for key in lost.keys() & {"tags", "pre-hook", "post-hook"}:
        lost[key] = [one for one in before[key] if one not in after[key]]
    return {key.replace("-", "_"): value for key, value in lost.items()}


def find_original(manifest: Graph, model: str) -> Node:
    package, _, name = model.rpartition(".")
    own_prefix = f"model.{manifest.metadata.project_name}."
    if any(id.startswith(own_prefix) and node.name == name for id, node in manifest.nodes.items()):
        raise DexError("request", f"The project has its own {name} already.")
    found: list[Node] = [node for node in originals(manifest, name, package or None) if node.config.enabled]
    if not found:
        raise DexError("request", f"No package has an enabled model `{model}`.")
    original = found[0]
    if original.version is not None or original.language != "sql":
        raise DexError("request", f"dex forks neither a versioned model nor a Python one, and {name} is.")
    for node in manifest.nodes.values():
        names_package = any(ref.package == original.package_name and ref.name == name for ref in node.refs)
        if names_package and node.resource_type != "test":
            raise DexError(
                "request",
                f"{node.package_name}.{node.name} names the package in its ref to {name}, so no fork can replace it.",
            )
    if len(found) > 1:
        raise DexError("request", f"Say which: {', '.join(f'{one.package_name}.{name}' for one in found)}.")
    return original


def own_code(session: Session, original: Node, code: str) -> str:
    """Outside its package, a model must say whose macros it calls."""
    macros = [session.manifest.macros[id] for id in original.depends_on.macros]
    names = [re.escape(macro.name) for macro in macros if macro.package_name == original.package_name]
    if not names:
        return code
    bare_call = re.compile(rf"(?<![\w.])({'|'.join(names)})(?=\s*\()")
    return JINJA_TAG.sub(lambda tag: bare_call.sub(rf"{original.package_name}.\1", tag[0]), code)


def carry_variables(session: Session, draft: Draft, original: Node) -> None:
    """A package's variables are its own. Those that the model reads are given to the project too."""
    package, own = original.package_name, str(session.manifest.metadata.project_name)
    theirs = read_mapping(package_folder(session, package) / PROJECT_FILE).get("vars") or {}
    ours = draft.value(PROJECT_FILE, ["vars"]) or {}
    scoped = ours.get(package) or {}
    known = theirs | (theirs.get(package) or {}) | scoped
    code = "\n".join([original.raw_code, *(macro.macro_sql for macro in macros_of(session.manifest, original))])
    for name in dict.fromkeys(re.findall(r"""\bvar\(\s*['"]([^'"]+)""", code)):
        if name in known and (name in scoped or name not in ours):
            draft.put(PROJECT_FILE, ["vars", own, name], known[name])
