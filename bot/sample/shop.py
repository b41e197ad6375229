"""Builds the sample shop: invented data with the ambiguities of real data."""

from datetime import date
from pathlib import Path

from bot.errors import OutsideError
from bot.files.text import replacing

SCRIPT = Path(__file__).with_name("shop.sql")


def build_shop(path: Path, today: date, seed: int = 1) -> None:
    """Write a DuckDB file whose orders run up to `today`. The same arguments give the same rows."""
    import duckdb

    with replacing(path) as temporary:
        try:
            with duckdb.connect(temporary) as connection:
                connection.execute("SET VARIABLE today = ?::DATE", [today.isoformat()])
                connection.execute("SET VARIABLE seed = ?", [str(seed)])
                connection.execute(SCRIPT.read_text(encoding="utf-8"))
        except duckdb.IOException as error:
            raise OutsideError(f"Cannot write the sample to {path}: {error}") from error
        finally:
            Path(f"{temporary}.wal").unlink(missing_ok=True)
