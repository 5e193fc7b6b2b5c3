"""Installs dex as a user would, and runs the main job outside the checkout. `make test-install` runs it.

The git installs take the last commit, not the working tree.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
URL_IN_THE_DOCS = "<the URL of this repository>"
# Neither is the newest release, so that an upgrade shows as well as a downgrade.
USERS_DBT_VERSION = "1.12.7"
USERS_DBT = (f"dbt-core=={USERS_DBT_VERSION}", "dbt-postgres==1.10.0")
# Too old for dex. The action must do without replacing it.
USERS_SQLGLOT = "sqlglot<30"
PARSER = "dbt_core_experimental_parser"
PARSER_VERSION = "2.0.11"
PROJECT_FOR_USERS_DBT = {
    "dbt_project.yml": "{name: shop, profile: shop}",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}",
    "models/orders.sql": f"""
        {{% if dbt_version != '{USERS_DBT_VERSION}' %}}
          {{{{ exceptions.raise_compiler_error('This is dbt ' ~ dbt_version) }}}}
        {{% endif %}}
        select i as id from generate_series(1, 100) as t(i)
    """,
}


class Environment:
    """A new virtual environment. Its commands run in `folder`, as in a shell that has activated it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        # Without any other dex, which the action would prefer to installing its own.
        others = [one for one in os.get_exec_path() if not Path(one, "dex").exists()]
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        self.variables["PATH"] = os.pathsep.join([str(folder / "env/bin"), *others])
        self.variables.pop("PYTHONPATH", None)

    def run(self, *command: str | Path, within: str = ".", **variables: str) -> str:
        result = subprocess.run(
            command, cwd=self.folder / within, env=self.variables | variables, stdout=subprocess.PIPE, text=True
        )
        assert result.returncode == 0, f"{command} failed:\n{result.stdout}"
        return result.stdout

    def versions(self) -> dict[str, str]:
        return {one["name"]: one["version"] for one in json.loads(self.run("pip", "list", "--format=json"))}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        empty = Environment(Path(name, "empty"))
        try_plain_installs(empty)
        try_dbt_deps(empty)
        compare_wheels(empty)

        users = Environment(Path(name, "users"))
        users.run("pip", "install", "--quiet", stand_in_parser(users.folder), *USERS_DBT, USERS_SQLGLOT)
        try_action(users)
        try_readme_line(users)


def try_plain_installs(empty: Environment) -> None:
    sources = {"wheel": str(wheel_of(REPOSITORY, empty)), "git": f"git+{REPOSITORY.as_uri()}"}
    for demo, source in sources.items():
        empty.run("pip", "install", "--quiet", source)
        run_demo(empty, demo)
        empty.run("pip", "uninstall", "--quiet", "--yes", "dex-dbt")
        print(f"pip install from {demo}: the demo names all its faults")


def try_dbt_deps(empty: Environment) -> None:
    commit = empty.run("git", "-C", REPOSITORY, "rev-parse", "HEAD").strip()
    packages = {"packages": [{"git": REPOSITORY.as_uri(), "revision": commit}]}
    (empty.folder / "git/packages.yml").write_text(json.dumps(packages))
    empty.run("dbt", "deps", within="git")
    assert "key_lost_uniqueness" in empty.run("dbt", "run-operation", "dex_check", within="git")
    print("dbt deps from git: dex_check reads the command's baseline")


def compare_wheels(environment: Environment) -> None:
    plain = files_in(wheel_of(REPOSITORY, environment))
    keep_dbt = files_in(wheel_of(REPOSITORY / "keep-dbt", environment))
    different = {Path(name).name for name in plain | keep_dbt if plain.get(name) != keep_dbt.get(name)}
    assert different == {"METADATA", "RECORD"}, different
    print("keep-dbt: the same files as the plain wheel")


def try_action(users: Environment) -> None:
    project = users.folder / "shop"
    (project / "models").mkdir(parents=True)
    for path, text in PROJECT_FOR_USERS_DBT.items():
        (project / path).write_text(text)
    git = ("git", "-C", project, "-c", "user.name=dex", "-c", "user.email=dex@example.com")
    users.run(*git, "init", "--quiet", "--initial-branch=main")
    users.run(*git, "add", ".")
    users.run(*git, "commit", "--quiet", "--message=Begin")
    with (project / "models/orders.sql").open("a") as model:
        model.write("where i > 12")

    before = users.versions()
    summary = users.folder / "summary.md"
    users.run(
        "python3",
        REPOSITORY / "action/review.py",
        within="shop",
        DEX_ACTION_BASE="main",
        DEX_ACTION_EXTRAS="postgres",
        GITHUB_STEP_SUMMARY=str(summary),
        RUNNER_TEMP=str(users.folder),
    )
    assert "100 → 88" in summary.read_text(encoding="utf-8"), summary.read_text(encoding="utf-8")
    assert users.versions() == before
    print(f"the action: reviews on the job's dbt {USERS_DBT_VERSION}, and changes none of its packages")


def try_readme_line(users: Environment) -> None:
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    [line] = re.findall(r"(?m)^pip install .*", readme)
    dbt_packages = {name: version for name, version in users.versions().items() if name.startswith("dbt")}

    users.run(*shlex.split(line.replace(URL_IN_THE_DOCS, REPOSITORY.as_uri()), comments=True))
    assert dbt_packages.items() <= users.versions().items()
    users.run("pip", "check")
    run_demo(users, "demo")

    # What dex tells a user who lacks an extra. pip resolves dex's requirements again.
    users.run("pip", "install", "--quiet", "dex-dbt[mcp]")
    assert "mcp" in users.versions()
    assert dbt_packages.items() <= users.versions().items()
    users.run("pip", "check")
    print(f"the README's line: keeps dbt {USERS_DBT_VERSION} and its adapter, and so does a later install")


def run_demo(environment: Environment, folder: str) -> None:
    report = json.loads(environment.run("dex", "demo", folder))["data"]
    assert len(report["findings"]) == len(report["planted"]), report


def wheel_of(source: Path, environment: Environment) -> Path:
    folder = Path(tempfile.mkdtemp(dir=environment.folder))
    environment.run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def files_in(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stand_in_parser(folder: Path) -> Path:
    """An empty wheel with the name of the parser that dbt 1.12 requires.

    A user has the real one. Its install downloads a binary, which fails behind a package mirror, and dbt runs without.
    """
    wheel = folder / f"{PARSER}-{PARSER_VERSION}-py3-none-any.whl"
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {PARSER}\nVersion: {PARSER_VERSION}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{PARSER}-{PARSER_VERSION}.dist-info/{name}", text)
    return wheel


if __name__ == "__main__":
    main()
