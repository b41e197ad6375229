"""Oracle, which the generic adapter serves."""

from bot.sql.dialects.base import Dialect


class Oracle(Dialect):
    folds_case = True  # SQLAlchemy gives a name in lower case unless it needs quotes
    using_columns_first = True
