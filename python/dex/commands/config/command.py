"""`dex config get|set|unset|validate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from dex.base.config import CONFIG_PATH, Config, read_config, settings, unknown_keys, validated
from dex.base.files import read_exactly, read_mapping, write_atomically
from dex.base.location import Options, find_config_dir, from_environment
from dex.base.yaml_edit import REMOVE, changed, edit
from dex.base.yaml_nodes import line_of
from dex.editing.diffs import diff
from dex.envelope import Envelope, Json
from dex.errors import DexError


def config_get(options: Options, key: str | None) -> Envelope:
    path = find_config_dir(options) / CONFIG_PATH
    config, text = read_config(path.parents[1]), read_exactly(path) or ""
    overridden: dict[str, list[tuple[str, object]]] = {
        "connector": [("flag", options.connector)],
        "duckdb.path": [("flag", options.path and str(options.path))],
        "dbt_project_dir": [
            ("flag", options.project_dir and str(options.project_dir)),
            ("environment", from_environment("PROJECT_DIR")),
        ],
        "dbt_target": [("flag", options.target), ("environment", from_environment("TARGET"))],
    }
    found = []
    for name, value in settings(config):
        if key in (None, name) or name.startswith(f"{key}."):
            line = line_of(text, name.split("."))
            stored = ("file" if line else "default", value)
            source, value = next((pair for pair in overridden.get(name, []) if pair[1]), stored)
            found.append({"key": name, "value": value, "source": source, "line": line if source == "file" else None})
    if not found:
        raise DexError("request", next(unknown_keys(changed({}, str(key).split("."), 0)), f"`{key}` is not a setting."))
    return Envelope(
        data={"path": str(path), "key": key, "settings": found}, warnings=list(unknown_keys(read_mapping(path)))
    )


def config_validate(options: Options) -> Envelope:
    path = find_config_dir(options) / CONFIG_PATH
    read_config(path.parents[1])
    problems = list(unknown_keys(read_mapping(path)))
    return Envelope(data={"path": str(path), "valid": True, "problems": problems}, warnings=problems)


def config_set(options: Options, values: Mapping[str, object]) -> Envelope:
    for key, value in values.items():
        document = changed({}, key.split("."), value)
        for problem in unknown_keys(document):
            raise DexError("request", problem)
        validated(document, CONFIG_PATH)
    return change(options, values)


def config_unset(options: Options, keys: Sequence[str]) -> Envelope:
    document = read_mapping(find_config_dir(options) / CONFIG_PATH)
    known = [name for name, _ in settings(Config())]
    for key in keys:
        if changed(document, key.split("."), REMOVE) == document and not any(
            f"{name}.".startswith(f"{key}.") for name in known
        ):
            raise DexError("request", f"`{key}` is neither a setting nor in the file.")
    return change(options, dict.fromkeys(keys, REMOVE))


def change(options: Options, values: Mapping[str, object]) -> Envelope:
    path = find_config_dir(options) / CONFIG_PATH
    read_mapping(path)
    before = read_exactly(path)
    text = before or ""
    for key, value in values.items():
        text = edit(text, key.split("."), value)
        block = key.rpartition(".")[0]
        if value is REMOVE and block and (yaml.safe_load(text) or {}).get(block) == {}:
            text = edit(text, [block], REMOVE)
    is_changed = text != (before or "")
    changes = [{"key": key, "after": None if value is REMOVE else value} for key, value in values.items()]
    data: Json = {
        "path": str(path),
        "changed": is_changed,
        "written": is_changed and options.confirm,
        "changes": changes,
    }
    if not is_changed:
        return Envelope(data=data)
    envelope = Envelope(data=data, diffs=[diff(Path(CONFIG_PATH).as_posix(), before, text)])
    if options.confirm:
        write_atomically(path, text)
    else:
        envelope.status, data["hint"] = "needs_confirmation", "Nothing was written. Run again with --confirm."
    return envelope
