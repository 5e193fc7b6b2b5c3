{{ config(materialized='view') }}

select order_id from {{ ref('orders') }} where status = 'disputed'
