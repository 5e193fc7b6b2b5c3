"""The definitions payload, written into the project's YAML so that every other byte stays."""

import re
from typing import Any, Literal

from pydantic import ValidationError

from dex.base.json_or_yaml import MAX_CHARACTERS, parse
from dex.base.yaml_edit import REMOVE
from dex.base.yaml_nodes import Key
from dex.commands.semantic.changes import Name, spoken
from dex.commands.semantic.declared import (
    COLUMN_KEYS,
    MODEL_KEYS,
    SECTIONS,
    Declared,
    declared_in,
    embedded_name,
    named,
)
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.paths import YAML, inside, require_kind, resource_folders
from dex.editing.payload import Strict
from dex.errors import DexError, refusal

MOST_PROBLEMS = 5


class Definition(Strict):
    """`model` names the dbt model that an embedded simple metric belongs to."""

    kind: Literal["semantic_model", "metric", "saved_query"]
    content: str | dict[str, Any] | None = None
    name: str | None = None
    path: str | None = None
    model: str | None = None
    op: Literal["upsert", "delete"] = "upsert"

    def value(self) -> dict[str, Any]:
        value = parse(self.content, f"The content of a {self.kind}") if isinstance(self.content, str) else self.content
        # The definition may come as in a file: under its section's key, in a list of one.
        if isinstance(value, dict) and "name" not in value:
            value = value.get(SECTIONS[self.kind], value)
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, dict) or not isinstance(value.get("name"), str):
            raise DexError("request", f"The `content` of a {self.kind} must be one definition, with its `name`.")
        return value

    def identity(self) -> Name:
        if self.op == "delete":
            return self.kind, self.name or self.value()["name"]
        value = self.value()
        name = embedded_name(value) if value.get("semantic_model") and self.kind == "semantic_model" else value["name"]
        if self.name not in (None, name):
            raise DexError("request", f"`name` is {self.name}, but the content defines {name}.")
        return self.kind, name


class Definitions(Strict):
    definitions: list[Definition]


def read_definitions(given: Any) -> list[Definition]:
    if isinstance(given, str) and len(given) > MAX_CHARACTERS:
        raise DexError("request", f"The definitions are longer than {MAX_CHARACTERS:,} characters.")
    try:
        definitions = Definitions.model_validate(parse(given) if isinstance(given, str) else given).definitions
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:MOST_PROBLEMS]:
            location = ".".join(map(str, problem["loc"])) or "definitions"
            problems.append(f"`{location}`: {problem['msg']}.")
        raise refusal("The definitions are not valid.", problems) from None
    names = [one.identity() for one in definitions]
    for name in (one for one in names if names.count(one) > 1):
        raise DexError("request", f"{spoken(name)} is given twice.")
    return definitions


def splice(draft: Draft, definition: Definition) -> None:
    name = definition.identity()
    declared = declared_in(draft)
    existing = declared.get(name)
    path = definition.path and inside(draft.root, definition.path)
    if path:
        require_kind(draft.root, path, "semantic_yml")
    if definition.op == "delete":
        if not existing:
            raise DexError("request", f"{spoken(name)} does not exist, so it cannot be deleted.")
        delete(draft, name, existing)
        return
    value = definition.value()
    if existing and path not in (None, existing.path):
        raise DexError(
            "request", f"{spoken(name)} is in {existing.path}. To move it, give both files with --edits-file."
        )
    if definition.kind == "semantic_model" and value.get("semantic_model"):
        if existing and not existing.is_embedded:
            delete(draft, name, existing)
        embed(draft, *model_entry(draft, value["name"], path), value)
    elif existing and existing.is_embedded and definition.kind == "semantic_model":
        raise DexError(
            "request", f"{spoken(name)} is embedded in its model in {existing.path}, so give it in that form."
        )
    elif existing:
        merge(draft, existing.path, existing.keys, existing.value, value)
    elif definition.kind == "metric" and "agg" in value:
        path, keys = model_entry(draft, definition.model or only_embedded(draft, declared, path, name), path)
        draft.append(path, [*keys, "metrics"], value)
    else:
        draft.append(path or home_of(draft, declared, definition.kind, value), [SECTIONS[definition.kind]], value)


def merge(draft: Draft, path: str, keys: list[Key], old: Any, new: Any) -> None:
    """Changes only the values that differ, so that the comments inside a definition stay too."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and new:
        for key, value in new.items():
            merge(draft, path, [*keys, key], old.get(key, REMOVE), value)
        for key in old.keys() - new.keys():
            draft.put(path, [*keys, key], REMOVE)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        names = {one["name"] for _, one in named(new)}
        gone = [number for number, one in named(old) if one["name"] not in names]
        for number in reversed(gone if len(gone) < len(old) else []):
            draft.put(path, [*keys, number], REMOVE)
        old = draft.value(path, keys)
        for number, value in enumerate(new):
            merge(draft, path, [*keys, number], old[number] if number < len(old) else REMOVE, value)
        for number in reversed(range(len(new), len(old))):
            draft.put(path, [*keys, number], REMOVE)
    else:
        draft.put(path, keys, new)


def delete(draft: Draft, name: Name, existing: Declared) -> None:
    path, keys = existing.path, existing.keys
    if existing.is_embedded and name[0] == "semantic_model":
        embed(draft, path, keys, {})
        return
    draft.put(path, keys[:-1] if len(draft.value(path, keys[:-1])) == 1 else keys, REMOVE)
    if not draft.document(path).keys() - {"version"}:
        draft.files[path] = None


def embed(draft: Draft, path: str, keys: list[Key], value: dict[str, Any]) -> None:
    """Gives a model's entry exactly these semantic keys. Its tests and descriptions stay."""
    if "metrics" in value:
        raise DexError("request", "Give each metric as a definition of its own, with `model`.")

    def set_keys(at: list[Key], names: tuple[str, ...], given: dict[str, Any]) -> None:
        for key in names:
            merge(draft, path, [*at, key], draft.value(path, at).get(key, REMOVE), given.get(key, REMOVE))

    set_keys(keys, MODEL_KEYS, value)
    columns = {str(one["name"]): one for _, one in named(value.get("columns"))}
    present = [str(one["name"]) for _, one in named(draft.value(path, [*keys, "columns"]))]
    for name in dict.fromkeys([*present, *columns]):
        set_keys(draft.entry(path, [*keys, "columns"], name), COLUMN_KEYS, columns.get(name, {}))


def model_entry(draft: Draft, model: str, path: str | None) -> tuple[str, list[Key]]:
    for file in Files(draft).containing(model):
        if not file.package and file.path.endswith(YAML) and (keys := draft.find(file.path, ["models"], model)):
            return file.path, keys
    path = path or beside(draft, model)
    return path, draft.entry(path, ["models"], model)


def beside(draft: Draft, model: str) -> str:
    """A YAML file of the model's own name, in its folder."""
    files = [path for path in Files(draft).own if re.search(rf"/{re.escape(model)}\.(sql|py)$", path)]
    return f"{files[0].rpartition('.')[0]}.yml" if files else f"{resource_folders(draft.root, 'model')[0]}/semantic.yml"


def only_embedded(draft: Draft, declared: dict[Name, Declared], path: str | None, name: Name) -> str:
    models = [
        one
        for key, one in declared.items()
        if key[0] == "semantic_model" and one.is_embedded and path in (None, one.path)
    ]
    if len(models) != 1:
        raise DexError("request", f"{spoken(name)} has `agg`, so it is embedded in a model. Name that with `model`.")
    return str(draft.value(models[0].path, [*models[0].keys, "name"]))


def home_of(draft: Draft, declared: dict[Name, Declared], kind: str, value: dict[str, Any]) -> str:
    """A new definition goes beside what it is made from, or else beside others of its kind."""
    inputs = {key: value.get(key) for key in ("type_params", "query_params", "input_metrics")}
    words = set(re.findall(r"\w+", str(inputs)))
    for (other_kind, name), one in declared.items():
        if other_kind == "metric":
            defined = {name}
        else:
            defined = {str(measure["name"]) for _, measure in named(one.value.get("measures"))}
        if words & defined:
            return one.path
    alike = {one.path for key, one in declared.items() if key[0] == kind}
    if len(alike) == 1 or (alike and kind != "semantic_model"):
        return min(alike)
    return beside(draft, "".join(re.findall(r"['\"]([^'\"]+)", str(value.get("model")))[:1]))
