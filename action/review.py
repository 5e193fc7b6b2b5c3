"""The GitHub Action: runs `dex review` once, publishes its report, and exits as it did.

It runs before dex is installed, so it has only the standard library. action.yml passes each input as DEX_ACTION_<NAME>.
"""

import http.client
import importlib.metadata
import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import urllib.error
import urllib.parse
from pathlib import Path
from typing import Any

from comments import PullRequest

CHECKOUT = Path(__file__).resolve().parents[1]
# Builds dex with no bounds on dbt-core.
KEEP_DBT = CHECKOUT / "keep-dbt"
INPUT_PREFIX = "DEX_ACTION_"
PACKAGE_FILES = ("packages.yml", "dependencies.yml")
OLDEST_PYTHON = (3, 11)
OLDEST_DBT = (1, 10)
DBT_V2 = (2, 0)
# GitHub answers 404 where a token may not even see a thing.
NOT_ALLOWED = (403, 404)
EXIT_ERROR = 1
WHY_IT_FAILS = {
    3: "This check fails: the branch brings a finding at or above `fail-on`.",
    4: "This check fails: the review is incomplete.",
}


class CannotReview(Exception):
    """Its message goes into the comment, so it never quotes a program's output."""


def main() -> int:
    scratch = Path(tempfile.mkdtemp(prefix="dex-", dir=os.environ.get("RUNNER_TEMP")))
    try:
        exit_code, report = review(scratch)
    except CannotReview as error:
        exit_code, report = EXIT_ERROR, f"### dex review could not run\n\n{error}\n"
    if exit_code in WHY_IT_FAILS:
        report += f"\n**{WHY_IT_FAILS[exit_code]}**\n"
    (scratch / "review.md").write_text(report, encoding="utf-8")
    append_to("GITHUB_STEP_SUMMARY", report)
    append_to("GITHUB_OUTPUT", f"exit-code={exit_code}\nreport={scratch / 'review.md'}\n")
    if given("comment").lower() != "false":
        comment(report)
    annotate("error" if exit_code else "notice", report if exit_code == EXIT_ERROR else report.partition("\n")[0])
    return exit_code


def review(scratch: Path) -> tuple[int, str]:
    """dex's exit code, and its report."""
    folder = Path(given("project_dir") or ".").resolve()
    if not (folder / "dbt_project.yml").is_file():
        raise CannotReview("There is no dbt_project.yml in `project-dir`. Run actions/checkout, and name the folder.")
    base = given("base") or os.environ.get("GITHUB_BASE_REF") or event().get("repository", {}).get("default_branch")
    arguments = review_arguments(base)
    dex = shutil.which("dex") or install_dex(scratch / "venv")
    fetch_history(folder, base)
    install_packages(folder, dex)
    result = run([dex, "review", *arguments], folder, stdout=subprocess.PIPE)
    report = result.stdout.decode(errors="replace")
    # A usage error prints no Markdown, and nor does a crash.
    if not report.startswith("#"):
        stopped = f"It stopped with exit code {result.returncode} and no report. The job's log has the reason."
        return max(result.returncode, EXIT_ERROR), f"### dex review could not run\n\n{stopped}\n"
    return result.returncode, report


def review_arguments(base: str | None) -> list[str]:
    try:
        arguments = shlex.split(given("arguments"))
    except ValueError as error:
        raise CannotReview(f"`arguments` cannot be split into words: {error}.") from None
    fail_on = given("fail_on") or "high"
    if fail_on not in ("low", "medium", "high", "none"):
        raise CannotReview("`fail-on` must be low, medium, high or none.")
    if fail_on != "none":
        arguments.append(f"--fail-on={fail_on}")
    if base:
        arguments.append(f"--base={base}")
    return [*arguments, "--format=markdown"]


def install_dex(environment: Path) -> str:
    """Installs the action's own checkout, so that the version of dex is the one that the workflow names."""
    if sys.version_info < OLDEST_PYTHON:
        raise CannotReview("dex needs Python 3.11 or later. Run actions/setup-python first.")
    extras = given("extras").replace(",", " ").split()
    if not all(re.fullmatch(r"[\w-]+", extra) for extra in extras):
        raise CannotReview("`extras` must be names with commas between them, such as `postgres,semantic`.")
    set_up([sys.executable, "-m", "venv", str(environment)], environment.parent)
    source = CHECKOUT
    if job_has_usable_dbt():
        share_job_packages(environment)
        source = KEEP_DBT
    requirement = f"{source}[{','.join(extras)}]" if extras else str(source)
    set_up([str(environment / "bin" / "python"), "-m", "pip", "install", "--quiet", requirement], environment.parent)
    return str(environment / "bin" / "dex")


def set_up(command: list[str], folder: Path) -> None:
    if run(command, folder).returncode:
        raise CannotReview("dex could not be installed. The job's log has the reason.")


def job_has_usable_dbt() -> bool:
    """Whether an earlier step installed, for this Python, a dbt that dex can drive."""
    try:
        version = importlib.metadata.version("dbt-core")
    except importlib.metadata.PackageNotFoundError:
        return False
    major, minor = re.findall(r"\d+", version)[:2]
    return OLDEST_DBT <= (int(major), int(minor)) < DBT_V2


def share_job_packages(environment: Path) -> None:
    """Lets the environment import the job's packages. pip counts them as installed, and never changes them."""
    site_folders = {site.getusersitepackages(), *site.getsitepackages()}
    lines = [f"import site; site.addsitedir({folder!a})\n" for folder in sys.path if folder in site_folders]
    own_packages = sysconfig.get_path("purelib", scheme="venv", vars={"base": str(environment)})
    Path(own_packages, "job-packages.pth").write_text("".join(lines), encoding="ascii")


def fetch_history(folder: Path, base: str | None) -> None:
    """actions/checkout gives one commit. Where a fetch fails, dex goes on to say what it lacks."""

    def git(*arguments: str) -> str | None:
        result = run(["git", *arguments], folder, stdout=subprocess.PIPE)
        return None if result.returncode else result.stdout.decode().strip()

    if not shutil.which("git"):
        return
    fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    # Asking for one commit spares the other branches, but the remote lacks a commit that an earlier step made.
    for wanted in ([git("rev-parse", "HEAD") or "HEAD"], []):
        if git("rev-parse", "--is-shallow-repository") == "true":
            git(*fetch, "--unshallow", "origin", *wanted)
    if not base or base.startswith("-"):
        return
    if any(git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}") for ref in (base, f"origin/{base}")):
        return
    # The remote takes the name as a branch, a tag or a commit, and dex looks for each under origin/.
    name = base.removeprefix("origin/")
    git(*fetch, "origin", f"+{name}:refs/remotes/origin/{name}")


def install_packages(folder: Path, dex: str) -> None:
    """Runs `dbt deps`, unless the project lists no packages or an earlier step installed them."""
    if not any((folder / name).is_file() for name in PACKAGE_FILES) or any(folder.glob("dbt_packages/*")):
        return
    dbt = shutil.which("dbt", path=Path(dex).resolve().parent) or shutil.which("dbt")
    if not dbt or run([dbt, "deps"], folder).returncode:
        raise CannotReview("`dbt deps` failed. The job's log has the reason.")


def comment(report: str) -> None:
    """A comment that cannot be written is a warning: the gate does not depend on it."""
    if not (number := event().get("pull_request", {}).get("number")):
        return
    pull_request = PullRequest(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], number, given("token"))
    folder = urllib.parse.quote(os.path.relpath(given("project_dir") or "."))
    try:
        pull_request.keep_comment(f"<!-- dex review: {folder} -->", report)
    except (OSError, ValueError, http.client.HTTPException) as error:
        advice = ""
        if isinstance(error, urllib.error.HTTPError) and error.code in NOT_ALLOWED:
            advice = " The token needs `pull-requests: write`, which a fork's never has."
        annotate("warning", f"The comment was not written ({error}).{advice} The report is in the job's summary.")


def given(name: str) -> str:
    return os.environ.get(INPUT_PREFIX + name.upper(), "").strip()


def event() -> dict[str, Any]:
    path = os.environ.get("GITHUB_EVENT_PATH")
    return dict(json.loads(Path(path).read_bytes())) if path else {}


def run(command: list[str], folder: Path, stdout: int | None = None) -> "subprocess.CompletedProcess[bytes]":
    # A project's Jinja can read the environment, so the token stays out of it.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(INPUT_PREFIX)}
    return subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, check=False)


def append_to(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)


def annotate(level: str, message: str) -> None:
    """One workflow command. Its escapes keep the message on one line, where it cannot start another."""
    text = message.removeprefix("### ").strip().replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=dex review::{text}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
