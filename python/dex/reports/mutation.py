"""The text report of a mutation."""

from rich.padding import Padding
from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import stored_report
from dex.reports.terminal import Lines, counted, listed, printable, section, table

ON_DEV_DATA = {"distinguishable": "changes rows today", "equivalent": "changes no row today", "not_checked": ""}


def mutation_report(data: Json) -> Lines:
    by_status = {status: [one for one in data["mutants"] if one["status"] == status] for status in data["counts"]}
    for mutant in by_status["survived"]:
        yield from survivor(mutant)
    caught = [f"{one['defect']} ({listed(one['caught_downstream_by'], 1)})" for one in by_status["caught_downstream"]]
    yield from section("Caught only downstream", caught)
    unrun = [f"{one['defect']} {one['reason']}" for one in by_status["rejected"] + by_status["not_run"]]
    yield from section("Did not run, and are outside the score", unrun)
    yield from section("Tests left out", [f"{one['name']}: {one['reason']}" for one in data["baseline"]["excluded"]])
    unchecked = [one["equivalence"]["reason"] for one in by_status["survived"]]
    yield from section("Survivors not compared with the model", list(filter(None, dict.fromkeys(unchecked))))
    yield from section("Downstream tests not run", list(filter(None, [data["downstream"]["reason"]])))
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
    if "report_path" in data:
        yield Text(f"Wrote {data['report_path']}.")
    if "proposal" in data:
        yield from proposal_report(data)
    elif by_status["survived"]:
        yield Text("Add --propose for a plan with tests that kill the survivors.")


def survivor(mutant: Json) -> Lines:
    yield Text.assemble(("SURVIVED  ", "bold red"), (printable(mutant["defect"]), "bold"))
    place = f"{mutant['path']}:{mutant['line']}" + (f", in {mutant['macro']}" if mutant["macro"] else "")
    notes = [
        ON_DEV_DATA[mutant["equivalence"]["status"]],
        mutant["warned_by"] and f"{listed(mutant['warned_by'])} only warns",
    ]
    for line in (
        Text.assemble((place, "cyan"), "  ", printable(mutant["source_line"])),
        Text.assemble(printable(f"Add {mutant['suggested_test']}."), (f"  {'; '.join(filter(None, notes))}", "dim")),
    ):
        yield Padding(line, (0, 0, 0, 10), expand=False)


def proposal_report(data: Json) -> Lines:
    proposal = data["proposal"]
    if proposal["tests"]:
        yield table(
            ["Proposed test", "Kind", ">Kills"],
            [(one["name"], one["kind"], len(one["kills"])) for one in proposal["tests"]],
        )
        yield Text(
            f"They kill {proposal['killed']} of {counted(proposal['survivors'], 'survivor')}. {proposal['note']}"
        )
    defects = {one["id"]: one["defect"] for one in data["mutants"]}
    yield from section("No test was found for", [f"{defects[id]} {why}" for id, why in proposal["remaining"].items()])
    yield from stored_report(data)
