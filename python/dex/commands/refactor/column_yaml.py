"""A column's sites outside the SQL: properties, tests, configs, unit tests and the semantic layer."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from dex.base.location import PROJECT_FILE
from dex.base.yaml_nodes import Key
from dex.commands.refactor.columns import header_sites
from dex.commands.refactor.names import prose
from dex.commands.refactor.trace import Trace
from dex.editing.files import File, Files, Passage, Site, words
from dex.editing.model_yaml import TEST_KEYS
from dex.project.graph import path_of
from dex.sql.select_lists import Span

Keys = tuple[Key, ...]

# Configs and properties whose values name the relation's own columns.
COLUMN_SETTINGS = re.compile(
    r"\+?(unique_key|updated_at|check_cols|event_time|(partition|cluster|clustered|order|sort)(ed)?_by|sort|dist|zorder"
    r"|merge_(update|exclude)_columns|(incremental_)?predicates|indexes|(pre|post)[-_]hook|loaded_at_(field|query)|filter"
    r"|standard_granularity_column|column_name|constraints|grain|column|expr|include|exclude)"
)
# The values under these keys are names or data, even inside a test or a setting.
NOT_COLUMNS = re.compile(
    r"name|test_name|description|values?|value_set|tags|severity|alias|schema|type|data_type|granularity|includes|excludes"
    r"|datepart|date_part|regex|to|assumptions|.*_model"
)
# A test's or a constraint's arguments that are about its second relation.
OTHER_SIDE = re.compile(r"field|to_condition|to_columns|compare_(?!columns$|model$).*")
ELEMENTS = ("entities", "dimensions", "measures")


def yaml_sites(files: Files, trace: Trace) -> list[Site]:
    finder = Finder(files, trace)
    sites = [site for one in files.passages(trace.word) if one.keys for site in finder.sites(one)]
    sites += [*finder.configs(), *finder.fixture_files(), *finder.docs(sites)]
    if any(site.form == "semantic_name" for site in sites):
        sites += finder.metric_filters()
    return sites


class Finder:
    def __init__(self, files: Files, trace: Trace) -> None:
        self.files = files
        self.word = trace.word
        self.nodes = list(trace.carriers.values())
        self.names = {
            f"{node.source_name}.{node.name}" if node.resource_type == "source" else node.name for node in self.nodes
        }

    def sites(self, passage: Passage) -> Iterator[Site]:
        file, keys = passage.file, passage.keys
        if file.path.endswith(PROJECT_FILE):
            for node in self.nodes:
                depth = next((n for n, key in enumerate(keys[1:], 1) if key not in node.fqn[n - 1 : n]), 0)
                if keys[0] == f"{node.resource_type}s" and depth:
                    yield from self.setting(passage, keys[depth:], is_first=True)
        elif keys[0] in ("models", "seeds", "snapshots"):
            yield from self.property(passage, file.name_at(keys[:2]) in self.names, 2)
        elif keys[:3:2] == ("sources", "tables"):
            yield from self.property(passage, f"{file.name_at(keys[:2])}.{file.name_at(keys[:4])}" in self.names, 4)
        elif keys[0] == "unit_tests":
            yield from self.fixture(passage)
        elif keys[0] == "semantic_models" and len(keys) == 5 and keys[2] in ELEMENTS:
            model = file.values.get((*keys[:2], "model"), "")
            if self.is_ours(model):
                yield from self.element(passage)

    def property(self, passage: Passage, is_ours: bool, depth: int) -> Iterator[Site]:
        keys = passage.keys
        rest = passage.keys[depth:]
        rest = rest[2:] if rest[:1] == ("versions",) else rest
        holder = next((n for n, key in enumerate(keys) if key in (*TEST_KEYS, "constraints")), None)
        if holder is not None:
            inside = [key for key in keys[holder + 2 :] if isinstance(key, str)]
            if not passage.is_key and inside and not NOT_COLUMNS.fullmatch(inside[-1]) and "meta" not in inside:
                if OTHER_SIDE.fullmatch(inside[-1]):
                    entry = keys[: holder + 2]
                    is_ours = any(
                        self.is_ours(one) for at, one in passage.file.values.items() if at[: len(entry)] == entry
                    )
                form = "yaml_constraint" if keys[holder] == "constraints" else "yaml_test"
                yield from (passage.site_in_value(span, form) for span in self.in_sql(passage.value) if is_ours)
        elif rest[-2:] == ("dex", "references"):
            owner, _, column = passage.value.rpartition(".")
            if owner in self.names and column.lower() == self.word.lower():
                yield passage.site_in_value((len(owner) + 1, len(passage.value)), "declaration")
        elif not is_ours:
            return
        elif rest[::2] == ("columns", "name"):
            if not passage.is_key and passage.value.strip('"').lower() == self.word.lower():
                yield passage.site_in_value(words(self.word, passage.value)[0], "yaml_column", owned=True)
        elif rest[::2] == ("metrics", "name"):
            yield from self.element(passage)
        elif "meta" not in rest or "dex" in rest:
            yield from self.setting(passage, rest)

    def setting(self, passage: Passage, keys: Keys, is_first: bool = False) -> Iterator[Site]:
        names = [key for key in keys if isinstance(key, str)]
        if passage.is_key:
            if names[-2:-1] in (["column_types"], ["+column_types"]) and passage.value.lower() == self.word.lower():
                yield passage.whole("config", owned=True)
            return
        settings = names[:1] if is_first else names
        if any(map(COLUMN_SETTINGS.fullmatch, settings)) and not NOT_COLUMNS.fullmatch(names[-1]):
            form = "declaration" if "dex" in names else "config"
            yield from (passage.site_in_value(span, form) for span in self.in_sql(passage.value))

    def element(self, passage: Passage) -> Iterator[Site]:
        """A dimension, an entity or a measure reads its `expr`, or with none the column of its own name."""
        keys = () if passage.is_key else passage.keys
        if keys[-1:] == ("expr",):
            yield from (passage.site_in_value(span, "semantic_expr") for span in self.in_sql(passage.value))
        elif keys[-1:] == ("name",) and passage.value.lower() == self.word.lower():
            has_expr = (*keys[:-1], "expr") in passage.file.values
            if not has_expr:
                yield passage.whole("semantic_name", becomes=None)

    def fixture(self, passage: Passage) -> Iterator[Site]:
        keys, file = passage.keys, passage.file
        at = keys[: keys.index("rows")] if "rows" in keys else ()
        if not at or not self.fills(file, at):
            return
        if passage.is_key:
            is_column = len(keys) == len(at) + 3 and passage.value.lower() == self.word.lower()
            if is_column:
                yield passage.whole("unit_test_fixture")
        elif keys[-1] == "rows":
            is_csv = file.values.get((*at, "format")) == "csv"
            spans = header_sites(self.word, passage.value) if is_csv else self.in_sql(passage.value)
            yield from (passage.site_in_value(span, "unit_test_fixture") for span in spans)

    def fills(self, file: File, at: Keys) -> bool:
        """Whether the fixture at these keys is of a relation that has the column."""
        given = file.values.get((*at, "input"), "this")
        return file.values.get((*at[:2], "model")) in self.names if given == "this" else self.is_ours(given)

    def fixture_files(self) -> Iterator[Site]:
        wanted = {
            one.value
            for file in self.files.containing("fixture")
            for one in file.passages
            if one.keys[:1] + one.keys[-1:] == ("unit_tests", "fixture")
            and not one.is_key
            and self.fills(file, one.keys[:-1])
        }
        for path in sorted(self.files.own):
            if PurePosixPath(path).stem in wanted and "fixtures" in PurePosixPath(path).parts:
                file = self.files.get(path)
                spans = header_sites(self.word, file.text) if path.endswith(".csv") else self.in_sql(file.text)
                yield from (Site(file, span, "unit_test_fixture") for span in spans)

    def configs(self) -> Iterator[Site]:
        for node in (one for one in self.nodes if path_of(one).endswith(".sql")):
            file = self.files.get(path_of(node), node.package_name)
            calls = [call for call in file.template.calls if call.name == "config"]
            for key, (start, end) in (one for call in calls for one in call.strings):
                for low, high in self.in_sql(file.text[start:end]) if COLUMN_SETTINGS.fullmatch(key) else []:
                    yield Site(file, (start + low, start + high), "config")

    def docs(self, sites: list[Site]) -> Iterator[Site]:
        """Mentions in the docs blocks that describe the column."""
        entries = [(site.file, (*site.keys[:-1], "description")) for site in sites if site.form == "yaml_column"]
        used = {name for file, keys in entries for name in re.findall(r"doc\(\s*['\"](\w+)", file.values.get(keys, ""))}
        for passage in self.files.passages(self.word):
            spans = [block.span for block in passage.template.blocks if block.name in used]
            yield from (one for one in prose(passage, self.word) if any(a <= one.span[0] < b for a, b in spans))

    def metric_filters(self) -> Iterator[Site]:
        """These name the dimension, which keeps its name."""
        for passage in self.files.passages(f"__{self.word}"):
            if passage.keys[:1] in [("metrics",), ("saved_queries",)]:
                form = "metric" if passage.keys[0] == "metrics" else "saved_query"
                for one in re.finditer(rf"(?i)(?<=__){re.escape(self.word)}(?=__|\b)", passage.value):
                    yield passage.site_in_value(one.span(), form, becomes=None)

    def is_ours(self, lookup: str) -> bool:
        """Whether this is a `ref` or a `source` of a relation that has the column."""
        call = re.fullmatch(r"[\s{]*(ref|source)\s*\(([^=]*?)(?:,\s*\w+\s*=(.*))?\)[\s}]*", lookup)
        if not call:
            return False
        parts = re.findall(r"['\"]([^'\"]+)['\"]", call[2])
        if not parts:
            return False
        name = ".".join(parts) if call[1] == "source" else parts[-1]
        versions = [one for one in self.nodes if one.name == name and getattr(one, "version", None) is not None]
        if versions and call[3]:
            return any(str(one.version) == call[3].strip("'\" ") for one in versions)
        return any(one.is_latest_version for one in versions) if versions else name in self.names

    def in_sql(self, text: str) -> list[Span]:
        """Mentions that are not in a string of SQL, in a `ref`, or a function's name."""
        skipped = r"(?:ref|source|var)\s*\([^()]*\)|(\{\{(?:(?!\b(?:ref|source|var)\b).)*?\}\})|'[^']*'|\w+(?=\()"
        code = re.sub(skipped, lambda one: one[1] or " " * len(one[0]), text)
        return words(self.word, code)
