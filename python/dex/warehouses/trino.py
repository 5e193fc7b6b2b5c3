"""Trino."""

import json
import math
from collections.abc import Sequence
from typing import Any

from dex.warehouses._profiles import server, variable
from dex.warehouses._warehouse import BYTES_A_SECOND, ROWS_A_SECOND, TAG, Row, Warehouse

SAFE_FUNCTIONS = r"""
# Aggregates
approx_(distinct|most_frequent|percentile|set) arbitrary bitwise_\w+ bool_and bool_or checksum count_if every
geometric_mean histogram kurtosis listagg max_by merge min_by multimap_agg numeric_histogram reduce_agg
regr_intercept regr_slope skewness qdigest_agg tdigest_agg values?_at_quantiles?
# Conditions and types
if try try_cast typeof format format_number row version
# Numbers
bit_count cosine_distance cosine_similarity e from_base to_base infinity is_(finite|infinite|nan) log2 nan
(inverse_)?(beta|normal)_cdf rand random truncate width_bucket wilson_interval_(lower|upper)
# Text and bytes
codepoint concat_ws crc32 (from|to)_(base32|base64|base64url|big_endian_32|big_endian_64|hex|utf8) hamming_distance
hmac_(md5|sha1|sha256|sha512) levenshtein_distance luhn_check murmur3 normalize
regexp_(count|extract|extract_all|like|position|split) sha1 sha256 sha512 soundex split split_part split_to_map
split_to_multimap starts_with strpos to_char url_(decode|encode) uuid word_stem xxhash64
url_extract_(fragment|host|parameter|path|port|protocol|query)
# Dates
at_timezone current_timezone date_(add|diff|format|parse) day day_of_(month|week|year) dow doy format_datetime
from_iso8601_(date|timestamp|timestamp_nanos) from_unixtime from_unixtime_nanos hour human_readable_seconds
last_day_of_month millisecond minute month now parse_data_size parse_datetime parse_duration quarter second timezone
timezone_hour timezone_minute to_(date|iso8601|milliseconds|timestamp|unixtime) week week_of_year with_timezone year
year_of_week yow
# Arrays, maps and JSON
all_match any_match none_match array_(distinct|except|first|histogram|intersect|join|last|max|min|position|remove)
array_(sort|union) arrays_overlap cardinality combinations contains contains_sequence element_at filter flatten ngrams
reduce sequence shuffle slice transform transform_keys transform_values trim_array unnest zip zip_with map
map_(agg|concat|entries|filter|from_entries|keys|union|values|zip_with) multimap_from_entries is_json_scalar
json_(array|array_contains|array_get|array_length|exists|extract|extract_scalar|format|object|parse|query|size|value)
# Geometry
great_circle_distance to_geometry to_spherical_geography
st_(area|astext|buffer|centroid|contains|distance|geometryfromtext|intersection|intersects|length|point|union|within)
st_x st_y
"""


class Trino(Warehouse):
    safe_functions = SAFE_FUNCTIONS
    metricflow = ("Trino", "trino")

    overhead = 0.2
    explain_sql = "explain (type io, format json) %s"
    # https://trino.io/docs/current/admin/properties-query-management.html
    cap_sql = "set session query_max_run_time = '%(milliseconds)dms'"
    uncap_sql = "reset session query_max_run_time"
    shown_cap_sql = "show session like 'query_max_run_time'"

    version_sql = "select version()"
    sample_sql = "%(select)s order by random() limit %(rows)d"

    profile = {
        "method": "ldap",
        **server("TRINO_", 443),
        "password": variable("DBT_ENV_SECRET_TRINO_PASSWORD"),
        "database": variable("TRINO_CATALOG"),
    }
    database_keys = ("catalogs",)

    def tag(self, credentials: Any) -> None:
        credentials.client_tags = list(dict.fromkeys([*(credentials.client_tags or []), TAG]))

    def estimate(self, plan: Sequence[Row]) -> float | None:
        """A figure that a connector does not have is NaN. https://trino.io/docs/current/sql/explain.html"""
        seconds = 0.0
        for table in json.loads(str(plan[0][0]))["inputTableColumnInfos"]:
            size = float(table["estimate"]["outputSizeInBytes"])
            rows = float(table["estimate"]["outputRowCount"])
            seconds += rows / ROWS_A_SECOND if math.isnan(size) else size / BYTES_A_SECOND
        return None if math.isnan(seconds) else seconds


WAREHOUSE = Trino
