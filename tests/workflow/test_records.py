from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from bot.workflow.records import Entry, read_chain, seal, to_line

NOW = datetime(2026, 3, 1, tzinfo=UTC)
FIRST = seal([Entry(type="session_opened")], None, NOW)
SECOND = seal([Entry(type="retry_requested", detail="è\u2028")] * 3, FIRST[-1], NOW)
DATA = b"".join(map(to_line, FIRST + SECOND))


def test_an_append_counts_only_when_it_is_whole():
    for end in range(len(to_line(FIRST[0])), len(DATA) + 1):
        chain = read_chain(DATA[:end])
        assert chain.damage is None
        assert list(chain.records) == (FIRST + SECOND if end >= len(DATA) - 1 else FIRST)


def test_line_ends_changed_by_a_copy_are_no_damage():
    chain = read_chain(b"\xef\xbb\xbf" + DATA.replace(b"\n", b"\r\n") + b"\r\n")
    assert (list(chain.records), chain.damage) == (FIRST + SECOND, None)


def test_a_later_format_is_named_as_such():
    assert "newer Thoth" in read_chain(DATA.replace(b'"v": 2', b'"v": 3')).damage


@given(st.integers(0, len(DATA)), st.integers(0, 40), st.binary(max_size=40))
def test_junk_never_yields_a_record_that_was_not_written(start, length, junk):
    chain = read_chain(DATA[:start] + junk + DATA[start + length :])
    assert list(chain.records) in ([], FIRST, FIRST + SECOND)
