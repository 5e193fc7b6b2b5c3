"""The files that dbt reads, in the project and in its packages, and the places in them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import yaml

from dex.base.files import read_exactly, read_mapping
from dex.base.location import PROJECT_FILE
from dex.base.yaml_nodes import Key, compose
from dex.dbt_bridge.workspace import installed_packages
from dex.editing.draft import Draft
from dex.editing.paths import FOLDERS, YAML, resource_folders
from dex.editing.templates import Template, read_jinja, read_python
from dex.sql.select_lists import Span

ENDINGS = (".sql", ".py", ".md", *YAML)
SELECTORS = "selectors.yml"
# dbt reads these YAML values as Jinja, though they have no braces.
BARE_CALL = re.compile(r"\s*(ref|source|var|doc)\s*\(.*\)\s*", re.DOTALL)


@dataclass(frozen=True)
class Site:
    """One use of a name. A rename writes `becomes` over the span, with the new name for `{}`; None leaves it.

    `doubt` says why dex cannot tell whether this is the name. `owned` sites belong to the definition, and go with it.
    """

    file: "File"
    span: Span
    form: str
    becomes: str | None = "{}"
    doubt: str | None = None
    owned: bool = False
    keys: tuple[Key, ...] = ()

    @property
    def line(self) -> int:
        return self.file.text.count("\n", 0, self.span[0]) + 1

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.line}"


@dataclass(frozen=True)
class Passage:
    """A whole file, or one key or value of a YAML file at `keys`. `span` is where the file spells it."""

    file: "File"
    value: str
    span: Span
    keys: tuple[Key, ...] = ()
    is_key: bool = False

    @cached_property
    def _is_bare_call(self) -> bool:
        return bool(self.keys and BARE_CALL.fullmatch(self.value))

    def _span_in_value(self, span: Span) -> Span:
        """A bare call's template has braces that its value lacks."""
        shift = len("{{") if self._is_bare_call else 0
        return span[0] - shift, span[1] - shift

    @cached_property
    def template(self) -> Template:
        if self.file.path.endswith(".py"):
            return read_python(self.value) or Template()
        return read_jinja("{{" + self.value + "}}" if self._is_bare_call else self.value) or Template()

    def said(self, span: Span) -> str:
        """The text at a span of the template."""
        start, end = self._span_in_value(span)
        return self.value[start:end]

    def site(self, span: Span, form: str, **more: object) -> Site:
        """The site at a span of the template."""
        return self.site_in_value(self._span_in_value(span), form, **more)

    def site_in_value(self, span: Span, form: str, **more: object) -> Site:
        if self.keys:
            # Quoting, escapes and folding shift a value, but its nth mention of a word is the file's nth.
            word = self.value[span[0] : span[1]]
            written = [one.span() for one in re.compile(re.escape(word)).finditer(self.file.text, *self.span)]
            later = self.value.count(word, span[0])
            span = written[-later] if word and 0 < later <= len(written) else (self.span[0], self.span[0])
        return Site(self.file, span, form, keys=self.keys, **more)  # type: ignore[arg-type]

    def whole(self, form: str, **more: object) -> Site:
        return self.site_in_value((0, len(self.value)), form, **more)


@dataclass(frozen=True, eq=False)
class File:
    """`path` is from the project's root. `package` is None for the project's own files."""

    path: str
    text: str = field(repr=False)
    package: str | None = None

    @cached_property
    def passages(self) -> list[Passage]:
        if not self.path.endswith(YAML):
            return [Passage(self, self.text, (0, len(self.text)))]
        try:
            root = compose(self.text)
        except yaml.YAMLError:
            return []
        return list(self._scalars(root, ())) if root else []

    @property
    def template(self) -> Template:
        """Of a file that is not YAML, and so is one passage."""
        return self.passages[0].template

    @property
    def line_break(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @cached_property
    def values(self) -> dict[tuple[Key, ...], str]:
        return {one.keys: one.value for one in self.passages if not one.is_key}

    def name_at(self, keys: Iterable[Key]) -> str:
        return self.values.get((*keys, "name"), "")

    def _scalars(self, node: yaml.Node, keys: tuple[Key, ...], is_key: bool = False) -> Iterator[Passage]:
        if isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                yield from self._scalars(name, (*keys, str(name.value)), True)
                yield from self._scalars(value, (*keys, str(name.value)))
        elif isinstance(node, yaml.SequenceNode):
            for number, value in enumerate(node.value):
                yield from self._scalars(value, (*keys, number))
        elif node.tag != "alias":
            yield Passage(self, node.value, (node.start_mark.index, node.end_mark.index), keys, is_key)


class Files:
    """Every file as the draft has it. Seeds and fixtures are read only when asked for."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._read: dict[str, File] = {}
        self._homes: dict[str | None, str] = {None: ""}
        self.own = {path for path in [*paths_under(draft.root), *draft.files] if draft.files.get(path, "") is not None}
        self._packages: dict[str, str | None] = dict.fromkeys(sorted(self.own))
        for folder in installed_packages(draft.root, read_mapping(draft.root / PROJECT_FILE)).values():
            name = str(read_mapping(folder / PROJECT_FILE).get("name"))
            self._homes[name] = Path(os.path.relpath(folder, draft.root)).as_posix() + "/"
            if name != "dex":
                self._packages |= {self._homes[name] + path: name for path in paths_under(folder)}

    @property
    def packages(self) -> list[str]:
        return ["dex", *(name for name in self._homes if name)]

    def get(self, path: str, package: str | None = None) -> File:
        """The file at a path that is relative to its package."""
        path = self._homes.get(package, "") + path
        if path not in self._read:
            text = self.draft.files[path] if path in self.draft.files else read_exactly(self.draft.root / path)
            self._read[path] = File(path, text or "", self._packages.get(path))
        return self._read[path]

    def containing(self, word: str) -> list[File]:
        files = [self.get(path) for path in self._packages if path.endswith(ENDINGS)]
        return [file for file in files if word.lower() in file.text.lower()]

    def passages(self, word: str) -> list[Passage]:
        return [one for file in self.containing(word) for one in file.passages if word.lower() in one.value.lower()]


def paths_under(root: Path) -> list[str]:
    folders = [folder for resource in [*FOLDERS, "docs"] for folder in resource_folders(root, resource)]
    found = [path for folder in folders for path in (root / folder).rglob("*") if not path.name.startswith(".")]
    found += [root / PROJECT_FILE, root / SELECTORS]
    return [Path(os.path.relpath(path, root)).as_posix() for path in found if path.is_file()]


def words(name: str, text: str, within: Iterable[Span] | None = None) -> list[Span]:
    """Where a name stands as a whole word, in any case."""
    pattern = re.compile(rf"(?i)(?<![\w$]){re.escape(name)}(?![\w$])")
    spans = [(0, len(text))] if within is None else within
    return sorted(match.span() for span in spans for match in pattern.finditer(text, *span))


def in_order(sites: Iterable[Site]) -> list[Site]:
    """Each place once. Of two sites at one place, the first counts, unless only the other is in doubt."""
    first: dict[tuple[str, Span], Site] = {}
    for site in sites:
        place = site.file.path, site.span
        if place not in first or (site.doubt and not first[place].doubt):
            first[place] = site
    return [first[place] for place in sorted(first)]


def rewrite(draft: Draft, edits: Iterable[tuple[File, Span, str]]) -> None:
    texts: dict[str, str] = {}
    for file, (start, end), text in sorted(edits, key=lambda one: one[1], reverse=True):
        before = texts.get(file.path, file.text)
        texts[file.path] = before[:start] + text + before[end:]
    draft.files.update(texts)
