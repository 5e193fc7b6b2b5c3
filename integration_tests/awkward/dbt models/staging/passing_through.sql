{{ config(materialized='ephemeral') }}
select "OrderID" as order_id, "from", "Order Date" from {{ source('raw', 'names') }}
