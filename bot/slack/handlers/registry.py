"""Every feature. A new one is a module with its own `routes`, added here."""

from bot.slack.handlers import (
    details,
    edit_sql,
    export,
    gates,
    handover,
    help,
    home,
    membership,
    memories,
    messages,
    publish,
    questions,
    resume,
    retract,
    session_list,
    sessions,
    settings,
)
from bot.slack.router import Router
from bot.slack.schedules import form as scheduling
from bot.slack.schedules import handlers as schedules

# In the order of the help and of a result's buttons.
_FEATURES = (
    questions,
    messages,
    gates,
    edit_sql,
    handover,
    home,
    session_list,
    details,
    resume,
    publish,
    membership,
    sessions,
    settings,
    help,
    memories,
    scheduling,
    schedules,
    export,
    retract,
)


def all_routes() -> Router:
    routes = Router()
    for feature in _FEATURES:
        routes.include(feature.routes)
    return routes
