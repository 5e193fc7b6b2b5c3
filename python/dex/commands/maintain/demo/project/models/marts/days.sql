select cast(date '2020-01-01' + cast(n as integer) as date) as date_day
from generate_series(0, 7304) as t (n)
