"""Refuses what MySQL would get wrong when the server lacks its time zone tables.

The session then has the zone's present offset for every date. A TIMESTAMP that is only shown
is corrected afterwards. One that the server compares or computes with cannot be.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.syntax.ctes import cte_of
from bot.sql.syntax.parse import parse, view_body
from bot.sql.syntax.source_text import called_name
from bot.warehouse.failures import TimeZoneMissing

Ask = Callable[..., Sequence[Any]]
"""Runs a statement with its parameters."""

_PLACE = "WHERE table_schema = COALESCE(NULLIF(%s, ''), DATABASE()) AND table_name = %s"
_COLUMNS = f"SELECT column_name, data_type = 'timestamp' FROM information_schema.columns {_PLACE}"
_VIEW = f"SELECT view_definition FROM information_schema.views {_PLACE}"
_KEEP_THE_TYPE = (exp.Paren, exp.Min, exp.Max, exp.Alias)
_SAME_IN_ANY_ZONE = (exp.Count, exp.Is, exp.Ordered, exp.Group)


@cache
def offset_varies(zone: ZoneInfo) -> bool:
    """Whether the zone has more than one offset in the years that a TIMESTAMP holds."""
    weeks = (datetime.fromtimestamp(second, UTC) for second in range(0, 2**31, 7 * 86400))
    return len({week.astimezone(zone).utcoffset() for week in weeks}) > 1


def refuse_conversions(sql: str, zone: ZoneInfo, ask: Ask) -> None:
    """For a session whose fixed offset stands in for `zone`."""
    if name := next(_conversions(parse(sql, "mysql"), ask, in_view=False), None):
        raise TimeZoneMissing(
            phrase(
                "The database server does not know the time zone {zone}, so {name} could be an "
                "hour off and fall on the wrong day. Ask an admin to load the server's time zone "
                "tables (mysql_tzinfo_to_sql).",
                zone=zone.key,
                name=name,
            )
        )


def refuse_unknown_zones(sql: str, ask: Ask) -> None:
    """Refuses a CONVERT_TZ with a zone that the server does not know, which gives NULL."""
    calls = parse(sql, "mysql").find_all(exp.ConvertTimezone) if "convert_tz" in sql.lower() else ()
    for zone in (call.args.get(side) for call in calls for side in ("source_tz", "target_tz")):
        name = zone.name if isinstance(zone, exp.Literal) else "UTC"  # any name needs the tables
        if ask("SELECT CONVERT_TZ(NOW(), %s, '+00:00')", name)[0][0] is None:
            raise TimeZoneMissing(
                phrase(
                    "The database server does not know the time zone {zone}. Correct the name, "
                    "or ask an admin to load the server's time zone tables (mysql_tzinfo_to_sql).",
                    zone=name[:80],
                )
            )


def _conversions(tree: exp.Expr, ask: Ask, in_view: bool) -> Iterator[str]:
    """The views, columns and functions through which the session's offset changes the result."""
    stamps: set[str] = set()
    for table in tree.find_all(exp.Table):
        if cte_of(table, "mysql"):
            continue
        is_stamp = {name.lower(): flag for name, flag in ask(_COLUMNS, table.db, table.name)}
        stamps |= {name for name, flag in is_stamp.items() if flag}
        if in_view:  # it may read columns that the account cannot see, of any type
            read = (c for c in tree.find_all(exp.Column) if c.table == table.alias_or_name)
            stamps |= {column.name.lower() for column in read} - is_stamp.keys()
        for (definition,) in ask(_VIEW, table.db, table.name):
            body = view_body(definition, "mysql")
            if not body or any(_conversions(body, ask, in_view=True)):
                yield table.name
    yield from _computed_with(tree, stamps) if stamps else ()
    for call in tree.find_all(exp.Func):
        if called_name(call) in ("from_unixtime", "unix_timestamp") and [*call.iter_expressions()]:
            yield called_name(call).upper()


def _computed_with(tree: exp.Expr, stamps: set[str]) -> Iterator[str]:
    """Those of the TIMESTAMP columns that are not merely shown, counted, grouped or sorted."""
    aliases: set[str] = set()
    for node in tree.find_all(exp.Column, exp.Star, exp.Join):
        if isinstance(node, exp.Join):
            using = {name.name.lower() for name in node.args.get("using") or ()}
            yield from sorted(stamps if node.method == "NATURAL" else stamps & using)
        elif node.name.lower() in (*stamps, "*") and not isinstance(node.parent, exp.Column):
            value: exp.Expr = node
            while isinstance(value.parent, _KEEP_THE_TYPE):
                value = value.parent
            if not isinstance(value.parent, _SAME_IN_ANY_ZONE) and not _is_shown(value):
                yield min(stamps) if node.is_star else node.name
            aliases |= {value.alias.lower()} - {"", *stamps}
    if aliases:
        yield from _computed_with(tree, stamps | aliases)


def _is_shown(value: exp.Expr) -> bool:
    """Whether it is an output of the whole query, or of a source that passes its name on."""
    if not isinstance(value.parent, exp.Select):
        return False
    owner = value.parent.parent
    if owner is None:
        return True
    is_source = isinstance(owner, exp.CTE) or isinstance(owner.parent, exp.From | exp.Join)
    keeps_name = bool(value.output_name) and not owner.alias_column_names
    return is_source and keeps_name and bool(owner.alias)
