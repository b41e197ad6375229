"""Builds the workspace that a question runs in, whose sessions are apart from a team's own."""

import json
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bot.config.workspace import Paths, Review, Slack, Workspace
from bot.config.workspace_file import load_workspace
from bot.errors import InputError
from bot.evaluation.questions import EvalQuestion
from bot.files.text import replacing, write_text
from bot.workflow.records import digest

_ENGINES = {".sqlite": "sqlite", ".db": "sqlite", ".duckdb": "duckdb"}


@dataclass(frozen=True)
class Databases:
    """Either one `workspace` for all questions, or a `folder` with a file for each `db`."""

    work: Path
    workspace: Workspace | None = None
    folder: Path | None = None
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)

    def workspace_for(self, question: EvalQuestion) -> Workspace:
        home = self.work.resolve() / f"{question.db or 'db'}-{digest(question.setup)[:8]}"
        source = self.workspace or self._from_folder(question, home)
        paths = Paths(**{kind: home / kind for kind in Paths.model_fields})
        review = Review(route="express", second_draft=source.review.second_draft)
        changes = {"paths": paths, "review": review, "slack": Slack()}
        return source.model_copy(update=changes)

    def _from_folder(self, question: EvalQuestion, home: Path) -> Workspace:
        assert self.folder
        if (described := self.folder / f"{question.db}.yaml").is_file():
            return load_workspace(described, self.environ)
        for suffix, engine in _ENGINES.items():
            if (path := self.folder.resolve() / f"{question.db}{suffix}").is_file():
                url = f"{engine}:///{_prepared(path, question, home) if question.setup else path}"
                write_text(
                    home / "eval.yaml", json.dumps({"name": "eval", "database": {"url": url}})
                )
                return load_workspace(home / "eval.yaml", {})
        raise InputError(
            f"{self.folder} has no {question.db}.sqlite, .duckdb or .yaml. "
            "Name the right folder with --databases, or one workspace with -c."
        )


def _prepared(source: Path, question: EvalQuestion, home: Path) -> Path:
    path = home / source.name
    if not path.exists():
        with replacing(path) as copy:
            shutil.copyfile(source, copy)
            with closing(sqlite3.connect(copy)) as db, db:
                # The statements come from a file of questions and may touch only the copy.
                db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
                try:
                    for statement in question.setup:
                        db.execute(statement)
                except sqlite3.Error as error:
                    raise InputError(f"The setup of {question.id} fails: {error}.") from None
    return path
