import json

import pytest

from bot.drafting.standard.metric_picks import PickedFilter
from bot.drafting.standard.reply import DraftReply
from bot.model.structured_output import InvalidReply, field_so_far, read_reply, schema_of


def test_slips_of_form_are_read_as_they_were_meant():
    said = {
        "sql": "SELECT 1",
        "lookups": "SELECT 2",
        "cannot_answer": False,
        "tables": None,
        "labels": {"total": "Total", "share": {"label": "Share", "unit": "ratio"}},
        "assumptions": {"term": 2025, "kind": "Filter", "readings": [{"columns": "a.b"}]},
    }
    reply = read_reply(f"Here it is:\n```json\n{json.dumps(said)}\n```", DraftReply)
    [assumption] = reply.assumptions
    assert (reply.lookups[0].sql, reply.cannot_answer) == ("SELECT 2", "")
    assert [(label.name, label.unit) for label in reply.labels] == [
        ("total", ""),
        ("share", "ratio"),
    ]
    assert (assumption.term, assumption.kind) == ("2025", "meaning")
    assert assumption.readings[0].columns == ["a.b"]


def test_a_bare_query_is_a_draft_but_prose_and_broken_json_are_sent_back():
    assert read_reply("Sure:\n```sql\nSELECT 1\n```", DraftReply).sql == "SELECT 1"
    for text in ("I would need more detail.", '{"sql": "SELECT 1", "assumptions": ['):
        with pytest.raises(InvalidReply):
            read_reply(text, DraftReply)


def test_the_schema_has_nothing_that_a_strict_endpoint_refuses():
    schema = schema_of(DraftReply, strict=True)
    for part in (schema, *schema["$defs"].values()):
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))
    assert not any(word in json.dumps(schema) for word in ("anyOf", "default", "description"))


def test_people_see_only_the_sql_of_a_reply_that_is_being_written():
    reply = {"plan": "Sum {it}", "lookups": [{"sql": "SELECT 2"}], "sql": 'SELECT "é"\nFROM t'}
    text = f"```json\n{json.dumps(reply, indent=1)}\n```"
    shown = [field_so_far(text[:end], "sql") for end in range(len(text) + 1)]
    assert all(reply["sql"].startswith(part) for part in shown)
    assert shown[-1] == reply["sql"]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ({"lookups": [{"purpose": "none needed", "sql": ""}, None, {}]}, {}),
        ({"assumptions": [None, {"term": "", "readings": [], "must_ask": False}]}, {}),
        ({"labels": {"total": None, "n": "N"}}, {"labels": [{"name": "n", "label": "N"}]}),
        ({"plan": ["a", "b"], "sql": ["SELECT", "1"]}, {"plan": "a\nb", "sql": "SELECT\n1"}),
        ({"sql": "N/A", "cannot_answer": "No costs."}, {"cannot_answer": "No costs."}),
    ],
)
def test_fillers_are_left_out_and_lines_are_joined(said, meant):
    assert json.loads(read_reply(json.dumps(said), DraftReply).as_turn()) == meant


def test_a_filter_keeps_a_false_or_empty_value():
    assert PickedFilter.model_validate({"values": [False, ""]}).values == ["false", ""]
