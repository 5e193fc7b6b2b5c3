"""Running a model on made-up rows, and writing the result as a dbt unit test."""

from dataclasses import dataclass
from datetime import timedelta

from dex.base.yaml_nodes import Row
from dex.dbt_bridge.compiler import ModelCompiler, own_sql
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.draft import as_text
from dex.editing.synthetic_rows import FixtureRow, Hints, expected_value, fixture_sql
from dex.operations.mutation import InputColumn, input_columns, volatile_outputs
from dex.operations.survey import Survey
from dex.project.graph import reference
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.ties import with_ties_broken
from dex.sql.tree import Field, Unknown, origins, upstream
from dex.warehouses import Rows

Given = dict[str, list[FixtureRow]]
"""Rows by the name of their input."""


@dataclass(frozen=True)
class Input:
    """`is_stored` is false where dbt has no relation to take the types from."""

    node: Node
    columns: list[InputColumn]
    is_stored: bool


def inputs_of(session: Session, survey: Survey, node: Node) -> list[Input]:
    inputs = []
    for id in (id for id in dict.fromkeys(node.depends_on.nodes) if id in survey["nodes"]):
        parent, known = session.manifest.expect(id), survey["nodes"][id]
        if known["identifier"] in survey["relations"]:
            inputs.append(Input(parent, input_columns(session, survey, id), is_stored=True))
            continue
        if known["identifier"]:
            raise Unknown(f"dbt takes a unit test's types from built relations, and {parent.name} has none")
        sql = f"select * from {parent.relation_name}" if known["external"] else ModelCompiler(session).compile(parent)
        if not isinstance(sql, str):
            raise Unknown(f"its input {parent.name} has no compiled SQL")
        inputs.append(Input(parent, input_columns(session, survey, id, sql), is_stored=False))
    return inputs


class Example:
    """A compiled model that reads one CTE for each parent. Raises `Unknown` if its SQL cannot be followed."""

    def __init__(self, session: Session, node: Node, inputs: list[Input]) -> None:
        self.node = node
        self.dialect = session.warehouse.dialect
        self.sql = own_sql(node)
        self.inputs: dict[str, Input] = {}
        for number, one in enumerate(inputs):
            name = f"__dbt__cte__{number}"
            if getattr(one.node, "is_ephemeral_model", False):
                name = session.adapter.Relation.add_ephemeral_prefix(one.node.identifier).lower()
            self.inputs[name] = one
        for name, one in sorted(self.inputs.items(), key=lambda pair: -len(pair[1].node.relation_name or "")):
            self.sql = self.sql.replace(one.node.relation_name or name, name)
        names = {name: [column["name"] for column in one.columns] for name, one in self.inputs.items()}
        self.tree = resolve(self.sql, self.dialect, Catalog(names))
        self.hints = Hints(self.tree)
        settled = [with_ties_broken(resolve(self.sql, self.dialect, Catalog(names)), down) for down in (False, True)]
        self.tie_breaks = list(filter(None, settled))
        self._volatile = volatile_outputs(session, [(one.name, self._sql_behind(one)) for one in self.tree.root.fields])

    def columns_for(self, name: str, outputs: list[str] | None = None) -> list[InputColumn]:
        """The columns of an input that decide the rows or these outputs; at least one."""
        fields = [
            one for one in self.tree.root.fields if outputs is None or one.name.lower() in map(str.lower, outputs)
        ]
        read = set(origins([*fields, *(one for query in self.tree.root.walk() for one in query.controls)]))
        columns = self.inputs[name].columns
        return [one for one in columns if (name, one["name"].lower()) in read] or columns[:1]

    def around(self, given: Given) -> list[str]:
        """The SQL on either side of a version of the model that makes it read these rows."""
        fixtures = [
            f"{name} as ({fixture_sql(self.dialect, self.inputs[name].columns, given[name])})" for name in given
        ]
        return sql_around(fixtures)

    def pinnable(self, result: Rows) -> list[str]:
        """The columns whose values a fixture can hold, and that are the same on every run."""
        loose = (dict, list, bytes, memoryview, timedelta)
        return [
            name
            for number, name in enumerate(result.columns)
            if name not in self._volatile and not any(isinstance(row[number], loose) for row in result.rows)
        ]

    def unit_test(
        self, name: str, description: str, given: Given, result: Rows, columns: list[str]
    ) -> dict[str, object]:
        node, positions = self.node, [result.columns.index(column) for column in columns]
        expected = [{result.columns[at]: expected_value(row[at]) for at in positions} for row in result.rows]
        incremental = node.config.materialized == "incremental"
        return {
            "name": name,
            "description": as_text(description),
            "model": node.name,
            **({} if node.version is None else {"versions": {"include": [node.version]}}),
            **({"overrides": {"macros": {"is_incremental": False}}} if incremental else {}),
            "given": [self._given(self.inputs[key], rows) for key, rows in given.items()],
            "expect": {"rows": [Row(as_text(row)) for row in sorted(expected, key=str)]},
        }

    def _given(self, one: Input, rows: list[FixtureRow]) -> dict[str, object]:
        if one.is_stored:
            return {"input": reference(one.node), "rows": [Row(as_text(row)) for row in rows]}
        sql = fixture_sql(self.dialect, one.columns, rows).replace("\n", " ")
        return {"input": reference(one.node), "format": "sql", "rows": as_text(sql)}

    def _sql_behind(self, field: Field) -> str:
        return " ".join(self.tree.text(one.expression) for one in upstream([field]) if one.expression)


def sql_around(fixtures: list[str]) -> list[str]:
    """The SQL on either side of a SELECT that makes it read these CTEs."""
    return [f"with {', '.join(fixtures)}\nselect * from (\n", "\n) as dex_tested"] if fixtures else ["", ""]
