"""`dex transform test --scaffold`: a unit test with made-up rows, which expects what the model does today."""

import posixpath
import re
from decimal import Decimal
from typing import Any

from sqlglot import exp

from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.explore.explorer import Explorer, exploring
from dex.explore.query import plain
from dex.lineage import Lineage, relation_key
from dex.plans.draft import Draft, as_text
from dex.project import Project
from dex.runner.failures import one_line
from dex.runner.queries import select
from dex.sql.resolve import resolve
from dex.sql.rewrite import reading_instead
from dex.sql.tree import Origin, Tree, Unknown, copies, origins, upstream
from dex.transform.declarations import find_model
from dex.transform.plan import review
from dex.transform.states import lay_over, path_of, reference, yaml_path_of

ROWS = 2
VOLATILE = re.compile(r"(?i)\b(current_(date|time\w*)|now|today|random|rand|\w*uuid\w*)\b(?![\"\w])")


def scaffold_unit_test(project: Project, model: str) -> Envelope:
    with exploring(project) as explorer:
        session = explorer.session
        session.call("require_dev_target")
        node = find_model(session.manifest, model)
        incremental, node.config.full_refresh = node.config.materialized == "incremental", True
        lineage = Lineage(session, explorer.derivations.catalog)
        parents = [session.manifest.expect(id) for id in dict.fromkeys(node.depends_on.nodes)]
        for one in [node, *parents]:
            if relation_key(one) not in explorer.derivations.relations:
                raise DexError(
                    "prerequisite", f"dbt takes a unit test's types from built relations, and {one.name} has none."
                )
        try:
            if not isinstance(sql := lineage.sql(node), str) or node.language != "sql":
                raise Unknown("it has no compiled SQL")
            tree = resolve(sql, lineage.dialect, lineage.catalog)
        except Unknown as unknown:
            raise DexError("request", f"dex cannot draft a unit test for {model}, because {unknown}.") from None

        given = {
            relation_key(one): made_up_rows(tree, explorer.derivations.relations[relation_key(one)]) for one in parents
        }
        expected = run_on(explorer, tree, sql, given)
        test: Json = {
            "name": f"{node.name}_keeps_its_behaviour",
            "description": "Made-up rows, and what the model makes of them today. Review both.",
            "model": node.name,
            **({} if node.version is None else {"versions": {"include": [node.version]}}),
            **({"overrides": {"macros": {"is_incremental": False}}} if incremental else {}),
            "given": [{"input": reference(one), "rows": as_text(given[relation_key(one)])} for one in parents],
            "expect": {"rows": as_text(expected)},
        }
        draft, path = Draft(project.root), yaml_path_of(node) or posixpath.splitext(path_of(node))[0] + ".yml"
        if draft.find(path, ["unit_tests"], test["name"]):
            raise DexError("request", f"{path} already has the unit test {test['name']}.")
        draft.append(path, ["unit_tests"], test)

        lay_over(session, draft)
        session.progress("Running the unit test")
        outcome = session.invoke("test", "--select", test["name"])
        if not outcome.success:
            cause = one_line(outcome.exception or outcome.result.results[0].message)
            raise DexError(
                "execution_failure",
                f"The drafted unit test fails, so none was planned: {cause}",
            )
        envelope = review(session, f"Add a unit test for {model}", draft)
        if not expected:
            envelope.warnings.append("The model keeps none of the made-up rows. Change them so that it does.")
        return envelope


def made_up_rows(tree: Tree, relation: Json) -> list[Json]:
    """Row n has n in every column, so that joins match. One compared with a constant gets a value that passes."""
    key, wanted = relation["identifier"].lower(), wanted_values(tree)
    read = set(origins([*tree.root.fields, *(one for query in tree.root.walk() for one in query.controls)]))
    columns = [one for name, one in relation["columns"].items() if (key, name.lower()) in read]
    columns = columns or list(relation["columns"].values())[:1]
    rows: list[Json] = [{one["name"]: made_up(one, n) for one in columns} for n in range(1, ROWS + 1)]
    rows[0] |= {
        one["name"]: wanted[key, one["name"].lower()] for one in columns if (key, one["name"].lower()) in wanted
    }
    return rows


def made_up(column: Json, n: int) -> Any:
    dated = column["family"] in ("date", "timestamp", "instant") or (
        column["family"] == "text" and re.search(r"(date|_at|_on)$", column["name"])
    )
    values = {
        "integer": n,
        "decimal": n,
        "float": n,
        "text": str(n),
        "boolean": n == 1,
        "json": "{}",
        "uuid": f"00000000-0000-0000-0000-{n:012}",
    }
    return f"2024-01-{n:02}" if dated else values.get(column["family"])


def wanted_values(tree: Tree) -> dict[Origin, Any]:
    wanted: dict[Origin, Any] = {}
    for test in tree.root.node.root().find_all(exp.EQ, exp.In, exp.GT, exp.GTE, exp.LT, exp.LTE):
        bound = tree.bindings.get(id(test.this))
        constant = next(iter(test.expressions), None) if isinstance(test, exp.In) else test.expression
        if bound and isinstance(constant, exp.Literal) and (origin := copies(bound[0])[-1].origin):
            step = isinstance(test, exp.GT) - isinstance(test, exp.LT)
            wanted.setdefault(origin, constant.name if constant.is_string else plain(constant.to_py()) + step)
    return wanted


def run_on(explorer: Explorer, tree: Tree, sql: str, given: dict[str, list[Json]]) -> list[Json]:
    """The model's rows for these inputs, without the columns that a fixture cannot pin."""
    selects = {}
    for key, rows in given.items():
        columns = explorer.derivations.relations[key]["columns"].values()
        selects[key] = " union all ".join(
            "select " + ", ".join(typed(tree, one, row.get(one["name"])) for one in columns) for row in rows
        )
    result = select(
        explorer.session,
        reading_instead(sql, tree.dialect, selects),
        101,
        explorer.project.config.query.timeout_seconds,
    )
    if len(result.rows) > 100:
        raise DexError("request", "The model makes over 100 rows of two, which is too many for a unit test.")
    volatile = {
        field.name
        for field in tree.root.fields
        for one in upstream([field])
        if one.expression and VOLATILE.search(tree.text(one.expression))
    }
    rows = [dict(zip(result.columns, map(expected_value, row), strict=True)) for row in result.rows]
    unpinned = volatile | {name for row in rows for name, value in row.items() if isinstance(value, dict | list)}
    return sorted(({name: value for name, value in row.items() if name not in unpinned} for row in rows), key=str)


def expected_value(value: Any) -> Any:
    """dbt compares the printed values, and PostgreSQL prints `1.00` and `1` apart."""
    return f"{value:f}" if isinstance(value, Decimal) and "." in f"{value:f}" else plain(value)


def typed(tree: Tree, column: Json, value: Any) -> str:
    kind = "text" if column["type"].upper() == "ENUM" else column["type"]
    return f"cast({tree.text(exp.convert(value))} as {kind}) as {column['sql']}"
