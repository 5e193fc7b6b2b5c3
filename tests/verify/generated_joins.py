"""Random models over the tables of model_cases.py, each with one faulty join somewhere among sound ones.

Every fragment is a SELECT of `id` and `total`. The faulty join's other side is always called `planted`.
"""

import random
import re
from dataclasses import dataclass

FAULTS = [
    "select o.id, o.total from {orders} o join {customers} planted on planted.id = o.customer_id",
    "select o.id, o.total from {orders} o /*join*/, {customers} planted where planted.id = o.customer_id",
    "select o.id, o.total from {orders} o natural join {refunds} planted",
    "select o.id, o.total from ({orders} o join {refunds} planted using (id))",
    "select o.id, o.total from {orders} o left join {items} planted on planted.order_id = o.id",
    "select o.id, o.total from {orders} o full join {items} planted on planted.order_id = o.id",
    "select o.id, o.total from {orders} o join {refunds} planted on o.id between planted.id and planted.id + 1",
    "select o.id, o.total from {orders} o asof join {rates} planted on o.id >= planted.since",
    "select o.id, o.total from {orders} o cross join {refunds} planted",
    "select o.id, o.total from {orders} o positional join {items} planted",
    "select o.id, o.total from {orders} o semi join {refunds} planted on planted.order_id = o.id",
    "select o.id, o.total from {orders} o anti join {refunds} planted on planted.order_id = o.id",
    "select o.id, o.total from {orders} o"
    " cross join lateral (select id from {items} i where i.order_id = o.id) planted",
    "select o.id, o.total from {orders} o"
    " join ({items} i join {refunds} planted on planted.order_id = i.order_id) on i.order_id = o.id",
    "select o.id, o.total from {orders} o"
    " join {orders} p on p.id = o.id right join {items} planted on planted.order_id = o.id",
    "select b.id, sum(b.total) as total from {baskets} b cross join unnest(b.tags) planted (tag) group by 1",
    "select b.id, b.total from {baskets} b /*join*/, unnest(b.notes) planted (note)",
    "select o.id, sum(o.total) as total from {orders} o join {items} planted on planted.order_id = o.id group by 1",
]

# Each puts the fragment INNER somewhere, and none undoes its fault. NAME is a name that nothing else has.
PLACES = [
    "with NAME as (INNER) select * from NAME",
    "with NAME as (INNER) select id, total from {orders}",
    "select id, total from (INNER) NAME",
    "select NAME.id, NAME.total from (INNER) NAME left join {orders} sound on sound.id = NAME.id",
    "select NAME.id, NAME.total from (INNER) NAME /*join*/, (select max(id) as top from {items}) sound",
    "select o.id, NAME.total from {orders} o left join (INNER) NAME on NAME.id = o.id",
    "select id, sum(total) as total from (INNER) NAME group by 1",
    "select id, total from {orders} where total < (select avg(total) from (INNER) NAME)",
    "select id, (select sum(total) from (INNER) NAME) as total from {orders}",
    "select id, total from {baskets} union all select * from (INNER) NAME",
    "with recursive NAME as (select * from (INNER) first_round union all"
    " select NAME.id + 1000, NAME.total from NAME join {refunds} sound on sound.id = NAME.id) select * from NAME",
]
MATERIALIZATIONS = ["view", "view", "view", "table", "ephemeral", "incremental"]


@dataclass(frozen=True)
class Model:
    sql: str
    materialized: str

    @property
    def join_count(self):
        """A comma that joins is marked with the word too."""
        return len(re.findall(r"\bjoin\b", self.sql))


def generated_model(seed):
    """The faults are taken in turn, so that a few seeds cover them all."""
    chance = random.Random(seed)
    sql = FAULTS[seed % len(FAULTS)]
    for depth in range(chance.randint(0, 3)):
        sql = chance.choice(PLACES).replace("NAME", f"level_{depth}").replace("INNER", sql)
    return Model(sql, chance.choice(MATERIALIZATIONS))
