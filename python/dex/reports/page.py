"""What the HTML and the Markdown report share: which parts an envelope has, and its headline."""

from dataclasses import dataclass

from dex.envelope import Envelope, Finding, Json
from dex.reports.findings import tally
from dex.reports.review_parts import VERDICTS, base_in_words
from dex.reports.terminal import Report, counted, incomplete_line, notes_of, plain_text


@dataclass(frozen=True)
class Page:
    envelope: Envelope
    command: str
    report: Report

    @property
    def data(self) -> Json:
        return self.envelope.data

    @property
    def findings(self) -> list[Finding]:
        return self.envelope.findings

    @property
    def is_review(self) -> bool:
        return "verdict" in self.data and "base_ref" in self.data

    @property
    def headline(self) -> str:
        if self.envelope.status == "error":
            return self._failure
        if self.envelope.status == "needs_confirmation":
            return "Incomplete: it needs confirmation"
        if self.is_review:
            return ("" if self.envelope.complete else "Incomplete: ") + str(self.data["summary"])
        return self._outcome if self.envelope.complete else f"Incomplete: {self._outcome} so far"

    @property
    def _failure(self) -> str:
        if self.data.get("outcome") != "failed":
            return f"dex {self.command} failed"
        return f"The build failed: {tally(self.findings)}" if self.findings else "The build failed"

    @property
    def _outcome(self) -> str:
        data = self.data
        if "same_rows" in data:
            return str(data["summary"])
        if "mutants" in data:
            return f"{data['counts']['survived']:,} of {counted(data['counts']['generated'], 'mutant')} survived"
        if self.findings:
            return tally(self.findings)
        if data.get("plan_id") and "intent" in data:
            return str(data["intent"] or f"Plan {data['plan_id']}")
        return "No findings" if "findings" in (data.get("verification") or data) else f"dex {self.command}"

    @property
    def facts(self) -> list[str]:
        data, target = self.data, self.envelope.connection.get("target")
        taken = data.get("baseline", {}).get("snapshot_created_at")
        coverage = (data.get("verification") or data).get("coverage")
        facts = [
            f"dex {self.command}",
            self.is_review and f"against {base_in_words(data)}",
            self.is_review and f"verdict: {VERDICTS[data['verdict']]}",
            target and f"target {target['name']} ({self.envelope.connection['connector']})",
            taken and f"baseline of {taken[:16].replace('T', ' ')} UTC",
            data.get("axes_run") and f"checked: {', '.join(data['axes_run'])}",
            coverage and f"covered {coverage['summary']}",
            data.get("score") is not None and f"score {data['score']:.0%}",
            data.get("plan_id") and f"plan {data['plan_id']}",
        ]
        return [one for one in facts if one]

    @property
    def notes(self) -> dict[str, list[str]]:
        data, why = self.data, incomplete_line(self.envelope)
        sections = {
            "Errors": self.envelope.errors,
            "Why it is incomplete": [why.removeprefix("Incomplete: ")] if why else [],
            "Needs a scan": [data["offer"]["hint"]] if "offer" in data else [],
            "Decision": [f"{data['decision']}: {data['reason']}"] if "decision" in data else [],
            "Assumptions": [
                f"{one['model']}: {one.get('decision')}: {one.get('chosen')}" for one in data.get("decisions", [])
            ],
        } | notes_of(self.envelope)
        return {title: lines for title, lines in sections.items() if lines}

    @property
    def text(self) -> str:
        """The terminal's report, for a command that has no layout of its own here."""
        has_layout = (
            "findings" in self.data
            or "mutants" in self.data
            or (self.data.get("intent") is not None and self.envelope.diffs)
        )
        return "" if has_layout else plain_text(self.envelope, self.report)
