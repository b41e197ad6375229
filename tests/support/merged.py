"""Public data sets with all their databases in one warehouse, for measuring table search."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from tests.support.data import public


@dataclass(frozen=True)
class Asked:
    id: str
    question: str
    needed: tuple[frozenset[str], ...]
    """The tables of each gold query, as lower-case labels."""


def merged_spider(folder):
    """One SQLite file with every table and declared key; its URL and the questions."""
    path = folder / "spider.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None, uri=True)) as db:
        db.execute("PRAGMA synchronous = OFF")
        for source in sorted(public("spider_dev/databases").glob("*.sqlite")):
            db.execute("ATTACH ? AS source", [f"{source.as_uri()}?mode=ro"])
            tables = "SELECT name, sql FROM source.sqlite_master WHERE type = 'table'"
            for name, sql in db.execute(tables).fetchall():
                db.execute(sql)
                db.execute(f'INSERT INTO main."{name}" SELECT * FROM source."{name}"')
            db.execute("DETACH source")
    return f"sqlite:///{path}", _questions("spider_dev", "sqlite", lambda _: "")


def merged_defog(folder):
    """One DuckDB file with a schema a database, named so that it gives nothing away."""
    import duckdb

    path = folder / "defog.duckdb"
    sources = sorted(public("defog/databases").glob("*.sql"))
    schemas = {source.stem: f"s{number}" for number, source in enumerate(sources)}
    with closing(duckdb.connect(path)) as db:
        for source in sources:
            db.execute(f"CREATE SCHEMA {schemas[source.stem]}; USE {schemas[source.stem]}")
            script = re.sub(r"\b(public|consumer_div)\.", "", source.read_text())
            for statement in filter(None, sqlglot.parse(script, dialect="postgres")):
                if statement.args.get("kind") != "SCHEMA":
                    db.execute(_for_duckdb(statement))
            _describe(db, json.loads(source.with_suffix(".json").read_text()))
    return f"duckdb:///{path}", _questions("defog", "postgres", lambda name: f"{schemas[name]}.")


async def missed(catalogues, questions, limit=10):
    """The questions for which no gold query has all its tables among the first found."""
    catalogue = await catalogues.catalogue()
    misses = []
    for asked in questions:
        found = {catalogue.label(t).lower() for t in await catalogues.search(asked.question, limit)}
        if not any(needed <= found for needed in asked.needed):
            misses.append(asked)
    return misses


def _for_duckdb(statement):
    sql = statement.sql("duckdb", comments=False)
    if not isinstance(statement, exp.Create):
        return re.sub(r"' MINS?\b", "' MINUTE", sql)
    table = statement.this.this.name
    counter = f"INTEGER DEFAULT nextval('{table}_ids')"
    sql = re.sub(r"\b(BIG)?SERIAL\b|INT GENERATED \w+( DEFAULT)? AS IDENTITY", counter, sql)
    sql = re.sub(r"\b(INT|INTEGER)\b", "BIGINT", sql)  # DuckDB wants a key's two sides alike
    return f"CREATE SEQUENCE {table}_ids; {sql}"


def _describe(db, notes):
    columns = "SELECT lower(table_name), lower(column_name) FROM duckdb_columns()"
    present = set(db.execute(f"{columns} WHERE schema_name = current_schema()").fetchall())
    for table, entries in notes["table_metadata"].items():
        for entry in entries:
            place = (table.rpartition(".")[2].lower(), entry["column_name"].lower())
            if entry["column_description"] and place in present:
                text = exp.Literal.string(entry["column_description"]).sql("duckdb")
                db.execute(f'COMMENT ON COLUMN "{place[0]}"."{place[1]}" IS {text}')


def _questions(name, dialect, prefix):
    def tables(sql, database):
        tree = sqlglot.parse_one(sql, dialect=dialect)
        steps = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        names = {table.name.lower() for table in tree.find_all(exp.Table)} - steps - {""}
        return frozenset(prefix(database) + name for name in names)

    lines = map(json.loads, public(f"{name}/questions.jsonl").read_text().splitlines())
    return [
        Asked(line["id"], line["question"], tuple(tables(sql, line["db"]) for sql in line["gold"]))
        for line in lines
        if line["gold"]
    ]
