import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import exp

from bot.sql.query import prepare
from bot.sql.syntax.generate import write
from bot.sql.syntax.parse import parse
from tests.support.catalogues import shop

VALUES = {
    "sqlite": """
        CAST(7 AS DECIMAL(10,2))/2; mod(7.5,2); CAST('2024-01-31' AS DATE); CAST(7.5 AS BOOLEAN)
        CAST('1.5' AS NUMERIC); CAST(placed AS DATETIME); CAST('12abc' AS STRING); 0x10; x'41'
        - -id; 1 - -1; +id = '1'; id = '1'; log(100); log(2, 8); log10(100); trunc(total); 1e2; .5
        id NOT IN (1) = 0; status IS NOT NULL = 0; NOT id BETWEEN 1 AND 2; status IS 'paid'
        strftime('%Y-%W %j', placed); date(placed, 'start of month', '+1 month'); max(id, 2)
        like('p%', status); glob('p*', status); status || 1 + 2; 7 / 2
        json_extract('{"a":[1]}', '$.a[#-1]'); '{"a":1}' -> 'a'; '{"a b":1}' ->> '$."a b"'
        trim('xax', 'x'); instr(status, 'a'); substr(status, -2); iif(id > 1, 'a', 'b'); 'it''s'
        group_concat(status, '|') OVER (ORDER BY id); 1 << 2 + 1; 'a\\'; 'A' = 'a' COLLATE NOCASE
        (SELECT CAST(7 AS DECIMAL) / 2); CASE WHEN mod(total, 2) > 1 THEN 1 END
        '__SENTINEL__LB__'
        sum(total) OVER (ORDER BY id RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING)
        round(total / 3, 1)
    """,
    "duckdb": """
        7 // 2; 7 / 2; 2 ^ 3; 2 ** 3; -2 ^ 2; [1, 2, 3][id]; [1, 2, 3][1]; 'abc'[2:3]
        7::DECIMAL / 2
        total::NUMERIC; total::FLOAT / 3; log(100); date_trunc('month', placed); dayofweek(placed)
        date_diff('month', placed, DATE '2026-01-01'); date_sub('month', placed, DATE '2026-01-01')
        placed + INTERVAL 1 MONTH; placed - INTERVAL '1 year 2 days'; placed + INTERVAL (id) DAY
        strftime(placed, '%-d %b %Y'); strptime('3/2024', '%m/%Y'); epoch(placed); week(placed)
        concat(status, NULL); greatest(id, NULL); len(status); regexp_extract('ab', '(a)(b)', 2)
        regexp_replace('aa', 'a', 'b', 'g'); 'ab' ~ 'a'; 'ab' SIMILAR TO 'a.'; E'a\\nb'; $$a'b$$
        quantile_cont(total, 0.3) OVER (); string_agg(status, '-') OVER (ORDER BY id); range(3)
        substring('hello' FROM 2 FOR 2); trim(LEADING 'x' FROM 'xax'); position('a' IN status)
        extract(dow FROM placed); {'a': id}.a; list_transform([1], lambda x: x + id); 1_000
        lag(status IGNORE NULLS) OVER (ORDER BY id); try_cast(status AS INT)
        '{"a":1}'::JSON ->> 'a'
    """,
}
QUERIES = {
    "sqlite": [
        "SELECT id FROM orders ORDER BY status NULLS LAST, id DESC LIMIT 1, 2",
        "SELECT 'a\n  b' FROM orders WHERE id IN (SELECT id FROM orders WHERE status <> 'a\nb')",
        "SELECT o.id FROM orders o, Staff JOIN newsletter ORDER BY 1",
        "SELECT * FROM orders FULL JOIN (SELECT 9 AS id) USING (id) ORDER BY id",
        "SELECT status AS s, count() n FROM orders WHERE s > '' GROUP BY s HAVING n ORDER BY -n",
        "SELECT id FROM orders EXCEPT SELECT 1 INTERSECT SELECT 2 ORDER BY orders.id",
        "WITH t(a) AS (VALUES (1), (2)) SELECT a FROM t",
        "SELECT total + 1 AS x FROM orders WHERE x * 2 > 17 ORDER BY 1",
    ],
    "duckdb": [
        "SELECT id FROM orders ORDER BY status DESC, id LIMIT 50%",
        "SELECT id FROM orders ORDER BY status NULLS FIRST, id OFFSET 1 FETCH FIRST 2 ROWS ONLY",
        "SELECT DISTINCT ON (status) status, id FROM orders ORDER BY status, id DESC",
        "SELECT status, sum(total) FROM orders GROUP BY ALL ORDER BY ALL",
        "SELECT status, sum(total) FROM orders GROUP BY ROLLUP (status) ORDER BY 1, 2",
        "SELECT * FROM orders RIGHT JOIN (SELECT 5 AS x, 9 AS total) t USING (total)",
        "SELECT * FROM orders o ANTI JOIN Staff s ON s.StaffId = o.id ORDER BY id",
        "SELECT 1 AS a UNION ALL BY NAME SELECT 2 AS b ORDER BY b",
        "SELECT * FROM generate_series(1, 3) t(n), unnest([1, 2]) u(m) ORDER BY n, m",
        "SELECT a FROM (VALUES (1, 2), (3, 4)) v(a, b) ORDER BY a",
        "(SELECT id FROM orders ORDER BY id LIMIT 3) ORDER BY id DESC LIMIT 1",
        "SELECT sum(id) AS total FROM orders GROUP BY status HAVING total > 2 ORDER BY total",
    ],
}
CASES = [(dialect, sql) for dialect, texts in QUERIES.items() for sql in texts] + [
    (dialect, f"SELECT {value.strip()} FROM orders ORDER BY id")
    for dialect, lines in VALUES.items()
    for value in lines.strip().replace("\n", ";").split(";")
]


@pytest.mark.parametrize(("dialect", "sql"), CASES)
def test_stored_and_resolved_texts_give_the_rows_of_the_original(dialect, sql, shop_rows):
    query = prepare(sql, shop(dialect), of_view=True)  # whose casts are left as they are
    expected = repr(shop_rows(sql, dialect))
    assert repr(shop_rows(query.text, dialect)) == expected
    assert repr(shop_rows(write(query.resolved, dialect), dialect)) == expected


OPERATORS = ["+", "-", "*", "/", "%", "||", "=", "<", "IS", "IS NOT", "AND", "OR", "&", "NOT LIKE"]
EXPRESSIONS = st.recursive(
    st.sampled_from(["id", "total", "status", "2", "'3'", "NULL"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(OPERATORS), inner).map(" ".join),
        st.builds(
            str.format,
            st.sampled_from(["- ({})", "({})", "(NOT {})", "mod({}, 2)", "CAST({} AS DECIMAL)"]),
            inner,
        ),
    ),
    max_leaves=8,
)


@settings(max_examples=80)
@given(value=EXPRESSIONS)
def test_any_mix_of_operators_keeps_its_value(value, shop_rows):
    sql = f"SELECT {value} FROM orders"
    assert repr(shop_rows(prepare(sql, shop()).text)) == repr(shop_rows(sql))


def test_spacing_keyword_case_and_comments_leave_no_trace():
    tight = "select sum( total*2 ) x from orders where id not in(1,2)and id>=-1 -- note"
    loose = "SELECT SUM (total * 2) AS x\nFROM orders /* a */ WHERE id NOT IN (1, 2) AND id >= -1"
    assert prepare(tight, shop()).text == prepare(loose, shop()).text


def test_a_changed_tree_is_written_as_changed():
    tree = parse("SELECT mod(a, 2), round(b) FROM t WHERE c = 'x'", "sqlite")
    tree.find(exp.Mod).set("this", exp.column("z"))
    tree.find(exp.Round).set("decimals", exp.Literal.number(1))
    tree.find(exp.EQ).expression.set("this", "y")
    assert write(tree, "sqlite") == "SELECT MOD(z, 2), ROUND(b, 1) FROM t WHERE c = 'y'"


def test_mysql_strings_mean_the_same_in_every_sql_mode():
    written = write(parse(r"""SELECT concat("email", 'a\'b'), "x" """, "mysql"), "mysql")
    assert written == "SELECT CONCAT('email', 'a''b'), 'x'"
