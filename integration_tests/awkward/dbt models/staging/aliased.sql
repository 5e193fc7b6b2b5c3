{{ config(alias='Other Name', schema='custom') }}
select * from {{ ref('passing_through') }}
