"""`/thoth list`."""

from functools import partial

from bot.phrases import Phrase, phrase
from bot.slack import command_words, session_lookup
from bot.slack.handlers.questions import ask_anyway, ask_typed
from bot.slack.inbound.message_text import unescape
from bot.slack.render import lists
from bot.slack.render.blocks import Content, Json, actions, bold, button, fitted, paragraph
from bot.slack.render.text import head
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.store.index import Filter
from bot.workflow.permissions import Actor

routes = Router()

PAGE = 6
_LONGEST_SEARCH = 120
"""So that a row's `block_id` can hold it."""
_QUOTES = '"“”«»'
_VIEWS = {
    "mine": phrase("Your sessions"),
    "waiting": phrase("Waiting for you"),
    "archived": phrase("Archived"),
    "all": phrase("All sessions"),
}


@routes.command(
    "list [mine | waiting | archived | all | group NAME | WORDS]",
    phrase("Find sessions."),
    command_words.names_a_list,
    durable=True,
)
async def list_command(request: SlackRequest) -> None:
    typed, (view, words) = unescape(request.payload.get("text", "")).strip(), _read(request.text)
    asking = view == "words" and command_words.may_be_asked(words)
    if asking and not await session_lookup.visible(request, partial(_filter, view, words), 1):
        await ask_typed(request, typed)
    else:
        await request.tell(await _drawn(request, request.text, 0, typed))


@routes.on("click", "list")
async def turn_page(request: SlackRequest) -> None:
    number, _, words = request.text.partition(" ")
    request.ref = None  # A list may span workspaces, whichever session was just acted on.
    await request.tell(await _drawn(request, words, int(number)), replace=True)


def _read(words: str) -> tuple[str, str]:
    """Parses the words into a list's name, and its group or search words."""
    first, rest = [*words.split(maxsplit=1), "", ""][:2]
    if (search := command_words.SEARCHES.get(first.casefold())) and rest:
        return search, rest.strip(_QUOTES) if search == "group" else rest
    if words[:1] not in {*_QUOTES} and (view := command_words.view_named(words)):
        return view, ""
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
    return _VIEWS.get(view) or phrase(
        "Sessions that mention “{words}”", words=argument.strip(_QUOTES)
    )


async def _drawn(request: SlackRequest, words: str, number: int, typed: str = "") -> Content:
    """Draws a page. `typed` is the whole command, which may have been meant as a question."""
    words = head(" ".join(words.split()), _LONGEST_SEARCH)
    view, argument = _read(words)
    rows, more = await session_lookup.page(request, partial(_filter, view, argument), number, PAGE)
    if number and not rows:
        return await _drawn(request, words, number - 1)
    say, title = request.say, request.say(_title(view, argument))
    pages = [
        *([(phrase("Newer"), "newer", f"{number - 1} {words}")] if number else []),
        *([(phrase("Older"), "older", f"{number + 1} {words}")] if more else []),
        *((label, name, f"0 {name}") for name, label in _VIEWS.items() if name != view),
    ]
    buttons = [button(say(label), f"list:{name}", value=value) for label, name, value in pages]

    def draw(scale: float) -> list[Json]:
        place = f"list {number} {words}"
        drawn = [block for row in rows for block in lists.row(row, request.language, scale, place)]
        return [
            paragraph(bold(title)),
            *(drawn or [paragraph(say(phrase("There are none.")))]),
            *(ask_anyway(request, typed) if typed and view == "words" else []),
            actions("pages", *buttons),
        ]

    return Content(title, fitted(draw))
