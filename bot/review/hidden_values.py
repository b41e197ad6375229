"""Takes out of a stored session what the workspace has hidden since. No file is changed.

`Session` hands its cards, documents, results, findings and messages through here. Rows and files
are judged by the statement that gave them. Text is judged where it was first written, and then
replaced wherever it recurs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, JsonValue

from bot.files.atomic import Damaged
from bot.phrases import Language, phrase
from bot.review.card_assumptions import ShownAssumption, ShownReading
from bot.review.card_changes import read_view
from bot.review.cards import Card, Choice
from bot.review.lookup_notes import session_lookups
from bot.review.outbox_messages import OutboxMessage
from bot.review.visibility import Visibility
from bot.sql.checks.findings import KINDS
from bot.store.documents import Documents
from bot.text.masking import MASK
from bot.text.names import in_words
from bot.workflow.document_parts import (
    Bullets,
    Code,
    ColumnDisplay,
    Part,
    StoredResult,
    TablePart,
    Text,
    View,
)
from bot.workflow.proposals import Document, Facts, Opening, Proposal, StoredFinding
from bot.workflow.records import Record
from bot.workflow.state import REPEAT

if TYPE_CHECKING:
    from bot.sql.guard.hidden_reads import Exposure

_Model = TypeVar("_Model", bound=BaseModel)
_Table = TypeVar("_Table", TablePart, StoredResult)
_QUOTED = re.compile(r"(?<!\w)'((?:[^']|'')+)'|“([^”]+)”")
_DOTTED = re.compile(r"\b((?:[^\W\d]\w*\.)+)([^\W\d]\w*)")
_EXPLAINING = ("link", "synthesise", "plan", "test", "preview", REPEAT)
_SHORTEST_UNQUOTED = 4
"""A shorter value is taken out only between quotes: elsewhere it is likely an ordinary word."""


@dataclass
class Redaction:
    """The values to remove from one session. The default instance removes none."""

    notice: str = ""
    """Why something is left out."""
    statements: set[str] = field(default_factory=set)
    """The files of the statements that read something hidden."""
    files: dict[str, Exposure] = field(default_factory=dict)
    rows: dict[str, set[int]] = field(default_factory=dict)
    """The readable columns of each table of first rows."""
    whole: dict[str, str] = field(default_factory=dict)
    """Texts that are replaced where they stand alone."""
    passages: dict[str, str] = field(default_factory=dict)
    """Texts that are replaced wherever they occur."""
    values: set[str] = field(default_factory=set)
    meanings: set[str] = field(default_factory=set)
    """Of codes, read from a column that is hidden now. Tables show the codes again."""
    figures: set[str] = field(default_factory=set)
    """The figures of readings whose statements read something hidden."""
    narrowed: dict[str, list[str]] = field(default_factory=dict)
    """By a result's file, the tables whose first and last date may be a hidden column's."""

    def withholds(self, file: str) -> bool:
        """Whether this hash-named file may not be handed over."""
        return file in self.files

    def text(self, text: str) -> str:
        if text in self.whole:
            return self.whole[text]
        for passage in sorted(self.passages, key=len, reverse=True):
            text = text.replace(passage, self.passages[passage])
        return self._any_value.sub(MASK, text) if self.values else text

    def finding(self, finding: StoredFinding) -> StoredFinding:
        return self._texts(finding, "message", "fix_label", "fix_sql")

    def view(self, view: View) -> View:
        parts = tuple(self._parts(view.parts))
        return view.model_copy(update={"lead": self.text(view.lead), "parts": parts})

    def assumption(self, one: ShownAssumption) -> ShownAssumption:
        readings = tuple(map(self._reading, one.readings))
        return self._texts(one, "text", "source").model_copy(update={"readings": readings})

    def _reading(self, reading: ShownReading) -> ShownReading:
        hidden = reading.figure is not None and self._hides_figure(reading.figure.text)
        return self._texts(reading, "label").model_copy(update={"figure": None} if hidden else {})

    def _choice(self, choice: Choice) -> Choice:
        update = {"figure": ""} if self._hides_figure(choice.figure) else {}
        return self._texts(choice, "label", "detail").model_copy(update=update)

    def _hides_figure(self, text: str) -> bool:
        return text in self.figures or any(meaning in text for meaning in self.meanings)

    def result(self, file: str, result: StoredResult) -> StoredResult:
        result = result.model_copy(update={"warnings": tuple(map(self.text, result.warnings))})
        if self.meanings:
            result = self._texts(self._without_meanings(result), "sentence", "scope")
        # Earlier versions gave the table's name as it is written.
        names = [name for table in self.narrowed.get(file, ()) for name in (table, in_words(table))]
        if any(f" {name} " in (result.reach or "") for name in names):
            result = result.model_copy(update={"reach": None})
        if file not in self.files:
            return result
        readable = self.files[file].readable(result.columns)
        update = {"sentence": self.notice, "reach": None, "figures": (), "csv_truncated": False}
        update |= {"complete": False, "display": ()}
        if not readable:
            return result.model_copy(update={**update, "rows": (), "total": 0, "truncated": True})
        return result.model_copy(update={**update, "rows": _masked(result.rows, readable)})

    def card(self, card: Card) -> Card:
        update = {
            "parts": tuple(self._parts(card.parts)),
            "changes": tuple(self._texts(change, "text", "was") for change in card.changes),
            "sql_changes": tuple(self._texts(change, "text") for change in card.sql_changes),
            "findings": tuple(map(self.finding, card.findings)),
            "options": tuple(map(self._choice, card.options)),
            "assumptions": tuple(map(self.assumption, card.assumptions)),
        }
        return self._texts(card, "title", "lead").model_copy(update=update)

    def message(self, message: OutboxMessage) -> OutboxMessage:
        card = message.card and self.card(message.card)
        return self._texts(message, "text").model_copy(update={"card": card})

    def _parts(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            if isinstance(part, Bullets):
                yield part.model_copy(update={"items": tuple(map(self.text, part.items))})
            elif not isinstance(part, TablePart):
                yield self._texts(part, "title", "text")
            elif (readable := self.rows.get(_identity(part))) is None:
                yield self._without_meanings(part)
            else:
                if readable:
                    yield self._without_meanings(part).model_copy(
                        update={"rows": _masked(part.rows, readable)}
                    )
                yield Text(text=self.notice, quiet=True)

    def _without_meanings(self, table: _Table) -> _Table:
        def is_hidden(column: ColumnDisplay) -> bool:
            return any(m in shown for shown in column.codes.values() for m in self.meanings)

        display = (c.model_copy(update={"codes": {}}) if is_hidden(c) else c for c in table.display)
        return table.model_copy(update={"display": tuple(display)})

    def _texts(self, model: _Model, *names: str) -> _Model:
        present = {name: text for name in names if (text := getattr(model, name))}
        return model.model_copy(update={name: self.text(text) for name, text in present.items()})

    @cached_property
    def _any_value(self) -> re.Pattern[str]:
        spellings = {*self.values, *(value.replace("'", "''") for value in self.values)}
        choices = (
            rf"(?<!\w){re.escape(value)}(?!\w)"
            if len(value) >= _SHORTEST_UNQUOTED
            else rf"(?<=['“\"%]){re.escape(value)}(?=['”\"%])"
            for value in sorted(spellings, key=len, reverse=True)
        )
        return re.compile("|".join(choices), re.IGNORECASE)


def _identity(rows: TablePart) -> str:
    return rows.model_dump_json(include={"columns", "rows"})


def _masked(
    rows: Iterable[Sequence[JsonValue]], readable: Collection[int]
) -> tuple[tuple[JsonValue, ...], ...]:
    return tuple(tuple(v if i in readable else MASK for i, v in enumerate(row)) for row in rows)


def redaction_of(
    records: Sequence[Record], documents: Documents, visibility: Visibility, language: Language
) -> Redaction:
    if not records or not visibility.restricts:
        return Redaction()
    collector = _Collector(documents, visibility, language, Opening.model_validate(records[0].data))
    for record in records:
        with suppress(Damaged):  # What cannot be read here cannot be shown either.
            collector.add(record)
    return collector.finished()


class _Collector:
    """Reads a ledger in order, knowing at each record which statement was the draft."""

    def __init__(
        self, documents: Documents, visibility: Visibility, language: Language, opening: Opening
    ) -> None:
        self._documents, self._visibility, self._say = documents, visibility, language.say
        self._found = Redaction()
        self._sql = ""
        self._exposure: Exposure | None = None
        self._harmless = [opening.question]
        """The asker's words, and the statements and findings that touch nothing hidden."""
        self._harmless_files: set[str] = set()
        for meaning in opening.inherited.meanings if opening.inherited else ():
            self._meaning(meaning.label, meaning.instruction)

    def add(self, record: Record) -> None:
        for note in session_lookups([record]):
            if exposure := self._visibility.exposure(note.sql):
                self._found.values.update(exposure.literals)
                if note.outcome == "failed":
                    self._found.passages[note.reason] = MASK
        if record.type == "document_proposed":
            self._proposal(record.subject, Proposal.model_validate(record.data))
            if file := record.data["attachments"].get("result"):
                self._found.narrowed[file] = self._visibility.narrowed_since(record.at)
        elif record.type == "work_failed" and self._exposure:
            # An engine's message quotes the value that it stumbled over, and names from the SQL.
            quoted = _quoted((record.detail or "").replace('"', "'"))
            self._found.values.update(q for q in quoted if q.rpartition(".")[2] not in self._sql)
        self._findings(
            StoredFinding(severity="warning", **w) for w in record.data.get("warnings", ())
        )

    def finished(self) -> Redaction:
        found, harmless = self._found, "\n".join(self._harmless)
        found.passages = {k: v for k, v in found.passages.items() if k not in self._harmless}
        found.files = {k: v for k, v in found.files.items() if k not in self._harmless_files}
        found.values = {
            value
            for value in (value.strip("% ") for value in found.values)
            if value and not re.search(rf"(?<!\w){re.escape(value)}(?!\w)", harmless, re.IGNORECASE)
        }
        return found

    def _proposal(self, work: str, proposal: Proposal) -> None:
        facts, found = proposal.facts, self._found
        if work in ("draft", REPEAT):
            self._statement(proposal.document.file)
        for reading in (*facts.choices, *(r for a in facts.ambiguities for r in a.readings)):
            if self._meaning(reading.label, reading.instruction, reading.columns):
                found.whole[reading.detail or MASK] = MASK
            if reading.example:
                example = self._visibility.exposure(reading.example.partition("\n")[2])
                found.values.update(example.literals if example else ())
        self._findings((*(facts.checks.findings if facts.checks else ()), *facts.warnings))
        self._figures(facts)
        for place, meanings in facts.code_meanings.items():
            if self._visibility.hides(*place.rpartition(".")[::2]):
                found.meanings.update(meanings)
                found.values.update(meanings)
        if work == "run":
            self._findings(
                StoredFinding(kind="", severity="warning", message=n) for n in proposal.notices
            )
        files = (*proposal.attachments.values(), *proposal.folder.values())
        if self._exposure is None:
            self._harmless_files.update(files)
            return
        found.files.update(dict.fromkeys(files, self._exposure))
        self._rows(proposal.document, self._exposure)
        if work in _EXPLAINING:
            self._reworded(proposal, self._exposure)
        if work == "test":
            self._steps(proposal)
        elif work in ("run", "preview"):
            if lead := read_view(self._documents, proposal.document).lead:
                found.whole[lead] = found.notice
        elif work == "build":
            # Its tests and their failures list the values of its columns.
            for part in read_view(self._documents, proposal.document).parts:
                texts = part.items if isinstance(part, Bullets) else ()
                texts += (part.text,) if isinstance(part, Code) else ()
                found.whole.update(dict.fromkeys(texts, MASK))

    def _reworded(self, proposal: Proposal, exposure: Exposure) -> None:
        """Removes an explanation's sentences unless every hidden value stands there as written.

        A date becomes a period and a code its meaning, and no search for the value finds those.
        """
        views = [read_view(self._documents, document) for document in proposal.documents]
        lines = [line for view in views for line in _prose(view)]
        text = "\n".join(lines).casefold()
        if any(value.strip("% ").casefold() not in text for value in exposure.literals):
            self._found.passages.update(dict.fromkeys(lines, MASK))

    def _figures(self, facts: Facts) -> None:
        proposed = (r.figure for a in facts.ambiguities for r in a.readings if r.figure)
        for figure in (*proposed, *(f for some in facts.figures.values() for f in some.values())):
            if self._visibility.exposure(figure.sql):
                self._found.figures.add(figure.text)
                # As "What changed" quotes it.
                self._found.passages[f"({figure.text})"] = f"({MASK})"

    def _statement(self, file: str) -> None:
        from bot.sql.guard.hidden_reads import Exposure

        try:
            self._sql = self._documents.read(file).decode()
            self._exposure = self._visibility.exposure(self._sql)
        except Damaged:
            self._sql, self._exposure = "", Exposure()
        if self._exposure is None:
            self._harmless.append(self._sql)
            return
        self._found.statements.add(file)
        self._found.values.update(self._exposure.literals)
        self._found.notice = self._say(
            phrase("Values are left out: the query reads data that this workspace no longer shows.")
            if self._visibility.catalogue()
            else phrase(
                "Values are left out until the warehouse can say what this workspace hides. "
                "An admin finds the cause with “tht doctor”."
            )
        )

    def _steps(self, proposal: Proposal) -> None:
        from bot.sql.guard.hidden_reads import Exposure, step_statements

        catalogue = self._visibility.catalogue()
        statements = step_statements(self._sql, catalogue.dialect) if catalogue else {}
        for name, document in proposal.parts.items():
            sql = statements.get(name)
            if exposure := self._visibility.exposure(sql) if sql else Exposure():
                self._rows(document, exposure)

    def _rows(self, document: Document, exposure: Exposure) -> None:
        for part in read_view(self._documents, document).parts:
            if isinstance(part, TablePart):
                self._found.rows[_identity(part)] = exposure.readable(part.columns)

    def _findings(self, findings: Iterable[StoredFinding]) -> None:
        """Keeps each finding's kind, and removes its details."""
        for finding in findings:
            if self._exposure is None:
                self._harmless.append(finding.message)
                continue
            kind = KINDS.get(finding.kind, phrase("A doubt about the query"))
            self._found.passages.setdefault(
                finding.message, self._say(phrase("{kind}. The details are left out.", kind=kind))
            )
            self._found.values.update(_quoted(finding.fix_label or ""))

    def _meaning(self, label: str, instruction: str, columns: Sequence[str] = ()) -> bool:
        """Records the values of a meaning that is about something hidden, and tells if it is."""
        places = [column.rpartition(".")[::2] for column in columns]
        names = re.sub('["`]', "", _QUOTED.sub("", instruction))
        places += [(table.rstrip("."), column) for table, column in _DOTTED.findall(names)]
        if hidden := any(self._visibility.hides(*place) for place in places):
            self._found.values.update(_quoted(f"{label} {instruction}"))
        return hidden


def _prose(view: View) -> list[str]:
    """The sentences of a document, without its SQL, its rows and its asides."""
    texts = [view.lead]
    for part in view.parts:
        texts += part.items if isinstance(part, Bullets) else ()
        texts += [part.text] if isinstance(part, Text) and not part.quiet else []
    return [line for text in texts for line in text.split("\n") if " " in line]


def _quoted(text: str) -> list[str]:
    return [literal.replace("''", "'") or words for literal, words in _QUOTED.findall(text)]
