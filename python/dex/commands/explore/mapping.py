"""`dex explore inventory|profile|map|relationships`."""

from collections.abc import Sequence

from dex.base.cache import CACHE_PATH
from dex.base.location import Project
from dex.commands.explore.relationships import find_relationships
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.explore import leave_unprofiled
from dex.project.explorer import Explorer, exploring

TOP_OBJECTS = 10


def inventory(project: Project, limit: int | None) -> Envelope:
    with exploring(project) as explorer:
        explorer.survey["warnings"].clear()
        objects = [
            {
                "identifier": relation["identifier"],
                "object_type": relation["type"],
                "row_estimate": relation.get("row_estimate"),
                "column_count": len(relation["columns"]),
                "rank_score": relation["rank_score"],
            }
            for relation in map(explorer.relations.__getitem__, ranked(explorer))
        ]
        shown = objects[:limit]
        data = {"object_count": len(objects), "objects": shown, "ranked": True}
        return explorer.envelope(data | {"elided_object_count": len(objects) - len(shown)})


def profile(project: Project, objects: Sequence[str], refresh: bool) -> Envelope:
    with exploring(project, objects) as explorer:
        if not explorer.in_scope:
            raise DexError("request", f"`{' '.join(objects)}` has no relation in the warehouse.")
        if not explorer.may_scan(explorer.in_scope, refresh=refresh):
            return explorer.ask_to_scan()
        explorer.profile(explorer.in_scope, refresh)
        leave_unprofiled(explorer.session, explorer.survey, explorer.in_scope)
        datasets = [explorer.published(one) for one in profiled(explorer)]
        return explorer.envelope({"datasets": datasets} | counts(explorer), explorer.coverage())


def map_warehouse(project: Project, full: bool, verify: bool, refresh: bool) -> Envelope:
    with exploring(project, choose={"everything": full, "top": project.config.profile_top_n}) as explorer:
        chosen = explorer.job["chosen"]
        if not explorer.may_scan(chosen, refresh=refresh):
            return explorer.ask_to_scan()
        explorer.profile(chosen, refresh)
        edges = find_relationships(explorer, profiled(explorer), verify)
        objects = [explorer.published(one) for one in profiled(explorer)]
        skipped = set(explorer.in_scope) - set(chosen)
        data = {
            "object_count": len(explorer.in_scope),
            "skipped_count": len(skipped),
            "carried_forward_count": len(skipped & explorer.cache.datasets.keys()),
            "dropped_count": len(explorer.tally.dropped),
            "relationship_count": len(edges),
            "pii_column_count": sum(bool(column["pii"]) for one in objects for column in one["columns"]),
            "data_quality_note_count": sum(len(one["data_quality"]) for one in objects),
            "top_objects": [{key: one[key] for key in ("identifier", "rank_score")} for one in objects[:TOP_OBJECTS]],
            "objects": objects,
            "edges": edges,
        }
        return explorer.envelope(data | counts(explorer), explorer.coverage())


def relationships(project: Project, verify: bool, refresh: bool) -> Envelope:
    with exploring(project) as explorer:
        if not explorer.may_scan(explorer.in_scope, refresh=refresh):
            return explorer.ask_to_scan()
        explorer.profile(explorer.in_scope, refresh)
        edges = find_relationships(explorer, profiled(explorer), verify)
        declared = sum(edge["kind"] == "declared" for edge in edges)
        data = {"relationships": edges, "declared_count": declared, "inferred_count": len(edges) - declared}
        return explorer.envelope(data | counts(explorer), explorer.coverage())


def ranked(explorer: Explorer) -> list[str]:
    return sorted(explorer.in_scope, key=lambda one: (-(explorer.relations[one]["rank_score"] or 0), one))


def profiled(explorer: Explorer) -> list[str]:
    return [
        one for one in ranked(explorer) if one in explorer.cache.datasets and not explorer.relations[one]["unreadable"]
    ]


def counts(explorer: Explorer) -> dict[str, object]:
    return {
        "profiled_count": len(explorer.tally.profiled),
        "cache_hit_count": len(explorer.tally.reused),
        "cache_path": CACHE_PATH.as_posix(),
    }
