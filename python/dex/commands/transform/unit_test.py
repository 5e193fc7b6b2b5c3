"""`dex transform test --scaffold`: a unit test with made-up rows, which expects what the model does today."""

from dex.base.location import Project
from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.failures import one_line
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.queries import select
from dex.dbt_bridge.session import Session, open_session
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.examples import Example, inputs_of
from dex.editing.model_yaml import yaml_file_for
from dex.editing.review import review
from dex.editing.states import lay_over
from dex.editing.synthetic_rows import family_of, nth_value, suits
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.calls import job_options, require_dev_target
from dex.sql.tree import Unknown

ROWS = 2


def scaffold_unit_test(project: Project, model: str) -> Envelope:
    with open_session(project) as session:
        require_dev_target(session)
        session.connect()
        node = find_model(session.manifest, model)
        example = example_of(session, node)
        given = {name: made_up_rows(example, name) for name in example.inputs}
        result = select(
            session, example.sql.join(example.around(given)), 101, project.config.query.timeout_seconds, scans=False
        )
        if len(result.rows) > 100:
            raise DexError("request", "The model makes over 100 rows of two, which is too many for a unit test.")
        description = "Made-up rows, and what the model makes of them today. Review both."
        test = example.unit_test(
            f"{node.name}_keeps_its_behaviour", description, given, result, example.pinnable(result)
        )
        draft, path = Draft(project.root), yaml_file_for(node)
        if draft.find(path, ["unit_tests"], test["name"]):
            raise DexError("request", f"{path} already has the unit test {test['name']}.")
        draft.append(path, ["unit_tests"], test)

        lay_over(session, draft)
        session.progress("Running the unit test")
        outcome = session.invoke("test", "--select", test["name"])
        if not outcome.success:
            cause = one_line(outcome.exception or outcome.result.results[0].message)
            raise DexError("execution_failure", f"The drafted unit test fails, so none was planned: {cause}")
        envelope = review(session, f"Add a unit test for {model}", draft)
        if not result.rows:
            envelope.warnings.append("The model keeps none of the made-up rows. Change them so that it does.")
        return envelope


def example_of(session: Session, node: Node) -> Example:
    survey = session.call("open_survey", options=job_options(session.project, (), (), scan=False), baseline={})
    node.config.full_refresh = True
    try:
        if node.language != "sql" or not isinstance(ModelCompiler(session).compile(node), str):
            raise Unknown("it has no compiled SQL")
        return Example(session, node, inputs_of(session, survey, node))
    except Unknown as unknown:
        raise DexError("prerequisite", f"dex cannot draft a unit test for {node.name}, because {unknown}.") from None


def made_up_rows(example: Example, name: str) -> list[Json]:
    """Row n has the nth value in every column. In the first, one compared with a constant gets a value that passes."""
    rows: list[Json] = [{} for _ in range(ROWS)]
    for column in example.columns_for(name):
        origin = name, column["name"].lower()
        family, passing = family_of(column, example.hints, origin), example.hints.passing.get(origin)
        for n, row in enumerate(rows, 1):
            is_wanted = n == 1 and passing is not None and suits(column, family, passing)
            row[column["name"]] = passing if is_wanted else nth_value(column, family, n)
    return rows
