import json
import zipfile
from datetime import date
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from bot.workflow import assumptions as a
from bot.workflow.records import Record, digest, read_chain
from bot.workflow.state import fold
from bot.workflow.tasks import current
from bot.workflow.upcast import from_sentences
from tests.support.data import ROOT

JOIN = "o.to_id = p.id AND p.x = q.x"
FORMAT_1 = {
    '"sales" refers to o.net.': a.ColumnMeaning(term="sales", column="o.net"),
    f'"città" refers to "My ""T""".`a. b`. Join on {JOIN}.': a.ColumnMeaning(
        term="città", column='"My ""T""".`a. b`', join=JOIN
    ),
    "\"Oslo\" means p.city = 'O''s (x.y). AND b: c'.": a.ValueMeaning(
        term="Oslo", condition="p.city = 'O''s (x.y). AND b: c'"
    ),
    f"\"Oslo\" means {JOIN} AND q.city = 'Oslo'.": a.ValueMeaning(
        term="Oslo", condition="q.city = 'Oslo'", join=JOIN
    ),
    "Use s.o.day for dates and periods.": a.DateColumn(column="s.o.day"),
    f'"port" means q. Join on {JOIN}.': a.JoinMeaning(term="port", table="q", join=JOIN),
    '"orders" includes the rows of web.': a.IncludedTable(term="orders", table="web"),
    "Keep only rows where o.s <> 'x.'.": a.RowFilter(condition="o.s <> 'x.'"),
    "Do not filter on o.s.": a.AllRows(column="o.s"),
    "\"ieri\" means >= '2026-01-01' and < '2026-01-02'.": a.DateRange(
        term="ieri", first=date(2026, 1, 1), after=date(2026, 1, 2)
    ),
    '"cost" means Price (net) (b.p, b.q). Sum: both.': a.Definition(
        term="cost", name="Price (net)", columns=("b.p", "b.q"), text="Sum: both."
    ),
    '"margin" means net margin: Less costs.': a.Definition(
        term="margin", name="net margin", text="Less costs"
    ),
    '"big" means: over 5\nor new': a.FreeText(term="big", text="over 5\nor new"),
    "Never count test accounts": a.FreeText(text="Never count test accounts"),
}


@pytest.mark.parametrize(("sentence", "assumption"), FORMAT_1.items())
def test_a_format_1_sentence_is_lifted_and_rendered_as_it_was(sentence, assumption):
    assert from_sentences(sentence) == (assumption,)
    assert a.instruction(assumption) == sentence


def test_every_kind_survives_storage_without_its_defaults():
    adapter, records = TypeAdapter(a.Assumptions), tuple(FORMAT_1.values())
    assert set(map(type, records)) == set(get_args(get_args(a.Assumption)[0]))
    assert adapter.validate_json(adapter.dump_json(records, exclude_defaults=True)) == records


def test_a_checklist_is_lifted_to_an_assumption_for_each_tick():
    ticked = (
        a.FreeText(term="orders", text="also\nreturns"),
        *(a.IncludedTable(term="orders", table=name) for name in ("web", "store")),
    )
    assert from_sentences(a.instruction(*ticked)) == ticked


@given(
    st.sampled_from(list(FORMAT_1)), st.integers(0, 60), st.integers(0, 5), st.text("\"'.:( a1\n")
)
def test_no_word_of_an_edited_sentence_is_lost(sentence, start, length, edit):
    edited = sentence[:start] + edit + sentence[start + length :]
    assert a.instruction(*from_sentences(edited)) in (edited, f"{edited}.")


def test_claims_leave_out_only_the_term():
    net, same, gross = (
        a.claims([a.ColumnMeaning(term=term, column=column)])
        for term, column in [("sales", "o.net"), ("fatturato", "o.net"), ("sales", "o.gross")]
    )
    assert net == same != gross


def ledgers():
    for name in ("session-v1.zip", "session-v1-finished.zip", "team-v1.zip", "schedules-v1.zip"):
        with zipfile.ZipFile(ROOT / "tests" / "fixtures" / name) as archive:
            yield from (
                archive.read(n) for n in archive.namelist() if n.endswith("decisions.jsonl")
            )


def test_format_1_ledgers_keep_their_hashes_and_instructions():
    compared = 0
    for ledger in ledgers():
        chain, lines = read_chain(ledger), [json.loads(line) for line in ledger.splitlines()]
        assert (chain.damage, len(chain.records)) == (None, len(lines))
        state = fold(chain.records)
        for ambiguity in state.facts("clarify").ambiguities:
            told = [reading.instruction for reading in ambiguity.readings]
            assert ambiguity.key == digest(ambiguity.term, told)
        if seq := state.proposed_at.get("rewrite"):
            assert current(state, "summarise") and current(state, "rewrite")
            told = lines[seq - 1]["data"]["facts"].get("instructions", [])
            assert list(state.facts("rewrite").instructions) == told
            assert not any(isinstance(one, a.FreeText) for one in state.assumptions)
            compared += len(told)
    assert compared == 11


def test_format_1_data_of_another_shape_is_invalid():
    line = json.loads(next(ledgers()).splitlines()[0])
    with pytest.raises(ValueError, match="format 1"):
        Record.model_validate({**line, "data": {"inherited": {"meanings": [1]}}})
