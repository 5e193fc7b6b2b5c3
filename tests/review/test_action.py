"""The GitHub Action's step, run as a runner would, against a local stand-in for GitHub's API."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import duckdb
import pytest
import yaml

from tests.review.test_base import PROJECT, commit, git, package, repository
from tests.support.projects import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text(encoding="utf-8"))
TOKEN = "a-token"
MARKER = "<!-- dex review: the%20shop -->"
BOT, PERSON = {"login": "github-actions[bot]", "type": "Bot"}, {"login": "ada", "type": "User"}
LONGEST_COMMENT = 65_536
ORDERS = "select i as id, i * 10 as amount from generate_series(0, 99) as t(i)"


class GitHub(BaseHTTPRequestHandler):
    """The issue comments of pull request 7 in acme/shop."""

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}
        if url.path == "/api/user":
            return (403, {}) if server.user is BOT else (200, server.user)
        if self.command != "GET" and server.refusal:
            return server.refusal, {}
        if len(body.get("body", "")) > LONGEST_COMMENT:
            return 422, {}
        if url.path == "/api/repos/acme/shop/issues/7/comments" and self.command == "GET":
            query = {name: int(value) for name, [value] in parse_qs(url.query).items()}
            size = min(query.get("per_page", 30), 100)
            return 200, server.comments[(query.get("page", 1) - 1) * size :][:size]
        if url.path == "/api/repos/acme/shop/issues/7/comments" and self.command == "POST":
            return 201, add_comment(server, body["body"], server.user)
        for one in server.comments:
            if url.path == f"/api/repos/acme/shop/issues/comments/{one['id']}" and self.command == "PATCH":
                one.update(body)
                return 200, one
            if url.path == f"/api/repos/acme/shop/issues/comments/{one['id']}" and self.command == "DELETE":
                server.comments.remove(one)
                return 204, None
        return 404, {}

    def respond(self):
        status, document = self.answer()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(b"" if document is None else json.dumps(document).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        pass


def add_comment(server, body, user):
    server.comments.append({"id": max([0, *(one["id"] for one in server.comments)]) + 1, "body": body, "user": user})
    return server.comments[-1]


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments, server.user, server.refusal = [], BOT, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_action(github, tmp_path):
    def run(workspace, event=None, **inputs):
        """The finished step, with the job's `summary` and the step's `outputs`."""
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        values = {name: one["default"] for name, one in ACTION["inputs"].items()}
        values |= {"token": TOKEN, "project-dir": "the shop"} | inputs
        [step] = ACTION["runs"]["steps"]
        files = {name: tmp_path / name for name in ("GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        for path in files.values():
            path.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(json.dumps(event or {"pull_request": {"number": 7}}))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment |= {name: str(path) for name, path in files.items()}
        environment |= {name: values[re.search(r"inputs\.([\w-]+)", text)[1]] for name, text in step["env"].items()}
        environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": str(REPOSITORY),
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}/api",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_BASE_REF": "" if event else "main",
            "RUNNER_TEMP": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        result = subprocess.run(
            ["bash", "-c", step["run"]], cwd=workspace, env=environment, capture_output=True, text=True
        )
        assert "Traceback" not in result.stderr, result.stderr
        result.summary = files["GITHUB_STEP_SUMMARY"].read_text()
        result.outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return result

    return run


@pytest.fixture
def checkout(tmp_path):
    """What actions/checkout leaves for a pull request that filters a model: one merge commit, and no branch."""
    files = package("lib", "select 1 as id", "lib") | {
        "the shop/dbt_project.yml": PROJECT,
        "the shop/packages.yml": "packages: [{local: ../lib}]",
        "the shop/profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
        "the shop/models/orders.sql": ORDERS,
        "the shop/models/sales.sql": "{{ env_var('DEX_ACTION_TOKEN', '') }} select id, amount from {{ ref('orders') }}",
    }
    origin = repository(tmp_path / "origin", files)
    git(origin, "checkout", "-b", "work")
    commit(origin, {"the shop/models/orders.sql": f"{ORDERS} where i >= 12"})
    git(origin, "checkout", "main")
    commit(origin, {"the shop/models/later.sql": "select 1 as id"})
    git(origin, "checkout", "--detach")
    git(origin, "merge", "--no-ff", "work", "-m", "Merge")
    git(origin, "update-ref", "refs/pull/7/merge", "HEAD")
    folder = tmp_path / "workspace"
    git(tmp_path, "init", folder)
    git(folder, "remote", "add", "origin", origin.as_uri())
    git(folder, "fetch", "--depth=1", "origin", "+refs/pull/7/merge:refs/remotes/pull/7/merge")
    git(folder, "checkout", "refs/remotes/pull/7/merge")
    duckdb.connect(folder / "the shop" / "shop.duckdb").close()
    return folder


@pytest.mark.exhaustive
def test_a_shallow_checkout_is_reviewed_and_a_break_fails_the_job_in_the_same_comment(run_action, github, checkout):
    passed = run_action(checkout)
    [comment] = github.comments
    assert (passed.returncode, comment["body"]) == (0, f"{MARKER}\n{passed.summary}"), passed.summary
    assert "| sales | 🟠 data changes | 100 → 88" in passed.summary and "later" not in passed.summary
    assert Path(passed.outputs["report"]).read_text() == passed.summary

    commit(checkout, {"the shop/models/orders.sql": ORDERS.replace("amount", "total")})
    failed = run_action(checkout)
    assert (failed.returncode, failed.outputs["exit-code"], github.comments) == (3, "3", [comment])
    assert "| sales | 🔴 breaks |" in comment["body"] and "This check fails" in comment["body"]


@pytest.mark.exhaustive
def test_a_fork_is_warned_and_still_gated(run_action, github, checkout):
    github.refusal = 403
    commit(checkout, {"the shop/models/orders.sql": ORDERS.replace("amount", "total")})
    result = run_action(checkout)
    assert (result.returncode, github.comments) == (3, []), result.summary
    assert "::warning" in result.stdout and "breaks" in result.summary
    assert run_action(checkout, fail_on="none").returncode == 0


@pytest.mark.exhaustive
def test_a_review_that_may_not_scan_fails_after_commenting(run_action, github, checkout, postgres_port):
    target = {"type": "postgres", "host": "127.0.0.1", "port": postgres_port, "user": "dex", "password": ""}
    profile = {"target": "ci", "outputs": {"ci": target | {"dbname": "postgres", "schema": "ci"}}}
    (checkout / "the shop/profiles.yml").write_text(yaml.safe_dump({"shop": profile}))
    result = run_action(checkout)
    assert result.returncode == 4, result.summary
    assert github.comments[0]["body"].startswith(f"{MARKER}\n### Incomplete: ")


def test_an_error_of_dex_is_commented_and_fails_and_no_input_reaches_a_shell(run_action, github, checkout):
    (checkout / "the shop/packages.yml").unlink()
    result = run_action(checkout, base="$(touch ran)", arguments="--target '$(touch ran)'")
    assert (result.returncode, list(checkout.rglob("ran"))) == (1, [])
    assert "is no branch, tag or commit" in github.comments[0]["body"]
    assert "${{" not in ACTION["runs"]["steps"][0]["run"]
    assert run_action(checkout, arguments="--no-such-flag").returncode == 2
    assert "exit code 2 and no report" in github.comments[0]["body"]


@pytest.mark.parametrize(("user", "other"), [(BOT, PERSON), (PERSON, BOT)])
def test_only_its_own_comment_is_rewritten_on_whatever_page(run_action, github, tmp_path, user, other):
    github.user = user
    add_comment(github, f"> {MARKER}\nA quotation", user)
    add_comment(github, f"{MARKER}\nPasted", other)
    add_comment(github, "<!-- dex review: another -->\nAnother project", user)
    for _ in range(200):
        add_comment(github, "Talk", other)
    untouched = json.loads(json.dumps(github.comments))
    mine = add_comment(github, f"{MARKER}\nOld", user)
    add_comment(github, f"{MARKER}\nA duplicate", user)
    assert run_action(tmp_path, project_dir="./the shop/").returncode == 1
    assert github.comments == [*untouched, mine]
    assert mine["body"].startswith(f"{MARKER}\n### dex review could not run\n\nThere is no dbt_project.yml")


@pytest.mark.parametrize(
    ("inputs", "words"), [({"fail_on": "severe"}, "`fail-on` must be"), ({"arguments": "'a"}, "No closing quotation")]
)
def test_a_bad_input_is_named(run_action, checkout, inputs, words):
    result = run_action(checkout, **inputs)
    assert (result.returncode, words in result.summary) == (1, True)


def test_the_summary_stands_in_where_there_is_no_comment(run_action, github, tmp_path):
    results = [run_action(tmp_path, comment="false"), run_action(tmp_path, event={"ref": "refs/heads/work"})]
    for github.refusal in (403, 502):
        results.append(run_action(tmp_path))
    assert ["::warning" in one.stdout for one in results] == [False, False, True, True]
    assert "pull-requests: write" in results[2].stdout
    assert all(one.returncode == 1 and "could not run" in one.summary for one in results) and not github.comments


def test_the_documented_workflow_and_inputs_are_the_action_s():
    page = (REPOSITORY / "docs/pull-requests.md").read_text(encoding="utf-8")
    workflow = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", page)[1])
    assert set(workflow["jobs"]["review"]["steps"][-1]["with"]) <= set(ACTION["inputs"])
    assert re.findall(r"(?m)^\| `([a-z-]+)` \|", page) == list(ACTION["inputs"])
