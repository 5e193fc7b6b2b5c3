{{ config(materialized='incremental', unique_key='order_id') }}
select order_id from {{ ref('versioned', v=1) }}
{% if is_incremental() %} where order_id > (select max(order_id) from {{ this }}) {% endif %}
