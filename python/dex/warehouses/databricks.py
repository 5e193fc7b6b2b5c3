"""Databricks: Spark with catalogs, and with a time limit on its SQL warehouses."""

import json
from typing import Any

from dex.warehouses._profiles import variable
from dex.warehouses._warehouse import TAG
from dex.warehouses.spark import Spark


class Databricks(Spark):
    # https://docs.databricks.com/sql/language-manual/parameters/statement_timeout.html
    cap_sql = "set statement_timeout = %(seconds)d"
    uncap_sql = "reset statement_timeout"
    shown_cap_sql = "set statement_timeout"
    longest_cap = 172_800
    submits_python_jobs = True

    # The adapter's handle closes its session when it cancels.
    cancel_ends_connection = True

    profile = {
        "host": variable("DATABRICKS_HOST"),
        "http_path": variable("DATABRICKS_HTTP_PATH"),
        "token": variable("DBT_ENV_SECRET_DATABRICKS_TOKEN"),
        "catalog": variable("DATABRICKS_CATALOG"),
    }
    database_keys = ("catalogs",)

    def can_cap(self, connections: Any) -> bool:
        """A cluster takes the setting, and ignores it."""
        return not connections.is_cluster()

    def tag(self, credentials: Any) -> None:
        """The adapter sends `query_tags` only while it builds a node."""
        credentials.query_tags = credentials.query_tags or json.dumps({"tool": TAG})
        credentials.session_properties = {"QUERY_TAGS": f"tool:{TAG}"} | (credentials.session_properties or {})


WAREHOUSE = Databricks
