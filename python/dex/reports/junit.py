"""An envelope as JUnit XML. What was not checked is skipped or an error, and never a pass."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args
from xml.etree import ElementTree

from dex.envelope import Envelope, Finding, Json, Severity, report_of
from dex.reports import outcome
from dex.reports.review_parts import VERDICTS, rows_in_words
from dex.reports.terminal import Report, plain_text

Result = Literal["passed", "failure", "error", "skipped"]

SEVERITIES = get_args(Severity)
# XML 1.0 cannot hold these, even as references: https://www.w3.org/TR/xml/#charsets
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NODE_RESULTS: dict[str, Result] = {"success": "passed", "pass": "passed", "warn": "passed", "fail": "failure"}
MUTANT_RESULTS: dict[str, Result] = {"killed": "passed", "caught_downstream": "passed", "survived": "failure"}


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    result: Result
    message: str = ""
    body: str = ""


def junit_xml(envelope: Envelope, command: str = "", report: Report | None = None) -> str:
    """One suite, named after `command`, such as `maintain check`."""
    name = f"dex {command}".strip()
    cases = cases_of(envelope, name, report)
    counts = Counter(case.result for case in cases)
    totals = {"tests": len(cases), "failures": counts["failure"], "errors": counts["error"]}
    root = element(None, "testsuites", name=name, **totals)
    suite = element(root, "testsuite", name=name, **totals, skipped=counts["skipped"])
    for case in cases:
        node = element(suite, "testcase", classname=case.group, name=case.name)
        if case.result != "passed":
            element(node, case.result, message=case.message).text = as_xml_text(case.body or case.message)
        elif case.body or case.message:
            element(node, "system-out").text = as_xml_text(case.body or case.message)
    if envelope.warnings:
        element(suite, "system-err").text = as_xml_text("\n".join(envelope.warnings))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}'


def element(parent: ElementTree.Element | None, tag: str, **attributes: object) -> ElementTree.Element:
    made = ElementTree.Element(tag, {key: as_xml_text(str(value)) for key, value in attributes.items()})
    if parent is not None:
        parent.append(made)
    return made


def as_xml_text(text: str) -> str:
    return NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def cases_of(envelope: Envelope, name: str, report: Report | None) -> list[Case]:
    data = envelope.data
    gate = report_of(envelope).get("fail_on") or {}
    undone: Result = "skipped" if gate.get("allow_incomplete") else "error"
    cases = [
        *(finding_case(finding, gate.get("severity", "low")) for finding in envelope.findings),
        *(node_case(node) for node in data.get("nodes", []) if "outcome" in data),
        *(mutant_case(mutant, undone) for mutant in data.get("mutants", [])),
        *(model_cases(data) if "base_ref" in data else []),
        *unchecked_cases(envelope, undone),
    ]
    if envelope.status == "error" and data.get("outcome") != "failed":
        return [Case("dex", name, "error", envelope.errors[0], "\n".join(envelope.errors)), *cases]
    if outcome.relations_differ(data):
        pair = f"{data['a']} and {data['b']}"
        return [Case("diff", pair, "failure", data["summary"], text_of(envelope, report)), *cases]
    if envelope.complete and not any(case.result in ("failure", "error") for case in cases):
        return [Case("dex", name, "passed", body=text_of(envelope, report)), *cases]
    return cases


def text_of(envelope: Envelope, report: Report | None) -> str:
    return plain_text(envelope, report) if report else ""


def finding_case(finding: Finding, fail_on: Severity) -> Case:
    fails = SEVERITIES.index(finding["severity"]) >= SEVERITIES.index(fail_on)
    facts = {
        "Severity": finding["severity"] + ("" if fails else f", which is below --fail-on {fail_on}"),
        "Change": outcome.change_of(finding),
        **dict(outcome.facts_of(finding)),
        "Owners": outcome.owners_in_words(finding.get("owners", [])),
    }
    body = "\n".join([finding["detail"], *(f"{label}: {words}" for label, words in facts.items() if words)])
    return Case(finding["axis"], name_of(finding), "failure" if fails else "passed", finding["detail"], body)


def name_of(finding: Finding) -> str:
    return f"{outcome.place_of(finding)}: {finding['id']}"


def node_case(node: Json) -> Case:
    status = node["status"]
    result = NODE_RESULTS.get(status, "error" if "error" in status else "skipped")
    return Case("build", node["unique_id"], result, node["message"] or f"dbt's status is {status}.")


def mutant_case(mutant: Json, undone: Result) -> Case:
    result = MUTANT_RESULTS.get(mutant["status"], undone if mutant["status"] == "not_run" else "skipped")
    message = outcome.survivor_in_words(mutant) if result == "failure" else mutant.get("reason") or mutant["defect"]
    return Case("mutants", f"{mutant['path']}:{mutant['line']}: {mutant['id']}", result, message)


def model_cases(data: Json) -> Iterator[Case]:
    """A model that breaks has a finding, and one that is unknown is listed as not checked."""
    findings = [one for finding in data["findings"] for one in (finding, *finding["effects"])]
    in_doubt = {one["identifier"].rpartition(".")[2] for one in findings} | data["suppressed"].keys()
    for model in data["models"]:
        if model["verdict"] not in ("breaks", "unknown") and model["name"] not in in_doubt:
            words = f"Verdict: {VERDICTS[model['verdict']]}. Rows: {rows_in_words(model)}."
            yield Case("models", model["name"], "passed", words)


def unchecked_cases(envelope: Envelope, undone: Result) -> Iterator[Case]:
    data = report_of(envelope)
    unfinished = data.get("unfinished", [])
    for what, why in data.get("suppressed", {}).items():
        yield Case("not checked", what, undone if what in unfinished else "skipped", why)
    if not unfinished and (why := outcome.why_incomplete(envelope)):
        yield Case("not checked", "the run", undone, why)
    for finding in data.get("not_rechecked", []):
        yield Case(finding["axis"], name_of(finding), "skipped", f"Not checked again. Earlier: {finding['detail']}")
    for finding in data.get("accepted", []):
        yield Case(finding["axis"], name_of(finding), "skipped", f"Accepted: {finding['reason']}")
    for finding in data.get("resolved", []):
        yield Case(finding["axis"], name_of(finding), "passed", f"Resolved. Earlier: {finding['detail']}")
