"""`dex diff`."""

from collections.abc import Iterator, Sequence

from dex.base.location import Project
from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.envelope import Envelope, Severity
from dex.operations.difference import (
    COMPARISON_PASSES,
    EXAMPLE_PASSES,
    DiffRequest,
    diff_envelope,
    example_rows,
    open_diff,
    run_diff,
)
from dex.operations.session import open_session
from dex.project.explorer import Explorer


def diff(
    project: Project,
    a: str,
    b: str,
    key: Sequence[str],
    tolerance: float | None,
    show_rows: bool,
    fail_on: Severity | None,
) -> Envelope:
    with open_session(project) as session:
        explorer = Explorer(session, objects=(), named=[a, b])
        survey = explorer.survey
        request = open_diff(session, survey, a, b, key, tolerance)
        identifiers = [request["a"]["identifier"], request["b"]["identifier"]]
        for identifier in identifiers:
            explorer.derivations.refresh_columns(identifier.lower())
        shows_rows = show_rows and not project.options.values_free
        # Rows are shown only once profiles have looked for personal data by its shape, here and upstream.
        to_profile = explorer.with_upstream(identifiers) if shows_rows else []
        if not admit(session, "diff", lambda: prices(explorer, request, to_profile)):
            return explorer.ask_to_scan()

        if to_profile:
            explorer.profile(to_profile)
        else:
            flag_without_a_profile(explorer, identifiers)
        session.progress("Comparing the rows")
        difference = run_diff(session, survey, request)
        envelope = diff_envelope(session, survey, request, difference, fail_on)
        if shows_rows:
            envelope.data["examples"] = example_rows(session, survey, difference, request["a"], request["b"])
        elif show_rows:
            envelope.warnings.append("--values-free withholds every row.")
        envelope.warnings += explorer.flags.doubts(identifiers)
        return envelope


def flag_without_a_profile(explorer: Explorer, identifiers: Sequence[str]) -> None:
    flags, derivations = explorer.flags, explorer.derivations
    flags.settle(identifiers)
    # Only DuckDB takes a pivot's names from its rows, which may be personal by their shape alone.
    if explorer.session.warehouse.is_free:
        models = flags.upstream(identifiers) & derivations.nodes.keys()
        flags.screen(key for key in models if "pivot" in derivations.model_sql(key).lower())


def prices(explorer: Explorer, request: DiffRequest, to_profile: Sequence[str]) -> Iterator[Line]:
    passes = COMPARISON_PASSES
    if to_profile:
        passes += EXAMPLE_PASSES
        yield from explorer.profile_lines(to_profile)
    for relation in (request["a"], request["b"]):
        yield priced(explorer.session, relation["identifier"], f"select * from {relation['sql']}", passes)
