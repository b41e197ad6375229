"""Lists the keys of a column's JSON values, with their types and commonest values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from bot.catalogue.privacy.by_contents import category_by_contents, category_of_value, document
from bot.sql.catalogue import ELEMENT, JsonKey
from bot.warehouse.rows import to_text

MOST_DOCUMENTS = 3_000
MOST_KEYS = 40
MOST_TEXTS = 30
MOST_NUMBERS = 12
_DEEPEST = 6
_LONGEST = 60

_Path = tuple[str, ...]


def json_keys(texts: Mapping[str, int]) -> tuple[tuple[JsonKey, ...], bool]:
    """The keys in these texts, which come with their counts, and whether none was passed over."""
    found = sorted(text for text in texts if text.lstrip()[:1] in ("{", "["))
    if 2 * sum(texts[text] for text in found) <= sum(texts.values()):
        return (), True
    chosen = found[:: len(found) // MOST_DOCUMENTS + 1]
    holders: Counter[_Path] = Counter()
    values: dict[_Path, Counter[tuple[str, str]]] = defaultdict(Counter)
    for text in chosen:
        leaves = set(_leaves(document(text) or {}, ()))
        for path, kind, value in leaves:
            values[path][kind, value] += texts[text]
        holders.update(dict.fromkeys((path for path, _, _ in leaves), texts[text]))
    total = sum(texts[text] for text in chosen)
    paths = sorted(filter(_is_structure, holders), key=lambda path: (-holders[path], path))
    if category_by_contents(path[-1] for path in paths):  # people's names serve as the keys
        return (), False
    keys = (_key(path, holders[path] / total, values[path]) for path in sorted(paths[:MOST_KEYS]))
    return tuple(keys), len(chosen) == len(found) and len(holders) == len(paths) <= MOST_KEYS


def _leaves(value: object, path: _Path) -> Iterator[tuple[_Path, str, str]]:
    """The path, type and text of every single value in a document."""
    if isinstance(value, Mapping | list):
        items = value.items() if isinstance(value, Mapping) else ((ELEMENT, v) for v in value)
        for key, item in items if len(path) < _DEEPEST else ():
            yield from _leaves(item, (*path, str(key)))
    elif value is None or isinstance(value, bool):
        yield path, "null" if value is None else "boolean", to_text(value)
    else:
        yield path, "text" if isinstance(value, str) else "number", to_text(value)


def _is_structure(path: _Path) -> bool:
    """Whether each key is a short name, and not data that serves as a key."""
    return all(
        0 < len(key) <= 40 and key.isprintable() and key.count(" ") < 3 and not key.isdigit()
        for key in path
    ) and not any(map(category_of_value, path))


def _key(path: _Path, share: float, counts: Counter[tuple[str, str]]) -> JsonKey:
    kinds = sorted({kind for kind, _ in counts})
    ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
    values = list(dict.fromkeys(value for kind, value in ranked if kind != "null"))
    is_listed = (
        len(values) <= (MOST_TEXTS if "text" in kinds else MOST_NUMBERS)
        and all(len(value) <= _LONGEST and value.isprintable() for value in values)
        and not category_by_contents(values)
    )
    return JsonKey(path, " or ".join(kinds), share, tuple(values) if is_listed else ())
