"""The allowed functions that several dialects share. Each dialect's module lists its own.

A name belongs in a list only if the function cannot write, wait, lock, read a file, reach the
network, reveal or change a setting, or run SQL that it is given as text.
"""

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
regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
st_area st_asgeojson st_astext st_azimuth st_boundary st_buffer st_centroid st_contains
st_convexhull st_coveredby st_covers st_crosses st_difference st_dimension st_disjoint st_distance
st_distance_sphere st_distancesphere st_dwithin st_endpoint st_envelope st_equals st_geogfromtext
st_geogfromwkb st_geogpoint st_geohash st_geometryfromtext st_geomfromgeojson st_geomfromtext
st_geomfromwkb st_intersection st_intersects st_isempty st_isvalid st_length st_makeline
st_makepoint st_makepolygon st_npoints st_numpoints st_overlaps st_perimeter st_point st_pointn
st_setsrid st_simplify st_srid st_startpoint st_touches st_union st_union_agg st_within st_x st_y
"""

STANDARD_FUNCTIONS = frozenset((_SYNTAX + _STANDARD).split())
SERVER_FUNCTIONS = STANDARD_FUNCTIONS.union(_SERVERS.split())
