"""DuckDB, which runs in dex's own process: its scans are free, and its file must exist and be unlocked again."""

import re
from pathlib import Path
from typing import Any

from dex.errors import DexError
from dex.warehouses._warehouse import Warehouse

# `:memory:`, or a URL such as `md:`. One letter before a colon is a Windows drive.
NOT_A_FILE = re.compile(r":memory:|\w{2,}:")

SAFE_FUNCTIONS = r"""
# Aggregates and windows
approx_count_distinct approx_quantile approx_top_k arbitrary arg_(max|min)(_null|_nulls_last)? argmax argmin
bit_and bit_or bit_xor bitstring_agg bool_and bool_or count_if count_star countif entropy favg first fsum geomean
geometric_mean group_concat grouping_id histogram histogram_exact kahan_sum kurtosis kurtosis_pop last list listagg mad
max_by mean median min_by mode product quantile quantile_cont quantile_disc regr_\w+ reservoir_quantile sem skewness
string_agg sumkahan wavg weighted_avg fill rank_dense
# Conditions, types and columns
if ifnull switch try try_cast typeof pg_typeof can_cast_implicitly cast_to_type constant_or_null error alias columns
unpack enum_(code|first|last|range|range_boundary) version
current_schemas
# Numbers
add binom bit_count decimal_division divide equi_width_bins even factorial fdiv fmod gamma gcd greatest_common_divisor
is_histogram_other_bin isfinite isinf isnan lcm least_common_multiple lgamma log2 multiply nextafter random round_even
roundbankers signbit subtract xor
# Text and bytes
bar base64 bin bit_length bit_position bitstring concat_ws contains damerau_levenshtein decode editdist3 encode
ends_with format format_bytes formatreadabledecimalsize formatreadablesize from_(base64|binary|hex) get_bit hamming hash
hex (not_)?i?like_escape instr jaccard jaro_similarity jaro_winkler_similarity lcase left_grapheme len length_grapheme
levenshtein md5_number(_lower|_upper)? mismatches nfc_normalize ord overlay parse_(dirname|dirpath|filename|path)
parse_formatted_bytes path_join prefix printf regexp_\w+ right_grapheme set_bit sha1 sha256 split split_part starts_with
str_split str_split_regex string_split string_split_regex string_to_array strip_accents strlen strpos substring_grapheme
suffix to_(base|base64|binary|hex) ucase unbin unhex unicode url_decode url_encode
uuid uuidv4 uuidv7 gen_random_uuid uuid_extract_(timestamp|version) host netmask network broadcast family
# Dates
age ago century current_localtime current_localtimestamp date_?(add|diff|part|sub|trunc) day dayname dayofmonth
dayofweek dayofyear days_in_month decade epoch(_ms|_ns|_us)? era get_current_time get_current_timestamp hour isodow
isoyear julian last_day make_(date|time|timestamp|timestamp_ms|timestamp_ns|timestamptz) microsecond millennium
millisecond minute month monthname nanosecond normalized_interval now quarter second strftime strptime time_bucket
timezone timezone_hour timezone_minute to_(centuries|days|decades|hours|microseconds|millennia|milliseconds|minutes)
to_(months|quarters|seconds|timestamp|weeks|years) today transaction_timestamp try_strptime week weekday weekofyear
year yearweek
# Lists, structs, maps and JSON
array_\w+ list_\w+ map map_\w+ struct_\w+ union_(extract|tag|value) variant_\w+ aggregate apply cardinality element_at
filter flatten grade_up reduce row unnest unpivot_list range generate_series generate_subscripts
json to_json row_to_json from_json from_json_strict
json_(array|array_length|contains|deep_merge|each|exists|extract|extract_path|extract_path_text|extract_string)
json_(group_array|group_object|group_structure|insert|keys|merge_patch|merge_patch_diff|normalize|object|pretty|quote)
json_(remove|replace|set|strip_nulls|structure|transform|transform_strict|tree|type|valid|value)
# Geometry. st_read and its kin open files.
st_(area|asbinary|asgeojson|astext|aswkb|aswkt|buffer|centroid|contains|distance|distance_sphere|dwithin)
st_(geomfromgeojson|geomfromtext|geomfromwkb|intersection|intersects|length|makeline|point|union|within|x|y)
"""


class DuckDB(Warehouse):
    views_bind_in_own_schema = True
    renames_in_star = True
    keeps_inner_order = True
    python_projection = ".project(%s)"
    python_query = ".sql(%s)"
    safe_functions = SAFE_FUNCTIONS
    metricflow = ("DuckDB", "duckdb_renderer")

    is_free = True
    version_sql = "select version()"
    functions_sql = "select distinct function_name from duckdb_functions() where not internal"
    read_only_sql = "begin transaction read only"
    memory_sql = "set memory_limit = %s"
    # In DuckDB 1.x, `reset` alone changes only what the setting shows, and leaves the lower limit in force.
    default_memory_sql = "reset memory_limit; set memory_limit = current_setting('memory_limit')"
    cache_sql = """
        select sum(memory_usage_bytes) filter (tag = 'BASE_TABLE'), sum(memory_usage_bytes) filter (tag != 'BASE_TABLE')
        from duckdb_memory()
    """
    sample_sql = "select * from (%(select)s) using sample reservoir(%(rows)d rows) repeatable (0)"

    # It plans each statement on one core, and on small tables planning is the cost.
    runs_in_process = True
    # In DuckDB 1.5.0 and 1.5.1, this planner also gives wrong rows for a statement that reads two identical views.
    slow_planners_sql = """
        select name from duckdb_optimizers()
        where name = 'common_subplan' and current_setting('disabled_optimizers') = ''
    """
    planner_off_sql = "set disabled_optimizers = '%s'"

    profile = {"path": "dev.duckdb"}

    def database_file(self, credentials: Any) -> Path | None:
        return None if NOT_A_FILE.match(credentials.path) else Path(credentials.path).expanduser()

    def keep_scratch_alive(self, credentials: Any) -> None:
        """They are in memory. So is a database that has no file yet, since a project of seeds needs none."""
        credentials.keep_open = True
        if (file := self.database_file(credentials)) and not file.exists():
            credentials.path = ":memory:"

    def release(self, connections: Any) -> None:
        """dbt-duckdb keeps the file locked after its connections close."""
        connections.close_all_connections()

    def connection_problem(self, message: str) -> DexError | None:
        if "Could not set lock" not in message and "being used by another process" not in message:
            return None
        named = re.search(r"lock is held in (.*?\(PID \d+\))", message)
        holder = named[1] if named else "another process"
        return DexError("connection", f"The DuckDB file is locked by {holder}. Close that connection and run again.")


WAREHOUSE = DuckDB
