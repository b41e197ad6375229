"""For tests of what the database itself does with a text, which the guard might refuse."""

from types import SimpleNamespace


def unguarded(sql):
    return SimpleNamespace(text=sql)


def taking_text(warehouse):
    """Makes this warehouse run bare text too."""

    def lenient(method):
        return lambda q, *a, **k: method(unguarded(q) if isinstance(q, str) else q, *a, **k)

    for name in ("run", "plan", "export"):
        setattr(warehouse, name, lenient(getattr(warehouse, name)))
    return warehouse
