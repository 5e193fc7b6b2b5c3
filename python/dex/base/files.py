"""Reading the user's files, and writing dex's own."""

import os
from pathlib import Path
from typing import Any

import yaml

from dex.errors import DexError


def read_text(path: Path) -> str:
    return (read_exactly(path) or "").removeprefix("\ufeff")


def read_exactly(path: Path) -> str | None:
    """The text with its line ends and any byte-order mark; None if there is no such file."""
    if not path.is_file():
        return None
    try:
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError:
        raise DexError("configuration", f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """A YAML file's top-level mapping; a file that is missing or empty has no keys."""
    if not path.is_file():
        return {}
    try:
        document = yaml.safe_load(read_text(path))
    except (yaml.YAMLError, ValueError) as error:
        raise DexError("configuration", f"{path} is not valid YAML: {yaml_problem(error)}.") from None
    if not isinstance(document, dict | None):
        raise DexError("configuration", f"{path} must hold a mapping of keys to values.")
    return document or {}


def yaml_problem(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} (line {error.problem_mark.line + 1})"
    return str(error).splitlines()[0]


def write_atomically(path: Path, text: str) -> None:
    """Replaces `path` in one step, so that an interruption leaves either the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
