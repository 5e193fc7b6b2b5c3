select 1 as id, {{ twice(5) }} as rate
