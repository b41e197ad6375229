"""Finds the tables that the team has deprecated, and those that look like an old copy."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from bot.catalogue.knowledge.mentions import names_in, sentences, table_named
from bot.sql.catalogue import Catalogue, Deprecation, Table
from bot.text.tokens import name_words, stem

BEHIND = timedelta(days=31)
"""A copy whose dates end so long before its original's is stale, whatever its name."""
_SHARED_COLUMNS = 0.6

_SELF = (
    r"(?:(?:this|the|questa|la) )?(?:table|view|model|copy|tabella|vista|copia)|this|it"
    r"|status|stato|note|nota|warning|attenzione"
)
_IS = r"(?:is|was|has been|è|e'|è stata)(?: (?:now|ora|ormai))?"
_ONE_WORD = (
    r"deprecated|obsolete|retired|superseded|decommissioned|frozen|stale|outdated|legacy"
    r"|deprecat[ao]|obsolet[ao]|dismess[ao]|superat[ao]|congelat[ao]|in disuso"
)
_SEVERAL_WORDS = (
    r"(?:no longer|not) (?:being )?(?:updated|used|maintained|loaded|refreshed|in use|written to)"
    r"(?: any ?more)?|(?:do not|don't|never|should not|must not) (?:be )?(?:used?|query)"
    r"(?: it| this(?: table| view)?)?(?: any ?more| for (?:new|anything|reporting).*)?"
    r"|non (?:è |viene )?pi[uù]'? (?:aggiornat|usat|utilizzat|alimentat|mantenut|caricat)[ao]"
    r"|(?:da )?non (?:va |più )?(?:usar|utilizzar|usat|utilizzat)(?:e|la|a)(?: più)?"
)
_REPLACED = r"(?:replaced|superseded) (?:by|with)|(?:sostituit|rimpiazzat)[ao] da(?:lla)?"
_AFTER = (
    r"(?=\s*(?:$|[.,;:!)\]*–—(-])| (?:since|in \d|in fav|as of|after|on \d|and|table|view|copy"
    r"|dal|dall|da \w+ \d|nel \d|dopo|a partire|e |because|but |perch|ma |use |usare)"
    r"|\s+in \w+ \d{4})"
)
_OPENING = re.compile(
    rf"\W*(?:(?:{_SELF})\W* )?(?:{_IS} )?"
    rf"(?:(?:{_ONE_WORD}|{_SEVERAL_WORDS}){_AFTER}|{_REPLACED})",
    re.IGNORECASE,
)
_LATER = re.compile(
    rf"(?:[,:(–—]| -| and| e) ?(?:{_IS} |now |ora |ormai )?(?:(?:{_SEVERAL_WORDS}){_AFTER}"
    rf"|{_REPLACED}|(?:{_ONE_WORD})(?= (?:since|as of|in \d|in fav|dal|nel \d)))"
    rf"|(?:[(\[]| [–—-] |\bnow )(?:{_ONE_WORD})[)\].]*$",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?i), (?:deprecated|obsolete|deprecata|obsoleta|dismessa)\W*$")
_UNNAMED = re.compile(r"(?i)\W*(it|do not|don't|non|è|use|usa\w*)\b")
"""A sentence that begins so is about whatever the one before it named."""
_ORIGIN = re.compile(r"(?i)\b(migrated|imported|migrat[aeio]|importat[aeio]) (from|da)")
_INSTEAD = re.compile(r"(?i)\b(instead|invece|al suo posto)\b")
_POINTER = re.compile(
    rf"\b(?:use|see|prefer|query|in favou?r of|moved to|{_REPLACED}|usa(?:re|te)?|utilizza(?:re)?"
    r"|vedi|vedere)(?: (?:the|la|invece|table|tabella))* ?$",
    re.IGNORECASE,
)
_COPY_OF = re.compile(
    r"\b(copy|backup|snapshot|version|copia|versione) (of|di|della)( the)? ?$", re.I
)
_ONLY_POINTS = re.compile(
    r"(?:please )?(?:use|usa(?:re|te)?|utilizza(?:re)?)(?: the| la| invece| tabella)* \S+"
    r"(?: table)?(?: instead| al suo posto)?\W*",
    re.IGNORECASE,
)
_OLD_WORD = re.compile(
    r"\b(old|legacy|former|switched off|shut down|vecchi[ao]|spent[ao]|dismess[ao])\b", re.I
)
_BACKUP = re.compile(
    r"old|bak|bkp|backup|copy|tmp|temp|deprecated|obsolete|vecchi[aoe]?|copia|zzz?"
)
_MARK = re.compile(rf"{_BACKUP.pattern}|legacy|archive|archivio|new|nuov[aoei]|v|\d+")


def with_deprecations(catalogue: Catalogue) -> Catalogue:
    """Sets `Table.deprecated`. It goes by the tables' `dates`, which must be set."""
    families: dict[tuple[str, ...], list[Table]] = defaultdict(list)
    for table in catalogue.tables:
        families[_family(table)].append(table)
    stated = {id(table): _is_deprecated(table, catalogue) for table in catalogue.tables}

    def marked(table: Table) -> Table:
        family = families[_family(table)][:50]
        current = [other for other in family if other is not table and not stated[id(other)]]
        current.sort(key=lambda other: (len(_marks(other)), -(other.row_count or 0)))
        if stated[id(table)]:
            successor = _successor(table, catalogue) or next(iter(current), None)
        elif not (successor := next((t for t in current if _is_copy(table, t)), None)):
            return table
        label = catalogue.label(successor) if successor else ""
        return replace(table, deprecated=Deprecation(stated[id(table)], label))

    return replace(catalogue, tables=tuple(map(marked, catalogue.tables)))


def _is_deprecated(table: Table, catalogue: Catalogue) -> bool:
    """Whether the description says so of the table, and not of another, a column or some rows."""
    if not {"deprecated", "obsolete", "deprecata"}.isdisjoint(name_words(table.name)[-1:]):
        return True
    about_other = False
    for sentence in sentences(table.description):
        if not (about_other and _UNNAMED.match(sentence)) and _says_so(sentence, table, catalogue):
            return True
        about_other = _names_other(sentence, table, catalogue)
    return False


def _says_so(sentence: str, table: Table, catalogue: Catalogue) -> bool:
    first, _, rest = sentence.partition(" ")
    if first.strip('`"').casefold() == table.name.casefold():
        sentence = f"it {rest}"
    if _ONLY_POINTS.fullmatch(sentence):
        is_final = _INSTEAD.search(sentence) or _OLD_WORD.search(table.description)
        return bool(is_final and _successor(table, catalogue))
    found = _OPENING.match(sentence) or _LATER.search(sentence)
    if not found and sentence.count(",") == 1 and ":" not in sentence:  # else it may end a list
        found = _LAST_WORD.search(sentence)
    if not found:
        return False
    before = sentence[: found.start()]
    if _names_other(before, table, catalogue) or _ORIGIN.search(before):
        return False
    return not re.search(rf"(?i)({_REPLACED})$", found[0]) or bool(_successor(table, catalogue))


def _names_other(text: str, table: Table, catalogue: Catalogue) -> bool:
    """Whether the text names a column, or another table that this one is not said to copy."""
    for name, before in names_in(text):
        other = table_named(catalogue, name, table)
        is_name = "_" in name or "." in name
        if other is table or _COPY_OF.search(before):
            continue
        is_replaced = re.search(r"(?i)\b(replace|supersede|sostituisce|unlike|instead of)", before)
        if is_name or (other and (is_replaced or not before.strip())):
            return True
    return False


def _successor(table: Table, catalogue: Catalogue) -> Table | None:
    for sentence in sentences(table.description):
        for name, before in names_in(sentence):
            other = table_named(catalogue, name, table)
            is_denied = re.search(r"(?i)\b(not|n't|never|non) \w+ ?$", before)
            is_pointed_at = _POINTER.search(before) or _COPY_OF.search(before)
            if other and other is not table and is_pointed_at and not is_denied:
                return other
    return None


def _marks(table: Table) -> Sequence[str]:
    return [word for word in name_words(table.name) if _MARK.fullmatch(word)]


def _family(table: Table) -> tuple[str, ...]:
    """What a table's name shares with those of its copies and versions."""
    words = [stem(word) for word in name_words(table.name) if not _MARK.fullmatch(word)]
    return (table.schema, *(words or [table.name]))


def _is_copy(table: Table, original: Table) -> bool:
    """Whether the original seems to hold all that the table does. An archive holds earlier rows."""
    own, theirs = ({column.name.casefold() for column in t.columns} for t in (table, original))
    if len(own & theirs) < _SHARED_COLUMNS * len(own) or any(
        map(_BACKUP.fullmatch, _marks(original))
    ):
        return False
    is_newer = any(mark == "v" or mark.startswith("n") for mark in _marks(original))
    if (_marks(original) or not _marks(table)) and not is_newer:
        return False
    is_backup = any(map(_BACKUP.fullmatch, _marks(table)))
    if table.dates and original.dates:
        ends = table.dates.last + (timedelta() if is_backup else BEHIND)
        return original.dates.first <= table.dates.first and ends <= original.dates.last
    rows = (table.row_count, original.row_count)
    return is_backup and rows[0] is not None and rows[1] is not None and rows[0] <= rows[1]
