{{ config(enabled=target.type == 'duckdb') }}
select * from {{ source('files', 'rates') }}
