"""What code does for a small model's draft: repair, rewrites from the question, and warnings."""

import pytest

from bot.model.types import UnusableReply
from bot.small_model.comparison import Comparison
from bot.small_model.examples import worked_examples
from bot.small_model.mismatch.find import find_mismatches
from bot.small_model.question import read_question
from bot.small_model.rewrite.find import find_rewrites
from bot.sql.query import prepare
from tests.support.club import drafted, open_club, rows, warnings
from tests.support.reviews import accept, give

JOINED = "player JOIN team ON team.id = player.team_id"


@pytest.fixture
async def club(tmp_path):
    service = open_club(tmp_path, second_draft=False)
    yield service
    await service.close()


async def case(service, question, sql):
    asked = await read_question(service.catalogues, question)
    query = prepare(sql, await service.catalogues.catalogue())
    return Comparison(asked.snapshot, asked.question, asked.agreed, query)


REWRITTEN = [
    (
        "What is the age of the player with the lowest salary?",
        "SELECT age FROM player WHERE age = (SELECT MIN(age) FROM player)",
        [(35,)],
    ),
    (
        "How many goals did the Herons score?",
        "SELECT COUNT(*) FROM goal WHERE city = 'Herons'",
        [(1,)],
    ),
    (
        "Which position has at least 2 players?",
        "SELECT position FROM player WHERE COUNT(*) > 2",
        [("wing",)],
    ),
    (
        "List the names of players with a salary above the average.",
        "SELECT name FROM player WHERE salary > AVG(salary)",
        [("Bo",), ("Cy",)],
    ),
    (
        "What is the name of the oldest player?",
        "SELECT name, age FROM player ORDER BY age LIMIT 1",
        [("Ann",)],
    ),
    (
        "What is the age of the player with the highest salary?",
        "SELECT age FROM player ORDER BY age DESC LIMIT 1",
        [(30,)],
    ),
    ("What is the average salary?", "SELECT AVG(age) FROM player", [(5.75,)]),
    (
        "What is the maximum budget for the different cities?",
        "SELECT MAX(budget) FROM team GROUP BY city",
        [("Bath", 40), ("Leeds", 90)],
    ),
    ("List the different cities.", f"SELECT city FROM {JOINED}", [("Leeds",), ("Bath",)]),
    ("How many different cities are there?", "SELECT COUNT(city) FROM team", [(2,)]),
    (
        "Show the name and city of teams with a budget under 10.",
        "SELECT name FROM team WHERE budget < 10",
        [("Voles", "Leeds")],
    ),
    (
        "How many teams are in each city?",
        "SELECT city, COUNT(*) FROM team",
        [("Bath", 1), ("Leeds", 2)],
    ),
    (
        "Show the names of players with at least 2 goals.",
        "SELECT name FROM player JOIN goal ON player.id = player_id "
        "GROUP BY name HAVING COUNT(*) >= 2",
        [("Bo",)],
    ),
    (
        "How many goals did teams from Bath score?",
        "SELECT COUNT(*) FROM goal JOIN team ON goal.id = team.id WHERE city = 'Bath'",
        [(1,)],
    ),
    (
        "What is the name of the player with the most goals?",
        "SELECT name FROM player WHERE age > 0 AND id IN (SELECT player_id FROM goal) "
        "GROUP BY name, id ORDER BY COUNT(*) DESC LIMIT 1",
        [("Bo",)],
    ),
    (
        "What is the name of the team with the fewest players?",
        "SELECT t.name FROM team t GROUP BY t.id ORDER BY COUNT(*) LIMIT 1",
        [("Voles",)],
    ),
    (
        "Which team has most players?",
        f"SELECT team.name FROM {JOINED} GROUP BY player.id ORDER BY COUNT(*) DESC LIMIT 1",
        [("Otters",)],
    ),
    (
        "Which position is the most common?",
        "SELECT position FROM player GROUP BY id ORDER BY COUNT(*) DESC LIMIT 1",
        [("wing",)],
    ),
    (
        "How many players with an age under 28 does each team have?",
        f"SELECT team.name, COUNT(*) FROM {JOINED} JOIN goal ON player_id = player.id "
        "WHERE age < 28 GROUP BY team.id",
        [("Otters", 2)],
    ),
]


async def test_slips_are_rewritten_without_a_second_call_and_are_recorded(club):
    for question, sql, wanted in REWRITTEN:
        session = await drafted(club, question, sql)
        assert await rows(club, session.sql) == wanted, question
        assert session.state.facts("draft").repairs, question
        assert warnings(session) == [], question


MISMATCHED = [
    ("Which players are over 28?", "SELECT name FROM player", "“28”"),
    ("How many teams are from Leeds?", "SELECT COUNT(*) FROM team", "“Leeds”"),
    ("How many goals are there?", "SELECT COUNT(*) FROM player", "“goals”"),
    ("How many players are there?", "SELECT COUNT(*) FROM player WHERE age > 18", "age > 18"),
    ("How many players are there?", "SELECT name FROM player", "“how many”"),
    ("What is the mean age?", "SELECT SUM(age) FROM player", "“mean”"),
    ("What is the total budget?", "SELECT budget FROM team", "“total”"),
    ("Who is the youngest player?", "SELECT name FROM player", "“youngest”"),
    ("What is the minimum age?", "SELECT MAX(age) FROM player", "“minimum”"),
    ("List the teams.", "SELECT name FROM team ORDER BY name LIMIT 1", "LIMIT"),
    ("List the teams in alphabetical order.", "SELECT name FROM team", "order”"),
    ("Which teams have no players?", f"SELECT team.name FROM {JOINED}", "“no”"),
    (
        "Teams from Leeds or Bath",
        "SELECT 1 FROM team WHERE city = 'Leeds' AND city = 'Bath'",
        "“or”",
    ),
    ("How many players has each team?", f"SELECT COUNT(*) FROM {JOINED}", "“each”"),
    (
        "What is the average age in each position?",
        "SELECT AVG(age) FROM player WHERE age IN (SELECT age FROM player GROUP BY age)",
        "“each”",
    ),
    (
        "How many players does each city have?",
        f"SELECT city, COUNT(*) FROM {JOINED} GROUP BY position",
        "“each city”",
    ),
    (
        "Which team has most players?",
        f"SELECT team.name FROM {JOINED} GROUP BY player.id ORDER BY COUNT(*) DESC LIMIT 1",
        "a single row",
    ),
    (
        "Which player has most goals?",
        "SELECT name FROM player WHERE id IN (SELECT player_id FROM goal WHERE minute > 0) "
        "GROUP BY id ORDER BY COUNT(*) DESC LIMIT 1",
        "a single row",
    ),
    ("Quante squadre ci sono a Leeds?", "SELECT COUNT(*) FROM team", "“Leeds”"),
]


async def test_a_query_is_compared_with_the_words_of_its_question(club):
    for question, sql, evidence in MISMATCHED:
        found = [
            str(mismatch.message) for mismatch in find_mismatches(await case(club, question, sql))
        ]
        assert any(evidence in message for message in found), (question, found)


MATCHING = [
    ("Players, ignoring those under 25", "SELECT name FROM player WHERE age >= 25"),
    ("Players at or above 25", "SELECT name FROM player WHERE age >= 25"),
    ("Show the salary of players", "SELECT name, salary FROM player"),
    (
        "List the prolific players",
        "SELECT DISTINCT name FROM player JOIN goal ON player_id = player.id",
    ),
    (
        "Who has the highest salary surplus?",
        "SELECT name, salary - age AS s FROM player ORDER BY s DESC LIMIT 1",
    ),
    (
        "List the players",
        "SELECT p.name FROM player p JOIN (team t JOIN goal g ON 1 = 1) ON t.id = p.team_id",
    ),
    ("Players both over 22 and under 32", "SELECT name FROM player WHERE age > 22 AND age < 32"),
    (
        "How many players does each team have?",
        f"SELECT team.name, COUNT(*) FROM {JOINED} GROUP BY team.id",
    ),
    ("Players older than 24", "SELECT name FROM player WHERE age >= 25"),
    ("Players not older than 24", "SELECT name FROM player WHERE age <= 24"),
    ("Players aged 30 or more", "SELECT name FROM player WHERE age >= 30"),
    ("Players per position", "SELECT position, COUNT(*) FROM player GROUP BY position"),
    ("What is the budget of the Leeds teams?", "SELECT SUM(budget) FROM team WHERE city = 'Leeds'"),
    ("Top 2 teams by budget", "SELECT name, budget FROM team ORDER BY budget DESC LIMIT 2"),
    (
        "What is the most common name of players?",
        "SELECT name FROM player GROUP BY name ORDER BY COUNT(*) DESC LIMIT 1",
    ),
    ("Qual è l'età media per ruolo?", "SELECT position, AVG(age) FROM player GROUP BY position"),
]


async def test_a_right_query_is_left_alone(club):
    for question, sql in MATCHING:
        fitting = await case(club, question, sql)
        assert (find_mismatches(fitting), list(find_rewrites(fitting))) == ((), []), question


async def test_the_second_try_gets_hints_and_not_the_faulty_query(club):
    wrong = "SELECT COUNT(*) FROM team WHERE id > 0"
    session = await drafted(club, "How many goals are there?", wrong, "SELECT COUNT(*) FROM goal")
    assert (await rows(club, session.sql), warnings(session)) == ([(4,)], [])
    first, second = club.services.model.requests
    assert [turn.text for turn in second.turns] == ["How many goals are there?\nUse goal."]
    assert (first.system, first.examples) == (second.system, second.examples)


async def test_a_mismatch_that_remains_stays_a_warning_up_to_the_result(club):
    wrong = "SELECT COUNT(*) FROM team"
    session = await drafted(club, "How many teams are from Leeds?", wrong, wrong)
    said = ["The question says “Leeds”, but the query does not follow that."]
    assert warnings(session) == said
    assert warnings(await accept(club, session, until="datamart")) == said


async def test_a_correction_outranks_the_question(club):
    session = await drafted(club, "What is the average salary?", "SELECT AVG(salary) FROM player")
    club.services.model.queue("SELECT AVG(age) FROM player")
    session = await give(club, session, control="freetext", text="I meant their age")
    assert (await rows(club, session.sql), warnings(session)) == ([(27.5,)], [])


async def test_every_worked_example_runs_and_fits_its_own_question(club):
    snapshot = await club.services.catalogues.snapshot()
    examples = worked_examples(snapshot, 2000)
    assert len(examples) > 10
    for example in examples:
        await rows(club, example.sql)
        assert find_mismatches(await case(club, example.question, example.sql)) == (), example
    assert worked_examples(snapshot, 80) == examples[-2:]


async def test_a_doubtful_direction_is_warned_of_and_not_turned(club):
    sql = "SELECT name FROM player ORDER BY salary LIMIT 1"
    doubtful = await case(club, "Who is the most affordable player?", sql)
    assert (len(find_mismatches(doubtful)), list(find_rewrites(doubtful))) == (1, [])


async def test_a_rejected_rewrite_is_not_made_again(club):
    sql = "SELECT AVG(age) FROM player"
    session = await drafted(club, "What is the average salary?", sql)
    club.services.model.queue(sql, sql)
    session = await give(club, session, "reject")
    assert await rows(club, session.sql) == [(27.5,)]


async def test_a_reply_that_runs_on_is_followed_by_one_fresh_try(club):
    question, sql = "How many goals are there?", "SELECT COUNT(*) FROM goal"
    session = await drafted(club, question, UnusableReply("cut off"), sql)
    assert await rows(club, session.sql) == [(4,)]
    assert club.services.model.requests[1].turns[0].text == f"{question}\nUse goal."
