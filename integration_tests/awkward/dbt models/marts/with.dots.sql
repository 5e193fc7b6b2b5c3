{{ config(alias='dotted') }}
select * from {{ ref('versioned', v=2) }}
