"""Every command that the README, the docs, the skills and `--help` show, run on the demo's project."""

import json
import re
import shlex
import textwrap

import click
import pytest
import yaml

import dex.cli
from dex.cli.examples import EXAMPLES
from tests.mart.test_fork import FILES as PACKAGE
from tests.review.test_base import commit, git
from tests.support.projects import REPOSITORY, built_shop

pytestmark = pytest.mark.exhaustive
# The tutorial's commands build on each other, so tests/test_tutorial.py runs them in order.
MANUAL = sorted(page for page in REPOSITORY.glob("docs/*.md") if page.name != "tutorial.md")
PAGES = [REPOSITORY / "README.md", *MANUAL, *sorted(REPOSITORY.glob("skills/*/SKILL.md"))]
OSSIE = {"name": "shop", "datasets": [{"name": "orders", "source": "raw.orders", "primary_key": ["id"]}]}
SLAYER = {
    "version": 15,
    "name": "orders",
    "data_source": "shop",
    "sql_table": "raw.orders",
    "columns": [{"name": "id"}],
}
METRIC = "{name: %s, label: Takings, type: simple, type_params: {measure: cash}}"


def commands(command, words=()):
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


COMMANDS = dict(commands(dex.cli.dex))


def shown():
    """A command that a sentence only names is run as its example."""
    lines = [f"dex {name}" for name in EXAMPLES]
    for text in (one.read_text(encoding="utf-8").replace("\\\n", "") for one in PAGES):
        blocks = "\n".join(re.findall(r"(?s)```(?:sh|yaml)\n(.*?)```", text))
        lines += re.findall(r"(?m)(?:^|run: )(dex .*)", blocks)
        lines += re.findall(r"`(dex [^`]+)`", re.sub(r"(?s)```.*?```", "", text))
    for line in lines:
        words = shlex.split(re.sub(r" > [\w.]+$| \[\w+\]", "", line), comments=True)[1:]
        name = " ".join(words)
        yield shlex.join(
            [*words, "--help"]
            if isinstance(COMMANDS.get(name), click.Group)
            else [*words, *shlex.split(EXAMPLES.get(name, ""))]
        )


def first_yaml(page):
    return textwrap.dedent(re.search(r"(?s)```yaml\n(.*?)```", (REPOSITORY / page).read_text(encoding="utf-8"))[1])


def documents(path, content):
    return json.dumps({"edits": [{"path": path, "content": yaml.safe_dump(content)}]})


@pytest.fixture(scope="module")
def stage(sandbox):
    project = built_shop(sandbox("plant_shop"))
    ossie = {"version": "0.2.0.dev0", "semantic_model": [OSSIE]}
    files = PACKAGE | {
        "models/marts/old.sql": "select 1 as id",
        "models/marts/old_report.sql": "select 1 as id",
        "request.yml": first_yaml("docs/marts.md"),
        "edits.yml": first_yaml("docs/plans.md"),
        "new.yml": {"definitions": [{"kind": "metric", "content": METRIC % "takings"}]},
        "change.yml": {"definitions": [{"kind": "metric", "content": METRIC % "cash_collected"}]},
        "shop.ossie.yaml": ossie,
        "documents.json": documents(
            "shop.ossie.yaml", ossie | {"semantic_model": [OSSIE | {"description": "Plants."}]}
        ),
        "new-documents.json": documents(
            "more.ossie.yaml",
            ossie | {"semantic_model": [{"name": "more", "datasets": [{"name": "visits", "source": "raw.visits"}]}]},
        ),
        "orders.yaml": SLAYER,
        "models.json": documents("orders.yaml", SLAYER | {"description": "Plants."}),
        "new-models.json": documents("more.yaml", SLAYER | {"name": "more"}),
    }
    for path, content in files.items():
        project.write(path, content)
    project.write_profile(ci={"schema": "pr_1"})
    project.install({"local": "pack"}).dbt("run")
    project.dex.map()
    project.dex.snapshot()
    project.dex.macro("cents_to_dollars")
    return project.save()


@pytest.mark.parametrize("line", sorted(set(shown())))
def test_it_runs(stage, line):
    project, words = stage.restore(), shlex.split(line)
    if words[0] == "mcp":
        words.append("--help")  # tests/test_mcp.py talks to it.
    if words[0] == "review":
        git(project.root, "init", "-b", "main")
        commit(project.root, {})
        project.edit("models/marts/old.sql", "1", "2")
    if "refresh-fork" in words:
        project.dex.mart_fork("totals", "It differs.")
        project.dex.apply()
    if {"ossie", "slayer"} & set(words):
        more = "define" in words
        layers = {
            "ossie": {"files": ["shop.ossie.yaml", *["more.ossie.yaml"] * more]},
            "slayer": {"models": ["orders.yaml", *["more.yaml"] * more]},
        }
        project.write(".dex/config.yml", {"semantic": {words[1]: layers[words[1]]}})
    result = project.cli(*words)
    assert result.exit_code in ((0, 3) if "--fail-on" in words else (0,)), result.output


def test_each_command_s_help_has_its_example(stage):
    leaves = [name for name, one in COMMANDS.items() if not isinstance(one, click.Group)]
    assert sorted(leaves) == sorted(EXAMPLES)
    for name in leaves:
        assert f"dex {name} {EXAMPLES[name]}".strip() in stage.cli(*name.split(), "--help").output


def test_the_skills_are_well_formed_and_their_request_plans(stage):
    for path in REPOSITORY.glob("skills/*/SKILL.md"):
        assert yaml.safe_load(path.read_text(encoding="utf-8").split("---")[1])["name"] == path.parent.name
    assert stage.restore().dex.mart_plan(first_yaml("skills/dex-transform/SKILL.md")).data["decision"] == "new_mart"


def test_the_shell_completes_commands_and_flags():
    from click.shell_completion import ShellComplete

    complete = ShellComplete(dex.cli.dex, {}, "dex", "_DEX_COMPLETE").get_completions
    assert [one.value for one in complete(["maintain"], "s")] == ["snapshot", "schema", "semantic"]
    assert [one.value for one in complete(["maintain", "check", "--format"], "h")] == ["html"]
