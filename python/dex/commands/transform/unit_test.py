"""`dex transform test --scaffold`: a unit test with made-up rows, which expects what the model does today."""

from dex.base.location import Project
from dex.dbt_bridge.compat.compiling import set_full_refresh
from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.failures import one_line
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.queries import select
from dex.dbt_bridge.session import Session
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.examples import Example, inputs_of
from dex.editing.model_yaml import yaml_file_for
from dex.editing.propose import SameRows, propose
from dex.editing.states import lay_over
from dex.editing.synthetic_rows import FixtureRow, family_of, nth_value, suits
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.calls import job_options, open_survey, require_dev_target
from dex.operations.session import open_session
from dex.sql.tree import Unknown

ROWS = 2
MOST_RESULT_ROWS = 100


def scaffold_unit_test(project: Project, model: str) -> Envelope:
    with open_session(project) as session:
        require_dev_target(session)
        session.connect()
        node = find_model(session.manifest, model)
        example = example_of(session, node)
        given = {name: made_up_rows(example, name) for name in example.inputs}
        sql = example.sql.join(example.around(given))
        result = select(session, sql, MOST_RESULT_ROWS + 1, project.config.query.timeout_seconds, scans=False)
        if len(result.rows) > MOST_RESULT_ROWS:
            raise DexError(
                "request", f"The model makes over {MOST_RESULT_ROWS} rows of two, which is too many for a unit test."
            )
        test_name = f"{node.name}_keeps_its_behaviour"
        description = "Made-up rows, and what the model makes of them today. Review both."
        test = example.unit_test(test_name, description, given, result, example.pinnable(result))
        draft, path = Draft(project.root), yaml_file_for(node)
        if draft.find(path, ["unit_tests"], test_name):
            raise DexError("request", f"{path} already has the unit test {test_name}.")
        draft.append(path, ["unit_tests"], test)

        lay_over(session, draft)
        session.progress("Running the unit test")
        outcome = session.invoke("test", "--select", test_name)
        if not outcome.success:
            cause = one_line(outcome.exception or outcome.result.results[0].message)
            raise DexError("execution_failure", f"The drafted unit test fails, so none was planned: {cause}")
        envelope = propose(session, draft, f"Add a unit test for {model}", SameRows())
        if not result.rows:
            envelope.warnings.append("The model keeps none of the made-up rows. Change them so that it does.")
        return envelope


def example_of(session: Session, node: Node) -> Example:
    survey = open_survey(session, job_options(session.project, (), (), scan=False))
    set_full_refresh(node, True)
    try:
        if node.language != "sql" or not isinstance(ModelCompiler(session).compile(node), str):
            raise Unknown("it has no compiled SQL")
        return Example(session, node, inputs_of(session, survey, node))
    except Unknown as unknown:
        raise DexError("prerequisite", f"dex cannot draft a unit test for {node.name}, because {unknown}.") from None


def made_up_rows(example: Example, name: str) -> list[FixtureRow]:
    """Row n has the nth value in every column. In the first, one compared with a constant gets a value that passes."""
    rows: list[FixtureRow] = [{} for _ in range(ROWS)]
    for column in example.columns_for(name):
        origin = name, column["name"].lower()
        family, passing = family_of(column, example.hints, origin), example.hints.passing.get(origin)
        for n, row in enumerate(rows, 1):
            is_wanted = n == 1 and passing is not None and suits(column, family, passing)
            row[column["name"]] = passing if is_wanted else nth_value(column, family, n)
    return rows
