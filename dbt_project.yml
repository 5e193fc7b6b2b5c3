name: dex
version: "0.1.0"
config-version: 2
require-dbt-version: [">=1.10.0", "<3.0.0"]

# Every folder but macros/command, which only the dex command calls, and so no user's dbt has to parse.
macro-paths:
  - macros/api
  - macros/baseline
  - macros/diff
  - macros/drift
  - macros/engine
  - macros/jobs
  - macros/measure
  - macros/mutate
  - macros/operations
  - macros/periods
  - macros/personal
  - macros/profile
  - macros/project
  - macros/recent
  - macros/report
  - macros/shipped
  - macros/verify
  - macros/warehouse

# dbt's default is `tests`, which would turn this repository's fixtures into users' tests. dbt v2 takes an
# empty list for that default, so this names a folder that does not exist.
test-paths: ["no_tests"]
