"""The macros of macros/api/mutate.sql that list and judge mutants, and the records that they share with Python.

`trials.py` calls those that run a trial.
"""

from typing import Literal, NotRequired, Required, TypedDict

from dex.dbt_bridge.session import Session
from dex.envelope import Envelope
from dex.operations.survey import Column, JobOptions, Survey
from dex.sql.mutants import Description, Place

Outcome = Literal["pass", "warn", "fail"]


class MutationOptions(JobOptions, total=False):
    max_mutants: int | None
    downstream: bool | None
    check_equivalence: bool | None
    show_sql: bool
    propose: bool


class OutputColumn(Column):
    """A column of the model. The marks are there only when tests are to be proposed."""

    is_own_key: NotRequired[bool]
    days_spanned: NotRequired[str]


class InputColumn(Column):
    """A column that a unit test gives, with what the project says of it."""

    is_unique: bool
    is_filled: bool
    is_key: bool


class Trial(TypedDict):
    """One SELECT built in the model's place. `rejected` says why it did not run, and `results` are by test id."""

    sql: str
    steps: list[str]
    results: dict[str, Outcome]
    rejected: str | None
    columns: NotRequired[dict[str, OutputColumn]]
    rows: NotRequired[int]
    unpaid: NotRequired[bool]
    thorough: NotRequired[bool]


class Mutant(Description):
    """A mutant of the SQL has a `place`. One of the output has the SQL that goes `around` the model's."""

    line: int
    id: NotRequired[str]
    macro: NotRequired[str | None]
    place: NotRequired[Place]
    around: NotRequired[list[str]]
    sql: NotRequired[str]
    units: NotRequired[dict[str, str]]
    trial: NotRequired[Trial]


class Dependant(TypedDict):
    """A data test of the model, or a model below it. `reads` lists the model's columns that it depends on."""

    id: str
    name: str
    sql: NotRequired[str]
    compile_error: NotRequired[str]
    reads: NotRequired[list[str]]
    config: NotRequired[dict[str, object]]
    parents: NotRequired[list[str]]
    downstream: NotRequired[bool]


class UnitTest(TypedDict, total=False):
    """`fixtures` is the SQL that goes around `sql` to give it the test's inputs."""

    id: Required[str]
    name: Required[str]
    sql: str
    compile_error: str
    fixtures: list[str]
    rows: list[dict[str, object]]
    expected_sql: str | None


class Subject(TypedDict):
    """A model to mutate. `swap` is the text that names it in other SQL, and the text that names its `scratch` copy."""

    id: str
    name: str
    path: str
    source: str
    scratch: str
    swap: list[str]
    contract: object
    readers: list[Dependant]
    tests: list[Dependant]
    units: list[UnitTest]
    excluded: list[dict[str, str]]
    sql_mutants: list[Mutant]
    mutants: list[Mutant]
    select: NotRequired[str]
    baseline: NotRequired[Trial]
    repeat: NotRequired[Trial]  # with ties broken, the build that shows whether the model is deterministic


class OptionalStep(TypedDict):
    enabled: bool
    reason: str | None


class Scratch(TypedDict, total=False):
    """`timeout` is the statement that limits later ones to %d milliseconds, where the server can."""

    timeout: str


class MutationJob(TypedDict):
    """It has one `survey` in place of `surveys`, and trials in place of stages."""

    options: MutationOptions
    survey: Survey
    scans: bool
    scratch: Scratch
    limit: int | None
    equivalence: OptionalStep
    subjects: list[Subject]


class Verdict(TypedDict):
    """The part of an entry of the envelope's `mutants` that Python reads."""

    id: str
    operator: str
    defect: str
    after: str
    path: str
    line: int
    status: Literal["killed", "caught_downstream", "survived", "rejected", "not_run"]
    reason: str | None
    caught_by: list[str]
    caught_downstream_by: list[str]


def open_mutation(session: Session, options: JobOptions) -> MutationJob:
    """A job with one subject for each selected model. It scans nothing."""
    job: MutationJob = session.call("open_mutation", options=options)
    return job


def open_baseline(session: Session, job: MutationJob, subject: Subject) -> Trial:
    """The trial of the model as it is."""
    trial: Trial = session.call("open_baseline", job=job, subject=subject)
    return trial


def choose_mutants(session: Session, job: MutationJob) -> list[Subject]:
    """Fill each subject's `mutants`, within the cap, and return the subjects that have any."""
    return list(session.call("choose_mutants", job=job))


def list_trials(session: Session, job: MutationJob, subject: Subject) -> list[Trial]:
    """A trial that builds the model again, and then one for each mutant."""
    return list(session.call("list_trials", job=job, subject=subject))


def open_rows_trial(session: Session, sql: str) -> Trial:
    """A trial that runs no test, and only sums up its rows."""
    trial: Trial = session.call("open_rows_trial", sql=sql)
    return trial


def has_original_rows(session: Session, subject: Subject, trial: Trial) -> bool:
    return bool(session.call("has_original_rows", subject=subject, trial=trial))


def judge_mutation(session: Session, job: MutationJob) -> Envelope:
    return Envelope(**session.call("judge_mutation", job=job))


def input_columns(session: Session, survey: Survey, id: str, sql: str | None = None) -> list[InputColumn]:
    """The columns of a node's relation, or of `sql` for a node that has none."""
    return list(session.call("input_columns", survey=survey, id=id, sql=sql))


def volatile_outputs(session: Session, outputs: list[tuple[str, str]]) -> set[str]:
    """Of (name, SQL) pairs, the names of those whose value depends on when they run."""
    return set(session.call("volatile_outputs", outputs=outputs))
