# dex needs no other package. It reads dbt-utils tests where a project has them, but a pin here
# would fight the project's own, and `dbt deps` has to work with no access to the hub.
packages: []
