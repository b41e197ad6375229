import json
from string import Formatter

from bot.config.languages import load_language
from tests.support.phrases import templates
from tests.support.reviews import CLEAR, THREE_STEPS, accept, begin, make_service

ITALIAN = load_language("it").translations


def placeholders(template):
    return sorted(name for _, name, _, _ in Formatter().parse(template) if name is not None)


def test_the_catalogues_have_the_same_keys():
    english = templates()
    assert sorted(english.keys() - ITALIAN.keys()) == [], "add these to catalogues/it"
    assert sorted(ITALIAN.keys() - english.keys()) == [], "remove these from catalogues/it"


def test_the_catalogues_have_the_same_placeholders():
    assert [key for key, text in ITALIAN.items() if placeholders(key) != placeholders(text)] == []


async def test_a_whole_review_is_in_italian(tmp_path):
    service = make_service(tmp_path, CLEAR, THREE_STEPS, language="it")
    session = await begin(service, "Quanto costano i libri per genere?")
    assert [o.label for o in session.card.options] == ["Conferma e prosegui", "Rifiuta"]
    session = await accept(service, session)
    messages = [m.model_dump(mode="json") for m in service.repository.messages(session)]
    said = json.dumps(messages, ensure_ascii=False)
    said += "".join(path.read_text() for path in session.directory.glob("*.md"))
    assert "Somma di price" in said
    pieces = {piece.strip() for key in ITALIAN for piece, *_ in Formatter().parse(key)}
    assert [piece for piece in pieces if piece.count(" ") > 1 and piece in said] == []
