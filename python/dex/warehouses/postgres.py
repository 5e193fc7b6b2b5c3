"""PostgreSQL."""

import json
from collections.abc import Sequence
from typing import Any

from dex.warehouses._profiles import server, variable
from dex.warehouses._warehouse import TAG, Row, Warehouse

# The planner's cost has no unit. This is roughly what a server gets through.
PLANNER_COST_A_SECOND = 100e3

SAFE_FUNCTIONS = r"""
# Aggregates
bit_and bit_or bit_xor bool_and bool_or every mode regr_\w+ string_agg range_agg range_intersect_agg xmlagg
# Types, which may be called as casts
bool int2 int4 int8 float4 float8 numeric text varchar bpchar timestamptz timetz pg_typeof num_nulls num_nonnulls row
version pg_size_pretty pg_column_size pg_input_is_valid
# Numbers
div erf erfc factorial gamma gcd lcm lgamma min_scale random random_normal scale trim_scale width_bucket
(sin|cos|tan|cot|asin|acos|atan|atan2)d
# Text and bytes
bit_count bit_length btrim casefold concat_ws convert convert_from convert_to decode encode format get_bit get_byte
hashtext hashtextextended initcap normalize overlay parse_ident quote_ident quote_literal quote_nullable regexp_\w+
set_bit set_byte sha224 sha256 sha384 sha512 split_part starts_with string_to_array string_to_table strpos to_ascii
to_bin to_char to_hex to_number to_oct unistr gen_random_uuid uuidv4 uuidv7 uuid_extract_(timestamp|version)
to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline setweight
strip numnode tsvector_to_array xpath xpath_exists xmlelement xmlforest xmlconcat xmlattributes xmlexists xmlparse
xmlserialize
xmlcomment
# Dates and ranges
age clock_timestamp date_add date_bin date_part date_subtract isfinite justify_(days|hours|interval)
make_(date|interval|time|timestamp|timestamptz) now statement_timestamp timeofday timezone to_date to_timestamp
transaction_timestamp (int4|int8|num|ts|tstz|date)(multi)?range multirange isempty (lower|upper)_(inc|inf) range_merge
# Arrays and JSON
array_(append|cat|dims|fill|length|lower|ndims|position|positions|prepend|remove|replace|reverse|sample|shuffle|sort)
array_(to_json|to_string|to_tsvector|upper) cardinality trim_array unnest generate_series generate_subscripts
json to_json to_jsonb row_to_json json_(array|arrayagg|exists|objectagg|query|scalar|serialize|value)
jsonb?_(agg|agg_strict|array_elements|array_elements_text|array_length|build_array|build_object|each|each_text)
jsonb?_(extract_path|extract_path_text|object|object_agg|object_keys|populate_record|populate_recordset|strip_nulls)
jsonb?_(to_record|to_recordset|typeof) jsonb_(concat|contains|exists|exists_all|exists_any|insert|pretty|set|set_lax)
jsonb_path_(exists|match|query|query_array|query_first)(_tz)?
# Enums, addresses and shapes
enum_(first|last|range) abbrev broadcast family host hostmask inet_merge inet_same_family masklen netmask network
set_masklen area box center circle diameter height line lseg npoints path point polygon radius width
"""


class Postgres(Warehouse):
    default_schema = "public"
    keeps_inner_order = True
    safe_functions = SAFE_FUNCTIONS
    builtin_prefix = "pg_catalog."
    metricflow = ("Postgres", "postgres")

    overhead = 0.003
    explain_sql = "explain (format json) %s"
    # https://www.postgresql.org/docs/current/runtime-config-client.html
    cap_sql = "set statement_timeout = %(milliseconds)d"
    uncap_sql = "reset statement_timeout"
    shown_cap_sql = "show statement_timeout"
    own_cap_sql = "select reset_val from pg_catalog.pg_settings where name = 'statement_timeout'"
    seconds_in_bare_cap = 0.001

    version_sql = "select current_setting('server_version')"
    functions_sql = """
        select distinct p.proname
        from pg_catalog.pg_proc as p
        inner join pg_catalog.pg_namespace as n on n.oid = p.pronamespace
        where n.nspname not in ('information_schema', 'pg_catalog')
          and not exists (
            select 1 from pg_catalog.pg_proc as b
            where b.proname = p.proname and b.pronamespace = 'pg_catalog'::regnamespace
          )
    """
    read_only_sql = "set transaction read only"
    timeout_sql = "set local statement_timeout = %d"
    sample_sql = "select * from (%(select)s) as t order by md5(cast(t as text)) limit %(rows)d"

    profile = {
        **server("PG", 5432),
        "host": variable("PGHOST", "localhost"),
        "password": variable("PGPASSWORD", ""),
        "dbname": variable("PGDATABASE"),
    }

    def estimate(self, plan: Sequence[Row]) -> float | None:
        document = plan[0][0]
        statements = json.loads(document) if isinstance(document, str) else document
        return float(statements[0]["Plan"]["Total Cost"]) / PLANNER_COST_A_SECOND

    def tag(self, credentials: Any) -> None:
        if credentials.application_name == "dbt":
            credentials.application_name = TAG


WAREHOUSE = Postgres
