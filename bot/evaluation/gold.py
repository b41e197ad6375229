"""The result of a gold query, and which other results count as the same."""

from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from bot.results.compare import Table, same_rows


@dataclass(frozen=True)
class GoldResult:
    rows: Table
    sort_columns: tuple[int, ...] | None
    """The columns that the query sorts by. None if it sorts by something that it does not show."""

    @classmethod
    def of(cls, query: exp.Expr, rows: Table) -> Self:
        order = query.args.get("order")
        outputs = query.selects if isinstance(query, exp.Query) else []
        found = [_position(key.this, outputs) for key in order.expressions] if order else []
        known = tuple(position for position in found if position is not None)
        return cls(rows, known if len(known) == len(found) else None)

    def matches(self, rows: Table) -> bool:
        """Whether these are the same rows in the same order. Tied rows may come in any order."""
        if self.sort_columns is None or not rows:
            return same_rows(self.rows, rows, ordered=True)
        columns = [_column(rows, position) for position in range(len(rows[0]))]
        return same_rows(self.rows, rows) and all(
            any(same_rows(_column(self.rows, key), column, ordered=True) for column in columns)
            for key in self.sort_columns
        )


def _position(key: exp.Expr, outputs: list[exp.Expr]) -> int | None:
    if any(output.is_star for output in outputs):
        return None
    if key.is_int:
        return int(key.name) - 1
    name = key.name.casefold() if isinstance(key, exp.Column) and not key.table else None
    named = (n for n, output in enumerate(outputs) if output.alias_or_name.casefold() == name)
    equal = (n for n, output in enumerate(outputs) if output.unalias() == key)
    return next(named, next(equal, None))


def _column(rows: Table, position: int) -> Table:
    return [(row[position],) for row in rows]
