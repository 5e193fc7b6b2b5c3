"""ClickHouse."""

from collections.abc import Sequence
from typing import Any

from dex.warehouses._profiles import server, variable
from dex.warehouses._warehouse import ROWS_A_SECOND, TAG, Row, Rows, Warehouse

SAFE_FUNCTIONS = r"""
# The catalog names users' functions, so a family of names holds only built-ins.
# Aggregates. Each may take combinators, as in sumIf.
any anyheavy anylast argmax argmin avgweighted corrstable covar(pop|samp)(stable)? deltasum entropy
group(array|bit|concat|uniqarray)\w* group_concat histogram kurt(pop|samp) (max|min|sum)map median\w* quantile\w*
retention sequence(count|match) simplelinearregression skew(pop|samp) (stddev|var)(pop|samp)(stable)? sumcount sumkahan
sumwithoverflow topk topkweighted uniq\w* windowfunnel laginframe leadinframe denserank percentrank
approx_top_(k|sum) exponential(movingaverage|timedecayed\w+)
# Conditions and types
if multiif ifnull isnull isnotnull assumenotnull iszeroornull and or not xor equals notequals less greater lessorequals
greaterorequals transform materialize accuratecast\w* reinterpret\w* columns version
currentdatabase
# Conversions, and parts of dates: toInt32OrZero, toStartOfMonth, toYYYYMM.
to(u?int|float|decimal|date|time|startof|relative|interval|yyyy|unix|iso|dayof|lastdayof|ipv|uuid|bool)\w*
to(string|fixedstring|nullable|lowcardinality|typename|jsonstring|validutf8|monday|utctimestamp|modifiedjulianday)
to(year|yearweek|quarter|month|week|hour|minute|second|millisecond|dayssinceyearzero)
# Numbers
plus minus multiply divide (intdiv|modulo)(orzero)? positivemodulo negate gcd lcm e erf erfc exp2 exp10 log2 log1p hypot
factorial isfinite isinfinite isnan ifnotfinite round(age|bankers|down|duration|toexp2) truncate widthbucket
width_bucket max2 min2 clamp bit\w+ rand(32|64|canonical|normal|uniform)? (l1|l2|cosine)distance dotproduct
# Text and bytes
(lower|upper|length|reverse|substring|initcap|left|right|leftpad|rightpad|translate|editdistance)(utf8)? lcase ucase
empty notempty char concat_ws concatwithseparator format formatreadable\w+ (starts|ends)with(utf8)?
trim(both|left|right)
replace(one|all|regexpone|regexpall) position\w+ locate instr match multi(search|match|fuzzymatch)\w+ (not)?i?like
extract(all|groups|allgroups\w*|urlparameter\w*|keyvaluepairs|textfromhtml) regexp_?extract count(matches|substrings)\w*
splitby\w+ substring_?index alphatokens tokens ngram\w+ hastoken\w* levenshteindistance jaro(winkler)?similarity soundex
space mid bar hex unhex bin unbin (try)?base(58|64)(en|de)code crc32 halfmd5 sha(1|224|256|512) generateuuidv[47]
(city|sip|farm|metro|murmur|xx|int)hash\w+ farmfingerprint64 isvalidutf8 normalizeutf8\w+
domain domainwithoutwww topleveldomain firstsignificantsubdomain protocol path pathfull port fragment querystring netloc
cut(www|querystring|fragment|urlparameter|tofirstsignificantsubdomain) (en|de)codeurlcomponent ipv[46]\w+
isipv[46]string
# Dates
now now64 today yesterday age (date|timestamp)_?(add|sub|diff|trunc) datename monthname date_format last_day timezone
timezoneof timeslots? (add|subtract)(date|years|quarters|months|weeks|days|hours|minutes|seconds|milliseconds)
formatdatetime\w* parsedatetime\w* makedate\w* from_unixtime fromunixtimestamp\w* fromutctimestamp
year quarter month week day dayofmonth dayofweek dayofyear hour minute second neighbor runningdifference
date_bin str_to_date utc_?timestamp
# Arrays, tuples, maps, JSON and geography
array\w+ emptyarray\w+ has hasall hasany hassubstr indexof countequal range flatten tuple\w* untuple map\w*
json\w+ simplejson\w+ visitparam\w+ isvalidjson numbers generate_series zeros
geodistance greatcircle(angle|distance) geohash(en|de)code pointinpolygon geotoh3 h3\w+
"""


class ClickHouse(Warehouse):
    keeps_inner_order = True
    safe_functions = SAFE_FUNCTIONS
    metricflow = ("ClickHouse", "clickhouse")

    overhead = 0.02
    explain_sql = "explain estimate %s"
    # https://clickhouse.com/docs/operations/settings/query-complexity
    cap_sql = "set max_execution_time = %(milliseconds)de-3"
    uncap_sql = "set max_execution_time = default"
    shown_cap_sql = "select value from system.settings where name = 'max_execution_time'"

    version_sql = "select version()"
    functions_sql = "select name from system.functions where origin != 'System'"
    sample_sql = "select * from (%(select)s) order by cityHash64(*) limit %(rows)d"

    profile = {
        **server("CLICKHOUSE_", 8443),
        "password": variable("DBT_ENV_SECRET_CLICKHOUSE_PASSWORD"),
        "secure": True,
    }
    # What ClickHouse calls a database is a schema to dbt.
    schema_keys = ("schemas", "databases")

    def estimate(self, plan: Sequence[Row]) -> float | None:
        return sum(float(str(rows)) for _database, _table, _parts, rows, *_ in plan) / ROWS_A_SECOND

    def fetch(self, connections: Any, sql: str) -> Rows:
        with connections.exception_handler(sql):
            found = connections.get_thread_connection().handle.query(sql)
        types = [one.name for one in found.column_types]
        return Rows(list(found.column_names), types, [tuple(row) for row in found.result_set])

    def tag(self, credentials: Any) -> None:
        credentials.custom_settings = {"log_comment": TAG} | (credentials.custom_settings or {})

    def markers_sql(self, database: str, schema: str) -> str | None:
        """A part is never changed in place, so the same active parts are the same rows, unless a mask hides some."""
        return f"""
            select table, hex(MD5(toString(arraySort(groupArray((name, hash_of_all_files))))))
            from system.parts
            where active and database = {self.literal(schema)}
                and (database, table) not in (select database, table from system.mutations where not is_done)
            group by table
        """


WAREHOUSE = ClickHouse
