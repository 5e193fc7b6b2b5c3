"""What the HTML and the Markdown report share: which parts an envelope has, and its headline."""

from dataclasses import dataclass
from functools import cached_property

from dex.envelope import Envelope, Finding, Json, report_of
from dex.reports import answers
from dex.reports.findings import tally
from dex.reports.map_parts import map_headline, map_lead
from dex.reports.mutation_parts import mutation_headline, mutation_lead, mutation_notes
from dex.reports.plan_parts import moves_numbers, plan_headline, plan_lead
from dex.reports.review_parts import VERDICTS, base_in_words
from dex.reports.terminal import Report, incomplete_line, notes_of, plain_text

VERDICT_TONES = {
    "breaks": "high",
    "unknown": "medium",
    "data_changes": "medium",
    "additive": "low",
    "unchanged": "good",
}


@dataclass(frozen=True)
class Page:
    envelope: Envelope
    command: str
    report: Report

    @property
    def data(self) -> Json:
        return self.envelope.data

    @property
    def judged(self) -> Json:
        """The part of `data` that has the findings."""
        return report_of(self.envelope)

    @cached_property
    def findings(self) -> list[Finding]:
        """The one finding of `maintain explain` holds its explanation, as those of `check --explain` do."""
        if self.is_explanation and self.data["finding"]:
            return [self.data["finding"] | {"explanation": self.data}]
        return self.envelope.findings

    @property
    def resolved(self) -> list[Finding]:
        return list(self.data.get("resolved") or [])

    @property
    def baseline(self) -> str | None:
        taken = self.data.get("baseline", {}).get("snapshot_created_at")
        return taken and f"{taken[: len('YYYY-MM-DDTHH:MM')].replace('T', ' ')} UTC"

    @property
    def is_review(self) -> bool:
        return "verdict" in self.data and "base_ref" in self.data

    @property
    def is_explanation(self) -> bool:
        return "finding" in self.data and "segments" in self.data

    @property
    def is_map(self) -> bool:
        return "edges" in self.data and "objects" in self.data

    @property
    def is_mutation(self) -> bool:
        return "mutants" in self.data

    @property
    def is_plan(self) -> bool:
        return self.data.get("intent") is not None and bool(self.envelope.diffs)

    @property
    def apply_command(self) -> str | None:
        """For a plan that was stored, and that this command did not write."""
        is_pending = self.is_plan and self.data.get("plan_id") and "written" not in self.data
        return f"dex transform apply {self.data['plan_id']}" if is_pending else None

    @property
    def headline(self) -> str:
        if self.envelope.status == "error":
            return self._failure
        if self.envelope.status == "needs_confirmation":
            return "Incomplete: it needs confirmation"
        if self.is_review or self.is_explanation:
            return ("" if self.envelope.complete else "Incomplete: ") + str(self.data["summary"])
        if self.envelope.complete:
            return self._outcome
        return f"Incomplete: {self._outcome}" + ("" if self.findings else " so far")

    @property
    def tone(self) -> str:
        """The colour of the headline. Only a complete run is `good`."""
        if self.envelope.status == "error":
            return "high"
        tones = {one["severity"] for one in self.findings} | {"good" if self.envelope.complete else "medium"}
        if self.is_review:
            tones.add(VERDICT_TONES[self.data["verdict"]])
        elif self.is_mutation:
            tones.add("medium" if self.data["counts"]["survived"] else "good" if self.data["score"] else "low")
        elif "findings" not in self.judged and not self.is_explanation:
            tones.add("medium" if moves_numbers(self.data.get("row_attribution", [])) else "low")
        return min(tones, key=["high", "medium", "low", "good"].index)

    @property
    def lead(self) -> list[str]:
        """The sentences under the headline."""
        if self.is_map:
            return map_lead(self.data)
        if self.is_mutation:
            return mutation_lead(self.data)
        sentences = plan_lead(self.data) if self.data.get("row_attribution") else []
        if len(self.findings) > 1 and (reach := answers.reach_in_words(self.findings)):
            sentences.append(f"Together, the findings reach {reach}.")
        if "resolved" in self.data:
            sentences.append(answers.changes_in_words(self.findings, self.resolved))
        return sentences

    @property
    def _failure(self) -> str:
        if self.data.get("outcome") != "failed":
            return f"dex {self.command} failed"
        return f"The build failed: {tally(self.findings)}" if self.findings else "The build failed"

    @property
    def _outcome(self) -> str:
        data = self.data
        if "same_rows" in data and "summary" in data:
            return str(data["summary"])
        if self.is_map:
            return map_headline(data)
        if self.is_mutation:
            return mutation_headline(data)
        if self.findings:
            # A convention that is not kept breaks nothing.
            is_lint = self.findings[0]["axis"] == "convention"
            return tally(self.findings) if is_lint else answers.harm_in_words(self.findings)
        if data.get("row_attribution"):
            return plan_headline(data["row_attribution"])
        if data.get("plan_id") and "intent" in data:
            return str(data["intent"] or f"Plan {data['plan_id']}")
        return "No findings" if "findings" in self.judged else f"dex {self.command}"

    @property
    def facts(self) -> list[str]:
        data, target = self.data, self.envelope.connection.get("target")
        coverage = self.judged.get("coverage")
        facts = [
            f"dex {self.command}",
            self.is_review and f"against {base_in_words(data)}",
            self.is_review and f"verdict: {VERDICTS[data['verdict']]}",
            target and f"target {target['name']} ({self.envelope.connection['connector']})",
            self.baseline and f"baseline of {self.baseline}",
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
        }
        sections |= mutation_notes(data) if self.is_mutation else {}
        sections |= notes_of(self.envelope)
        return {title: lines for title, lines in sections.items() if lines}

    @property
    def text(self) -> str:
        """The terminal's report, for a command that has no layout of its own here."""
        layouts = ["findings" in self.data, self.is_explanation, self.is_map, self.is_mutation, self.is_plan]
        return "" if any(layouts) else self.terminal_text

    @property
    def terminal_text(self) -> str:
        return plain_text(self.envelope, self.report)
