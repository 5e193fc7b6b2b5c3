"""Slack messages and JUnit reports, from real results."""

import copy
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dex import DexError, Envelope, junit_xml, slack_message
from tests.alerts.test_since import MEND
from tests.review.test_base import commit, git
from tests.support.projects import REPOSITORY

AWKWARD = "<!channel> <@U0123456789> *a* `b` https://example.com :smile: & ]]> \x00\x1b\ud800\uffff 🌱"


def changed(envelope, **data):
    result = copy.deepcopy(envelope)
    result.data |= data
    return result


def parts(message):
    """Every element of the message below its header."""
    return [one for block in message["blocks"][1:] for section in block["elements"] for one in section["elements"]]


def words(message):
    return "".join(one.get("text", "") for one in parts(message))


def results(xml):
    """{a case's name: its result}"""
    root = ElementTree.fromstring(xml.encode())
    cases = {
        case.get("name"): next((one.tag for one in case if one.tag != "system-out"), "passed")
        for case in root.iter("testcase")
    }
    for total, result in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(root[0].get(total)) == list(cases.values()).count(result)
    return cases


def test_owners_come_from_meta_groups_and_exposures(checked):
    key, column = checked.findings
    assert [(one["name"], one["owns"]) for one in key["owners"]] == [
        ("<!channel> *web*", ["visits"]),
        ("Data", ["visits"]),
        ("Finance", ["weekly_trading_report"]),
    ]
    assert [(one["name"], one["email"]) for one in column["owners"][:2]] == [
        ("Web", None),
        ("Growth", "growth@example.com"),
    ]


def test_only_a_slack_id_is_a_mention_and_only_of_news(checked):
    key = checked.findings[0] | {"detail": AWKWARD, "explanation": {"summary": "All in the app."}}
    message = slack_message(changed(checked, findings=[key]))
    assert message["text"] == message["blocks"][0]["text"]["text"] == "1 finding (1 high)"
    assert {block["type"] for block in message["blocks"][1:]} == {"rich_text"}
    assert [one for one in parts(message) if one["type"] != "text"] == [
        {"type": "usergroup", "usergroup_id": "S0123456789"}
    ]
    assert "Owners: <!channel> *web*, Data, Finance" in words(message)
    assert "Why: All in the app." in words(message)

    ongoing = slack_message(changed(checked, findings=[key | {"change": "ongoing"}]))
    assert {one["type"] for one in parts(ongoing)} == {"text"}


@pytest.mark.parametrize("detail", ["Short.", AWKWARD * 500, "🌱" * 5000], ids=["short", "long", "wide"])
def test_a_message_keeps_to_slack_s_limits_and_counts_the_rest(checked, detail):
    findings = [checked.findings[1] | {"detail": detail, "change": "new"}] * 300
    suppressed = {f"table_{n}": f"{n} {detail}" for n in range(300)}
    gaps = {"suppressed": suppressed, "unfinished": ["table_0"], "complete": False}
    envelope = changed(checked, findings=findings, resolved=findings, not_rechecked=findings, **gaps)
    envelope.warnings = [detail] * 300
    message = slack_message(envelope)

    assert message["text"].startswith("Incomplete: 300 findings")
    assert len(message["text"]) <= 150 and len(message["blocks"]) <= 50
    assert len(json.dumps(message["blocks"])) <= 12_000
    assert all(0 < len(one["text"]) <= 3000 for one in parts(message))
    shown = words(message).count(findings[0]["id"])
    assert shown > 0 and f"And {300 - shown} more that did not fit" in words(message)


def test_an_error_and_a_question_are_never_good_news():
    failed = Envelope.of_error(DexError("connection", AWKWARD))
    waiting = Envelope("needs_confirmation", {"offer": {"hint": "Add --confirm."}})
    assert slack_message(failed)["text"] == "dex failed" and "<!channel>" in words(slack_message(failed))
    assert slack_message(waiting)["text"].startswith("Incomplete") and "Add --confirm." in words(slack_message(waiting))
    assert [list(results(junit_xml(one)).values()) for one in (failed, waiting)] == [["error"], ["error"]]


def test_junit_holds_any_character(checked):
    key = checked.findings[0] | {"detail": AWKWARD, "column": AWKWARD, "explanation": {"summary": "In the app."}}
    failure = ElementTree.fromstring(junit_xml(changed(checked, findings=[key])).encode()).find(".//failure")
    assert failure.get("message").endswith("& ]]> \\x00\\x1b\\ud800\\uffff 🌱")
    assert "Why: In the app." in failure.text


@pytest.mark.parametrize(
    ("severity", "is_complete", "allowed", "expected"),
    [
        ("low", True, False, ["failure", "skipped"]),
        ("high", True, False, ["passed", "passed", "skipped"]),
        ("high", False, False, ["passed", "error"]),
        ("high", False, True, ["passed", "skipped"]),
    ],
)
def test_junit_fails_when_the_gate_does(checked, severity, is_complete, allowed, expected):
    envelope = changed(
        checked,
        findings=checked.findings[1:],
        fail_on={"severity": severity, "met": severity == "low", "allow_incomplete": allowed},
        suppressed={"volume": "No scan."},
        unfinished=[] if is_complete else ["volume"],
        complete=is_complete,
    )
    assert list(results(junit_xml(envelope)).values()) == expected
    assert bool({"failure", "error"} & set(expected)) == bool(envelope.exit_code)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("command", "headline", "result"),
    [
        ("diff raw.orders stg_orders", "The relations differ", "failure"),
        ("diff orders orders", "No difference", "passed"),
        ("transform build -s stg_products", "The build passed", "passed"),
        ("transform build -s broken", "The build failed", "error"),
        ("transform lint", r"\d+ findings? \(", "failure"),
        ("transform test --mutate orders --max-mutants 3", r"\d of 3 mutants survived", "failure"),
        ("review --base main", "Review: breaks", "failure"),
        ("config get", "Done", "passed"),
    ],
)
def test_each_kind_of_command_has_both_formats(troubled, command, headline, result):
    git(troubled.root, "init", "-b", "main")
    commit(troubled.root, {})
    troubled.write("models/broken.sql", "select missing from {{ ref('orders') }}")
    printed = troubled.cli(*command.split(), "--format", "junit", "--save", "result.json").stdout
    assert result in results(printed).values(), printed
    saved = Envelope(**json.loads((troubled.root / "result.json").read_text()))
    assert re.match(headline, slack_message(saved)["text"])


@pytest.fixture
def webhook():
    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.exhaustive
@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("curl")), reason="the recipe needs bash and curl")
def test_the_nightly_recipe_speaks_only_when_something_changed(troubled, webhook):
    script = re.search(r"(?s)```bash\n(.*?)```", (REPOSITORY / "docs/alerts.md").read_text(encoding="utf-8"))[1]
    environment = os.environ | {
        "SLACK_WEBHOOK": f"http://127.0.0.1:{webhook.server_port}",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
    }

    def night():
        webhook.posts.clear()
        return subprocess.run(["bash", "-ec", script], cwd=troubled.root, env=environment).returncode, webhook.posts

    assert night() == (0, ["2 findings (1 high, 1 low): 2 new"])
    assert night() == (0, [])
    troubled.write(".dex/config.yml", "{")
    assert night() == (1, ["dex failed"])
    troubled.write(".dex/config.yml", "")
    troubled.sql(MEND)
    assert night() == (0, ["1 finding (1 low): 1 ongoing, 1 resolved"])
