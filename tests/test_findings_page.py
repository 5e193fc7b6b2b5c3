"""docs/findings.md is made from the rules' own declarations. `make docs` writes it again."""

import os
import re

from dex.base.location import Options, find_project
from dex.operations.session import open_session
from tests.support.projects import REPOSITORY

PAGE = REPOSITORY / "docs" / "findings.md"
MARK = "<!-- The rest is written by `make docs`, from each rule's declaration under macros/. -->\n"


def tables(kinds):
    for axis in dict.fromkeys(kind["axis"] for kind in kinds.values()):
        yield f"\n## {axis.title()}\n\n| Code | Example | Severity, and why | What to do |\n|---|---|---|---|\n"
        for code, kind in kinds.items():
            if kind["axis"] == axis:
                yield f"| `{code}` | {kind['example']} | {kind['severity']} | {kind['advice'].rstrip('.')} |\n"


def test_every_finding_is_declared_once_and_is_on_the_page(shop):
    with open_session(find_project(Options(project_dir=shop.root))) as session:
        kinds, rules = session.call("finding_kinds"), session.call("rules_on", axes=None)
    assert sum(len(rule["findings"]) for rule in rules) == len(kinds)

    macros = "".join(path.read_text(encoding="utf-8") for path in REPOSITORY.glob("macros/**/*.sql"))
    assert set(re.findall(r"finding\(\s*(?:survey, join, )?'(\w+)'", macros)) <= set(kinds)
    assert len(re.findall(r"macro \w+_rule\(\)", macros)) == len(rules)

    page = PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(tables(kinds))
    if os.environ.get("DEX_WRITE_DOCS"):
        PAGE.write_text(page, encoding="utf-8")
    assert PAGE.read_text(encoding="utf-8") == page
