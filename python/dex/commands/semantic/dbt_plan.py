"""`dex semantic define`, `update` and `plan`, for dbt's own layer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TypedDict

from dex.base.location import Project
from dex.commands.semantic.changes import Name, classify, intent_of, published, refuse_existing, spoken
from dex.commands.semantic.declared import Declared, declared_in
from dex.commands.semantic.splicing import Definition, splice
from dex.commands.semantic.time_spine import add_time_spine
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.semantic_manifest import READS_EMBEDDED_FORM
from dex.dbt_bridge.session import Session
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.payload import Edit
from dex.editing.propose import SameRows, propose
from dex.editing.refusals import refuse_breakage
from dex.editing.review import draft_of
from dex.editing.states import Comparison, located
from dex.envelope import Envelope, Json
from dex.errors import DexError, refusal
from dex.operations.calls import require_dev_target
from dex.operations.session import open_session
from dex.project.explorer import Explorer
from dex.project.guarded_query import GuardedQueryRunner
from dex.project.semantic_layers.engine import Engine, Request, Unrenderable

Rendered = dict[Name, str | Unrenderable]
MOST_MEASURED = 20


class MetricValue(TypedDict):
    """`period` is set for a metric that has a value only over time, and `reason` where it was not measured."""

    name: str
    before: object
    after: object
    period: object
    reason: str | None


def plan_dbt(
    project: Project, verb: str, intent: str, edits: Sequence[Edit], definitions: Sequence[Definition]
) -> Envelope:
    draft = draft_of(project, edits)
    before = declared_in(Draft(project.root))
    sent = [one.identity() for one in definitions]
    if verb == "define" and (taken := [name for name in sent if name in before]):
        refuse_existing(taken)
    whole = set(draft.files)
    for definition in definitions:
        splice(draft, definition)
    after = declared_in(draft)
    sent += [name for name, one in after.items() if one.path in whole]
    changes = classify(verb, values(before), values(after), sent)
    changed = [*changes["defined"], *changes["updated"]]
    if not READS_EMBEDDED_FORM and (embedded := [name for name in changed if after[name].is_embedded]):
        problems = [f"{after[name].path}: {spoken(name)} is embedded in a model." for name in embedded]
        raise refusal("This dbt would ignore these without a word. Use the top-level form, or dbt 1.12.", problems)

    with ExitStack() as stack:
        session, warnings, earlier, parses_now = opened(stack, project, draft)
        change = Comparison(session, draft, [], parses_now)
        refuse_breakage(change)
        now = rendered(session)
        problems = [*missing_columns(change, changed), *unrenderable(draft, after, changed, earlier, now)]
        if problems:
            raise refusal("The semantic layer would not work, so no plan was stored:", problems)
        moved = [
            name
            for name, sql in now.items()
            if name[0] == "metric" and isinstance(sql, str) and sql != earlier.get(name)
        ]
        measured = metric_values(session, moved, earlier, now, change.has_warehouse)
        envelope = propose(session, draft, intent or intent_of(changes), SameRows(given_paths=whole), change)
        envelope.warnings += warnings
    envelope.data |= published(changes) | {"vendor": "dbt", "metric_values": measured, "notes": []}
    return envelope


def values(declared: dict[Name, Declared]) -> dict[Name, Json]:
    return {name: one.value for name, one in declared.items()}


def opened(stack: ExitStack, project: Project, draft: Draft) -> tuple[Session, list[str], Rendered, bool]:
    """A session, what to tell the user, the SQL of each metric as it is now, and whether the project parses now."""
    warnings = []
    try:
        try:
            with open_session(project, draft.files):
                pass
        except ParseError as error:
            if "time spine" not in error.cause:
                raise
            warnings.append(add_time_spine(draft))
        try:
            session = stack.enter_context(open_session(project))
        except ParseError:
            return stack.enter_context(open_session(project, draft.files)), warnings, {}, False
    except ParseError as error:
        raise located(error, draft) from None
    try:
        return session, warnings, rendered(session), True
    except Unrenderable:
        return session, warnings, {}, True


def rendered(session: Session) -> Rendered:
    """The SQL of every metric's whole value, or of its latest where it has no whole, and of every saved query."""
    found: Rendered = {}
    if not session.manifest.semantic_models:
        return found
    engine = Engine(session)
    for kind, group in (("metric", session.manifest.metrics), ("saved_query", session.manifest.saved_queries)):
        for one in group.values():
            try:
                if kind == "metric":
                    request, sql = engine.whole(Request([one.name]))
                    found[kind, one.name] = engine.sql(replace(request, limit=1)) if request.group_by else sql
                else:
                    found[kind, one.name] = engine.sql(Request(saved_query=one.name))
            except Unrenderable as error:
                found[kind, one.name] = error
    return found


def unrenderable(
    draft: Draft, declared: dict[Name, Declared], changed: list[Name], earlier: Rendered, now: Rendered
) -> Iterator[str]:
    """What was broken already, and is untouched, is not this plan's doing."""
    for name, sql in now.items():
        if isinstance(sql, Unrenderable) and (name in changed or isinstance(earlier.get(name), str)):
            place = f"{draft.place(declared[name].path, name[1])}: " if name in declared else ""
            yield f"{place}{spoken(name)} would not render. {sql}"


def missing_columns(change: Comparison, changed: list[Name]) -> Iterator[str]:
    """dbt accepts an expression over a column that does not exist."""
    reading, survey = CompiledProject(change.session, Files(change.draft), change.built), change.survey
    for definition in survey["definitions"].values():
        node = survey["nodes"][definition["node"]]
        if (node["kind"], node["name"]) not in changed or not definition.get("model"):
            continue
        model = reading.manifest.nodes[definition["model"]]
        columns = [name.lower() for name in reading.columns(model) or ()]
        for name in (one for one in definition["columns"] if columns and one.lower() not in columns):
            place = change.draft.place(node["raw"]["original_file_path"], name)
            who = spoken((definition["kind"], definition["name"]))
            yield f"{place}: {who} reads `{name}`, which is not a column of {model.name}."


def metric_values(
    session: Session, names: list[Name], earlier: Rendered, now: Rendered, has_warehouse: bool
) -> list[MetricValue]:
    """Each metric whose SQL changes, directly or through what it reads, with its value on dev before and after."""
    if not names:
        return []
    wanted, others = names[:MOST_MEASURED], names[MOST_MEASURED:]
    over_the_limit = [unmeasured(name, f"Only {MOST_MEASURED} metrics are measured.") for name in others]
    statements = [sql for name in wanted for sql in (earlier.get(name), now[name]) if isinstance(sql, str)]
    runner = runner_for(session, statements) if has_warehouse else "The database does not exist yet."
    if isinstance(runner, str):
        return [unmeasured(name, runner) for name in wanted] + over_the_limit
    return [measure(runner, name, earlier, now) for name in wanted] + over_the_limit


def runner_for(session: Session, statements: list[str]) -> GuardedQueryRunner | str:
    """What runs these statements, or else why they may not run."""
    try:
        require_dev_target(session)
        runner = GuardedQueryRunner(Explorer(session, ()))
        return runner if runner.may_run(statements) else str(session.project.cost_summary.offer["hint"])
    except DexError as error:
        return str(error)


def unmeasured(name: Name, reason: str | None) -> MetricValue:
    return {"name": name[1], "before": None, "after": None, "period": None, "reason": reason}


def measure(runner: GuardedQueryRunner, name: Name, earlier: Rendered, now: Rendered) -> MetricValue:
    entry = unmeasured(name, None)
    for side, sql in (("before", earlier.get(name)), ("after", now[name])):
        if not isinstance(sql, str):
            continue
        result = runner.attempt(sql)
        *period, value = result["cells"][0] if result["cells"] else [None]
        if side == "before":
            entry["before"] = value
        else:
            entry["after"] = value
        entry["period"] = period[0] if period else None
        entry["reason"] = result["error"] or entry["reason"]
    return entry
