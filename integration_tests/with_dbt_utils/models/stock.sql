select {{ dbt_utils.star(source('raw', 'stock')) }} from {{ source('raw', 'stock') }}
