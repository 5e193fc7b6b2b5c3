"""Amazon Redshift."""

import re
from collections.abc import Sequence
from typing import Any

from dex.warehouses._profiles import server, variable
from dex.warehouses._warehouse import BYTES_A_SECOND, TAG, Row, Warehouse

# A count reads no column, and is planned with a width of 0.
NARROWEST_ROW_BYTES = 8
# A scan's `rows` are those that pass its filter. Its cost grows with those that it reads, by this much or a bit more.
# https://docs.aws.amazon.com/redshift/latest/dg/c-the-query-plan.html
COST_A_ROW = 0.01
SCAN = re.compile(r"Seq Scan .*cost=[\d.]+\.\.([\d.]+) rows=(\d+) width=(\d+)")

SAFE_FUNCTIONS = r"""
# Aggregates
bit_and bit_or bool_and bool_or listagg median ratio_to_report hll hll_(cardinality|combine|combine_sketches)
hll_create_sketch
# Conditions and types
convert decode nvl nvl2 try_cast to_char to_number text_to_int_alt text_to_numeric_alt version
# Numbers
dexp dlog1 dlog10 random
# Text and bytes
bpcharcmp btrim charindex checksum collate crc32 difference farmfingerprint64 fnv_hash from_hex from_varbyte func_sha1
getbit initcap len murmur3_32_hash octetindex quote_ident quote_literal regexp_(count|instr|substr) replicate sha sha1
sha2 soundex split_part strpos strtol textlen to_hex to_varbyte
# Dates
add_months convert_timezone date_cmp date_cmp_timestamp date_cmp_timestamptz date_add date_diff date_part
date_part_year dateadd datediff datepart getdate interval_cmp last_day months_between next_day now pgdate_part sysdate
timeofday timestamp_cmp(_date|_timestamptz)? timestamptz_cmp(_date|_timestamp)? timezone to_date to_timestamp
# SUPER, arrays and JSON
array_(concat|contains|distinct|except|flatten|intersection|position|positions|sort|union) arrays_overlap
can_json_parse decimal_precision decimal_scale generate_series get_array_length get_number_attributes
is_(array|bigint|boolean|char|decimal|float|integer|object|scalar|smallint|valid_json|valid_json_array|varchar)
json_(array_length|extract_array_element_text|extract_path_text|parse|serialize|serialize_to_varbyte|size|typeof)
lower_attribute_names object object_transform size split_to_array subarray unnest upper_attribute_names
# Geometry
st_(area|asbinary|asgeojson|astext|buffer|centroid|contains|covers|distance|distancesphere|dwithin|geogfromtext)
st_(geohash|geomfromgeojson|geomfromtext|intersection|intersects|length|makeline|makepoint|point|setsrid|srid)
st_(asewkb|asewkt|geomfromewkb|geomfromewkt)
st_(transform|union|within|x|y) h3_(fromlonglat|frompoint|polyfill)
"""


class Redshift(Warehouse):
    safe_functions = SAFE_FUNCTIONS
    builtin_prefix = "pg_catalog."
    metricflow = ("Redshift", "redshift")

    overhead = 0.2
    explain_sql = "explain %s"
    # https://docs.aws.amazon.com/redshift/latest/dg/r_statement_timeout.html
    cap_sql = "set statement_timeout = %(milliseconds)d"
    uncap_sql = "reset statement_timeout"
    shown_cap_sql = "show statement_timeout"
    seconds_in_bare_cap = 0.001

    version_sql = "select version()"
    sample_sql = "%(select)s order by random() limit %(rows)d"

    # Its `execute` tries again on a new connection, which would have no cap.
    sending_methods = ("add_query",)
    # The adapter cancels with pg_terminate_backend.
    cancel_ends_connection = True

    profile = {
        **server("REDSHIFT_", 5439),
        "password": variable("DBT_ENV_SECRET_REDSHIFT_PASSWORD"),
        "dbname": variable("REDSHIFT_DATABASE"),
    }

    def estimate(self, plan: Sequence[Row]) -> float | None:
        text = "\n".join(str(row[0]) for row in plan)
        read = 0.0
        for cost, rows, width in SCAN.findall(text):
            read += max(int(rows), float(cost) / COST_A_ROW) * max(int(width), NARROWEST_ROW_BYTES)
        return read / BYTES_A_SECOND

    def tag(self, credentials: Any) -> None:
        """https://docs.aws.amazon.com/redshift/latest/dg/r_query_group.html. Older adapters have no such field."""
        credentials.query_group = getattr(credentials, "query_group", None) or TAG


WAREHOUSE = Redshift
