"""Snowflake, which the generic adapter serves."""

from bot.sql.dialects.base import BACKSLASH_QUOTES, DOLLAR_QUOTES, Dialect
from bot.sql.dialects.functions import SERVER_FUNCTIONS

_FUNCTIONS = """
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


class Snowflake(Dialect):
    metricflow_renderer = "snowflake.SnowflakeSqlPlanRenderer"
    folds_case = True  # SQLAlchemy gives a name in lower case unless it needs quotes
    quoted_text = f"{BACKSLASH_QUOTES}|{DOLLAR_QUOTES}"
    functions = SERVER_FUNCTIONS.union(_FUNCTIONS.split())
    whole_rows = True
    struct_fields = True
    using_columns_first = True
    optional_recursive = True
    implicit_lateral = True
    alias_lists_all_columns = False
