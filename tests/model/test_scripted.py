"""The scripted model that the other tests rely on."""

import pytest

from tests.support.reviews import CLEAR, ONE_STEP, ROWS, accept, begin, make_service


async def test_replies_go_by_kind_and_a_second_draft_needs_no_reply_of_its_own(tmp_path):
    unasked = {"question": "Never asked for"}
    review = {"route": "express", "second_draft": True}
    service = make_service(tmp_path, ONE_STEP, unasked, CLEAR, review=review)
    session = await accept(service, await begin(service))
    model = service.services.model
    assert (session.result.rows, session.findings) == (ROWS, ())
    assert [r.reply.__name__ for r in model.requests] == ["Assessment", "SqlReply", "SqlReply"]
    assert model.replies == [unasked]


async def test_a_request_without_a_reply_fails_the_test_and_names_its_kind(tmp_path):
    with pytest.raises(pytest.fail.Exception, match="no reply for this Assessment request"):
        await begin(make_service(tmp_path, ONE_STEP))
