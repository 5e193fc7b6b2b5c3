{{ config(materialized='ephemeral') }}
select sale_id, shop_id, cents, status from {{ source('raw', 'sales') }}
where status != 'void'
