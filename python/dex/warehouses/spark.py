"""Apache Spark."""

import re
from collections.abc import Sequence

from dex.warehouses._profiles import server
from dex.warehouses._warehouse import BYTES_A_SECOND, Row, Warehouse

# EiB is left out: Spark says 8 EiB for a table that it knows nothing of.
BYTES_IN = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40, "PiB": 2**50}

SAFE_FUNCTIONS = r"""
# Spark and Databricks.
# Aggregates
any approx_count_distinct approx_percentile approx_top_k bit_(and|or|xor) bool_and bool_or collect_list collect_set
count_if every first grouping_id histogram_numeric hll_(sketch_agg|sketch_estimate|union|union_agg) kurtosis last
listagg max_by mean median min_by mode percentile percentile_approx
regr_(avgx|avgy|count|intercept|r2|slope|sxx|sxy|syy) skewness some std string_agg try_avg try_sum
bitmap_(bit_position|bucket_number|construct_agg|count|or_agg) approx_top_k_(accumulate|combine|estimate)
# Conditions and types
decode equal_null if iff ifnull isnan isnotnull isnull nanvl nullifzero nvl nvl2 zeroifnull try_cast typeof version
bigint binary boolean decimal double float int smallint string tinyint assert_true raise_error
# Numbers
bin bit_count bit_get bit_reverse bround conv csc e expm1 factorial getbit hypot log1p log2 monotonically_increasing_id
negative pmod positive rand randn random rint sec shiftleft shiftright shiftrightunsigned signum uniform width_bucket
try_(add|divide|mod|multiply|subtract)
# Text and bytes
base64 bit_length btrim char charindex collate collation concat_ws contains crc32 elt encode endswith find_in_set
format_number format_string hash hex ilike initcap instr lcase len levenshtein like locate luhn_check mask overlay
(try_)?parse_url printf randstr regexp regexp_(count|extract|extract_all|instr|like|substr) rlike sentences sha sha1
sha2 soundex space split split_part startswith substring_index (try_)?to_binary to_char (try_)?to_number to_varchar
ucase unbase64 unhex (try_)?url_decode url_encode uuid xxhash64 xpath(_boolean|_double|_float|_int|_long|_string)?
# Dates
add_months convert_timezone curdate current_timezone date_(add|diff|format|from_unix_date|part|sub) dateadd datediff
datepart day dayname dayofmonth dayofweek dayofyear from_unixtime from_utc_timestamp getdate hour last_day
make_(date|dt_interval|interval|timestamp|timestamp_ltz|timestamp_ntz|ym_interval) minute month monthname
months_between next_day now quarter second session_window timediff timestamp_(micros|millis|seconds) timestampadd
timestampdiff (try_)?to_date (try_)?to_timestamp to_timestamp_ltz to_timestamp_ntz to_unix_timestamp to_utc_timestamp
unix_(date|micros|millis|seconds|timestamp) weekday weekofyear window window_time year
# Arrays, structs, maps and JSON
aggregate array_(append|compact|contains|distinct|except|insert|intersect|join|max|min|position|prepend|remove|repeat)
array_(size|sort|union) arrays_overlap arrays_zip cardinality (try_)?element_at exists filter flatten forall get reduce
sequence shuffle size slice sort_array transform zip_with named_struct struct map str_to_map transform_keys
transform_values map_(concat|contains_key|entries|filter|from_arrays|from_entries|keys|values|zip_with)
(explode|posexplode|inline|variant_explode)(_outer)? stack range json_tuple (from|to|schema_of)_(csv|json|xml)
get_json_object json_array_length json_object_keys (try_)?parse_json (try_)?variant_get is_variant_null
schema_of_variant schema_of_variant_agg schema_of_json_agg to_variant_object
"""


class Spark(Warehouse):
    safe_functions = SAFE_FUNCTIONS
    metricflow = ("Databricks", "databricks")

    # https://spark.apache.org/docs/latest/sql-ref-syntax-qry-explain.html
    explain_sql = "explain cost %s"
    version_sql = "select version()"
    sample_sql = "select * from (%(select)s) as t order by xxhash64(*) limit %(rows)d"

    profile = {"method": "thrift", **server("SPARK_", 10000)}

    def estimate(self, plan: Sequence[Row]) -> float | None:
        """For a statement that it cannot plan, Spark answers with the error as text."""
        _, _, rest = str(plan[0][0]).partition("== Optimized Logical Plan ==")
        logical_plan, _, _ = rest.partition("== Physical Plan ==")
        sizes = re.findall(r"Relation .*Statistics\(sizeInBytes=([\d.]+) (\w+)", logical_plan)
        if not logical_plan or any(unit not in BYTES_IN for _, unit in sizes):
            return None
        return sum(float(number) * BYTES_IN[unit] for number, unit in sizes) / BYTES_A_SECOND


WAREHOUSE = Spark
