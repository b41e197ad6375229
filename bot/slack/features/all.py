"""Every feature. A new one is a module with its own `routes`, added here."""

from bot.slack.features import answering, asking, talking
from bot.slack.routes import Routes

_FEATURES = (asking, talking, answering)


def all_routes() -> Routes:
    routes = Routes()
    for feature in _FEATURES:
        routes.include(feature.routes)
    return routes
