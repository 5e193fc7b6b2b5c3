"""A model's entry in its YAML file: its columns and its tests."""

import posixpath

from dex.base.yaml_nodes import Key
from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.draft import Draft, as_text
from dex.envelope import Json
from dex.project.graph import path_of, yaml_path_of
from dex.sql.names import is_plain

TEST_KEYS = ("tests", "data_tests")


def yaml_file_for(node: Node) -> str:
    return yaml_path_of(node) or posixpath.splitext(path_of(node))[0] + ".yml"


def has_dbt_utils(manifest: Graph) -> bool:
    return any(macro.package_name == "dbt_utils" for macro in manifest.macros.values())


def column_entry(name: str, dialect: str) -> Json:
    entry = {"name": as_text(name)}
    return entry if is_plain(name, dialect) else entry | {"quote": True}


class ModelYaml:
    """`keys` lead to the model's entry, or to its version's. An entry that is missing is added."""

    def __init__(self, draft: Draft, node: Node, dialect: str = "") -> None:
        self.draft = draft
        self.path = yaml_file_for(node)
        self._dialect = dialect
        self._shared = draft.entry(self.path, ["models"], node.name)
        self.keys = self._shared
        if node.version is not None:
            versions = [str(one["v"]) for one in draft.value(self.path, [*self._shared, "versions"])]
            self.keys = [*self._shared, "versions", versions.index(str(node.version))]

    def column(self, name: str) -> list[Key]:
        draft, columns = self.draft, [*self.keys, "columns"]
        if found := draft.find(self.path, columns, name):
            return found
        # A version's own column replaces the shared one, but keeps its tests.
        shared = {key: value for key, value in self._inherited(name).items() if key not in TEST_KEYS}
        draft.append(self.path, columns, shared or column_entry(name, self._dialect))
        return [*columns, len(draft.value(self.path, columns)) - 1]

    def add_test(self, column: str | None, name: str, arguments: Json | None = None, label: Json | None = None) -> None:
        """`label` is the test's own name and description. With one, it is added whatever else is there."""
        inherited = [test for key in TEST_KEYS for test in self._inherited(column).get(key) or []]
        if column and not label and any(is_test_named(test, name) for test in inherited):
            return
        entry = self.column(column) if column else self.keys
        own = self.draft.value(self.path, entry)
        if not column and inherited and not own.keys() & TEST_KEYS:
            # A version's own tests replace the shared ones.
            self.draft.put(self.path, [*entry, "data_tests"], inherited)
        if label:
            body = label | ({"arguments": arguments} if arguments else {})
            self.draft.append(self.path, [*entry, tests_key(own)], {name: body})
        else:
            add_test(self.draft, self.path, entry, name, arguments)

    def _inherited(self, column: str | None) -> Json:
        """What a version takes from the entry that all versions share."""
        keys = self.draft.find(self.path, [*self._shared, "columns"], column) if column else self._shared
        return dict(self.draft.value(self.path, keys)) if keys and self.keys != self._shared else {}


def add_test(
    draft: Draft, path: str, entry: list[Key], name: str, arguments: Json | None = None, **config: object
) -> None:
    """Adds a test unless it is there. One of the same name with other arguments is replaced."""
    tests = [*entry, tests_key(draft.value(path, entry))]
    body: Json = {key: value for key, value in {"arguments": arguments, "config": config}.items() if value}
    for number, test in enumerate(draft.value(path, tests) or []):
        if not is_test_named(test, name):
            continue
        given = {} if test == name else test[name] or {}
        if not is_filtered(given):
            update_arguments(draft, path, [*tests, number, name], given, arguments or {})
            return
        # A filtered test proves nothing of the whole, and dbt would give both the same name.
        owner, subject = draft.value(path, entry[:2])["name"], draft.value(path, entry).get("name")
        body = {"name": f"{name.rpartition('.')[2]}_{owner}_{subject}_in_all_rows"} | body
    draft.append(path, tests, {name: body} if body else name)


def update_arguments(draft: Draft, path: str, test: list[Key], given: Json, arguments: Json) -> None:
    place = [*test, "arguments"] if "arguments" in given else test
    present = given.get("arguments", given)
    for argument, value in arguments.items():
        if str(present.get(argument)).replace('"', "'") != str(value).replace('"', "'"):
            draft.put(path, [*place, argument], value)


def tests_key(entry: Json) -> str:
    return "tests" if "tests" in entry else "data_tests"


def is_test_named(test: object, name: str) -> bool:
    return test == name or (isinstance(test, dict) and name in test)


def is_filtered(test: Json) -> bool:
    return bool(test.get("where") or (test.get("config") or {}).get("where"))
