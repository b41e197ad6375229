"""`/thoth list`."""

from bot.phrases import Phrase, phrase
from bot.slack import session_lookup
from bot.slack.handlers.questions import ask_anyway
from bot.slack.render import lists
from bot.slack.render.blocks import Content, Json, actions, bold, button, fitted, paragraph
from bot.slack.render.text import head
from bot.slack.requests import SlackRequest
from bot.slack.router import Router, anything
from bot.store.index import Filter
from bot.workflow.permissions import Actor

routes = Router()

PAGE = 6
_LONGEST_SEARCH = 200
_VIEWS = {
    "mine": phrase("Your sessions"),
    "waiting": phrase("Waiting for you"),
    "archived": phrase("Archived"),
    "all": phrase("All sessions"),
}


@routes.command(
    "list [mine | waiting | archived | all | group NAME | WORDS]",
    phrase("Find sessions."),
    anything,
)
async def list_command(request: SlackRequest) -> None:
    await request.tell(await _drawn(request, request.text, 0))


@routes.on("click", "list")
async def turn_page(request: SlackRequest) -> None:
    number, _, words = request.text.partition(" ")
    await request.tell(await _drawn(request, words, int(number)), replace=True)


def _read(words: str) -> tuple[str, str]:
    """Parses the words into a list's name, and its group or search words."""
    first, _, rest = words.partition(" ")
    if words.casefold() in ("waiting for me", "waiting-for-me"):
        return "waiting", ""
    if first.casefold() in ("group", "search") and rest:
        return first.casefold(), rest.strip('"“”')
    if not words or words.casefold() in _VIEWS:
        return words.casefold() or "mine", ""
    return "words", words


def _filter(view: str, argument: str, actor: Actor) -> Filter:
    return {
        "mine": session_lookup.mine(actor),
        "waiting": session_lookup.waiting(actor),
        "archived": Filter(archived=True),
        "all": Filter(),
        "group": Filter(group=argument),
    }.get(view, Filter(text=argument, archived=None))


def _title(view: str, argument: str) -> Phrase:
    if view == "group":
        return phrase("In the group “{group}”", group=argument)
    return _VIEWS.get(view) or phrase("Sessions that mention “{words}”", words=argument)


async def _drawn(request: SlackRequest, typed: str, number: int) -> Content:
    words = head(" ".join(typed.split()), _LONGEST_SEARCH)
    view, argument = _read(words)
    rows, more = await session_lookup.page(
        request, lambda actor: _filter(view, argument, actor), number, PAGE
    )
    say, title = request.say, request.say(_title(view, argument))
    pages = [
        *([(phrase("Newer"), "newer", f"{number - 1} {words}")] if number else []),
        *([(phrase("Older"), "older", f"{number + 1} {words}")] if more else []),
        *((label, name, f"0 {name}") for name, label in _VIEWS.items() if name != view),
    ]
    buttons = [button(say(label), f"list:{name}", value=value) for label, name, value in pages]

    def draw(scale: float) -> list[Json]:
        drawn = [block for row in rows for block in lists.row(row, request.language, scale)]
        return [
            paragraph(bold(title)),
            *(drawn or [paragraph(say(phrase("There are none.")))]),
            *(ask_anyway(request, f"list {typed}") if view == "words" else []),
            actions("pages", *buttons),
        ]

    return Content(title, fitted(draw))
