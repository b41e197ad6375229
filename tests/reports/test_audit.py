from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

from bot.reports.session_html import export
from bot.reports.statistics import overview
from bot.review.retract import retract
from bot.review.service import ReviewService
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor
from tests.support.models import ScriptedModel
from tests.support.reviews import CLEAR, ME, ONE_STEP, accept, begin, bookshop, give, make_service
from tests.support.workspaces import make_workspace

ADA, BOB = Actor("U0ADA"), Actor("U0BOB")
EXPRESS = {"route": "express"}


class Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def marked(word):
    return f'</pre><img src=x id="{word}">&amp;'


async def test_the_page_holds_the_whole_review_and_all_of_it_as_text(tmp_path):
    second = f"SELECT title, '{marked('cell')}' AS \"<b>\" FROM book"
    service = make_service(tmp_path, CLEAR, ONE_STEP, second, review=EXPRESS)
    session = await give(service, await begin(service, f"Books {marked('question')}?"), "approve")
    first = (await give(service, session, "approve")).sql
    await service.back(session.id, "F4", ME)
    session = await service.advance(session.id)
    session = await give(service, session, control="freetext", text=marked("correction"))
    session = await accept(service, session, until="datamart")
    await service.set_name(session.id, "</title><script>", ME)
    retract(service.repository, session.id, ME, marked("reason"))
    page = Page(await export(service, session.id, ME, {ME.id: marked("name")}))
    assert not page.tags & {"img", "script", "b", "link", "a"}
    assert page.attributes == {"lang", "charset", "http-equiv", "content", "name", "class"}
    for word in ("question", "cell", "correction", "reason", "name"):
        assert marked(word) in page.text
    for words in (first, session.sql, "Passed: ", "schema_linking.json", "were intact"):
        assert words in page.text
    assert page.text.count("Query approvedNo longer counts.") == 2
    assert page.text.count("Query approvedsql_approved") == 2


async def test_a_damaged_session_is_exported_with_a_warning(tmp_path):
    service = make_service(tmp_path, review=EXPRESS)
    session = await accept(service, await begin(service, sql=ONE_STEP), until="datamart")
    session.files.path(session.state.proposals["draft"].document.file).write_text("SELECT 666")
    text = Page(await export(service, session.id, ME)).text
    assert "is damaged" in text and "sql_approved" in text
    assert "were intact" not in text and "SELECT 666" not in text


async def test_the_report_counts_from_the_ledgers(tmp_path):
    now = [datetime(2027, 1, 1, tzinfo=UTC)]
    people = {"reviewers": [ADA.id, BOB.id]}
    workspace = make_workspace(tmp_path, bookshop(tmp_path), review=EXPRESS, slack=people)
    service = ReviewService(workspace, ScriptedModel(), clock=lambda: now[0])

    async def approved(approver, minutes):
        session = await begin(service, actor=ADA, sql=ONE_STEP)
        now[0] += timedelta(minutes=minutes)
        return await accept(service, await give(service, session, "approve", actor=approver))

    await approved(ADA, 500)
    now[0] += timedelta(days=40)
    own, wrong = await approved(ADA, 10), await approved(BOB, 30)
    retract(service.repository, wrong.id, BOB, "Counts returns")
    secret = Thread(channel="D0ADA", ts="1.0", private=True)
    waiting = await begin(service, "Salaries?", ADA, sql=ONE_STEP, thread=secret)
    service.services.model.queue({"answerable": False, "reason": "No weather here."})
    declined = await accept(service, await begin(service, "Will it rain tomorrow?"))
    now[0] += timedelta(hours=2)

    found = await overview(service, 30)
    assert (found.asked, found.approvals) == (4, 2)
    [backlog] = found.backlog
    assert (backlog.session, backlog.seconds) == (waiting.id, 7200)
    assert backlog.waits_for == (ADA.id, BOB.id)
    assert (found.time_to_approval.median_seconds, found.time_to_approval.p90_seconds) == (
        1200,
        1800,
    )
    assert found.time_at_gates["F7"] == found.time_to_approval
    assert [mention.session for mention in found.self_approvals] == [own.id]
    assert [mention.session for mention in found.declined] == [declined.id]
    assert [mention.reason for mention in found.retracted] == ["Counts returns"]
    spent = [record.data["usage"] for record in declined.records if record.data.get("usage")]
    assert found.tokens.calls == 1 and found.tokens.prompt == spent[0]["prompt_tokens"] > 0
    assert "Salaries" not in found.model_dump_json()
    assert len((await overview(service, None)).self_approvals) == 2


async def test_approving_sql_that_one_has_edited_is_a_self_approval(tmp_path):
    cy = Actor("U0CYY")
    service = make_service(tmp_path, review=EXPRESS, slack={"reviewers": [BOB.id, cy.id]})
    for approver in (BOB, cy):
        session = await begin(service, actor=ADA, sql=ONE_STEP)
        await service.edit_sql(session.id, "SELECT title FROM book", BOB)
        await give(service, await service.advance(session.id), "approve", actor=approver)
    # An edit after an approval does not make that approval one's own.
    await service.edit_sql(session.id, "SELECT price FROM book", cy)
    found = await overview(service, None)
    assert (found.approvals, [mention.actor for mention in found.self_approvals]) == (2, [BOB.id])
