"""The text report of a mutation."""

from collections import defaultdict

from rich.padding import Padding
from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import stored_report
from dex.reports.terminal import Lines, counted, coverage_line, listed, printable, section, table


def mutation_report(data: Json) -> Lines:
    by_status = {status: [one for one in data["mutants"] if one["status"] == status] for status in data["counts"]}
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
    if "report_path" in data:
        yield Text(f"Wrote {data['report_path']}.")
    if "proposal" in data:
        yield from proposal_report(data)
    elif by_status["survived"]:
        yield Text("Add --propose for a plan with tests that kill the survivors.")


def survivors(mutants: list[Json]) -> Lines:
    """The survivors of one line."""
    first = mutants[0]
    place = f"{first['path']}:{first['line']}"
    yield Text.assemble(("SURVIVED  ", "bold red"), (place, "cyan"), "  ", printable(first["source_line"]))
    for one in mutants:
        notes = [
            one["macro"] and f"It is in {one['macro']}.",
            one["equivalence"]["status"] == "equivalent" and "It changes no row of the dev data.",
            one["warned_by"] and f"{listed(one['warned_by'])} only warns.",
        ]
        yield Padding(Text(printable(" ".join(filter(None, [one["defect"], *notes])))), (0, 0, 0, 2), expand=False)
        yield Padding(Text(printable(f"Add {one['suggested_test']}."), "dim"), (0, 0, 0, 4), expand=False)
    yield ""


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
