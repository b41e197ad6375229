import asyncio
import threading

import pytest

from bot.review.session_service import SessionService
from bot.store.folders import Folders
from bot.store.ledger import Ledger
from tests.support.terminal import tht


@pytest.mark.parametrize("first", ["terminal", "slack"])
async def test_of_the_terminal_and_a_click_at_once_one_decides(team, ada, monkeypatch, first):
    """The first is held in the middle of its commit until the second has asked for the lock."""
    await team.start()
    question, card = await team.review()
    await team.idle()
    session, bots = team.session, team.service.repository.folders
    committing, contending = threading.Event(), threading.Event()
    append, locked = Ledger.append, Folders.locked

    def slow_append(ledger, chain, records):
        committing.set()
        assert contending.wait(30)
        return append(ledger, chain, records)

    def watched(folders, id):
        if committing.is_set() and (folders is bots) == (first == "terminal"):
            contending.set()
        return locked(folders, id)

    monkeypatch.setattr(Ledger, "append", slow_append)
    monkeypatch.setattr(Folders, "locked", watched)
    words = ("session", "answer", session.id, "--gate", session.gate.id, "--choice", "approve")
    config = team.home / "workspaces" / "test.yaml"
    moves = {
        "terminal": asyncio.to_thread(tht, *words, "-c", config),
        "slack": ada.click(card, "choice:approve"),
    }
    leading = asyncio.create_task(moves.pop(first))
    assert await asyncio.to_thread(committing.wait, 30)
    outcomes = await asyncio.gather(leading, *moves.values())
    if first == "terminal":
        assert outcomes[0].code == 0
        await ada.sees("already answered", ephemeral=True)
    else:
        assert outcomes[1].code == 5 and f"{ada.id} already answered" in outcomes[1].err
    await team.next_card(card)
    await team.idle()
    [approval] = team.recorded("phase_approved")
    assert approval.actor.startswith("cli:") == (first == "terminal")
    assert len(team.live_gates(question)) == 1
    assert await SessionService(team.service.workspace).verify(session.id) == []
