"""Google BigQuery, which runs jobs through a client library and bills the bytes that they read."""

import copy
from typing import Any

from dex.warehouses._profiles import variable
from dex.warehouses._warehouse import BilledByBytes, Rows

# https://cloud.google.com/bigquery/pricing#on_demand_pricing
LEAST_BYTES_A_TABLE = 10 * 2**20
# What a dry run says of its own count where that is no bound, as for an external table.
# https://cloud.google.com/bigquery/docs/reference/rest/v2/Job#JobStatistics2
INEXACT = ("LOWER_BOUND", "UNKNOWN")

SAFE_FUNCTIONS = r"""
# A stored function of a user's needs its dataset's name, so a family of bare names holds only built-ins.
# Aggregates
approx_(count_distinct|quantiles|top_count|top_sum) bit_(and|count|or|xor) countif logical_and logical_or max_by min_by
string_agg hll_count\.(extract|init|merge|merge_partial) kll_quantiles\.(init|merge|extract)_\w+
# Conditions and types
if ifnull nullifzero zeroifnull iferror iserror nulliferror error safe_cast typeof struct bool int64 float64 string
(bool|int64|float64|string)_array lax_\w+
# Numbers
cosine_distance coth csc csch div euclidean_distance ieee_divide is_inf is_nan rand sec sech
safe_(add|divide|multiply|negate|subtract)
# Text and bytes
byte_length code_points_to_(bytes|string) collate contains_substr edit_distance ends_with farm_fingerprint format
(from|to)_(base32|base64|hex) generate_uuid initcap instr normalize normalize_and_casefold regexp_\w+
safe_convert_bytes_to_string search sha1 sha256 sha512 soundex split starts_with strpos to_code_points unicode
net\.(host|ip_from_string|ip_net_mask|ip_to_string|ip_trunc|ipv4_from_int64|ipv4_to_int64|public_suffix|reg_domain)
net\.safe_ip_from_string
# Dates
current_datetime datetime (date|datetime|time|timestamp)_(add|bucket|diff|sub|trunc) date_from_unix_date
(format|parse)_(date|datetime|time|timestamp) parse_(bignumeric|json|numeric) justify_(days|hours|interval) last_day
make_interval timestamp_(micros|millis|seconds) unix_(date|micros|millis|seconds) week range range_\w+
# Arrays, JSON and geography
array_\w+ generate_(array|date_array|range_array|timestamp_array) offset ordinal safe_offset safe_ordinal unnest
json_\w+ to_json to_json_string s2_cellidfrompoint s2_coveringcellids
# st_regionstats calls Earth Engine.
st_(?!regionstats)\w+
"""


class BigQuery(BilledByBytes):
    safe_functions = SAFE_FUNCTIONS
    builtin_prefix = "safe."
    metricflow = ("BigQuery", "big_query")

    sample_sql = "select * from (%(select)s) as t order by farm_fingerprint(to_json_string(t)) limit %(rows)d"
    least_scan = LEAST_BYTES_A_TABLE
    submits_python_jobs = True

    sending_methods = ("raw_execute",)
    labels_method = "get_labels_from_query_comment"

    profile = {
        "method": "oauth",
        "project": variable("BIGQUERY_PROJECT"),
        "location": variable("BIGQUERY_LOCATION", "US"),
    }
    schema_keys = ("schemas", "datasets")

    def fetch(self, connections: Any, sql: str) -> Rows:
        _, found = connections.raw_execute(sql)
        names = [field.name for field in found.schema]
        types = ["ARRAY" if field.mode == "REPEATED" else field.field_type for field in found.schema]
        return Rows(names, types, [tuple(row.values()) for row in found])

    def cancel(self, connections: Any, connection: Any) -> None:
        """The adapter's own way fails at the first job that it cannot find, and a dry run leaves none to find."""
        for thread, other in list(connections.thread_connections.items()):
            if other is connection and connections.jobs_by_thread[thread]:
                with connections.exception_handler("cancel"):
                    connection.handle.cancel_job(connections.jobs_by_thread[thread][-1])

    def dry_run(self, connections: Any, sql: str) -> int | None:
        job, _ = connections.raw_execute(sql, dry_run=True)
        accuracy = job._job_statistics().get("totalBytesProcessedAccuracy")
        if job.total_bytes_processed is None or accuracy in INEXACT:
            return None
        least = len(job.referenced_tables or ()) * LEAST_BYTES_A_TABLE
        return max(int(job.total_bytes_processed), least)

    def cap_bytes(self, connections: Any, most: int | None) -> None:
        """Never above what the profile allows. https://cloud.google.com/bigquery/docs/best-practices-costs"""
        profile = connections.profile.credentials
        connection = connections.get_thread_connection()
        connection.credentials = copy.copy(profile)
        if most is not None:
            allowed = min(most, profile.maximum_bytes_billed or most)
            # To BigQuery, 0 means no limit.
            connection.credentials.maximum_bytes_billed = max(allowed, 1)

    def billed(self, result: Any) -> int | None:
        """Row-level security hides it: https://cloud.google.com/bigquery/docs/best-practices-row-level-security"""
        job, _ = result
        billed: int | None = job.total_bytes_billed
        return billed

    def is_over_cap(self, error: Exception) -> bool:
        return "bytes billed" in str(error)

    def marker(self, connections: Any, identifier: str) -> str | None:
        """When a table last changed. Rows that are still being streamed in do not show there."""
        with connections.exception_handler(identifier):
            table = connections.get_thread_connection().handle.get_table(identifier)
        is_settled = table.table_type == "TABLE" and not table.streaming_buffer
        return str(table.modified) if is_settled else None


WAREHOUSE = BigQuery
