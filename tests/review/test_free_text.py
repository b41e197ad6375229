"""Free text and secrets reach no prompt: not by the brief, a draft's error, or a finding."""

import duckdb
import pytest

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.reviews import begin
from tests.support.workspaces import make_workspace

COUNT = "SELECT COUNT(*) AS tickets FROM tickets"
LONG = "label that goes on and on for many more words than any other"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = tmp_path_factory.mktemp("tickets") / "tickets.duckdb"
    with duckdb.connect(path) as db:
        db.execute(
            f"""
            CREATE TABLE tickets AS SELECT i AS id, 'refund zq' || chr(97 + i::INT) AS note,
                CASE i WHEN 7 THEN 'zq {LONG}' ELSE ['Red', 'Blue', 'Pink', 'Grey'][i % 4 + 1] END
                    AS tag,
                json_object('comment', 'zq call me ' || i) AS props,
                'zqk' || chr(97 + i::INT) || 'mvbw' AS reset_token
            FROM range(20) t(i)
            """
        )
    return f"duckdb:///{path}"


@pytest.mark.parametrize("full_brief", [True, False])
async def test_the_brief_has_no_free_text_that_resembles_the_question(tmp_path, url, full_brief):
    workspace = make_workspace(tmp_path, url, drafting={"full_brief": full_brief})
    model = ScriptedModel(COUNT, COUNT, context_tokens=32_768)
    await begin(ReviewService(workspace, model), "How many tickets have a note about a refund?")
    assert "zq" not in model.prompts[0]


async def test_errors_and_findings_go_back_without_free_text_or_secrets(tmp_path, url):
    model = ScriptedModel(context_tokens=32_768)
    service = ReviewService(make_workspace(tmp_path, url, review={"route": "quick"}), model)

    async def told(condition):
        model.queue(f"{COUNT} WHERE {condition}", COUNT)
        await begin(service, "How many tickets are there?")
        assert not model.replies
        return model.requests[-1].turns[-1].text

    near = {
        "note": "refund qa",
        "(props->>'comment')": "q call me 1",
        "reset_token": "qkamvbw",
        "CASE WHEN id = 7 THEN tag END": None,
        "tag": f"q {LONG}",
    }
    for column, value in near.items():
        assert "zq" not in await told(f"CAST({column} AS INT) > 0")
        assert not value or "zq" not in await told(f"{column} = '{value}'")
    assert "“Blue”" in await told("tag = 'blue'")
    assert "'Red'" in await told("id = 0 AND CAST(tag AS INT) > 0")
