"""Keeping the order of tied rows, which the warehouse may pick anew in each build, out of a comparison of rows."""

from dex.commands.mutate.subjects import Model
from dex.operations.mutation import Trial, has_original_rows, open_rows_trial
from dex.operations.trials import TrialRunner
from dex.project.lineage import catalog_of
from dex.sql.resolve import resolve
from dex.sql.ties import with_ties_broken
from dex.sql.tree import Unknown


def run_original(runner: TrialRunner, model: Model, original: Trial) -> None:
    """Builds the rows that mutants are compared with. If ties decide those, its mutants will break them alike."""
    session, job, subject = runner.session, runner.job, model.subject
    ascending = settled(runner, model, subject["select"]) if job["equivalence"]["enabled"] else None
    descending = settled(runner, model, subject["select"], descending=True) if ascending else None
    if not ascending or not descending:
        runner.run(subject, original, None)
        return

    other_way = open_rows_trial(session, descending)
    runner.run(subject, other_way, model.seconds)
    if other_way["rejected"]:
        runner.run(subject, original, None)
        return

    original["sql"] = ascending
    runner.run(subject, original, None)
    if original["rejected"] or has_original_rows(session, subject, other_way):
        return

    subject["repeat"] = open_rows_trial(session, ascending)
    runner.run(subject, subject["repeat"], model.seconds)
    for mutant in subject["mutants"]:
        if "place" in mutant:
            mutant["trial"]["sql"] = settled(runner, model, mutant["sql"]) or mutant["sql"]


def settled(runner: TrialRunner, model: Model, sql: str, descending: bool = False) -> str | None:
    """The SQL with its ties broken. None if it leaves none to the warehouse, or cannot be read."""
    if not model.mutable:
        return None
    catalog = catalog_of(runner.session, runner.job["survey"]["relations"])
    try:
        return with_ties_broken(resolve(sql, model.mutable.dialect, catalog), descending)
    except Unknown:
        return None
