"""What a branch does besides changing rows."""

from collections import Counter

from dex.commands.review.walk import Walk
from dex.dbt_bridge.nodes import Graph, Node
from dex.operations.review import BranchEdits, RemovedTest, Reshaped

HOOKS_CHANGED = "The branch changes them, and a review runs no hooks."


def branch_edits(walk: Walk) -> BranchEdits:
    reshaped: dict[str, Reshaped] = {}
    for id, change in walk.changes.items():
        kinds = Counter(one["kind"] for one in change.difference["schema_changes"]) if change.difference else {}
        if kinds.get("added") or kinds.get("removed"):
            reshaped[id] = {"added": kinds.get("added", 0), "removed": kinds.get("removed", 0)}

    # A test's id changes with its arguments, and its name may too.
    kept = Counter(map(purpose_of, tests_of(walk.after.manifest)))
    removed: list[RemovedTest] = []
    for test in sorted(tests_of(walk.before.manifest), key=lambda one: one.unique_id not in walk.after.manifest.nodes):
        kept[purpose_of(test)] -= 1
        if kept[purpose_of(test)] < 0:
            removed.append({"name": test.name, "subject": subject_of(test)})
    return {"reshaped": reshaped, "removed_tests": removed}


def list_changed_hooks(walk: Walk) -> None:
    if run_hooks(walk.before.manifest) != run_hooks(walk.after.manifest):
        walk.after.survey["suppressed"]["on-run-start and on-run-end"] = HOOKS_CHANGED


def run_hooks(manifest: Graph) -> list[tuple[str, str]]:
    return sorted((one.name, one.raw_code) for one in manifest.nodes.values() if one.resource_type == "operation")


def tests_of(manifest: Graph) -> list[Node]:
    return [node for node in manifest.nodes.values() if node.resource_type == "test" and node.config.enabled]


def subject_of(test: Node) -> str | None:
    return getattr(test, "attached_node", None) or next(iter(test.depends_on_nodes), None)


def purpose_of(test: Node) -> tuple[str | None, ...]:
    generic = getattr(test, "test_metadata", None)
    return (subject_of(test), generic.name, test.column_name) if generic else (test.name,)
