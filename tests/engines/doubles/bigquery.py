"""In place of `google.cloud.bigquery.Client`. It bills a megabyte a row, and honours dry runs and caps.

Each rule is from the page that the warehouse's module links.
"""

from collections import Counter, defaultdict
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from google.api_core.exceptions import BadRequest, NotFound
from google.cloud.bigquery import Row, SchemaField
from sqlglot import exp

from tests.engines.doubles.googlesql import analyze
from tests.engines.doubles.stand_in import DATABASE, StandIn, offline
from tests.engines.doubles.vendor import ByDesign

BYTES_A_ROW = 10**6
LOCATION = "US"
TYPES = {"INTEGER": "INT64", "BIGINT": "INT64", "HUGEINT": "INT64", "VARCHAR": "STRING", "DECIMAL": "NUMERIC"}
TYPES |= {"DOUBLE": "FLOAT64", "BOOLEAN": "BOOL", "TIMESTAMP": "DATETIME", "TIMESTAMP WITH TIME ZONE": "TIMESTAMP"}
NAMES = dict.fromkeys(["table_catalog", "table_schema", "table_name"], "STRING")
# Each dataset's views of itself: their columns, and the DuckDB query that stands for them.
OWN_VIEWS = {
    "INFORMATION_SCHEMA.COLUMNS": (
        NAMES
        | dict.fromkeys(["column_name", "data_type", "is_nullable", "is_hidden", "is_partitioning_column"], "STRING")
        | {"ordinal_position": "INT64"},
        "select * replace (google_type(data_type) as data_type), 'NO' as is_hidden,"
        " if((table_schema, table_name, column_name) in (from required_filters), 'YES', 'NO') as is_partitioning_column"
        " from information_schema.columns",
    ),
    "INFORMATION_SCHEMA.TABLE_OPTIONS": (
        dict.fromkeys(["table_schema", "table_name", "option_name", "option_value"], "STRING"),
        "select table_schema, table_name, 'require_partition_filter' as option_name, 'true' as option_value"
        " from required_filters",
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
    """`jobs` has the cap and the bill of each job that read a table.

    A test may set `external` tables, those with `row_security`, the `locations` of datasets, and `required_filters`,
    the partitioning column of each table that requires a filter on it.
    """

    dialect = "bigquery"

    def __init__(self):
        super().__init__()
        self.jobs, self._changes, self._running, self._views = [], Counter(), {}, {}
        cases = " ".join(f"when '{ours}' then '{theirs}'" for ours, theirs in TYPES.items())
        self.database.execute(f"""
            create temporary macro google_type(x) as case split_part(x, '(', 1) {cases} else x end;
            create temporary macro fingerprint(x) as hash(x);
            create temporary table required_filters (table_schema varchar, table_name varchar, column_name varchar)
        """)

    def reset(self):
        super().reset()
        self.external, self.row_security, self.locations, self.required_filters = set(), set(), {}, {}

    def translated(self, node):
        if isinstance(node, exp.Table) and is_own_view(node):
            query = f"select * from ({OWN_VIEWS[node.name.upper()][1]}) where table_schema = '{node.db}'"
            return exp.maybe_parse(query, dialect="duckdb").subquery(node.alias or "own")
        if isinstance(node, exp.Table) and node.name.endswith("*"):
            union = " union all by name ".join(f"select * from {one}" for one in self.shards(f"{node.db}.{node.name}"))
            return exp.maybe_parse(union, dialect="duckdb").subquery(node.alias or "shards")
        if isinstance(node, exp.FarmFingerprint):
            return exp.func("fingerprint", *(one.transform(self.translated) for one in node.expressions))
        if isinstance(node, exp.Format):
            return exp.func("printf", node.this, *(one.transform(self.translated) for one in node.expressions))
        return node

    def shards(self, table):
        """The tables that a name stands for."""
        listed = "select schema_name || '.' || table_name as name from duckdb_tables() where name glob ? order by 1"
        return [name for (name,) in self.database.execute(listed, [table]).fetchall()] if "*" in table else [table]

    def check(self, sql):
        tables = defaultdict(dict)
        listed = "select table_schema, table_name, column_name, data_type from information_schema.columns"
        for schema, name, column, kind in self.database.execute(listed).fetchall():
            tables[DATABASE, schema, name][column] = google_type(kind)
        for dataset in self.list_datasets():
            for name, (columns, _) in OWN_VIEWS.items():
                tables[DATABASE, dataset.dataset_id, *name.split(".")] = columns
        for wildcard in (one for one in self.tables_read(self.parse(sql)) if "*" in one):
            tables[DATABASE, *wildcard.split(".")] = tables[DATABASE, *self.shards(wildcard)[-1].split(".")]
        analyze(sql, tables)

    def check_tables(self, tree):
        for table in tree.find_all(exp.Table):
            name = f"{table.db}.{table.name}"
            assert self.locations.get(table.db, LOCATION) == LOCATION, f"Not found: Dataset in location {LOCATION}"
            if name in self.denied:
                raise ByDesign(f"Access Denied: Table {name}")
            if name in self._views:
                self.check_tables(self._views[name])
            if column := self.required_filters.get(name):
                where = table.parent_select.args.get("where") or exp.true()
                if column not in {one.name for one in where.find_all(exp.Column)}:
                    raise ByDesign(f"Cannot query over table '{name}' without a filter over column(s) '{column}'")

    def query(self, query, job_config, job_id, **_):
        with self.receiving(query, bad_request):
            self.check(query)
            tree = self.parse(query)
            tables = [shard for one in self.tables_scanned(tree) for shard in self.shards(one)]
            if isinstance(tree, exp.Query) or tables:
                self.check_tables(tree)
            processed = sum(self.row_count(one) * BYTES_A_ROW for one in tables)
        if job_config.dry_run:
            return self.job(Rows([], []), tables, processed, billed=0)

        cap = job_config.maximum_bytes_billed
        if cap and processed > cap:
            raise bad_request(f"Query exceeded limit for bytes billed: {cap}. {processed} or higher required.")
        with self.receiving(query, bad_request):
            self._running[job_id] = self.link(tag=job_config.labels.get("tool"))
            self.scan(self._running[job_id], query, tables)
            rows = Rows(*self.run(tree))
        if processed:
            self.jobs.append((cap, processed))
        return self.job(rows, tables, processed, billed=processed)

    def run(self, tree):
        self.database.execute("delete from required_filters")
        for table, column in self.required_filters.items():
            self.database.execute("insert into required_filters values (?, ?, ?)", [*table.split("."), column])
        if isinstance(tree, exp.Create) and tree.kind == "VIEW":
            self._views[f"{tree.this.db}.{tree.this.name}"] = tree.expression
        if not isinstance(tree, exp.Query):
            self._changes.update(one.name for one in tree.find_all(exp.Table))
        return self.answer(tree)

    def job(self, rows, tables, processed, billed):
        is_hidden = self.row_security.intersection(tables)
        is_guessed = self.external.intersection(tables) and not billed
        return SimpleNamespace(
            result=lambda **_: rows,
            total_bytes_processed=None if is_hidden else 0 if is_guessed else processed,
            total_bytes_billed=None if is_hidden else billed,
            _job_statistics=lambda: {"totalBytesProcessedAccuracy": "LOWER_BOUND" if is_guessed else "PRECISE"},
            referenced_tables=tables,
            **dict.fromkeys(["statement_type", "location", "job_id", "project", "slot_millis"]),
        )

    def cancel_job(self, job_id, **_):
        """A dry run leaves no job."""
        if job_id not in self._running:
            raise NotFound(job_id, errors=[{"message": job_id}])
        self._running[job_id].cancelled.set()

    def get_dataset(self, reference):
        return SimpleNamespace(location=self.locations.get(reference.dataset_id, LOCATION))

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
        place = {"method": "oauth-secrets", "token": "unused", "project": DATABASE, "location": LOCATION}
        yield double, {"type": "bigquery", **place}
