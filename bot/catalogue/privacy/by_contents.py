"""Whether stored values look like personal data, and which keys a JSON column has."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from bot.catalogue.privacy.by_name import BELIEFS, CONTACT, HEALTH, IDENTIFIER, NAME, SURNAMES
from bot.catalogue.privacy.common_names import ALSO_THINGS, FAMILY_NAMES, GIVEN_NAMES
from bot.catalogue.profiles import Keys
from bot.text.tokens import plain

MOST_KEYS = 300
_MOST_JUDGED = 300
_LONGEST_JUDGED = 2_000
_DEEPEST = 20
_SHARE_WITH_A_PATTERN = 0.02
_SHARE_WITH_A_WORD = 0.4
_SHARE_OF_PHONES = 0.8
_MANY_SURNAMES, _SHARE_OF_MANY_SURNAMES = 6, 0.04
"""Most surnames are rare, so the common ones are a small share of a long list."""

_PATTERNS = {
    CONTACT: re.compile(
        r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?!png|jpe?g)[^\W\d_]{2,}"
        r"|(?<![\w:.])\+\d(?:[ ()-]{0,2}\d){8,14}(?![\d.])"
        r"|(?<![\w-])(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\w-])"
        r"|(?<![\w.,-])(?<!\d )3[2-9]\d (?:\d{7}|\d{3} \d{4})(?![\w-])"  # an Italian mobile
    ),
    IDENTIFIER: re.compile(
        r"\b[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]\b"  # an Italian tax code
        r"|(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])"  # a US social security number
        r"|\b[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?\d{4}){2}(?: ?[A-Z\d]){3,18}\b"  # an IBAN
        r"|(?<![\w-])[3-6]\d{3}(?:[ -]\d{4}){3}(?![\w-])"  # a payment card
        r"|^(?:\d{1,3}\.){3}\d{1,3}$(?<=.{11})"  # an IP address; shorter ones may be versions
    ),
}
_WORDS = {
    HEALTH: re.compile(
        r"\b(?:diabet|asthma|asma\b|hypertens|ipertens|cancer|cancro|tumor|depress|anxiety|ansia\b"
        r"|hiv\b|arthritis|artrite|migraine|emicrania|epilep|epiless|psoria|eczema|pneumonia"
        r"|polmonite|bronchit|hepatitis|epatite|leuk[ae]+mia|leucemia|schizo|dementia|alzheimer)"
    ),
    BELIEFS: re.compile(
        r"\b(?:catholic|cattolic|protestant|muslim|musulman|islam|jewish|ebraic|ebre[oai]\b|hindu"
        r"|induis|buddhis|buddis|atheis|ate[oai]\b|agnostic|sikh|christian(?:ity)?$|cristian[oa]$)"
    ),
    CONTACT: re.compile(
        r"^\d+ (?:\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|ln|drive|blvd)\b"
        r"|^(?:via|viale|piazza|corso|vicolo) (?:\w+ ){1,4}\d+\b"
    ),
}
_TITLED = re.compile(
    r"(?:M(?:rs?|s|iss)|Dr|Prof|Sig|Dott|Avv|Ing)\.?(?:ra|na|ssa)?\.? [A-ZÀ-Þ][^\d,]*"
    r"|[A-ZÀ-Þ][^\W\d_]+(?:[' -][^\W\d_]+){0,2}, [A-Z]\.(?: ?[A-Z]\.)?"
)
"""A name with a title before it, or with a comma and initials after it."""
_INITIAL = re.compile(r"\b[A-Z](?:\.|$)")
_NATIONAL_PHONE = re.compile(r"3[2-9]\d[ ./-]?\d{3}[ .-]?\d{3,4}|0\d{1,4}[ /]\d{3,4} ?\d{3,4}")


def category_of_value(text: str) -> str | None:
    """The category that a single value proves by its pattern, as an email address does."""
    return next((c for c, pattern in _PATTERNS.items() if pattern.search(text)), None)


def certain_values(text: str) -> list[str]:
    """The parts of a text for which `category_of_value` holds."""
    return [found[0] for pattern in _PATTERNS.values() for found in pattern.finditer(text)]


def category_by_contents(cells: Iterable[object]) -> str | None:
    texts = list(dict.fromkeys(c[:_LONGEST_JUDGED] for c in cells if isinstance(c, str) and c))
    texts = texts[:: len(texts) // _MOST_JUDGED + 1]
    certain = Counter(filter(None, map(category_of_value, texts)))
    if certain.total() > _SHARE_WITH_A_PATTERN * len(texts):
        return certain.most_common(1)[0][0]
    likely = Counter(filter(None, map(_category_by_words, texts)))
    for category, count in likely.most_common(1):
        if count >= max(min(2, len(texts)), _SHARE_WITH_A_WORD * len(texts)):
            return category
    return CONTACT if _are_phones(texts) else SURNAMES if _are_surnames(texts) else None


def _are_phones(texts: list[str]) -> bool:
    """Whether they are national phone numbers. Serial numbers have no gaps, and start alike."""
    phones = [text for text in texts if _NATIONAL_PHONE.fullmatch(text.strip())]
    are_serial = all(map(str.isdigit, phones)) and len({phone[:2] for phone in phones}) < 2
    return not are_serial and len(phones) >= _SHARE_OF_PHONES * len(texts)


def _are_surnames(texts: list[str]) -> bool:
    """A surname that is also a colour, a place or a brand counts only beside others."""
    names = [plain(_INITIAL.sub("", text[:200])).replace(" ", "") for text in texts]
    pairs = list(zip(texts, names, strict=True))
    sure = sum(name in FAMILY_NAMES or bool(_TITLED.fullmatch(text)) for text, name in pairs)
    if sure >= max(_MANY_SURNAMES, _SHARE_OF_MANY_SURNAMES * len(texts)):
        return True
    possible = sure + sum(name in ALSO_THINGS for name in names)
    return sure >= 2 and possible >= _SHARE_WITH_A_WORD * len(texts)


def _category_by_words(text: str) -> str | None:
    words = plain(text[:200])
    if found := next((c for c, pattern in _WORDS.items() if pattern.search(words)), None):
        return found
    parts = words.split()
    is_short = 0 < len(parts) <= 3 and all(map(str.isalpha, parts))
    return NAME if is_short and not GIVEN_NAMES.isdisjoint([parts[0], parts[-1]]) else None


def document(cell: object) -> object | None:
    """The JSON object or array in a cell, whether the driver gives text or a structure."""
    if isinstance(cell, str) and cell.lstrip()[:1] in ("{", "["):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return None
    return cell if isinstance(cell, Mapping | list | tuple) else None


def keys_in(cells: Iterable[object]) -> dict[Keys, str]:
    """Each path that leads to a value, with the category of the values there or an empty text."""
    return {keys: category_by_contents(found) or "" for keys, found in leaves_in(cells).items()}


def leaves_in(cells: Iterable[object]) -> dict[Keys, list[object]]:
    """The values at each path of the JSON documents among the cells."""
    values: dict[Keys, list[object]] = defaultdict(list)
    for found in filter(None, map(document, cells)):
        for keys, value in _leaves(found, ()):
            if keys in values or len(values) < MOST_KEYS:
                values[keys].append(value)
    return values


def _leaves(value: object, keys: Keys, depth: int = 0) -> Iterator[tuple[Keys, object]]:
    inner = document(value) if depth < _DEEPEST else None
    if isinstance(inner, Mapping):
        for key, item in inner.items():
            if category_of_value(str(key)):  # data that serves as a key
                yield keys, str(key)
            else:
                yield from _leaves(item, (*keys, str(key).casefold()), depth + 1)
    elif isinstance(inner, list | tuple):
        for item in inner:
            yield from _leaves(item, keys, depth + 1)
    else:
        yield keys, value
