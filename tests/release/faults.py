"""Faults for the frozen project, each of which only a stored record can reveal."""

# Findings are (code, the identifier's end, column).
DRIFT = {
    ("column_dropped", "raw.customers", "tier"),
    ("model_changed", "analytics.days", None),
    ("model_changed", "analytics.orders", None),
    ("test_removed", "raw.items", None),
    ("row_count_changed", "raw.stock", None),
    ("history_changed", "raw.visits", "seen_at"),
    ("key_lost_uniqueness", "raw.items", "id"),
    ("join_orphans_increased", "analytics.orders", "customer_id"),
    ("null_rate_changed", "raw.orders", "discount"),
    ("value_scale_changed", "raw.orders", "cents"),
    ("category_set_changed", "raw.customers", "country"),
    ("definition_changed", "revenue", None),
    ("declaration_changed", "analytics.orders", None),
}
CONTRADICTIONS = {
    ("population_contradicted", "analytics.orders", "status"),
    ("unit_out_of_range", "analytics.orders", "discount"),
    ("grain_broken", "analytics.customers", "customer_id"),
}
# An operation can read neither an Ossie document nor a fork's disabled original.
DRIFT_FOR_THE_COMMAND = {("definition_changed", "takings", None)}
CONTRADICTIONS_FOR_THE_COMMAND = {("fork_original_changed", "analytics.rates", None)}


def plant_drift(project):
    project.sql("""
        alter table raw.customers drop column tier;
        update raw.customers set country = 'BE' where country = 'FR';
        delete from raw.stock where id > 150;
        delete from raw.scratch;
        update raw.visits set seen_at = date '2020-01-06' where seen_at = date '2020-01-05';
        update raw.items set id = 1 where id <= 10;
        update raw.orders set cents = cents * 100;
        update raw.orders set discount = null where id % 2 = 0;
        update analytics.orders set customer_id = 999 where order_id <= 40;
    """)
    project.edit("models/days.sql", "59", "89")
    project.edit("macros/euros.sql", "100.0", "10.0")
    project.edit("models/_sources.yml", "[unique]", "[]")
    project.edit("models/_semantic.yml", "!= 'returned'", "= 'shipped'")
    project.edit("models/_models.yml", "unit: EUR", "unit: USD")
    project.edit("semantic/shop.ossie.yaml", "sum(sales.amount)", "max(sales.amount)")


def plant_contradictions(project):
    """Breaks what `meta.dex` declares."""
    project.sql("""
        update analytics.orders set status = 'cancelled', discount = 15 where order_id <= 20;
        insert into analytics.customers select * from analytics.customers where customer_id = 1;
    """)
    project.edit("pack/macros/twice.sql", "2 *", "3 *")


def with_effects(findings):
    return [one for finding in findings for one in (finding, *finding["effects"])]


def find(findings, fault):
    """The finding that reports a fault, whether as a cause or as an effect."""
    code, place, column = fault
    reported = with_effects(findings)
    for one in reported:
        if (one["code"], one["column"]) == (code, column) and one["identifier"].endswith(place):
            return one
    others = [(one["code"], one["identifier"], one["column"]) for one in reported]
    raise AssertionError(f"{fault} is not among {others}")


def describe(findings, faults):
    """What others hold on to in each fault's finding: the id that `accepted` lists, and its keys."""
    described = {}
    for fault in faults:
        finding = find(findings, fault)
        keys = [*finding, *(f"data.{key}" for key in finding["data"])]
        described[" ".join(filter(None, fault))] = {"id": finding["id"], "keys": sorted(keys)}
    return described
