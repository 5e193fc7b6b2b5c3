"""The project's files with a plan's edits laid over them, before anything is written."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from dex.base.files import read_exactly, yaml_problem
from dex.base.yaml_edit import edit
from dex.base.yaml_nodes import Key, line_of
from dex.editing.store import Change
from dex.errors import DexError
from dex.sql.names import unquoted

JINJA_OPENING = re.compile(r"\{(?=[{%#])")
# The expression `{{ "\x7b" }}`, which gives a brace, as a replacement pattern.
ESCAPED_BRACE = '{{ "\\\\x7b" }}'
COMMENT = re.compile(r"(--|\{#|^\s*#).*")


@dataclass
class Draft:
    """In `files`, None deletes a file. `render` reads a YAML entry's name that is written in Jinja."""

    root: Path
    files: dict[str, str | None] = field(default_factory=dict)
    render: Callable[[str], str] = str

    def text(self, path: str) -> str | None:
        return self.files[path] if path in self.files else read_exactly(self.root / path)

    def document(self, path: str) -> dict[str, Any]:
        try:
            document = yaml.safe_load(self.text(path) or "") or {}
        except (yaml.YAMLError, ValueError) as error:
            raise DexError("request", f"{path} is not valid YAML: {yaml_problem(error)}.") from None
        if not isinstance(document, dict):
            raise DexError("request", f"{path} must hold a mapping of keys to values.")
        return document

    def value(self, path: str, keys: Sequence[Key]) -> Any:
        found: Any = self.document(path)
        for key in keys:
            found = found[key] if isinstance(key, int) else (found or {}).get(key)
        return found

    def put(self, path: str, keys: Sequence[Key], value: object) -> None:
        text = self.text(path) or ""
        try:
            self.files[path] = edit(text, keys, value)
        except DexError as error:
            lines = [line_of(text, keys[:depth]) for depth in range(len(keys), 0, -1)]
            nearest_line = next(filter(None, lines), 1)
            raise DexError(error.reason, f"{path}:{nearest_line}: {error}") from None

    def names(self, path: str, keys: Sequence[Key]) -> list[str]:
        """The `name` of each entry in the list at `keys`, as dbt reads it, without quotes and in lower case."""
        written = [str(one.get("name", "")) if isinstance(one, dict) else "" for one in self.value(path, keys) or []]
        rendered = [self.render(name) if JINJA_OPENING.search(name) else name for name in written]
        return [unquoted(name).lower() for name in rendered]

    def find(self, path: str, keys: Sequence[Key], name: str) -> list[Key] | None:
        """The keys of the entry with this `name` in the list at `keys`."""
        names = self.names(path, keys)
        return [*keys, names.index(name.lower())] if name.lower() in names else None

    def entry(self, path: str, keys: Sequence[Key], name: str) -> list[Key]:
        """As `find`, but adds the entry if there is none."""
        if found := self.find(path, keys, name):
            return found
        self.append(path, keys, {"name": name})
        return [*keys, len(self.value(path, keys)) - 1]

    def append(self, path: str, keys: Sequence[Key], value: object) -> None:
        self.put(path, [*keys, len(self.value(path, keys) or [])], value)

    def place(self, path: str, word: str) -> str:
        """`path:line`, at the first mention of `word` outside a comment."""
        mention = re.compile(rf"(?i)(?<!\w){re.escape(word)}(?!\w)")
        for number, line in enumerate((self.text(path) or "").split("\n"), 1):
            if mention.search(COMMENT.sub("", line)):
                return f"{path}:{number}"
        return f"{path}:1"

    def changes(self) -> list[Change]:
        changes = [
            Change(path=path, before=read_exactly(self.root / path), after=text)
            for path, text in sorted(self.files.items())
        ]
        return [change for change in changes if change.before != change.after]


def as_text(value: Any) -> Any:
    """dbt renders YAML values as Jinja, so a user's braces are written as an expression that gives them."""
    if isinstance(value, dict):
        return {key: as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_text(inner) for inner in value]
    return JINJA_OPENING.sub(ESCAPED_BRACE, value) if isinstance(value, str) else value
