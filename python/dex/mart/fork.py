"""`dex mart fork` and `refresh-fork`: the project's own model in place of a package's."""

import posixpath
import re
from typing import Any

from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.files import read_mapping
from dex.forks import identity_of, originals, package_folder, present_stamp, stamp_on, yaml_entry
from dex.plans.draft import Draft
from dex.plans.paths import resource_folders
from dex.project import PROJECT_FILE, Project
from dex.runner.compiler import ModelCompiler
from dex.runner.session import Session, open_session
from dex.transform.declaration_yaml import describe
from dex.transform.declarations import find_model
from dex.transform.model_yaml import ModelYaml
from dex.transform.plan import store
from dex.transform.states import lay_over, path_of


def fork(project: Project, model: str, reason: str) -> Envelope:
    if not reason.strip():
        raise DexError("request", "Say with --reason why the package's model will not do.")
    with open_session(project) as session:
        original, draft = find_original(session.manifest, model), Draft(project.root)
        package, name = str(original.package_name), original.name
        sql, config = ModelCompiler(session).render(original), original.config.to_dict()
        stem = posixpath.join(resource_folders(project.root, "model")[0], "forks", *original.fqn)
        draft.files[f"{stem}.sql"] = own_code(session, original) + "\n"
        draft.append(f"{stem}.yml", ["models"], yaml_entry(session, original) or {"name": name})
        draft.put(PROJECT_FILE, ["models", *map(str, original.fqn), "+enabled"], False)
        carry_variables(session, draft, original)
        lay_over(session, draft)

        # The package's dbt_project.yml no longer reaches the model, so what it set goes into the YAML.
        node = find_model(session.manifest, name)
        entry, now = ModelYaml(draft, node), node.config.to_dict()
        for key in (key for key in config | now if config.get(key) != now.get(key) and key not in ("enabled", "meta")):
            draft.put(entry.path, [*entry.keys, "config", key.replace("-", "_")], config.get(key))
        lay_over(session, draft)
        node = find_model(session.manifest, name)
        if ModelCompiler(session).render(node) != sql or identity_of(node) != identity_of(original):
            raise DexError(
                "guard",
                f"A copy of {package}.{name} would not build the same relation from the same SQL outside its package.",
            )
        stamp = {"package": package, "reason": reason} | present_stamp(
            session, node, originals(session.manifest, name, package)[0]
        )
        return stamped(
            session,
            draft,
            node,
            stamp,
            f"Fork {package}.{name}",
            f"{path_of(node)} takes the place of {package}.{name}. Edit it once applied.",
        )


def refresh_fork(project: Project, model: str) -> Envelope:
    with open_session(project) as session:
        node = find_model(session.manifest, model.rpartition(".")[2])
        if not (stamp := stamp_on(node)):
            raise DexError("request", f"{node.name} is not a fork: its meta.dex has no `fork`.")
        if not (found := originals(session.manifest, node.name, stamp.get("package"))):
            raise DexError("prerequisite", f"The package {stamp.get('package')} has no model {node.name} any more.")
        now = present_stamp(session, node, found[0])
        changed = [key for key in now if now[key] != stamp.get(key)]
        summary = (
            f"The stamp changes in: {', '.join(changed)}. The fork's SQL is left as it is."
            if changed
            else "The stamp holds."
        )
        return stamped(session, Draft(project.root), node, stamp | now, f"Restamp the fork {node.name}", summary)


def stamped(session: Session, draft: Draft, node: Any, stamp: Json, intent: str, summary: str) -> Envelope:
    if stamp != stamp_on(node):
        entry = ModelYaml(draft, node)
        describe(entry, entry.keys, None, {"fork": stamp})
    envelope = Envelope(**session.call("empty_envelope"))
    envelope.data |= {"model": node.name, "fork": stamp, "summary": summary}
    store(session, envelope, intent, draft)
    return envelope


def find_original(manifest: Any, model: str) -> Any:
    package, _, name = model.rpartition(".")
    if any(
        id.startswith(f"model.{manifest.metadata.project_name}.") and one.name == name
        for id, one in manifest.nodes.items()
    ):
        raise DexError("request", f"The project has its own {name} already.")
    found = [one for one in originals(manifest, name, package or None) if one.config.enabled]
    if not found:
        raise DexError("request", f"No package has an enabled model `{model}`.")
    if found[0].version is not None or found[0].language != "sql":
        raise DexError("request", f"dex forks neither a versioned model nor a Python one, and {name} is.")
    if found[1:]:
        raise DexError("request", f"Say which: {', '.join(f'{one.package_name}.{name}' for one in found)}.")
    return found[0]


def own_code(session: Session, original: Any) -> str:
    """Outside its package, a model must say whose macros it calls."""
    macros = [session.manifest.macros[id] for id in original.depends_on.macros]
    names = [re.escape(one.name) for one in macros if one.package_name == original.package_name]
    call = re.compile(rf"(?<![\w.])({'|'.join(names)})(?=\s*\()")
    code = str(original.raw_code)
    return (
        re.sub(r"(?s)\{[{%].*?[}%]\}", lambda block: call.sub(rf"{original.package_name}.\1", block[0]), code)
        if names
        else code
    )


def carry_variables(session: Session, draft: Draft, original: Any) -> None:
    """A package's variables are its own. Those that the model reads are given to the project too."""
    package, own = original.package_name, str(session.manifest.metadata.project_name)
    theirs = read_mapping(package_folder(session, package) / PROJECT_FILE).get("vars") or {}
    ours = draft.value(PROJECT_FILE, ["vars"]) or {}
    scoped = ours.get(package) or {}
    known = theirs | (theirs.get(package) or {}) | scoped
    for name in dict.fromkeys(re.findall(r"""\bvar\(\s*['"]([^'"]+)""", original.raw_code)):
        if name in known and (name in scoped or name not in ours):
            draft.put(PROJECT_FILE, ["vars", own, name], known[name])
