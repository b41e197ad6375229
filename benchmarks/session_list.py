"""A page of the session list with 1,000 and with 10,000 real sessions.

The targets: under 200 ms with 10,000, and at most twice the time with 1,000.
Run: python -m benchmarks.session_list
"""

import shutil
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from bot.review.session_list import fresh_index
from bot.review.session_service import SessionService
from bot.store.folders import session_id
from bot.store.index import Filter
from bot.store.manifest import Manifest, Thread
from bot.workflow.proposals import Opening
from bot.workflow.records import Entry
from tests.support.reviews import bookshop
from tests.support.workspaces import make_workspace

ROUNDS = 60
PAGE = {"limit": 11, "private_channels": ["D0"]}
PAGES = {
    "all": Filter(**PAGE),
    "all, page 20": Filter(offset=200, **PAGE),
    "mine": Filter(asker="U7", **PAGE),
    "waiting for me": Filter(waiting_for=["U7"], **PAGE),
    "a group": Filter(group="group 3", **PAGE),
    "archived": Filter(archived=True, **PAGE),
    "a common word": Filter(text="revenue", **PAGE),
    "a word in none": Filter(text="zebra", **PAGE),
}


def fill(home, count):
    now = datetime(2026, 1, 1, tzinfo=UTC)
    workspace = make_workspace(home, bookshop(home), name=f"with{count}")
    sessions = SessionService(workspace, clock=lambda: now)
    for n in range(count):
        now += timedelta(minutes=1)
        question = f"What was the {('revenue', 'margin', 'stock')[n % 3]} of product {n} by month?"
        asker, private = f"U{n % 50}", n % 10 == 0
        manifest = Manifest(
            id=session_id(),
            name=question[13:],
            question=question,
            asker=asker,
            workspace=workspace.name,
            thread=Thread(channel=f"D{n % 50}" if private else "C1", ts=f"{n}.0", private=private),
            archived=n % 5 == 1,
            group=f"group {n % 20}",
            created_at=now,
            updated_at=now,
        )
        opening = Opening(question=question, route="full").model_dump()
        entries = [Entry(type="session_opened", actor=asker, data=opening)]
        # A failure is the shortest way to a session that waits for its asker.
        entries.append(Entry(type="work_failed", subject="clarify", detail="No model."))
        sessions.repository.create(manifest, entries, {})
    return sessions


def milliseconds(sessions, wanted):
    started = time.perf_counter()
    fresh_index(sessions.repository).private_channels()
    fresh_index(sessions.repository).find(wanted)
    return 1000 * (time.perf_counter() - started)


def main():
    with tempfile.TemporaryDirectory() as home:
        with patch("os.fsync"):
            stores = [fill(Path(home), count) for count in (1_000, 10_000)]
        shutil.rmtree(stores[1].workspace.paths.indexes)
        rebuilt = [milliseconds(sessions, PAGES["all"]) for sessions in stores][1]
        print(f"{'':16}  1,000     10,000    ratio")
        for name, wanted in PAGES.items():
            rounds = [[milliseconds(s, wanted) for s in stores] for _ in range(ROUNDS)]
            small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{name:16} {small:5.1f} ms  {large:5.1f} ms  {large / small:.2f}")
        print(f"Rebuilding a deleted index of 10,000: {rebuilt / 1000:.1f} s")


if __name__ == "__main__":
    main()
