"""Databricks: Spark with catalogs, and with a time limit on its SQL warehouses."""

from dex.warehouses._profiles import variable
from dex.warehouses.spark import Spark


class Databricks(Spark):
    cap_sql = "set statement_timeout = %(seconds)d"

    profile = {
        "host": variable("DATABRICKS_HOST"),
        "http_path": variable("DATABRICKS_HTTP_PATH"),
        "token": variable("DBT_ENV_SECRET_DATABRICKS_TOKEN"),
        "catalog": variable("DATABRICKS_CATALOG"),
    }
    database_keys = ("catalogs",)


WAREHOUSE = Databricks
