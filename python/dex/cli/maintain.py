"""`dex maintain`."""

import click

from dex.cli.flags import Group
from dex.cli.output import respond
from dex.cli.since import earlier_result, since_option
from dex.reports import acceptance, drift, explanation, planning, verification

AXES = {
    "schema": "Check tables, columns, models and tests.",
    "volume": "Check row counts, freshness and settled history.",
    "grain": "Check keys, fanout and orphans.",
    "values": "Check null rates, scale and categories.",
    "semantic": "Check the semantic layer's definitions and dimension values.",
}

objects = click.argument("objects", nargs=-1)
exclude = click.option("--exclude", multiple=True, metavar="OBJECTS", help="Leave these out.")
no_scan = click.option("--no-scan", is_flag=True, help="Read only the catalog and the project, and no rows.")


@click.group(cls=Group)
def maintain() -> None:
    """Take a baseline, and find what drifted from it."""


@maintain.command()
@objects
@exclude
@no_scan
@click.option("--project-only", is_flag=True, help="Refresh the project's fingerprints without opening the warehouse.")
def snapshot(objects: tuple[str, ...], exclude: tuple[str, ...], no_scan: bool, project_only: bool) -> None:
    """Write the baseline, .dex/snapshot.json.

    With OBJECTS, accept the present state of only those, and keep the rest of the old baseline.
    """
    respond(
        lambda flags: flags.dex.snapshot(objects, exclude=exclude, project_only=project_only, scan=not no_scan),
        drift.snapshot_report,
    )


def add_check(name: str, axes: list[str], summary: str) -> None:
    selectors = "OBJECTS are models, sources, relations or metrics: `orders`, `raw.*`, `stg_orders+`, `tag:daily`."

    @maintain.command(name, help=f"{summary}\n\n{selectors}", short_help=summary)
    @objects
    @exclude
    @no_scan
    @click.option("--explain", is_flag=True, help="Add when, where and from where to each high or medium finding.")
    @click.option("--recent", is_flag=True, help="Read only the newest weeks of a large table, as a nightly check can.")
    @since_option
    def command(
        objects: tuple[str, ...],
        exclude: tuple[str, ...],
        no_scan: bool,
        explain: bool,
        recent: bool,
        since: str | None,
    ) -> None:
        respond(
            lambda flags: flags.dex.check(
                objects,
                exclude=exclude,
                axes=axes,
                scan=not no_scan,
                fail_on=flags.fail_on,
                since=earlier_result(since, flags),
                explain=explain,
                recent=recent,
            ),
            drift.check_report,
        )


add_check("check", [], "Report what changed since the baseline, on all five axes.")
for axis, summary in AXES.items():
    add_check(axis, [axis], summary)


@maintain.command()
@objects
@exclude
@no_scan
@since_option
def verify(objects: tuple[str, ...], exclude: tuple[str, ...], no_scan: bool, since: str | None) -> None:
    """Report what is wrong now, with no baseline.

    Checks the last build, declared columns, grains and relationships, and each join of each model.
    """
    respond(
        lambda flags: flags.dex.verify(
            objects, exclude=exclude, scan=not no_scan, fail_on=flags.fail_on, since=earlier_result(since, flags)
        ),
        verification.verify_report,
    )


@maintain.command()
@click.argument("id", required=False)
@click.option("--base", metavar="REF", help="Look for the finding in a review against this ref.")
def explain(id: str | None, base: str | None) -> None:
    """Say when a finding began, which rows have it, and where it comes from.

    ID is that of a finding of check, verify or review, or of one of its effects. With none, take the worst finding.
    """
    respond(lambda flags: flags.dex.explain(id, base=base), explanation.explain_report)


@maintain.command()
@click.argument("axis", type=click.Choice(list(AXES)), required=False)
def reconcile(axis: str | None) -> None:
    """Check for drift, and propose one plan for what can be mended mechanically."""
    respond(lambda flags: flags.dex.reconcile([axis] if axis else []), planning.reconcile_report)


@maintain.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Accept every finding that there is now.")
@click.option("--reason", default="", help="Why, for whoever reads the entry later.")
@click.option("--only", multiple=True, metavar="COMMANDS", help="Run only these of check, verify and lint.")
@click.option("--prune", is_flag=True, help="Remove the acceptances whose finding is gone.")
@click.option("--strict", is_flag=True, help="Run lint's strict rules too.")
def accept(
    ids: tuple[str, ...], everything: bool, reason: str, only: tuple[str, ...], prune: bool, strict: bool
) -> None:
    """Plan to live with findings, so that a gate fails only on new ones.

    IDS are those of findings of check, verify or lint. Accepting mends nothing: it is a person's decision.
    """
    respond(
        lambda flags: flags.dex.accept(ids, all=everything, reason=reason, only=only, prune=prune, strict=strict),
        acceptance.accept_report,
    )
