"""Reading SQL with sqlglot. Nothing here touches a file, dbt or a warehouse."""
