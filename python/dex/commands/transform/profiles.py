"""A dev target for each warehouse. All that is private comes from the environment."""

from dex.envelope import Json


def variable(name: str, default: str | None = None) -> str:
    given = f"'{name}'" if default is None else f"'{name}', '{default}'"
    return f"{{{{ env_var({given}){' | as_number' * name.endswith('PORT')} }}}}"


def server(prefix: str, port: int) -> Json:
    return {
        "host": variable(f"{prefix}HOST"),
        "port": variable(f"{prefix}PORT", str(port)),
        "user": variable(f"{prefix}USER"),
    }


TARGETS: dict[str, Json] = {
    "postgres": server("PG", 5432)
    | {
        "host": variable("PGHOST", "localhost"),
        "password": variable("PGPASSWORD", ""),
        "dbname": variable("PGDATABASE"),
    },
    "redshift": server("REDSHIFT_", 5439)
    | {"password": variable("DBT_ENV_SECRET_REDSHIFT_PASSWORD"), "dbname": variable("REDSHIFT_DATABASE")},
    "snowflake": {
        "account": variable("SNOWFLAKE_ACCOUNT"),
        "user": variable("SNOWFLAKE_USER"),
        "private_key_path": variable("SNOWFLAKE_PRIVATE_KEY_PATH"),
        "role": variable("SNOWFLAKE_ROLE"),
        "warehouse": variable("SNOWFLAKE_WAREHOUSE"),
        "database": variable("SNOWFLAKE_DATABASE"),
    },
    "bigquery": {
        "method": "oauth",
        "project": variable("BIGQUERY_PROJECT"),
        "location": variable("BIGQUERY_LOCATION", "US"),
    },
    "databricks": {
        "host": variable("DATABRICKS_HOST"),
        "http_path": variable("DATABRICKS_HTTP_PATH"),
        "token": variable("DBT_ENV_SECRET_DATABRICKS_TOKEN"),
        "catalog": variable("DATABRICKS_CATALOG"),
    },
    "spark": {"method": "thrift"} | server("SPARK_", 10000),
    "trino": {"method": "ldap"}
    | server("TRINO_", 443)
    | {"password": variable("DBT_ENV_SECRET_TRINO_PASSWORD"), "database": variable("TRINO_CATALOG")},
    "clickhouse": server("CLICKHOUSE_", 8443)
    | {"password": variable("DBT_ENV_SECRET_CLICKHOUSE_PASSWORD"), "secure": True},
}
