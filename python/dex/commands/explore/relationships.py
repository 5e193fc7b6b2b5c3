"""The macros find and measure relationships; lineage folds the copies of one column into it."""

from collections import defaultdict

from dex.base.cache import edge_key
from dex.envelope import Json
from dex.operations import explore
from dex.project.explorer import Explorer

Column = tuple[str, str]


def find_relationships(explorer: Explorer, identifiers: list[str], verify: bool) -> list[Json]:
    session, survey, cache = explorer.session, explorer.survey, explorer.cache
    originals = original_columns(explorer, identifiers)
    datasets = [cache.datasets[one] for one in sorted(identifiers) if has_its_columns(explorer, one)]
    found = explore.find_relationships(session, survey, datasets, originals, by_overlap=verify)
    known = set(identifiers)
    survey["edges"] = [edge for edge in found if {edge["child"], edge["parent"]} <= known]
    if verify:
        explorer.run(["list_overlaps"], identifiers)
    edges = {edge_key(edge): edge for edge in explore.publish_relationships(session, survey)}

    outside = [edge for edge in cache.relationships if not {edge["from_dataset"], edge["to_dataset"]} <= known]
    if not verify:
        # What an earlier run measured stands until the next --verify.
        for edge in cache.relationships:
            if edge not in outside and edge["orphan_fraction"] is not None and has_its_keys(explorer, edge):
                edges[edge_key(edge)] = edge

    carriers = defaultdict(list)
    for copy, original in sorted(originals.items()):
        carriers[original].append(".".join(copy))
    for edge in edges.values():
        edge["carried_by"] = {
            side: carriers[edge[f"{side}_dataset"], edge[f"{side}_columns"][0]] for side in ("from", "to")
        }
    cache.relationships = [*outside, *edges.values()]
    explorer.save()
    return sorted(edges.values(), key=edge_key)


def original_columns(explorer: Explorer, identifiers: list[str]) -> dict[Column, Column]:
    """For each column that is an unchanged copy of another among `identifiers`, the earliest such one."""
    derivations = explorer.derivations
    spelt = {
        (one.lower(), name.lower()): (one, name) for one in identifiers for name in explorer.relations[one]["columns"]
    }
    derived = set(filter(derivations.is_derived, derivations.upstream({one.lower() for one in identifiers})))
    copies = {
        (key, name.lower()): (origin[0], origin[1])
        for key, analysis in derivations.analyses(derived).items()
        for name, origin in analysis.get("copies", {}).items()
    }
    originals = {}
    for column in spelt.keys() & copies.keys():
        chain = [column]
        while chain[-1] in copies and copies[chain[-1]] not in chain:
            chain.append(copies[chain[-1]])
        if earlier := [spelt[one] for one in chain[1:] if one in spelt]:
            originals[spelt[column]] = earlier[-1]
    return originals


def has_its_columns(explorer: Explorer, identifier: str) -> bool:
    """A profile that was carried forward may be of columns that have since changed."""
    return all(
        one["name"] in explorer.relations[identifier]["columns"]
        for one in explorer.cache.datasets[identifier]["columns"]
    )


def has_its_keys(explorer: Explorer, edge: Json) -> bool:
    sides = [(edge[f"{side}_dataset"], edge[f"{side}_columns"]) for side in ("from", "to")]
    return all(name in explorer.relations[identifier]["columns"] for identifier, names in sides for name in names)
