"""`dex transform`."""

from typing import IO, TypedDict, Unpack

import click

from dex.cli.flags import Group
from dex.cli.output import respond
from dex.reports import conventions, mutation, planning, refactoring, verification

KIND = click.Choice(["column", "var", "model", "seed", "snapshot", "macro", "source"])
EDITS = click.File(encoding="utf-8-sig")


class MutateOptions(TypedDict):
    propose: bool
    max_mutants: int | None
    downstream: bool | None
    check_equivalence: bool | None
    show_sql: bool
    report: str | None


@click.group(cls=Group)
def transform() -> None:
    """Plan, apply and build changes to the project."""


@transform.command()
@click.argument("name")
@click.option("--layered-schemas", is_flag=True, help="Give staging, intermediate and marts a schema each.")
@click.option("--no-packages", is_flag=True, help="Do not list dbt-utils.")
def init(name: str, layered_schemas: bool, no_packages: bool) -> None:
    """Create a dbt project in the folder NAME. It needs --connector."""
    respond(
        lambda flags: flags.dex.init(name, layered_schemas=layered_schemas, packages=not no_packages),
        planning.init_report,
    )


@transform.command()
@click.argument("intent", default="")
@click.option("--edits-file", type=EDITS, help="JSON or YAML. `-` is standard input.")
@click.option("--scaffold", multiple=True, metavar="TABLE", help="Draft a source entry and a staging model.")
@click.option("--attribute-rows", is_flag=True, help="Measure rows outside DuckDB too.")
def plan(intent: str, edits_file: IO[str] | None, scaffold: tuple[str, ...], attribute_rows: bool) -> None:
    """Validate and measure a change, and store it for review. No project file is written."""
    if bool(edits_file) == bool(scaffold):
        raise click.UsageError("Give either --edits-file or --scaffold.")
    respond(
        lambda flags: (
            flags.dex.plan(intent, edits_file.read(), attribute_rows=attribute_rows)
            if edits_file
            else flags.dex.scaffold(scaffold, intent)
        ),
        planning.plan_report,
    )


@transform.command()
@click.argument("plan_id", required=False)
def apply(plan_id: str | None) -> None:
    """Write a plan's files, all or none. By default, the newest plan that is waiting."""
    respond(lambda flags: flags.dex.apply(plan_id), planning.apply_report)


@transform.command()
def plans() -> None:
    """List the stored plans."""
    respond(lambda flags: flags.dex.plans(), planning.plans_report)


@transform.command()
@click.argument("name", required=False)
def macro(name: str | None) -> None:
    """List the shipped macros, or plan a standalone copy of one."""
    respond(lambda flags: flags.dex.macro(name), planning.plan_report if name else planning.macros_report)


@transform.command()
@click.option("--scaffold", metavar="MODEL", help="Plan a unit test that passes, with made-up rows.")
@click.option("--mutate", multiple=True, metavar="SELECTOR", help="Plant defects, and report those that tests miss.")
@click.option("--propose", is_flag=True, help="Plan tests that kill the survivors.")
@click.option("--max-mutants", type=click.IntRange(min=1), metavar="N", help="By default all on DuckDB, and else 20.")
@click.option("--downstream/--no-downstream", default=None, help="Rebuild and test the models below. On for DuckDB.")
@click.option(
    "--check-equivalence/--no-check-equivalence", default=None, help="Compare survivors with the model. On for DuckDB."
)
@click.option("--show-sql", is_flag=True, help="Put each mutant's whole SELECT in the JSON.")
@click.option("--report", metavar="FILE", help="Also write mutation-testing-elements JSON.")
def test(scaffold: str | None, mutate: tuple[str, ...], **options: Unpack[MutateOptions]) -> None:
    """Draft a test for a model, or measure its tests."""
    if bool(scaffold) == bool(mutate):
        raise click.UsageError("Give either --scaffold or --mutate.")
    if not scaffold:
        respond(lambda flags: flags.dex.mutate(mutate, **options), mutation.mutation_report)
    elif given := [name for name, value in options.items() if value]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} goes with --mutate.")
    else:
        respond(lambda flags: flags.dex.scaffold_unit_test(scaffold), planning.plan_report)


@transform.command()
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="What to build, in dbt's syntax.")
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="What to leave out.")
@click.option("--full-refresh", is_flag=True, help="Rebuild incremental models from nothing.")
@click.option("--no-install-deps", is_flag=True, help="Stop if packages are missing, rather than install them.")
@click.option("--verify", is_flag=True, help="Then verify what was built. --fail-on implies it.")
def build(
    select: tuple[str, ...], exclude: tuple[str, ...], full_refresh: bool, no_install_deps: bool, verify: bool
) -> None:
    """Run `dbt build`, on a dev target only."""
    respond(
        lambda flags: flags.dex.build(
            select,
            exclude=exclude,
            full_refresh=full_refresh,
            install_deps=not no_install_deps,
            verify=verify,
            fail_on=flags.fail_on,
        ),
        verification.build_report,
    )


@transform.command()
def deps() -> None:
    """Install the project's dbt packages."""
    respond(lambda flags: flags.dex.deps(), verification.deps_report)


@transform.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--kind", type=KIND, help="By default, everything that has the name.")
@click.option("--full", is_flag=True, help="List more than 200 uses of a name.")
def references(names: tuple[str, ...], kind: str | None, full: bool) -> None:
    """List every use of a name. A column is MODEL.COLUMN, and a source's table SOURCE.TABLE."""
    respond(lambda flags: flags.dex.references(names, kind=kind, full=full), refactoring.references_report)


@transform.command()
@click.argument("kind", type=KIND, metavar="KIND")
@click.argument("old")
@click.argument("new")
@click.option("--edits-file", type=EDITS, help="Files that dex cannot rewrite, as they should end up.")
def rename(kind: str, old: str, new: str, edits_file: IO[str] | None) -> None:
    """Plan renaming a column (MODEL.COLUMN), var, model, seed, snapshot, macro or source."""
    respond(lambda flags: flags.dex.rename(kind, old, new, text_of(edits_file)), refactoring.sites_report)


@transform.command()
@click.argument("kind", type=KIND, metavar="KIND")
@click.argument("name")
@click.option("--edits-file", type=EDITS, help="Edits that take out the reads.")
def remove(kind: str, name: str, edits_file: IO[str] | None) -> None:
    """Plan deleting a column (MODEL.COLUMN), var, model, seed, snapshot, macro or source that nothing reads."""
    respond(lambda flags: flags.dex.remove(kind, name, text_of(edits_file)), refactoring.sites_report)


@transform.command()
@click.argument("column")
@click.option("--targets", multiple=True, required=True, metavar="MODELS", help="The models that need the column.")
@click.option("--expr", required=True, metavar="SQL", help="Its value, from one row's columns.")
@click.option("--explain", is_flag=True, help="Say where it would go, and store no plan.")
def place(column: str, targets: tuple[str, ...], expr: str, explain: bool) -> None:
    """Plan a derived column, defined once and passed down to its targets."""
    respond(lambda flags: flags.dex.place(column, targets, expr, explain=explain), refactoring.place_report)


def text_of(file: IO[str] | None) -> str | None:
    return file.read() if file else None


@transform.command()
@click.argument("selectors", nargs=-1)
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="Leave these out.")
@click.option("--strict", is_flag=True, help="Add the rules on wildcards, qualified columns and personal-data classes.")
def lint(selectors: tuple[str, ...], exclude: tuple[str, ...], strict: bool) -> None:
    """Check the models' layers, names, descriptions and keys, and what reaches an exposure."""
    respond(
        lambda flags: flags.dex.lint(selectors, exclude=exclude, strict=strict, fail_on=flags.fail_on),
        conventions.lint_report,
    )
