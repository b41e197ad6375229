"""Recognises a question that asks why a figure changed, and the direction that it assumes."""

import re
from typing import Literal

from bot.text.tokens import plain

_WHY = (
    r"why|how come|perche|come mai|per quale (?:motivo|ragione)"
    r"|what (?:s |is |was )?(?:drove|drives|driving|caused|causing|explains|behind|accounts for)"
    r"|explain (?:the|this|that)|cosa (?:spiega|ha causato)|a cosa (?:e|si) (?:dovut[oa]|deve)"
)
_FELL = re.compile(
    r"\b(?:drop\w{0,4}|f[ae]ll(?:s|en|ing)?|declin(?:e|es|ing)|(?<=has )declined"
    r"|decreas\w+|down|dip(?:ped)?|lower|low|less|fewer|shr[aiu]nk|slump\w*|plung\w+"
    r"|cal(?:o|at[oaie]|a|ano)|sces[oaie]|scend\w+|diminu\w+|croll\w+|bass[oaie]|meno)\b"
)
_ROSE = re.compile(
    r"\b(?:r[io]se[ns]?|rising|increas\w+|(?<!sign )(?<!signed )up|gr[eo]w(?:n|s|th|ing)?|higher"
    r"|high|jump\w*|spik\w+|surg(?:e|ed|ing)|more|aument\w+|cresc\w+|salit[oaie]|alt[oaie])\b"
)
_MOVED = re.compile(r"\b(?:chang\w+|moved?|differ\w+|cambi\w+|varia\w+|divers[oaie])\b")
_ASKS = re.compile(rf"(?:^|[.?!,:;] ?|\b(?:and|but|me|us|know|e|ma|dimmi|sapere) )(?:{_WHY})\b")


def asks_why(question: str) -> bool:
    """Whether it asks why something changed. A bare "Why?" after an answer does too."""
    words = ". ".join(filter(None, map(plain, re.split(r"[.?!,:;]", question))))
    moved = any(pattern.search(words) for pattern in (_FELL, _ROSE, _MOVED))
    return bool((moved and _ASKS.search(words)) or re.fullmatch(_WHY, words))


def assumed_direction(question: str) -> Literal[-1, 0, 1]:
    """-1 if a question that asks why takes a fall for granted, 1 for a rise, and otherwise 0."""
    words = plain(question)
    fell, rose = _FELL.search(words), _ROSE.search(words)
    if not asks_why(question) or bool(fell) == bool(rose) or re.search(r"\b(not|non|t)\b", words):
        return 0
    return -1 if fell else 1
