"""A model's source with its survivors, and the tests that would kill them."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dex.envelope import Json
from dex.reports.terminal import counted, listed

CAUGHT = ("killed", "caught_downstream")
# Lines kept in sight on each side of a survivor, and the fewest that are worth folding.
CONTEXT_LINES, SHORTEST_FOLD = 3, 6


@dataclass(frozen=True)
class Survivor:
    """`test` kills it. `anchor` is that test's id on the page, where it is printed once: where it `is_first`."""

    mutant: Json
    notes: list[str]
    test: Json | None
    anchor: str | None
    is_first: bool


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    survivors: list[Survivor]
    caught: int


def mutation_headline(data: Json) -> str:
    counts = data["counts"]
    tried = counts["survived"] + sum(counts[status] for status in CAUGHT)
    if not tried:
        return "No planted fault was tried"
    if not counts["survived"]:
        return f"The tests caught {'the' if tried == 1 else 'all'} {counted(tried, 'planted fault')}"
    return f"The tests miss {counts['survived']:,} of {counted(tried, 'planted fault')}"


def mutation_lead(data: Json) -> list[str]:
    counts, proposal = data["counts"], data.get("proposal")
    unrun = counts["rejected"] + counts["not_run"]
    sentences = [
        counts["survived"] and "Each is a small edit to the SQL that every test still passes.",
        proposal
        and proposal["tests"]
        and f"{counted(len(proposal['tests']), 'proposed test')} would catch {proposal['killed']:,} of them.",
        unrun and f"{unrun:,} more did not run.",
    ]
    return [one for one in sentences if one]


def mutation_notes(data: Json) -> dict[str, list[str]]:
    def placed(status: str) -> list[tuple[str, Json]]:
        return [
            (f"{one['path']}:{one['line']}: {one['defect']}", one) for one in data["mutants"] if one["status"] == status
        ]

    return {
        "Caught only downstream": [
            f"{words} ({listed(one['caught_downstream_by'])})" for words, one in placed("caught_downstream")
        ],
        "Did not run": [f"{words} {one['reason']}" for words, one in placed("rejected") + placed("not_run")],
        "Tests left out": [f"{one['name']}: {one['reason']}" for one in data["baseline"]["excluded"]],
    }


def propose_command(model: Json) -> str:
    return f"dex transform test --mutate {shlex.quote(model['name'])} --propose"


def survivor_notes(mutant: Json) -> list[str]:
    notes = [
        mutant["macro"] and f"It is in {mutant['macro']}.",
        mutant["equivalence"]["status"] == "equivalent" and "It changes no row of the dev data.",
        mutant["warned_by"] and f"{listed(mutant['warned_by'])} only warns.",
    ]
    return [one for one in notes if one]


def survivors_of(data: Json, model: Json) -> list[Survivor]:
    """In the order of their lines."""
    proposal = data.get("proposal") or {"tests": [], "remaining": {}}
    killers = {id: (f"test-{number}", test) for number, test in enumerate(proposal["tests"], 1) for id in test["kills"]}
    mutants = [one for one in data["mutants"] if one["model"] == model["name"] and one["status"] == "survived"]
    survivors: list[Survivor] = []
    for mutant in sorted(mutants, key=lambda one: one["line"] or 0):
        anchor, test = killers.get(mutant["id"], (None, None))
        why_not = proposal["remaining"].get(mutant["id"])
        notes = [
            *survivor_notes(mutant),
            why_not and f"No test is proposed, because {why_not}.",
            not test and f"Add {mutant['suggested_test']}.",
        ]
        is_first = all(one.anchor != anchor for one in survivors)
        survivors.append(Survivor(mutant, [one for one in notes if one], test, anchor, is_first))
    return survivors


def passages(data: Json, model: Json) -> Iterator[tuple[bool, list[Line]]]:
    """The source in runs of lines, each after whether it is far enough from any survivor to be folded."""
    texts = model["source"].rstrip().split("\n")
    survivors = defaultdict(list)
    for one in survivors_of(data, model):
        survivors[min(one.mutant["line"] or 1, len(texts))].append(one)
    caught = [one["line"] for one in data["mutants"] if one["model"] == model["name"] and one["status"] in CAUGHT]
    lines = [
        Line(number, text.rstrip("\r"), survivors.get(number, []), caught.count(number))
        for number, text in enumerate(texts, 1)
    ]
    for is_far, run in groupby(lines, lambda line: all(abs(line.number - at) > CONTEXT_LINES for at in survivors)):
        passage = list(run)
        yield is_far and len(passage) >= SHORTEST_FOLD, passage


def where_to_paste(test: Json) -> str:
    if test["kind"] == "singular":
        return f"Save it as {test['path']}"
    file = f"a new file, {test['path']}" if test["is_new_file"] else test["path"]
    if test["kind"] == "unit":
        return f"Add it to `unit_tests` in {file}"
    owner = f"{test['model']}.{test['column']}" if test["column"] else test["model"]
    return f"Add it to the `data_tests` of {owner} in {file}"
