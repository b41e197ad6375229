from datetime import date

import pytest

from bot.config.languages import load_language
from bot.phrases import ENGLISH
from bot.text.period_words import during, period_name


@pytest.mark.parametrize(
    ("first", "last", "english", "italian"),
    [
        ("2025-01-01", "2025-12-31", "in 2025", "nel 2025"),
        ("2024-01-01", "2025-12-31", "in 2024 and 2025", "nel 2024 e nel 2025"),
        ("2022-01-01", "2025-12-31", "from 2022 to 2025", "dal 2022 al 2025"),
        ("2026-03-01", "2026-03-31", "in March 2026", "a marzo 2026"),
        ("2026-04-01", "2026-04-30", "in April 2026", "ad aprile 2026"),
        ("2026-04-01", "2026-06-30", "in Q2 2026", "nel 2º trimestre 2026"),
        ("2026-01-01", "2026-06-30", "from January to June 2026", "da gennaio a giugno 2026"),
        (
            "2025-02-01",
            "2026-01-31",
            "from February 2025 to January 2026",
            "da febbraio 2025 a gennaio 2026",
        ),
        ("2025-01-08", "2025-02-15", "from 8 Jan to 15 Feb 2025", "dall’8 gen al 15 feb 2025"),
        ("2025-03-11", "2025-03-11", "on 11 March 2025", "l’11 marzo 2025"),
        ("2025-03-02", None, "since 2 March 2025", "dal 2 marzo 2025"),
        (None, "2024-12-31", "before 2025", "prima del 2025"),
        (None, "2025-05-08", "up to 8 May 2025", "fino all’8 maggio 2025"),
    ],
)
def test_a_span_reads_as_people_say_it(first, last, english, italian):
    words = during(*(day and date.fromisoformat(day) for day in (first, last)))
    assert (str(words), load_language("it").say(words)) == (english, italian)


def test_a_span_has_a_name():
    assert ENGLISH.say(period_name(date(2025, 1, 1), date(2025, 2, 15))) == "1 Jan to 15 Feb 2025"
    assert ENGLISH.say(period_name(date(2024, 2, 1), date(2024, 2, 29))) == "February 2024"
