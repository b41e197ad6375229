"""A session's name, from its question's own words in their order."""

import re

from bot.text.names import capitalised, lowered
from bot.text.time_words import time_words
from bot.text.tokens import STOP_WORDS
from bot.workflow.proposals import Opening

_MOST_WORDS = 9
_ASKING = re.compile(
    r"(?:(?:hi|hello|hey|ciao|please|per favore|(?:can|could|would) you|puoi|potresti|vorrei"
    r"|i(?:['’]d| would)? (?:like|want|need)(?: to (?:know|see))?|sapere|vedere)[, ]+)*"
    r"(?:how (?:many|much)(?: of)?|what(?:['’]s| is| are| was| were)"
    r"|(?:who|which) (?:is|are|was|were)(?= the| our)|(?:show|tell|give|get)(?: me| us)?|list|find"
    r"|quant[ieoa](?: (?:sono|è|era|erano))?(?: stat[oaie])?|a quanto ammonta(?:no)?"
    r"|(?:qual[ei]?|chi)[ '’](?:è|sono|era|erano)(?: stat[oaie])?"
    r"|mostra(?:mi)?|dammi|dimmi|elenca)?"
    r"\b ?(?:(?:the|our|all|il|lo|la|i|gli|le|tutt[ie]|nostr[oaie]) |l['’])*",
    re.I,
)
_FILLER = re.compile(
    r" (?:(?:do|did|have) we (?:have|get|got|make|had|made)"
    r"|(?:are|is|were|was) there"
    r"|(?:are|were)(?= (?:in|on|from|per)\b)|ci sono(?: stat[ie])?"
    r"|abbiamo(?: (?:avuto|fatto|ricevuto)|(?! \w+t[oaie]\b))"
    r"|please|per favore)\b(?! not\b| never\b)",
    re.I,
)
_MAIN_VERB = re.compile(
    r"\b(?:(?P<relative>that|which|who|whose|where|when|che|cui)|did|do|does|is|was|are|were|have"
    r"|has|had|abbiamo|ha|hanno|sono|è|costa(?:no)?)\b",
    re.I,
)
_CONTINUING = re.compile(
    r"(?:(?:now|and|also|then|but|ok|(?:the )?same(?: thing)?|(?:what|how) about|ora|adesso|e|anche"
    r"|ma|lo stesso)[, ]+)+|(?=(?:by|per|only|just|for|in|without|excluding|solo|senza|nel)\b)",
    re.I,
)
_NEGATIONS = {"not", "no", "non", "never", "mai"}


def session_name(opening: Opening, limit: int) -> str:
    """Names a session. A follow-up such as "now by month" builds on the earlier question."""
    return _name(opening.question, limit, opening.inherited.question if opening.inherited else "")


def _name(question: str, limit: int, earlier: str = "") -> str:
    text = re.split(r"(?<=\w{3})[?!.](?:\s|$)|\?|\n", question.strip())[0]
    text = " ".join((text if len(text.split()) > 1 else question).split()).rstrip("?!. ")
    if earlier and (continuing := _CONTINUING.match(text)) and text[continuing.end() :]:
        added = text[continuing.end() :] if continuing[0] else lowered(text)
        return f"{_name(earlier, limit // 2)}, {_shortened(added, limit // 2 - 2)}"
    asking = _ASKING.match(text)
    rest = _FILLER.sub("", f" {text[asking.end() :] if asking else text}").strip()
    verb = _MAIN_VERB.search(rest)
    # "Orders did we cancel" would be neither a question nor a name.
    if rest and (verb is None or verb["relative"]):
        text = rest
    return capitalised(_shortened(text, limit)) or question.strip()[:limit]


def _shortened(text: str, limit: int) -> str:
    """Cuts between words. The period stays, since it often is all that tells two names apart."""
    words = text.split()
    if len(words) <= _MOST_WORDS + 2 and len(text) <= limit:
        return text
    period = re.search(
        rf"\b(?:[QH][1-4] )?{re.escape(time_words(text))}(?: \d{{4}})?\b", text, re.I
    )
    kept = words[:_MOST_WORDS]
    while True:
        while len(kept) > 1 and kept[-1].lower() in STOP_WORDS - _NEGATIONS:
            kept.pop()
        start = " ".join(kept).rstrip(",;:")
        name = f"{start}… {period[0] if period and period[0] not in start else ''}".strip()
        if len(name) <= limit or len(kept) == 1:
            return name[:limit]
        kept.pop()
