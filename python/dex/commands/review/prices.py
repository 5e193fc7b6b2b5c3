"""The most that a review would cost: as if no model proved equal."""

from collections.abc import Iterator

from dex.commands.review.building import Inputs
from dex.commands.review.sides import Side
from dex.cost.estimates import Line
from dex.operations.difference import COMPARISON_PASSES
from dex.project.build_price import Pricer

# On each side, a model's SELECT runs to fill its table, to count its joins and to attribute a change.
SELECTS_A_SIDE = 3
# Its table is read by its tests, besides the comparison.
TEST_PASSES = 2


def review_lines(before: Side, after: Side, reached: set[str], inputs: Inputs) -> Iterator[Line]:
    for side in (before, after):
        side.enter()
        pricer = Pricer(side.session)
        models = sorted(id for id in reached if id in side.nodes and id.startswith("model."))
        for id in models:
            node = side.nodes[id]
            amount = SELECTS_A_SIDE * pricer.select(node) + (COMPARISON_PASSES + TEST_PASSES) * pricer.read(node)
            yield Line(side.label(id), amount, upper_bound=True)
        for id in sorted(side.ancestors(set(models)) - reached) if side is after else []:
            if id in side.manifest.sources:
                yield Line(side.label(id), pricer.read(side.nodes[id]), upper_bound=True)
            elif id.startswith("model.") and not (inputs.use_built and side.stored_relation(id)):
                yield Line(side.label(id), pricer.select(side.nodes[id]), upper_bound=True)
