"""What the workspace's policy keeps from the model and the warehouse, across a whole review."""

import json

from tests.support.reviews import CLEAR, THREE_STEPS, accept, begin, give, make_service

MISSPELT = "SELECT price FROM book WHERE title = 'Alibbi'"


async def test_a_value_that_a_fix_took_from_the_data_reaches_no_prompt(tmp_path):
    service = make_service(tmp_path, CLEAR, MISSPELT, MISSPELT, database={"send_values": False})
    model = service.services.model
    session = await accept(service, await begin(service, "What does that book cost?"), until="F4")
    session = await give(service, session, "fix1")
    doubled = MISSPELT.replace("price", "price * 2 AS pair")
    model.queue(doubled + " AND title = 'Fog '", doubled)
    session = await give(service, session, control="freetext", text="For two copies")
    session = await accept(service, session)
    assert session.result.rows == ((36,),), "the fix still holds"
    model.queue(CLEAR, {"question": "What do three cost?"}, doubled.replace("2", "3"))
    later = await accept(service, await begin(service, "And three?", follows=session.id))
    assert later.result.rows == ((54,),)
    assert not any("Alibi" in prompt for prompt in model.prompts)


async def test_a_stricter_preview_policy_holds_for_drafts_made_before_it(tmp_path):
    lenient = make_service(tmp_path)
    session = await begin(lenient, sql=THREE_STEPS)
    audit = lenient.workspace.paths.artifacts / "audit.jsonl"
    audit.write_text("")
    strict = make_service(tmp_path, database={"preview": "after_approval"})
    session = await accept(strict, session, until="sql")
    assert not [e for e in map(json.loads, audit.read_text().splitlines()) if e.get("session")]
    assert (await give(strict, session, "approve")).result.total == 2
