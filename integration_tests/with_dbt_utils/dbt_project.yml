name: with_dbt_utils
profile: with_dbt_utils
