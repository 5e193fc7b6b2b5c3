"""The text report of a mutation."""

from collections import defaultdict

from rich.text import Text

from dex.envelope import Json
from dex.reports.layout import Paragraph
from dex.reports.mutation_parts import survivor_notes
from dex.reports.planning import stored_report
from dex.reports.terminal import Closing, Lines, counted, coverage_line, listed, section, table


def mutation_report(data: Json) -> Lines:
    by_status = {status: [one for one in data["mutants"] if one["status"] == status] for status in data["counts"]}
    yield summary(data)
    yield from coverage_line(data)
    yield table(
        ["Model", ">Mutants", ">Survived", ">Caught downstream", ">Killed", ">Score"],
        [
            (
                one["name"],
                *(one["counts"][key] for key in ("generated", "survived", "caught_downstream", "killed")),
                "" if one["score"] is None else f"{one['score']:.0%}",
            )
            for one in data["models"]
        ],
    )
    by_line = defaultdict(list)
    for one in by_status["survived"]:
        by_line[one["path"], one["line"]].append(one)
    for mutants in by_line.values():
        yield from survivors(mutants)
    caught = [f"{one['defect']} ({listed(one['caught_downstream_by'], 1)})" for one in by_status["caught_downstream"]]
    yield from section("Caught only downstream", caught)
    unrun = [f"{one['defect']} {one['reason']}" for one in by_status["rejected"] + by_status["not_run"]]
    yield from section("Did not run, and are outside the score", unrun)
    yield from section("Tests left out", [f"{one['name']}: {one['reason']}" for one in data["baseline"]["excluded"]])
    unchecked = [one["equivalence"]["reason"] for one in by_status["survived"]]
    yield from section("Survivors not compared with the model", list(filter(None, dict.fromkeys(unchecked))))
    yield from section("Downstream tests not run", list(filter(None, [data["downstream"]["reason"]])))
    if "report_path" in data:
        yield Text(f"Wrote {data['report_path']}.")
    if "proposal" in data:
        yield from proposal_report(data)
    elif by_status["survived"]:
        yield Closing("\nAdd --propose for a plan with tests that kill the survivors.")


def summary(data: Json) -> Text:
    survived, generated = data["counts"]["survived"], data["counts"]["generated"]
    meaning = ": no test noticed those planted defects." if survived else "."
    return Text.assemble((f"{survived:,} of {counted(generated, 'mutant')} survived", "bold"), meaning)


def survivors(mutants: list[Json]) -> Lines:
    """The survivors of one line."""
    first = mutants[0]
    place = f"{first['path']}:{first['line']}"
    yield Text.assemble(("\nSURVIVED  ", "bold red"), (place, "cyan"))
    yield Paragraph(Text(f"│ {first['source_line']}", "cyan"), indent=2, hang=2)
    for one in mutants:
        yield Paragraph(Text(" ".join([one["defect"], *survivor_notes(one)])), indent=2)
        yield Paragraph(Text(f"Add {one['suggested_test']}.", "dim"), indent=4)


def proposal_report(data: Json) -> Lines:
    proposal = data["proposal"]
    if proposal["tests"]:
        yield table(
            ["Proposed test", "Kind", ">Kills"],
            [(one["name"], one["kind"], len(one["kills"])) for one in proposal["tests"]],
        )
        yield Text(f"They kill {proposal['killed']} of {counted(proposal['survivors'], 'survivor')}.")
    defects = {one["id"]: f"{one['path']}:{one['line']}  {one['defect']}" for one in data["mutants"]}
    for reason in dict.fromkeys(proposal["remaining"].values()):
        left = [defects[id] for id, why in proposal["remaining"].items() if why == reason]
        yield from section(f"No test for these, because {reason}", left)
    yield from stored_report(data)
