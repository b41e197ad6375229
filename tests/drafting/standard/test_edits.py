import pytest

from bot.drafting.standard.edits import edited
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
