import pytest

from bot.text.why import asks_why, assumed_direction


@pytest.mark.parametrize(
    ("question", "direction"),
    [
        ("Why did revenue drop in March?", -1),
        ("Sales are up this month. Why?", 1),
        ("What's behind the increase in refunds?", 1),
        ("Why did sign-ups fall?", -1),
        ("Perché il fatturato è calato a marzo?", -1),
        ("perche' gli ordini sono aumentati", 1),
        ("Why did the margin change?", 0),
        ("Why didn't revenue grow?", 0),
        ("why?", 0),
    ],
)
def test_a_question_that_asks_why(question, direction):
    assert asks_why(question) and assumed_direction(question) == direction


@pytest.mark.parametrize(
    "question",
    [
        "Why do customers cancel?",
        "Why were payments declined?",
        "How much did revenue drop in March?",
        "Ordini annullati perché il prezzo era alto",
    ],
)
def test_other_questions(question):
    assert not asks_why(question)
