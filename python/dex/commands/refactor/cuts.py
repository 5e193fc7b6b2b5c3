"""What a removal takes out of the project's files, apart from select items."""

import re
from dataclasses import dataclass, field

from dex.base.location import PROJECT_FILE
from dex.base.yaml_edit import REMOVE
from dex.base.yaml_nodes import Key
from dex.editing.draft import Draft
from dex.editing.files import File, Files, Site, rewrite
from dex.sql.select_lists import Span

Keys = tuple[Key, ...]

NOT_CODE = re.compile(r"(?s)\{#.*?#\}|--[^\n]*|\ufeff")
CLOSING_COMMENT = re.compile(r"(?s)\{#(?:(?!#\}).)*#\}[ \t]*\r?\n?\Z")
FIXTURE_PATH = re.compile(r"/fixtures/(?:.*/)?(?P<name>[^/]+)\.\w+$")


@dataclass
class Cuts:
    """Whole files, blocks of a template, and entries of a YAML file."""

    files: set[File] = field(default_factory=set)
    blocks: set[tuple[File, Span]] = field(default_factory=set)
    entries: set[tuple[File, Keys]] = field(default_factory=set)

    def cover(self, site: Site) -> bool:
        return (
            site.file in self.files
            or any(file is site.file and start <= site.span[0] < end for file, (start, end) in self.blocks)
            or any(file is site.file and site.keys[: len(keys)] == keys for file, keys in self.entries)
        )

    def add(self, site: Site) -> None:
        """Cuts all that the site defines."""
        if site.keys:
            names_its_entry = site.keys[-1] in ("name", "model")
            self.entries.add((site.file, site.keys[:-1] if names_its_entry else site.keys))
            return
        for block in site.file.template.blocks:
            if block.name_start <= site.span[0] < block.span[1]:
                self.blocks.add((site.file, block.span))
                return
        self.files.add(site.file)

    def add_unused_docs(self, files: Files) -> None:
        """Docs blocks and fixture files go when only what is cut used them."""
        uses = uses_of_docs_and_fixtures(files)
        unused = {name for name, _ in uses} - {name for name, site in uses if not self.cover(site)}
        for path in files.own:
            if path.endswith(".md"):
                file = files.get(path)
                blocks = file.template.blocks
                self.blocks |= {(file, block.span) for block in blocks if (block.tag, block.name) in unused}
            elif (fixture := FIXTURE_PATH.search(path)) and ("fixture", fixture["name"]) in unused:
                self.files.add(files.get(path))

    def make(self, draft: Draft) -> None:
        """Makes the cuts, and deletes each file that they leave empty."""
        rewrite(draft, [(file, with_margins(file.text, span), "") for file, span in self.blocks])
        # From the last entry to the first, so that no position shifts.
        for file, keys in sorted(self.entries, key=lambda one: [f"{key:>9}" for key in one[1]], reverse=True):
            if not self._is_inside_another(file, keys):
                draft.put(file.path, with_emptied_parents(draft, file.path, keys), REMOVE)
        for file, _ in self.blocks:
            if not NOT_CODE.sub("", draft.text(file.path) or "").strip():
                self.files.add(file)
        for file, _ in self.entries:
            if file.path != PROJECT_FILE and draft.document(file.path).keys() <= {"version"}:
                self.files.add(file)
        draft.files |= dict.fromkeys(file.path for file in self.files)

    def _is_inside_another(self, file: File, keys: Keys) -> bool:
        return any(other is file and outer != keys and keys[: len(outer)] == outer for other, outer in self.entries)


def with_emptied_parents(draft: Draft, path: str, keys: Keys) -> Keys:
    """The keys of the outermost mapping entry that holds nothing but this one."""
    while len(keys) > 1 and len(draft.value(path, keys[:-1])) == 1 and isinstance(keys[-2], str):
        keys = keys[:-1]
    return keys


def with_margins(text: str, block: Span) -> Span:
    """A block with the comment right above it, and the blank lines below."""
    start, end = block
    comment = CLOSING_COMMENT.search(text[:start])
    return comment.start() if comment else start, len(text) - len(text[end:].lstrip())


def uses_of_docs_and_fixtures(files: Files) -> list[tuple[tuple[str, str | None], Site]]:
    """Each use, with the kind and the name of what it uses."""
    uses: list[tuple[tuple[str, str | None], Site]] = []
    for passage in files.passages("doc"):
        for call in passage.template.calls:
            if call.name == "doc" and call.arguments:
                site = passage.site((call.start, call.start + len("doc")), "")
                uses.append((("docs", call.arguments[-1].value), site))
    for file in files.containing("fixture"):
        for passage in file.passages:
            if passage.keys[-1:] == ("fixture",) and not passage.is_key:
                uses.append((("fixture", passage.value), passage.whole("")))
    return uses
