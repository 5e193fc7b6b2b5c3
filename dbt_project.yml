name: dex
version: "0.1.0"
config-version: 2
require-dbt-version: [">=1.10.0", "<3.0.0"]

macro-paths: ["macros"]

# dbt's default is `tests`, which would turn this repository's fixtures into users' tests. dbt v2 takes an
# empty list for that default, so this names a folder that does not exist.
test-paths: ["no_tests"]
