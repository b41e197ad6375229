"""The scripted model that the other tests rely on."""

import pytest

from tests.support.reviews import CLEAR, ONE_STEP, ROWS, accept, begin, make_service


async def test_a_clear_question_and_its_sql_are_one_reply(tmp_path):
    unasked = {"question": "Never asked for"}
    service = make_service(tmp_path, unasked, CLEAR, ONE_STEP, review={"route": "express"})
    session = await accept(service, await begin(service))
    model = service.services.model
    assert (session.result.rows, session.findings) == (ROWS, ())
    assert (len(model.requests), len(model.second_requests), model.replies) == (1, 0, [unasked])


async def test_a_request_without_a_reply_fails_the_test_and_names_its_kind(tmp_path):
    with pytest.raises(pytest.fail.Exception, match="no reply for this DraftReply request"):
        await begin(make_service(tmp_path))
