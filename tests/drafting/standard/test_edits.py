import pytest

from bot.drafting.standard.edits import edited, same_change
from bot.workflow.drafts import SqlEdit

SQL = "SELECT SUM(net), SUM(net_tax) FROM t\n  WHERE status <> 'net' AND NOT test"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("net", "gross")], SQL.replace("(net)", "(gross)")),
        ([("from  t", "from u")], SQL.replace("FROM t", "FROM u")),
        ([("", "SELECT 1")], "SELECT 1"),
        (
            [("status <> 'net'", "TRUE"), ("NOT test", "TRUE")],
            "SELECT SUM(net), SUM(net_tax) FROM t\n  WHERE TRUE AND TRUE",
        ),
        (
            [("NOT test", "TRUE"), ("NOT test", "NOT test AND paid")],
            SQL.replace("NOT test", "TRUE AND paid"),
        ),
        ([("'NET'", "'gross'")], None),
        ([("net", "gross"), ("SUM(net)", "COUNT(*)")], None),
        ([("", "SELECT 1"), ("net", "gross")], None),
    ],
)
def test_edits_apply_together_to_whole_words_or_not_at_all(edits, expected):
    assert edited(SQL, [SqlEdit(old=old, new=new) for old, new in edits]) == expected


@pytest.mark.parametrize(
    ("before", "after", "sql", "expected"),
    [
        ("SELECT a FROM t", "SELECT b FROM t", "SELECT a, c FROM t", "SELECT b, c FROM t"),
        (
            "SELECT a FROM t WHERE x > 1",
            "SELECT a FROM t WHERE x >= 1",
            "SELECT b FROM t WHERE x > 1",
            "SELECT b FROM t WHERE x >= 1",
        ),
        ("SELECT a FROM t", "SELECT b FROM t", "SELECT a FROM t WHERE a > 1", None),
        ("SELECT a FROM t", "SELECT b FROM t", "SELECT a FROM t UNION SELECT c FROM u", None),
    ],
)
def test_a_change_is_carried_to_another_draft_only_where_that_is_certain(
    before, after, sql, expected
):
    edits = same_change(before, after, sql)
    assert (edited(sql, edits) if edits else None) == expected
