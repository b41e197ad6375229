"""BigQuery, which the generic adapter serves."""

from bot.sql.dialects.base import BACKSLASH_QUOTES, Dialect
from bot.sql.dialects.functions import SERVER_FUNCTIONS

_FUNCTIONS = """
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


class BigQuery(Dialect):
    metricflow_renderer = "big_query.BigQuerySqlPlanRenderer"
    quoted_text = rf"{BACKSLASH_QUOTES}|\#[^\n]*"
    has_ilike = False
    functions = SERVER_FUNCTIONS.union(_FUNCTIONS.split())
    function_prefix = "safe."
    whole_rows = True
    struct_fields = True
    using_columns_first = True
    alias_lists_all_columns = False
    having_prefers_outputs = True

    def format_date(self, pattern: str, value: str) -> None:
        return None  # the function depends on the value's type
