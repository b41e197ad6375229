"""The functions that a query may call: those known to compute a value and do nothing else.

A name belongs here only if it cannot write, wait, lock, read a file, reach the network, reveal
or change a setting, or run SQL that it is given as text.
"""

from functools import cache

_SYNTAX = "all any array case cast exists if interval not row some unnest values"

_STANDARD = """
abs acos asin atan atan2 avg ceil ceiling char_length character_length coalesce concat concat_ws cos
cosh count cume_dist current_date current_time current_timestamp date degrees dense_rank exp
first_value floor lag last_value lead length ln log log10 log2 lower ltrim max min mod nth_value
ntile nullif octet_length percent_rank pi pow power radians rank replace round row_number rtrim sign
sin sinh sqrt substr substring sum tan tanh trim upper
"""

_SERVERS = """
any_value array_agg ascii bit_and bit_length bit_or bit_xor chr corr cot covar_pop covar_samp
date_trunc extract greatest grouping least left localtime localtimestamp lpad md5 now position
regexp_like regexp_replace repeat reverse right rpad split_part stddev stddev_pop stddev_samp
translate trunc var_pop var_samp variance
"""

_REGRESSION = """
regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
"""

_GEOMETRY = """
st_area st_asgeojson st_astext st_azimuth st_boundary st_buffer st_centroid st_contains
st_convexhull st_coveredby st_covers st_crosses st_difference st_dimension st_disjoint st_distance
st_distance_sphere st_distancesphere st_dwithin st_endpoint st_envelope st_equals st_geogfromtext
st_geogfromwkb st_geogpoint st_geohash st_geometryfromtext st_geomfromgeojson st_geomfromtext
st_geomfromwkb st_intersection st_intersects st_isempty st_isvalid st_length st_makeline
st_makepoint st_makepolygon st_npoints st_numpoints st_overlaps st_perimeter st_point st_pointn
st_setsrid st_simplify st_srid st_startpoint st_touches st_union st_union_agg st_within st_x st_y
"""

_SQLITE = """
acosh asinh atanh char datetime format glob group_concat hex ifnull iif instr json json_array
json_array_length json_each json_extract json_group_array json_group_object json_insert json_object
json_patch json_quote json_remove json_replace json_set json_tree json_type json_valid julianday
like likelihood likely median percentile percentile_cont percentile_disc printf quote random soundex
strftime string_agg time timediff total trunc typeof unhex unicode unixepoch unlikely
"""

_POSTGRES = """
acosh age array_append array_cat array_dims array_length array_lower array_ndims array_position
array_positions array_prepend array_remove array_replace array_to_json array_to_string array_upper
asinh atanh bool_and bool_or btrim cardinality cbrt clock_timestamp convert_from date_bin date_part
daterange decode div encode every factorial float4 float8 format gcd generate_series
generate_subscripts initcap int2 int4 int4range int8 int8range isempty isfinite json_agg
json_array_elements json_array_elements_text json_array_length json_build_array json_build_object
json_each json_each_text json_extract_path json_extract_path_text json_object_agg json_object_keys
json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length
jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text jsonb_extract_path
jsonb_extract_path_text jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_query
jsonb_path_query_array jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_typeof
justify_days justify_hours justify_interval lcm levenshtein make_date make_interval make_time
make_timestamp make_timestamptz mode num_nonnulls num_nulls numrange overlay percentile_cont
percentile_disc pg_typeof phraseto_tsquery plainto_tsquery random regexp_count regexp_instr
regexp_match regexp_matches regexp_split_to_array regexp_split_to_table regexp_substr row_to_json
scale sha256 similarity starts_with statement_timestamp string_agg string_to_array string_to_table
strpos text timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery
to_tsvector transaction_timestamp trim_scale ts_rank tsrange tstzrange unaccent websearch_to_tsquery
width_bucket
"""

_DUCKDB = """
age approx_count_distinct approx_quantile arbitrary arg_max arg_min argmax argmin array_concat
array_contains array_distinct array_extract array_has array_length array_position array_slice
array_sort array_to_string bar bool_and bool_or cardinality cbrt century columns contains count_if
count_star countif damerau_levenshtein date_add date_diff date_part date_sub datediff datepart
datesub datetrunc day dayname dayofmonth dayofweek dayofyear decade divide editdist3 element_at
ends_with entropy epoch epoch_ms epoch_ns epoch_us even factorial favg fdiv first flatten fmod
format fsum gcd generate_series generate_subscripts geomean get_current_timestamp group_concat
hamming hash hex histogram hour ifnull instr isfinite isinf isnan isodow isoyear jaccard
jaro_similarity jaro_winkler_similarity json json_array json_array_length json_contains json_each
json_exists json_extract json_extract_path json_extract_path_text json_extract_string
json_group_array json_group_object json_keys json_object json_tree json_type json_valid json_value
julian kurtosis last last_day lcase lcm len levenshtein list list_append list_avg list_concat
list_contains list_distinct list_extract list_filter list_has list_has_all list_has_any
list_intersect list_max list_min list_position list_reduce list_reverse list_reverse_sort list_slice
list_sort list_sum list_transform list_unique list_value listagg mad make_date make_time
make_timestamp map map_entries map_extract map_keys map_values max_by mean median microsecond
millisecond min_by minute mode month monthname percentile_cont percentile_disc prefix printf product
quantile quantile_cont quantile_disc quarter random range regexp_extract regexp_extract_all
regexp_full_match regexp_matches regexp_split_to_array regexp_split_to_table round_even row_to_json
second sem sha1 sha256 skewness split starts_with str_split strftime string_agg string_split
string_split_regex string_to_array strip_accents strlen strpos strptime struct_extract struct_pack
suffix time_bucket timezone to_days to_hours to_json to_minutes to_months to_seconds to_timestamp
to_weeks to_years today try try_cast try_strptime typeof ucase unicode wavg week weekday weekofyear
weighted_avg year yearweek
"""

_MYSQL = """
adddate addtime bin binary char conv convert convert_tz crc32 curdate curtime date_add date_format
date_sub datediff day dayname dayofmonth dayofweek dayofyear elt field find_in_set format from_days
from_unixtime group_concat hex hour ifnull insert instr isnull json_array json_arrayagg
json_contains json_contains_path json_extract json_keys json_length json_object json_objectagg
json_overlaps json_search json_type json_unquote json_valid json_value last_day lcase locate
makedate maketime match median microsecond mid minute month monthname ord percentile_cont
percentile_disc period_add period_diff quarter rand regexp_instr regexp_substr sec_to_time second
sha1 sha2 soundex space std str_to_date strcmp subdate substring_index subtime sysdate time
time_format time_to_sec timediff timestamp timestampadd timestampdiff to_days to_seconds truncate
ucase unhex unix_timestamp utc_date utc_time utc_timestamp week weekday weekofyear year yearweek
"""

_TRINO = """
all_match any_match approx_distinct approx_most_frequent approx_percentile arbitrary array_distinct
array_except array_intersect array_join array_max array_min array_position array_remove array_sort
array_union arrays_overlap at_timezone bool_and bool_or cardinality cbrt codepoint contains count_if
date_add date_diff date_format date_parse day day_of_month day_of_week day_of_year dow doy
element_at every filter flatten format format_datetime format_number from_hex from_iso8601_date
from_iso8601_timestamp from_unixtime from_utf8 geometric_mean histogram hour is_finite is_infinite
is_nan json_array json_array_contains json_array_length json_exists json_extract json_extract_scalar
json_format json_object json_parse json_query json_size json_value kurtosis last_day_of_month
levenshtein_distance listagg map map_agg map_entries map_filter map_keys map_values max_by
millisecond min_by minute month none_match normalize parse_datetime quarter rand random reduce
regexp_count regexp_extract regexp_extract_all regexp_position regexp_split second sequence sha256
skewness slice soundex split starts_with strpos to_char to_date to_hex to_iso8601 to_timestamp
to_unixtime to_utf8 transform truncate try try_cast typeof url_extract_host url_extract_parameter
url_extract_path week week_of_year width_bucket with_timezone year year_of_week yow zip zip_with
"""

_SNOWFLAKE = """
add_months approx_count_distinct approx_percentile array_cat array_compact array_construct
array_construct_compact array_contains array_distinct array_flatten array_generate_range
array_intersection array_position array_size array_slice array_sort array_to_string array_unique_agg
arrayagg booland_agg boolor_agg cbrt charindex contains convert_timezone count_if date_from_parts
date_part dateadd datediff day dayname dayofmonth dayofweek dayofweekiso dayofyear decode div0
div0null editdistance endswith equal_null flatten generator get get_path hash haversine hour iff
ifnull initcap is_null_value json_extract_path_text kurtosis last_day len listagg max_by median
min_by minute mode month monthname months_between next_day nullifzero nvl nvl2 object_agg
object_construct object_keys parse_json percentile_cont percentile_disc previous_day quarter random
ratio_to_report regexp_count regexp_extract_all regexp_instr regexp_substr regexp_substr_all rlike
second seq1 seq2 seq4 seq8 sha2 skew soundex split split_to_table square st_geographyfromwkb
st_geographyfromwkt startswith strtok strtok_to_array sysdate table time time_slice timeadd timediff
timestamp_from_parts timestampadd timestampdiff to_array to_boolean to_char to_date to_decimal
to_double to_geography to_geometry to_json to_number to_numeric to_time to_timestamp
to_timestamp_ltz to_timestamp_ntz to_timestamp_tz to_varchar to_variant truncate try_cast
try_parse_json try_to_date try_to_decimal try_to_double try_to_geography try_to_geometry
try_to_number try_to_time try_to_timestamp typeof week weekiso weekofyear width_bucket year
yearofweek yearofweekiso zeroifnull
"""

_BIGQUERY = """
approx_count_distinct approx_quantiles approx_top_count approx_top_sum array_concat array_concat_agg
array_length array_reverse array_to_string bool byte_length cbrt code_points_to_string
contains_substr countif current_datetime date_add date_diff date_from_unix_date date_sub datetime
datetime_add datetime_diff datetime_sub datetime_trunc div edit_distance ends_with farm_fingerprint
float64 format format_date format_datetime format_time format_timestamp from_base64 from_hex
generate_array generate_date_array generate_timestamp_array ieee_divide ifnull initcap instr int64
is_inf is_nan json_extract json_extract_array json_extract_scalar json_extract_string_array
json_query json_query_array json_value json_value_array last_day logical_and logical_or max_by
min_by net.host net.reg_domain normalize offset ordinal parse_date parse_datetime parse_json
parse_numeric parse_time parse_timestamp percentile_cont percentile_disc rand range_bucket
regexp_contains regexp_extract regexp_extract_all regexp_instr regexp_substr safe_add safe_cast
safe_divide safe_multiply safe_negate safe_offset safe_ordinal safe_subtract sha256 soundex split
starts_with string string_agg strpos struct time time_add time_diff time_sub time_trunc timestamp
timestamp_add timestamp_diff timestamp_micros timestamp_millis timestamp_seconds timestamp_sub
timestamp_trunc to_base64 to_code_points to_hex to_json to_json_string unix_date unix_micros
unix_millis unix_seconds week
"""

_REDSHIFT = """
add_months bool_and bool_or btrim cbrt charindex convert convert_timezone date_part date_part_year
dateadd datediff decode getdate initcap is_valid_json isnull json_array_length
json_extract_array_element_text json_extract_path_text json_parse json_serialize last_day len
listagg median months_between next_day nvl nvl2 percentile_cont percentile_disc random
ratio_to_report regexp_count regexp_instr regexp_substr sha2 soundex split_to_array strpos timezone
to_char to_date to_number to_timestamp try_cast
"""

TABLE_FUNCTIONS = {
    "sqlite": {"json_each", "json_tree"},
    "duckdb": {"generate_series", "json_each", "json_tree", "range", "unnest"},
}
"""In FROM these dialects look a name up elsewhere: there, DuckDB's `histogram` reads any table."""

_SERVER_LISTS = {
    "postgres": _POSTGRES,
    "duckdb": _DUCKDB,
    "mysql": _MYSQL,
    "trino": _TRINO,
    "snowflake": _SNOWFLAKE,
    "bigquery": _BIGQUERY,
    "redshift": _REDSHIFT,
}


@cache
def allowed_functions(dialect: str) -> frozenset[str]:
    """In lower case. A dialect without a list of its own gets standard SQL's functions."""
    if dialect == "sqlite":
        own = _SQLITE
    else:
        own = _SERVERS + _REGRESSION + _GEOMETRY + _SERVER_LISTS.get(dialect, "")
    return frozenset((_SYNTAX + _STANDARD + own).split())
