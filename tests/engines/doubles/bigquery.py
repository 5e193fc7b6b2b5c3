"""In place of `google.cloud.bigquery.Client`. It bills a megabyte a row, and honours dry runs and caps."""

from collections import Counter, defaultdict
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from google.api_core.exceptions import BadRequest, NotFound
from google.cloud.bigquery import Row, SchemaField
from sqlglot import exp

from tests.engines.doubles.googlesql import analyze
from tests.engines.doubles.stand_in import DATABASE, StandIn, offline

BYTES_A_ROW = 10**6
TYPES = {"INTEGER": "INT64", "BIGINT": "INT64", "HUGEINT": "INT64", "VARCHAR": "STRING", "DECIMAL": "NUMERIC"}
TYPES |= {"DOUBLE": "FLOAT64", "BOOLEAN": "BOOL", "TIMESTAMP": "DATETIME", "TIMESTAMP WITH TIME ZONE": "TIMESTAMP"}
NAMES = dict.fromkeys(["table_catalog", "table_schema", "table_name"], "STRING")
# Each dataset's views of itself: their columns, and the DuckDB query that stands for them.
OWN_VIEWS = {
    "INFORMATION_SCHEMA.COLUMNS": (
        NAMES
        | dict.fromkeys(["column_name", "data_type", "is_nullable", "is_hidden"], "STRING")
        | {"ordinal_position": "INT64"},
        "select * replace (google_type(data_type) as data_type), 'NO' as is_hidden from information_schema.columns",
    ),
    "INFORMATION_SCHEMA.TABLES": (NAMES | {"table_type": "STRING"}, "select * from information_schema.tables"),
    "__TABLES__": (
        dict.fromkeys(["project_id", "dataset_id", "table_id"], "STRING") | {"row_count": "INT64", "type": "INT64"},
        "select database_name as project_id, schema_name as dataset_id, schema_name as table_schema,"
        " table_name as table_id, estimated_size as row_count, 1 as type from duckdb_tables()",
    ),
}


def google_type(kind):
    return TYPES.get(kind.partition("(")[0], kind)


def bad_request(message):
    return BadRequest(message, errors=[{"message": message, "reason": "invalidQuery"}])


def is_own_view(table):
    return table.name.upper() in OWN_VIEWS


class Rows(list):
    def __init__(self, columns, rows):
        places = {name: place for place, (name, _) in enumerate(columns)}
        super().__init__(Row(row, places) for row in rows)
        self.schema = [SchemaField(name, google_type(kind)) for name, kind in columns]


class BigQuery(StandIn):
    """`jobs` has the cap and the bill of each job that read a table."""

    dialect = "bigquery"

    def __init__(self):
        super().__init__()
        self.jobs, self._changes = [], Counter()
        cases = " ".join(f"when '{ours}' then '{theirs}'" for ours, theirs in TYPES.items())
        self.database.execute(f"""
            create temporary macro google_type(x) as case split_part(x, '(', 1) {cases} else x end;
            create temporary macro fingerprint(x) as hash(x)
        """)

    def translated(self, node):
        if isinstance(node, exp.Table) and is_own_view(node):
            query = f"select * from ({OWN_VIEWS[node.name.upper()][1]}) where table_schema = '{node.db}'"
            return exp.maybe_parse(query, dialect="duckdb").subquery(node.alias or "own")
        if isinstance(node, exp.FarmFingerprint):
            return exp.func("fingerprint", *(one.transform(self.translated) for one in node.expressions))
        if isinstance(node, exp.Format):
            return exp.func("printf", node.this, *(one.transform(self.translated) for one in node.expressions))
        return node

    def check(self, sql):
        tables = defaultdict(dict)
        listed = "select table_schema, table_name, column_name, data_type from information_schema.columns"
        for schema, name, column, kind in self.database.execute(listed).fetchall():
            tables[DATABASE, schema, name][column] = google_type(kind)
        for dataset in self.list_datasets():
            for name, (columns, _) in OWN_VIEWS.items():
                tables[DATABASE, dataset.dataset_id, *name.split(".")] = columns
        analyze(sql, tables)

    def billable_tables(self, tree):
        selected = tree if isinstance(tree, exp.Query) else tree.find(exp.Select)
        if not selected or (isinstance(tree, exp.Create) and tree.kind == "VIEW"):
            return []
        return [one for one in self.tables_read(selected) if one.partition(".")[2] not in OWN_VIEWS]

    def query(self, query, job_config, **_):
        with self.receiving(query, bad_request):
            self.check(query)
            tree = self.parse(query)
            tables = self.billable_tables(tree)
            processed = sum(self.row_count(one) * BYTES_A_ROW for one in tables)
        billed, cap = 0 if job_config.dry_run else processed, job_config.maximum_bytes_billed
        if cap and billed > cap:
            raise bad_request(f"Query exceeded limit for bytes billed: {cap}. {billed} or higher required.")
        with self.receiving(query, bad_request):
            rows = Rows([], []) if job_config.dry_run else Rows(*self.answer(tree))
        if billed:
            self.jobs.append((cap, billed))
        if not isinstance(tree, exp.Query) and not job_config.dry_run:
            self._changes.update(one.name for one in tree.find_all(exp.Table))
        return SimpleNamespace(
            result=lambda **_: rows,
            total_bytes_processed=processed,
            total_bytes_billed=billed,
            referenced_tables=tables,
            **dict.fromkeys(["statement_type", "location", "job_id", "project", "slot_millis"]),
        )

    def list_datasets(self, **_):
        listed = f"select schema_name from duckdb_schemas() where database_name = '{DATABASE}' and not internal"
        return [SimpleNamespace(dataset_id=name) for (name,) in self.database.execute(listed).fetchall()]

    def list_tables(self, dataset, **_):
        """Lazy, as the client's is: the adapter catches a missing dataset only as it reads."""
        if dataset.dataset_id not in [one.dataset_id for one in self.list_datasets()]:
            raise NotFound(dataset.dataset_id)
        yield from ()

    def list_routines(self, dataset):
        return []

    def get_table(self, reference):
        project, dataset, name = str(reference).split(".")
        return SimpleNamespace(
            project=project,
            dataset_id=dataset,
            table_id=name,
            table_type="TABLE",
            streaming_buffer=None,
            modified=self._changes[name],
        )

    def close(self):
        pass


@contextmanager
def start():
    double = BigQuery()
    with offline(), patch("dbt.adapters.bigquery.connections.create_bigquery_client", return_value=double):
        yield double, {"type": "bigquery", "method": "oauth-secrets", "token": "unused", "project": DATABASE}
