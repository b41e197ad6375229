"""Names that dbt, every engine and every file system accept."""

import re
import unicodedata
from collections.abc import Container
from itertools import chain, count

LONGEST_MODEL = 51
"""PostgreSQL's 63 characters, less the `__dbt_backup` that dbt appends."""
LONGEST_DATAMART = 28


def slug(text: str, fallback: str, limit: int) -> str:
    """The words of `text` that fit in `limit`, in lower-case ASCII with underscores."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    name = "_".join(re.findall("[a-z0-9]+", "".join(letters).casefold()))
    if len(name) > limit:
        name = name[: limit + 1].rpartition("_")[0] or name[:limit]
    return name or fallback


def free_name(name: str, taken: Container[str], limit: int = LONGEST_MODEL) -> str:
    """`name`, numbered if need be. `taken` is in lower case."""
    numbered = (name[: limit - len(f"_{n}")] + f"_{n}" for n in count(2))
    return next(found for found in chain([name], numbered) if found.lower() not in taken)
