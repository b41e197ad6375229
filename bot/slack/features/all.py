"""Every feature. A new one is a module with its own `routes`, added here."""

from bot.slack.features import (
    answering,
    asking,
    editing,
    exporting,
    guiding,
    handing,
    home,
    listing,
    managing,
    membership,
    publishing,
    reading,
    remembering,
    resuming,
    retracting,
    settings,
    talking,
)
from bot.slack.features.schedules import form as scheduling
from bot.slack.features.schedules import managing as schedules
from bot.slack.routes import Routes

# In the order of the help and of a result's buttons.
_FEATURES = (
    asking,
    talking,
    answering,
    editing,
    handing,
    home,
    listing,
    reading,
    resuming,
    publishing,
    membership,
    managing,
    settings,
    guiding,
    remembering,
    scheduling,
    schedules,
    exporting,
    retracting,
)


def all_routes() -> Routes:
    routes = Routes()
    for feature in _FEATURES:
        routes.include(feature.routes)
    return routes
