"""Builds the question sets on which a strong model is measured, in the form that `tht eval` reads.

Run: python -m benchmarks.strong_sets generated $THT_TEST_DATA/marketplace OUT [--no-table-notes]
     python -m benchmarks.strong_sets defog $THT_TEST_DATA/defog OUT --today 2026-06-30
     tht eval OUT/questions.jsonl --today 2026-06-30 --mode one-shot --mode unattended

`defog` starts a throwaway PostgreSQL, which serves until Enter is pressed.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import yaml

from tests.support.server_processes import Postgres

_DEFINITION = re.compile(r"([\w ()-]{3,60}?)\s*=\s*(.+)", re.DOTALL)


def generated(source, out, *, table_notes=True, settings=None):
    """A set from a folder with `build.py`, `notes.yaml` and `questions.jsonl`, on SQLite."""
    out.mkdir(parents=True, exist_ok=True)
    if not (out / "questions.jsonl").exists():
        subprocess.run([sys.executable, source / "build.py", out], check=True, capture_output=True)
        shutil.copyfile(source / "questions.jsonl", out / "questions.jsonl")
    notes = yaml.safe_load((source / "notes.yaml").read_bytes())
    if not table_notes:
        notes.pop("tables", None)
    for file in (out / "databases").glob("*.sqlite"):
        _write_workspace(out, file.stem, f"sqlite:///{file.name}", notes, settings)


def defog(source, out, server, today, *, size=60, seed=0, sample=1, settings=None):
    """A sample of which a fifth has no answer, loaded into `server` as if on the day `today`.

    Samples of one seed share no question.
    """
    lines = (source / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions, draw = [json.loads(line) for line in lines if line], random.Random(seed)
    for _ in range(sample):
        chosen = draw.sample([q for q in questions if not q["gold"]], size // 5)
        chosen += draw.sample([q for q in questions if q["gold"]], size - size // 5)
        questions = [question for question in questions if question not in chosen]
    (out / "databases").mkdir(parents=True, exist_ok=True)
    (out / "questions.jsonl").write_text("".join(f"{json.dumps(q)}\n" for q in chosen))
    for name in sorted({question["db"] for question in chosen}):
        script = (source / "databases" / f"{name}.sql").read_text(encoding="utf-8")
        script = re.sub(r"(?i)\bCURRENT_DATE\b", f"(DATE '{today}')", script)
        script = re.sub(
            r"(?i)\bCURRENT_TIMESTAMP\b|\bNOW\(\)", f"(TIMESTAMP '{today} 12:00')", script
        )
        server.create(name, script, "ANALYZE")
        described = json.loads((source / "databases" / f"{name}.json").read_bytes())
        _write_workspace(out, name, server.url(name), _defog_notes(described), settings)


def _defog_notes(described):
    """Column descriptions; the glossary's definitions as terms, and its other lines as they are."""
    tables = {
        table: {"columns": {c["column_name"]: c["column_description"] for c in columns}}
        for table, columns in described["table_metadata"].items()
    }
    glossary, remarks = {}, []
    for entry in filter(None, map(str.strip, re.split(r"(?m)^- ", described.get("glossary", "")))):
        if definition := _DEFINITION.fullmatch(entry):
            glossary[definition[1]] = definition[2]
        else:
            remarks.append(f"- {entry}")
    return {"description": "\n".join(remarks), "tables": tables, "glossary": glossary}


def _write_workspace(out, name, url, notes, settings):
    """`settings` are further keys of the workspace's sections."""
    workspace = {**notes, "name": name, "database": {**notes.get("database", {}), "url": url}}
    for section, keys in (settings or {}).items():
        workspace[section] = {**workspace.get(section, {}), **keys}
    text = yaml.safe_dump(workspace, allow_unicode=True, sort_keys=False)
    (out / "databases" / f"{name}.yaml").write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kind", choices=["generated", "defog"])
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--no-table-notes", action="store_true")
    parser.add_argument("--today", type=date.fromisoformat, default="2026-06-30")
    parser.add_argument("--sample", type=int, default=1, choices=range(1, 5))
    given = parser.parse_args()
    if given.kind == "generated":
        generated(given.source, given.out, table_notes=not given.no_table_notes)
        return
    with Postgres() as server:
        defog(given.source, given.out, server, given.today, sample=given.sample)
        input("PostgreSQL is running. Press Enter to stop it. ")


if __name__ == "__main__":
    main()
