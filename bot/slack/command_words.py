"""Tells a subcommand, in English or Italian and however it was typed, from a data question.

A question is posted for all to read, so a line that could be either is held back.
"""

import re
from collections.abc import Collection, Sequence

from bot.store.index import folded


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: meant for meant, words in groups.items() for word in words.split()}


ITALIAN = _by_word(
    {
        "list": "elenco lista elenca",
        "show": "mostra",
        "resume": "riprendi",
        "rename": "rinomina",
        "group": "raggruppa gruppo",
        "archive": "archivia",
        "unarchive": "ripristina",
        "delete": "elimina",
        "settings": "impostazioni",
        "data": "dati",
        "metrics": "metriche",
        "help": "aiuto",
        "remember": "ricorda",
        "memories": "memorie",
        "rules": "regole",
        "retire": "ritira",
        "certify": "certifica",
        "schedules": "pianificazioni",
        "export": "esporta",
        "retract": "ritratta",
        "keep": "mantieni",
    }
)
"""The subcommand that each Italian word runs. The help shows the first."""

PAUSE, ON_THE_CARD, UNKNOWN = "pause", "on the card", "unknown"
_SIMILAR = _by_word(
    {
        "list": "sessions session search find status ls history waiting pending home "
        "sessioni sessione cerca trova stato cronologia",
        "show": "open view documents details apri vedi visualizza documenti dettagli",
        "resume": "continue reopen restart unpause move continua prosegui riapri sposta",
        "unarchive": "restore",
        "delete": "remove rm del erase cancella rimuovi",
        "settings": "config configure setup preferences configura opzioni",
        "help": "commands start hello hi hey info version ciao guida comandi aiutami versione",
        "memories": "memory memoria ricordi",
        "rules": "rule regola",
        "retire": "forget dimentica",
        "certify": "uncertify decertify decertifica",
        "schedules": "schedule unschedule pianifica pianificazione",
        "export": "download scarica",
        PAUSE: "pause stop cancel exit quit abort close "
        "pausa sospendi ferma annulla esci chiudi interrompi",
        ON_THE_CARD: "approve reject undo back retry assign handover "
        "approva rifiuta conferma indietro riprova assegna",
    }
)
"""Words that people try, and the subcommand or the topic that they are after."""

VIEWS = _by_word(
    {
        "mine": "mine my mie miei",
        "waiting": "waiting waiting-for-me pending attesa",
        "archived": "archived archive archiviate archiviati archivio",
        "all": "all tutte tutti tutto",
    }
)
SEARCHES = _by_word({"group": "group gruppo", "search": "search cerca"})

_OPENERS = _set(
    "list show data export group find search status view open download history hello hi hey "
    "elenco lista elenca mostra dati esporta raggruppa gruppo cerca trova stato vedi visualizza "
    "scarica ciao"
)
"""Words with which real questions begin too."""
_NO_TYPOS = _set(
    "last lost lift how shop shoe slow snow shown date dates dato expert exports groups gruppi "
    "held deep deleted retired resumed renamed archived remembered mostre ritiri liste elenchi "
    "certificati scheduled roles ruled regale"
)
_DETERMINERS = _set(
    "the a an my our all every each this that these those me us it of "
    "il lo la i gli le un una mio mia miei mie nostri nostre tutti tutte tutto ogni questo questa "
    "di del della dei degli delle"
)
_BREAKDOWNS = _set("by per")
_CLAUSES = _BREAKDOWNS | _set("top who that which whose where with without che con senza")
_PREPOSITIONS = _set("in of for from on at to with about di da su con nel nella nei")
_OF_DATA = (
    _CLAUSES
    | _PREPOSITIONS
    | _set(
        "between since during last today yesterday week month quarter year total average most "
        "many much how what rate rates del della dei degli delle dal tra scorso scorsa ultimo "
        "ultimi oggi ieri settimana mese anno totale medio media quanti quante quanto quali"
    )
)
_OWN_NOUNS = _set(
    "session sessions schedule schedules memory memories thread command commands question "
    "questions sessione sessioni pianificazione pianificazioni memoria memorie comando comandi "
    "domanda domande"
)
_FILLERS = _set("please pls me grazie per favore")
_ID = re.compile(r"[smr](?=[a-f]*\d)[0-9a-f]{7,12}|s[a-f]{10}")
_FLAG = re.compile(r"(--?|[—–])[a-z]+")
_AROUND = "`'\"*.,:;!?/()<>"


def words_of(text: str) -> list[str]:
    return [word for token in folded(text).split() if (word := token.strip(_AROUND))]


def is_id(word: str) -> bool:
    """Tells whether a word is the id of a session, memory or schedule, or a mistyped one."""
    return bool(_ID.fullmatch(folded(word).strip(_AROUND)))


def command_named(word: str) -> str:
    """Gives the English name of a subcommand that is written in either language."""
    name = folded(word).strip(_AROUND + "-—–")
    return ITALIAN.get(name, name)


def view_named(text: str) -> str | None:
    """Finds the list that words such as “my sessions” or “in attesa” name."""
    words = words_of(text)
    if not words:
        return None if text.strip() else "mine"
    skipped = _OWN_NOUNS | {"the", "le", "delle", "of", "for", "in", "me"}
    views = {VIEWS.get(word) for word in words if word not in skipped}
    if None in views or not (views or _OWN_NOUNS & {*words}):
        return None
    return next((view for view in ("waiting", "archived", "mine", "all") if view in views), "mine")


def names_a_list(text: str) -> bool:
    """Tells “list year end” and “list all” from “list the top customers”."""
    words = words_of(text)
    if view_named(text) or not words or words[0] in SEARCHES or folded(text).startswith('"'):
        return True
    return not (_is_plainly_asked(text) or (len(words) > 1 and words[0] in _DETERMINERS))


def may_be_asked(search: str) -> bool:
    """Tells whether words to look for also read as a request: “customers with no orders”."""
    words = words_of(search)
    return '"' not in folded(search) and len(words) > 2 and bool(_CLAUSES & {*words})


def states_a_fact(text: str) -> bool:
    return bool(text) and not text.endswith("?")


def meant_command(text: str, commands: Collection[str], *, posted: bool = False) -> str | None:
    """Finds the subcommand or topic that a line is after, or gives None if it is a question.

    A line that its author has `posted` to Thoth is held back only if it is plainly no question.
    """
    words = words_of(text)
    if "```" in text or not any(character.isalnum() for character in text):
        return None if "```" in text else "help"
    first, *rest = words[1:] if words[0] == "thoth" and words[1:] else words
    first = first.lstrip("-—–") or first
    rest = [] if {*rest} <= _FILLERS else rest
    exact = first if first in commands else ITALIAN.get(first) or _SIMILAR.get(first)
    marked = any(is_id(word) or _FLAG.fullmatch(word) for word in rest)
    misspelt = None if exact else _misspelt(first, commands)
    if misspelt and first in _NO_TYPOS and not marked:
        misspelt = None
    if not (meant := exact or (misspelt and command_named(misspelt))):
        if (any(map(is_id, words[:2])) and len(words) <= 2) or _FLAG.fullmatch(words[0]):
            return "show" if is_id(first) else UNKNOWN
        lone = not rest and first.isascii() and not (posted or _is_plainly_asked(text))
        return UNKNOWN if lone else None
    if marked or not rest:
        return meant
    if _is_plainly_asked(text):
        return None
    if meant == "remember" and first not in _NO_TYPOS:
        return meant
    opens = (misspelt or first) in _OPENERS
    if _is_about_thoth(rest, opens=opens):
        return meant
    if posted:
        return None
    swapped = misspelt is not None and sorted(misspelt) == sorted(first)
    listing = meant == "list" and (rest[0] in SEARCHES or view_named(" ".join(rest)))
    if swapped or listing or meant == "rename" or len(rest) == 1:
        return meant
    return None if opens or _goes_on_as_a_question(rest) else meant


def _is_plainly_asked(text: str) -> bool:
    return text.rstrip().endswith(("?", "？")) or "```" in text


def _misspelt(word: str, commands: Collection[str]) -> str | None:
    """Finds the subcommand, in either language, that is one slip away, or two if it is long."""
    from rapidfuzz.distance import OSA

    distance, name = min((OSA.distance(word, name), name) for name in (*commands, *ITALIAN))
    allowed = 2 if len(name) >= 8 and word[:2] == name[:2] else 1
    return name if len(word) > 2 and distance <= allowed else None


def _is_about_thoth(rest: Sequence[str], *, opens: bool) -> bool:
    """Tells “show my sessions” from “show sessions by country”."""
    if not _OWN_NOUNS & {*rest}:
        return False
    own = any(VIEWS.get(word) == "mine" for word in rest)
    return own or not opens or not _OF_DATA & {*rest}


def _goes_on_as_a_question(rest: Sequence[str]) -> bool:
    """Tells “pause rates by plan”, where the first word is a noun, from “pause the report”."""
    has_number = any(character.isdigit() for word in rest for character in word)
    if rest[0] in _BREAKDOWNS:
        return len(rest) > 1 and rest[1] not in ("ora", "oggi")
    if rest[0] in _DETERMINERS - {"me", "us"} - _PREPOSITIONS:
        return False
    if rest[0] in _PREPOSITIONS:
        return len(rest) > 3 or (has_number and rest[0] in ("in", "nel"))
    return has_number or len(rest) > 3 or bool(_OF_DATA & {*rest})
