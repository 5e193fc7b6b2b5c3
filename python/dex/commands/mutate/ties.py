"""Keeping the order of tied rows, which the warehouse may pick anew in each build, out of a comparison of rows."""

from dex.commands.mutate.subjects import Model
from dex.operations.mutation import Trial, has_original_rows, open_rows_trial
from dex.operations.trials import TrialRunner
from dex.project.lineage import catalog_of
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.ties import with_ties_broken
from dex.sql.tree import Unknown, origins


class TieBreaker:
    """Breaks ties alike in a model and its mutants.

    The model's outputs and the columns that they come from decide first. A mutant may change any other column and
    still give the same rows.
    """

    def __init__(self, model_sql: str, dialect: str, catalog: Catalog) -> None:
        self._dialect = dialect
        self._catalog = catalog
        outputs = resolve(model_sql, dialect, catalog).root.fields
        self._first = {one.name.lower() for one in outputs} | {name for _, name in origins(outputs)}

    def settled(self, sql: str, descending: bool = False) -> str | None:
        """None if the SQL leaves no tie to the warehouse, or cannot be read."""
        try:
            return with_ties_broken(resolve(sql, self._dialect, self._catalog), descending, self._first)
        except Unknown:
            return None


def run_original(runner: TrialRunner, model: Model, original: Trial) -> None:
    """Builds the rows that mutants are compared with. If ties decide those, its mutants will break them alike."""
    session, subject = runner.session, model.subject
    breaker = tie_breaker(runner, model)
    ascending = breaker.settled(subject["select"]) if breaker else None
    descending = breaker.settled(subject["select"], descending=True) if breaker and ascending else None
    if not breaker or not ascending or not descending:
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
            mutant["trial"]["sql"] = breaker.settled(mutant["sql"]) or mutant["sql"]


def tie_breaker(runner: TrialRunner, model: Model) -> TieBreaker | None:
    """None where rows are not compared, or the model's SQL cannot be read."""
    if not model.mutable or not runner.job["equivalence"]["enabled"]:
        return None
    catalog = catalog_of(runner.session, runner.job["survey"]["relations"])
    try:
        return TieBreaker(model.subject["select"], model.mutable.dialect, catalog)
    except Unknown:
        return None
