select date '2020-01-01' + cast(n as integer) as date_day
from generate_series(0, 59) as t (n)
