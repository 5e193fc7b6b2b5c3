"""The rules of the layout that an import contract cannot hold. These tests only read files."""

import ast
import re
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).resolve().parents[1]
PACKAGE = REPOSITORY / "python" / "dex"
MACROS = REPOSITORY / "macros"
LONGEST_LINE = 120
DEFINITION = r"\{%-?\s*macro\s+(\w+)"


def macro_calls(source):
    """(line, macro) for each call of a macro. The macro is None where its name is not written out."""
    for node in ast.walk(ast.parse(source)):
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args):
            continue
        name = node.args[0].value if isinstance(node.args[0], ast.Constant) else None
        is_on_a_session = ast.unparse(node.func.value).endswith("session")
        if node.func.attr in ("call", "attempt") and (name or is_on_a_session):
            yield node.lineno, name


def calls_in_package():
    return [
        (path, line, macro)
        for path in sorted(PACKAGE.rglob("*.py"))
        for line, macro in macro_calls(path.read_text(encoding="utf-8"))
    ]


def place(path, line):
    return f"{path.relative_to(REPOSITORY)}:{line}"


def test_macro_calls_are_told_from_other_calls():
    source = "session.call('a')\nself.session.attempt(name, x=1)\nself.call('b')\ngate.attempt(sql)"
    assert list(macro_calls(source)) == [(1, "a"), (2, None), (3, "b")]


def test_only_operations_call_macros():
    outside = [place(path, line) for path, line, _ in calls_in_package() if PACKAGE / "operations" not in path.parents]
    assert outside == []


def names_in(folders, pattern):
    files = [path for folder in folders for path in folder.rglob("*.sql")]
    return {name for path in files for name in re.findall(pattern, path.read_text(encoding="utf-8"))}


def test_python_calls_exactly_the_macros_in_the_api_folders():
    calls = calls_in_package()
    defined = names_in([MACROS / "api", MACROS / "command" / "api"], DEFINITION)
    assert {macro for _, _, macro in calls if macro} == defined
    assert [place(path, line) for path, line, macro in calls if not macro] == []


def test_the_dbt_package_has_every_folder_but_the_command_s_and_needs_nothing_from_that():
    listed = yaml.safe_load((REPOSITORY / "dbt_project.yml").read_text(encoding="utf-8"))["macro-paths"]
    packaged = {REPOSITORY / folder for folder in listed}
    assert set(MACROS.iterdir()) - packaged == {MACROS / "command"}
    assert names_in(packaged, r"\bdex\.(\w+)\(") & names_in([MACROS / "command"], DEFINITION) == set()


def test_no_line_of_a_macro_is_too_long():
    too_long = [
        place(path, number)
        for path in sorted(MACROS.rglob("*.sql"))
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if len(line) > LONGEST_LINE
    ]
    assert too_long == []
