"""Moved to `bot.sql.lineage`."""

from bot.sql.lineage import ANY, Origins, Provenance, ValueOrigin

__all__ = ["ANY", "Origins", "Provenance", "ValueOrigin"]
