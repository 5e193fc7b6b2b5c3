"""docs/tutorial.md, followed from top to bottom. `make docs` writes its output again."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import dex.cli
from tests.support.projects import REPOSITORY

pytestmark = pytest.mark.exhaustive
PAGE = REPOSITORY / "docs" / "tutorial.md"
# A block of commands, and then perhaps what the last of them prints.
STEP = re.compile(r"(?s)```sh\n(?P<commands>.*?)```\n(?:\n```text\n(?P<shown>.*?)```\n)?")
INSTALL = "pip install /path/to/dex"  # tests/install_trial.py tries it.
CHANGING = {
    "<day>": r"\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b",
    "<date>": r"\d{4}-\d\d-\d\d( \d\d:\d\d(?= UTC))?",
    "<id>": r"\b(?=\d*[a-f])[0-9a-f]{7,40}\b|(?<=[a-z]-)\d{8}\b|(?<=main \()\d{7,}",
}


def comparable(text):
    """Without dates and ids, and on one line, since a weekday's name moves the line breaks."""
    text = " ".join(text.split())
    for placeholder, pattern in CHANGING.items():
        text = re.sub(pattern, placeholder, text)
    return text


def run(line):
    """The exit code and the output of a line that is typed in a terminal."""
    program, *words = shlex.split(line, comments=True)
    if program == "cd":
        os.chdir(*words)
        return 0, ""
    if program == "dex":
        result = CliRunner().invoke(dex.cli.dex, [*words, "--format", "text"], catch_exceptions=False)
        return result.exit_code, result.stdout
    result = subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def follow(step):
    """Runs a step's commands, and gives the step with the real output in place of the shown one."""
    for line in step["commands"].splitlines():
        if line != INSTALL:
            code, output = run(line)
            assert code == int(line.partition("# exits with ")[2] or 0), f"{line}\n{output}"
    if step["shown"] is None:
        return step[0]
    printed = "\n".join(line.rstrip() for line in output.splitlines())
    return f"```sh\n{step['commands']}```\n\n```text\n{printed}\n```\n"


def test_the_tutorial_s_commands_print_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = dex\nemail = dex@example.com\n", encoding="utf-8")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))

    page = PAGE.read_text(encoding="utf-8")
    assert sum(step["shown"] is not None for step in STEP.finditer(page)) == page.count("```text") > 0
    real = STEP.sub(follow, page)
    if os.environ.get("DEX_WRITE_DOCS"):
        PAGE.write_text(real, encoding="utf-8")
    assert comparable(PAGE.read_text(encoding="utf-8")) == comparable(real)
