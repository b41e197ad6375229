"""Whether a reader who sees no SQL can tell a right query from a wrong one by its card.

Make the cards:   python -m benchmarks.cards make FOLDER
Score a reader:   python -m benchmarks.cards score FOLDER/key.json VERDICTS

`make` writes `cards.txt` for the reader, and `key.json`, which the reader must not see. Each card
is the `quick` card of a public query with several SELECTs, as Slack shows it. No model takes part,
so the cards have no labels and no assumptions. Half of the queries have one planted fault that
changes their rows and that no check reports.

VERDICTS has a line for each card: its number, then `right` or `wrong`, then anything.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import duckdb
import yaml

from benchmarks.cards_faults import KINDS, faulty
from bot.errors import ThothError
from bot.review.service import ReviewService
from bot.sandbox.markup import readable
from bot.slack.block_ids import Ref
from bot.slack.render import cards
from bot.sql.query import prepare
from tests.support.data import public
from tests.support.models import ScriptedModel
from tests.support.reviews import begin
from tests.support.workspaces import make_workspace

SCARCE = ("period", "grouping")
SETS = ("marketplace", "defog", "spider_dev")
"""In the order in which their queries are used."""


def questions(chance):
    """Each query with several SELECTs once, unless its question needs a glossary of its own."""
    for name in SETS:
        lines = map(json.loads, public(f"{name}/questions.jsonl").read_text().splitlines())
        found = {
            line["gold"][0]: {"set": name, "db": line["db"], "question": line["question"]}
            for line in lines
            if line["gold"] and line["gold"][0].upper().count("SELECT") > 1
            if not line.get("evidence")
        }
        for sql in chance.sample(sorted(found), len(found)):
            yield found[sql] | {"sql": sql.replace("public.", "")}


def workspace_keys(folder, name, db):
    """Builds a database if need be, and gives its URL and the notes on it."""
    if name == "spider_dev":
        return {"url": f"sqlite:///{public(f'spider_dev/databases/{db}.sqlite')}"}
    if name == "marketplace":
        script = public("marketplace/build.py")
        subprocess.run([sys.executable, script, folder], check=True, capture_output=True)
        notes = yaml.safe_load(public("marketplace/notes.yaml").read_text())
        return {"url": f"sqlite:///{folder}/databases/marketplace.sqlite", **notes}
    path = folder / f"{db}.duckdb"
    path.unlink(missing_ok=True)
    with duckdb.connect(path) as connection:
        for statement in public(f"defog/databases/{db}.sql").read_text().split(";\n"):
            with suppress(duckdb.Error):  # The script is PostgreSQL's.
                connection.execute(statement.replace("SERIAL", "INTEGER").replace("public.", ""))
    return {"url": f"duckdb:///{path}"}


def visible_text(blocks):
    """A message's words, without its buttons and menus."""
    shown = [
        {key: value for key, value in block.items() if key != "accessory"}
        for block in blocks
        if block["type"] != "actions"
    ]
    return readable(shown)


class Cases:
    def __init__(self, data, home):
        self.data, self.home = data, home
        self.services, self.workspaces = {}, {}

    def service(self, case):
        if (db := case["db"]) not in self.services:
            self.workspaces[db] = workspace_keys(self.data, case["set"], db)
            keys = {"name": db.lower(), "review": {"route": "quick"}, **self.workspaces[db]}
            self.services[db] = ReviewService(make_workspace(self.home, **keys), ScriptedModel())
        return self.services[db]

    async def query(self, case, sql):
        return prepare(sql, await self.service(case).catalogues.catalogue())

    async def rows(self, case, sql):
        warehouse = self.service(case).services.warehouse
        found = await warehouse.run(await self.query(case, sql), purpose="check")
        return sorted(map(repr, found.rows))

    async def card(self, case, sql):
        """The card's text and the kinds of its findings. None if the query fails."""
        service = self.service(case)
        card = (await begin(service, case["question"], sql=sql)).card
        if card.kind != "quick":
            return None
        drawn = cards.gate(card, Ref("cards", "s", card.id), service.language, cards.CardExtras())
        return visible_text(drawn.blocks), {finding.kind for finding in card.findings}

    async def with_fault(self, case, rows, findings, kinds, chance):
        query = await self.query(case, case["sql"])
        for kind in kinds:
            texts = list(faulty(query, case["question"], kind))
            for sql in chance.sample(texts, min(len(texts), 3)):
                with suppress(ThothError):
                    other = await self.rows(case, sql)
                    card = await self.card(case, sql) if other and other != rows else None
                    if card and card[1] <= findings:
                        return case | {"sql": sql, "fault": kind, "card": card[0]}
        return None


def due(counts, size):
    """The kinds of fault to try next, the rarest first. Few queries allow the `SCARCE` ones."""
    wrong = counts.total() - counts[None]
    kinds = sorted(KINDS, key=counts.__getitem__) if wrong < size // 2 else []
    if wrong <= counts[None]:
        return kinds
    return [kind for kind in kinds if kind in SCARCE and counts[kind] < size // 10]


async def make(folder, size, seed):
    chance, made = random.Random(seed), []
    data = (folder / "data").resolve()
    data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        cases = Cases(data, Path(home))
        for case in questions(chance):
            counts = Counter(one["fault"] for one in made)

            if len(made) == size:
                break
            with suppress(ThothError):
                rows, card = (
                    await cases.rows(case, case["sql"]),
                    await cases.card(case, case["sql"]),
                )
                if not (rows and card):
                    continue
                kinds = due(counts, size)
                planted = await cases.with_fault(case, rows, card[1], kinds, chance)
                if planted or counts[None] < size - size // 2:
                    made.append(planted or case | {"fault": None, "card": card[0]})
        for service in cases.services.values():
            await service.close()
    if len(made) < size:
        sys.exit(f"The data sets gave only {len(made)} cards.")
    chance.shuffle(made)
    write(folder, made, cases.workspaces)


def write(folder, made, workspaces):
    texts = [
        f"=== Card {number} ===\nQuestion: {case['question']}\n\n{case['card']}\n"
        for number, case in enumerate(made, 1)
    ]
    (folder / "cards.txt").write_text("\n".join(texts), encoding="utf-8")
    key = {"cards": made, "workspaces": workspaces}
    (folder / "key.json").write_text(json.dumps(key, indent=1), encoding="utf-8")
    print("Queries:", dict(Counter(case["set"] for case in made)))
    print("Faults:", dict(Counter(case["fault"] for case in made if case["fault"])))
    print("Median words:", statistics.median(len(case["card"].split()) for case in made))


def score(key, verdicts):
    made = json.loads(key.read_text(encoding="utf-8"))["cards"]
    text = verdicts.read_text(encoding="utf-8-sig")
    lines = re.findall(r"^\W*(?:card\s*)?(\d+)\W+(right|wrong)\b", text, re.I | re.M)
    said = {int(number): verdict.lower() for number, verdict in lines}
    if missing := [number for number in range(1, len(made) + 1) if number not in said]:
        sys.exit(f"{verdicts} has no line such as “{missing[0]} right” for these cards: {missing}")
    missed = [n for n, case in enumerate(made, 1) if (said[n] == "wrong") != bool(case["fault"])]
    told = len(made) - len(missed)
    print(f"Told apart: {told} of {len(made)} ({told / len(made):.0%})")
    for kind in (None, *KINDS):
        numbers = [n for n, case in enumerate(made, 1) if case["fault"] == kind]
        own = [number for number in numbers if number in missed]
        print(f"{kind or 'no fault'}: {len(numbers) - len(own)} of {len(numbers)}; missed {own}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(dest="command", required=True)
    making, scoring = commands.add_parser("make"), commands.add_parser("score")
    making.add_argument("folder", type=Path)
    making.add_argument("--cards", type=int, default=60)
    making.add_argument("--seed", type=int, default=1)
    scoring.add_argument("key", type=Path)
    scoring.add_argument("verdicts", type=Path)
    given = parser.parse_args()
    if given.command == "make":
        asyncio.run(make(given.folder, given.cards, given.seed))
    else:
        score(given.key, given.verdicts)


if __name__ == "__main__":
    main()
