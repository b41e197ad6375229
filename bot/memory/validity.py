"""Checks a memory against the current catalogue and policy, which may have changed."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from bot.config.workspace import Database
from bot.memory.record import Memory
from bot.sql.catalogue import Catalogue
from bot.workflow.assumptions import claims, instruction
from bot.workflow.state import State, meaning_of

_NAME = r"""(?:"[^"\n]+"|`[^`\n]+`|[^\W\d]\w*)"""
_DOTTED = re.compile(rf"{_NAME}(?:\.{_NAME})+")
_NAMES = re.compile(_NAME)
_IDENTIFIER = re.compile(r"\w*(?:[^\W_]_[^\W_]|[a-z][A-Z])\w*")
_STRING = re.compile(r"(?<!\w)'((?:[^']|'')*)'")


def is_withheld(memory: Memory, policy: Database) -> bool:
    """Whether it names a hidden column. If so, it is shown to nobody and sent nowhere."""
    if not policy.hidden_columns:
        return False
    prose = " ".join([memory.text, instruction(*memory.assumptions), *memory.agreed])
    named = [name.casefold().split(".") for name in (*memory.columns, *dotted_names(prose))]
    pairs = [parts[-2:] for parts in named if len(parts) > 1]
    words = {word.strip('"`').casefold() for word in _NAMES.findall(_STRING.sub("", memory.sql))}
    for entry in policy.hidden_columns:
        table, column = entry.casefold().replace("[", "[[]").split(".")[-2:]
        if any(fnmatchcase(t, table) and fnmatchcase(c, column) for t, c in pairs):
            return True
        if all(any(fnmatchcase(word, part) for word in words) for part in (table, column)):
            return True
    return False


def missing_names(memory: Memory, catalogue: Catalogue) -> list[str]:
    """The tables and columns that it needs and that can no longer be read."""
    # In prose, "acme.com" is no column. Only a name that starts with a real table is taken for one.
    mentioned = [
        name
        for name in dotted_names(f"{memory.text} {instruction(*memory.assumptions)}")
        if catalogue.labelled(name.rpartition(".")[0])
    ]
    names = dict.fromkeys([*memory.columns, *mentioned])
    return [name for name in names if not _exists(name, catalogue)]


def relies_on_withdrawn(state: State, memories: Iterable[Memory]) -> bool:
    """Whether a memory that a session used or left is retired, deleted or edited, with no equal."""
    stored = [memory for memory in memories if not memory.sql]
    agreed = claims(state.assumptions)
    active = claims(one for memory in stored if not memory.retired for one in memory.assumed)
    retired = [claims(memory.assumed) for memory in stored if memory.retired]
    used = [claims(meaning_of(r).assumptions) for r in state.standing if r.data.get("memory")]
    return any(said <= agreed and not said <= active for said in (*retired, *used))


def columns_in(text: str, catalogue: Catalogue) -> tuple[str, ...]:
    """The columns that a person's text names unambiguously."""
    found = [name for name in dotted_names(text) if _exists(name, catalogue)]
    for word in _IDENTIFIER.findall(_DOTTED.sub(" ", text)):
        holders = [t for t in catalogue.tables if t.column(word) and not t.is_view]
        found += [f"{catalogue.label(holders[0])}.{word}"] if len(holders) == 1 else []
    return tuple(dict.fromkeys(found))


def dotted_names(text: str) -> Iterator[str]:
    for name in _DOTTED.findall(_STRING.sub("", text)):
        yield name.replace('"', "").replace("`", "")


def _exists(name: str, catalogue: Catalogue) -> bool:
    label, _, column = name.rpartition(".")
    table = catalogue.labelled(label) if label else None
    return bool((table and table.column(column)) or catalogue.labelled(name))
