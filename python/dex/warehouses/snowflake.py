"""Snowflake."""

import json
from collections.abc import Sequence
from typing import Any

from dex.warehouses._profiles import variable
from dex.warehouses._warehouse import BYTES_A_SECOND, TAG, Row, Warehouse

SAFE_FUNCTIONS = r"""
# Aggregates and windows
approx_count_distinct approx_percentile(_accumulate|_combine|_estimate)? approx_top_k(_accumulate|_combine|_estimate)?
approximate_(count_distinct|jaccard_index|similarity) array_union_agg array_unique_agg arrayagg bit_?(and|or|xor)_?agg
bool(and|or|xor)_agg conditional_change_event conditional_true_event count_if grouping_id hash_agg
hll(_accumulate|_combine|_estimate|_export|_import)? kurtosis listagg max_by median min_by minhash minhash_combine mode
object_agg ratio_to_report regr_(avgx|avgy|count|intercept|r2|slope|sxx|sxy|syy|valx|valy) skew variance_pop
variance_samp bitmap_(bit_position|bucket_number|construct_agg|count|or_agg) sys_connect_by_path
# Conditions and types
booland boolnot boolor boolxor decode equal_null greatest_ignore_nulls iff ifnull least_ignore_nulls nullifzero nvl nvl2
zeroifnull try_cast typeof current_version current_role current_warehouse
(try_)?to_(binary|boolean|date|decfloat|decimal|double|geography|geometry|number|numeric|time)
(try_)?to_timestamp(_ltz|_ntz|_tz)? to_(array|char|json|object|varchar|variant|xml)
(as|is)_(array|binary|boolean|char|date|decimal|double|integer|number|object|real|time|varchar)
(as|is)_timestamp_(ltz|ntz|tz) is_date_value is_double_precision is_null_value
# Numbers
bit_?(and|not|or|shiftleft|shiftright|xor) div0 div0null factorial getbit haversine normal random randstr seq[1248]
square truncate uniform width_bucket zipf vector_(cosine_similarity|inner_product|l1_distance|l2_distance)
# Text and bytes
(try_)?(base64|hex)_decode_(binary|string) base64_encode hex_encode bit_length char charindex collate collation compress
concat_ws contains decompress_binary decompress_string editdistance endswith hash ilike initcap insert
jarowinkler_similarity len like md5_(binary|hex|number_lower64|number_upper64) parse_ip parse_url
regexp_(count|extract_all|instr|like|substr|substr_all) rlike rtrimmed_length search sha[12](_binary|_hex)? soundex
soundex_p123 space split split_part split_to_table startswith strtok strtok_split_to_table strtok_to_array unicode
uuid_string
search_ip
# Dates
add_months convert_timezone date_?from_?parts date_part dateadd datediff day dayname dayofmonth dayofweek dayofweekiso
dayofyear getdate hour last_day minute month monthname months_between next_day previous_day quarter second sysdate
systimestamp time_?from_?parts time_slice timeadd timediff timestamp_?(ltz_?|ntz_?|tz_?)?from_?parts timestampadd
timestampdiff week weekiso weekofyear year yearofweek yearofweekiso
# Arrays, objects, maps and JSON
array_(append|cat|compact|construct|construct_compact|contains|distinct|except|flatten|generate_range|insert)
array_(intersection|max|min|position|prepend|remove|remove_at|repeat|reverse|size|slice|sort|to_string)
arrays_(overlap|to_object|zip) check_json check_xml filter flatten generator get get_ignore_case get_path
json_extract_path_text map_(cat|contains_key|delete|entries|insert|keys|pick|size)
object_(construct|construct_keep_null|delete|insert|keys|pick) parse_json parse_xml reduce strip_null_value transform
try_parse_json xmlget
# Geography
st_(area|asgeojson|astext|aswkb|aswkt|buffer|centroid|collect|contains|covers|distance|dwithin|geogfromtext|geohash)
st_(geographyfromwkt|intersection|intersects|length|makeline|makepoint|makepolygon|perimeter|point|union|within|x|y)
h3_(cell_to_boundary|cell_to_parent|cell_to_point|latlng_to_cell|latlng_to_cell_string|point_to_cell)
"""


class Snowflake(Warehouse):
    upper_cases_names = True
    renames_in_star = True
    statement_chain = "->>"
    safe_functions = SAFE_FUNCTIONS
    metricflow = ("Snowflake", "snowflake")

    explain_sql = "explain using json %s"
    # https://docs.snowflake.com/en/sql-reference/parameters#statement-timeout-in-seconds
    cap_sql = "alter session set statement_timeout_in_seconds = %(seconds)d"
    uncap_sql = "alter session unset statement_timeout_in_seconds"
    shown_cap_sql = "show parameters like 'statement_timeout_in_seconds'"
    longest_cap = 604_800

    version_sql = "select current_version()"
    # https://docs.snowflake.com/en/sql-reference/info-schema#general-usage-notes
    markers_cost = True
    sample_sql = "select * from (%(select)s) as t order by hash(*) limit %(rows)d"

    profile = {
        "account": variable("SNOWFLAKE_ACCOUNT"),
        "user": variable("SNOWFLAKE_USER"),
        "private_key_path": variable("SNOWFLAKE_PRIVATE_KEY_PATH"),
        "role": variable("SNOWFLAKE_ROLE"),
        "warehouse": variable("SNOWFLAKE_WAREHOUSE"),
        "database": variable("SNOWFLAKE_DATABASE"),
    }
    database_keys = ("databases",)

    def estimate(self, plan: Sequence[Row]) -> float | None:
        """https://docs.snowflake.com/en/sql-reference/sql/explain"""
        totals = json.loads(str(plan[0][0]))["GlobalStats"]
        return float(totals["bytesAssigned"]) / BYTES_A_SECOND

    def tag(self, credentials: Any) -> None:
        """https://docs.snowflake.com/en/sql-reference/parameters#query-tag"""
        credentials.query_tag = credentials.query_tag or TAG

    def markers_sql(self, database: str, schema: str) -> str | None:
        """The view covers one database: https://docs.snowflake.com/en/sql-reference/info-schema/tables"""
        return f"""
            select table_name, cast(last_altered as varchar) as marker
            from {self.quote(database)}.information_schema.tables
            where table_schema = {self.literal(schema)} and table_type = 'BASE TABLE'
        """


WAREHOUSE = Snowflake
