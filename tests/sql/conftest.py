import duckdb
import psycopg2
import pytest


@pytest.fixture
def run(request, warehouse):
    """Runs statements on an empty database, and gives the last one's names and rows. Nothing is committed."""
    if warehouse == "duckdb":
        connection = cursor = duckdb.connect()
    else:
        port = request.getfixturevalue("postgres_port")
        connection = psycopg2.connect(host="127.0.0.1", port=port, user="dex", dbname="postgres")
        cursor = connection.cursor()

    def execute(sql):
        cursor.execute(sql)
        return ([column[0] for column in cursor.description], cursor.fetchall()) if cursor.description else None

    yield execute
    connection.close()
