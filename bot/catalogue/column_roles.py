"""What a column's name says that it is for, in English or Italian."""

import re
from collections.abc import Sequence

from bot.catalogue.profiles import is_key, kind_of
from bot.sql.catalogue import Column, Table
from bot.text.tokens import name_stems, name_words, stems

_ID_LAST = re.compile(r"\b(id|key|code|cd|no|nr|number|num|ref|reference|sku|uuid|codice|cod)$")
_ID_FIRST = re.compile(r"^(id|cod|codice|numero|nr|rif|matricola)\b")
_LABEL = re.compile(
    r"\b(label|name|title|meaning|etichetta|nome|denominazione|titolo|significato)\b"
)
_DESCRIPTION = re.compile(r"\b(description|desc|descr|descrizione|des|text|testo)\b")
_VALIDITY = re.compile(r"\b(valid[aoe]?|validity|validita|effective|eff|decorrenza|vigore|scd)\b")
_START = re.compile(r"\b(from|start|starts|started|begin|since|dal|da|inizio)\b")
_END = re.compile(r"\b(to|until|end|ends|ended|thru|through|al|a|fine|fino)\b")
MONEY = stems(
    "amount amt price cost revenue sales fee tax discount balance mrr arr subtotal gross net "
    "budget spend refund salary freight profit income cents importo prezzo costo ricavo fatturato "
    "sconto saldo imponibile lordo netto spesa rimborso stipendio incasso canone tariffa premio"
)
_TOTALS = stems("total totale value valore")
_NOT_MONEY = stems(
    "pct percent percentage perc rate ratio count cnt qty quantity units days weight kg year "
    "percentuale aliquota tasso cambio quantita giorni peso anno"
)


def words_of(column: Column) -> str:
    return " ".join(name_words(column.name))


def is_id(table: Table, column: Column) -> bool:
    """Whether it is a key, or is named like a code or a reference number."""
    words = words_of(column)
    return is_key(table, column) or bool(_ID_LAST.search(words) or _ID_FIRST.search(words))


def is_label(column: Column) -> bool:
    return label_rank(column) > 0


def label_rank(column: Column) -> int:
    """2 for a column that names its row, 1 for one that describes it, and otherwise 0."""
    words = words_of(column)
    if kind_of(column.type) != "text":
        return 0
    return 2 if _LABEL.search(words) else 1 if _DESCRIPTION.search(words) else 0


def is_money(table: Table, column: Column) -> bool:
    """Whether it is a number that is named like an amount of money."""
    words = name_stems(column.name)
    if kind_of(column.type) != "number" or is_id(table, column) or _NOT_MONEY.intersection(words):
        return False
    return bool(MONEY.intersection(words) or _TOTALS.intersection(words[-1:]))


def history_columns(dates: Sequence[Column], *, any_period: bool) -> tuple[str, str] | None:
    """The start and end of a row's validity. With `any_period`, plain start and end dates count."""
    named = [c for c in dates if any_period or _VALIDITY.search(words_of(c)) or _is_bare(c)]
    starts = [column.name for column in named if _START.search(words_of(column))]
    ends = [c.name for c in named if _END.search(words_of(c)) and c.name not in starts]
    return (starts[0], ends[0]) if starts and ends else None


def _is_bare(column: Column) -> bool:
    return words_of(column) in ("dal", "al", "from date", "to date", "date from", "date to")
