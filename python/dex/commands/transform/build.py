"""`dex transform build`."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from dex.base.location import Project
from dex.commands.transform.deps import deps
from dex.cost.gate import admit
from dex.dbt_bridge.commands import build_project
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.workspace import missing_package_count
from dex.editing.declarations import decisions
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.operations.calls import empty_envelope, job_options, require_dev_target
from dex.operations.session import open_session
from dex.project.build_price import build_lines
from dex.project.verification import sweep

FAILED = ("error", "fail", "partial success")


@dataclass(frozen=True)
class Build:
    select: list[str]
    exclude: list[str]
    full_refresh: bool
    install_deps: bool
    verify: bool
    fail_on: Severity | None

    @property
    def selection(self) -> list[str]:
        return [
            *(f"--select={selector}" for selector in self.select),
            *(f"--exclude={selector}" for selector in self.exclude),
        ]


def build(project: Project, request: Build) -> Envelope:
    if request.install_deps and missing_package_count(project.root):
        deps(project)
    with open_session(project) as session:
        require_dev_target(session)
        require_database(session)
        envelope = empty_envelope(session)
        envelope.data = {"target": envelope.connection["target"]["name"], "success": False, "nodes": [], "counts": {}}
        lines = partial(build_lines, session, request.selection, request.full_refresh, request.verify)
        if not admit(session, "build", lines, can_stop=False):
            envelope.status = "needs_confirmation"
            envelope.data |= {"outcome": "not_run", "offer": {"axes": ["build"]}}
            envelope.set_gate(request.fail_on, project.options.allow_incomplete)
            return envelope

        nodes = run_dbt_build(session, request)
        built = [node["unique_id"] for node in nodes]
        verification: Json = {"ran": False}
        if request.verify and nodes:
            options = job_options(project, (), (), scan=True)
            options |= {"fail_on": request.fail_on, "built": built}
            verified = sweep(session, options, {"results": nodes})
            verification = {"ran": True} | verified.data
            envelope.warnings = verified.warnings
            envelope.data |= {"complete": verified.complete, "unfinished": verified.data["unfinished"]}
        for node in nodes:
            noteworthy = node["status"] in (*FAILED, "warn")
            node["message"] = session.safe_error(node["message"] or "") if noteworthy else None
        envelope.data |= {
            "verification": verification,
            "decisions": decisions([session.manifest.nodes[id] for id in built if id.startswith("model.")]),
        }
        return with_outcome(envelope, nodes, request)


def run_dbt_build(session: Session, request: Build) -> list[Json]:
    """The result of each node, and of each hook that failed."""
    arguments = request.selection
    if request.full_refresh:
        arguments.append("--full-refresh")
    session.disconnect()
    with session.scanning():
        results = build_project(session.project, arguments)
    session.resume()
    return [result for result in results if result["resource_type"] != "operation" or result["status"] in FAILED]


def require_database(session: Session) -> None:
    file = session.database_file
    if file is None or file.exists():
        session.connect()
    elif not file.parent.is_dir():
        raise DexError("prerequisite", f"The folder of the database {file} does not exist. Create it first.")


def with_outcome(envelope: Envelope, nodes: list[Json], request: Build) -> Envelope:
    failed = [node for node in nodes if node["status"] in FAILED]
    outcome = "validated"
    if failed:
        outcome = "failed"
        envelope.errors = [f"{node['name']} failed: {node['message']}" for node in failed]
        envelope.status, envelope.reason = "error", "execution_failure"
    elif not nodes:
        outcome = "empty_selection"
        envelope.errors = [f"`{' '.join(request.select) or 'dbt build'}` selects nothing, so nothing was built."]
        envelope.status, envelope.reason = "error", "request"
    envelope.data |= {
        "outcome": outcome,
        "success": envelope.status == "ok",
        "returncode": int(bool(failed)),
        "nodes": nodes,
        "counts": dict(Counter(node["status"] for node in nodes)),
    }
    return envelope
