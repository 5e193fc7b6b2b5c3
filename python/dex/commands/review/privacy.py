"""Personal-data flags on the tables of one side."""

from dex.commands.review.sides import Side, Table
from dex.project.graph import relation_key
from dex.project.privacy import Flags


def flag_tables(side: Side, ids: set[str], by_shape: bool) -> None:
    """Flags these nodes' relations by name and by lineage. `by_shape` also reads the raw tables above them."""
    built = {id for id in ids if id in side.nodes and side.relation(id)}
    if not built:
        return
    above = side.ancestors(built)
    side.enter()
    side.show_relations(above)
    # A model that is read as it was built has its flags from the stored relations above it.
    shown = {identifier.lower() for identifier in side.survey["relations"]}
    unread = {relation_key(side.nodes[id]) for id in above} - shown
    side.survey["relations"] |= {
        side.stored[key]["identifier"]: side.stored[key] for key in unread & side.stored.keys()
    }

    flags = Flags(side.session, side.survey)
    for id in above & side.compiled.keys():
        if isinstance(side.outcomes[id], Table):
            parents = {relation_key(side.nodes[parent]) for parent in side.parents(id)}
            flags.derivations.take_as_given(relation_key(side.nodes[id]), side.compiled[id].shown, parents)
    keys = {relation_key(side.nodes[id]) for id in built}
    flags.settle(keys)
    # Only DuckDB takes a pivot's names from its rows, which may be personal by their shape alone.
    has_pivot = any("pivot" in side.compiled[id].shown.lower() for id in above & side.compiled.keys())
    if by_shape or (has_pivot and side.session.warehouse.is_free):
        flags.screen(keys, themselves=True)
