"""Asks the model whether someone's words amount to a rule, and validates the one that it writes."""

import re
from dataclasses import replace

from pydantic import BaseModel

from bot.config.workspace import TeamRule
from bot.drafting import brief
from bot.drafting.context import DraftContext
from bot.errors import SqlError
from bot.model.types import ModelRequest, Turn
from bot.sql.team_rules.bind import BoundRule
from bot.text.tokens import plain

_REPLY_TOKENS = 400
_LONGEST_REASON = 200
_STANDING = re.compile(
    r"\b(never|always|ever|from now on|in future|as a rule|(any|every|all|no) (of our |our )?"
    r"(figures?|reports?|numbers?|answers?)|mai|sempre|d ora in (poi|avanti)|di regola)\b"
)
_ABOUT_ROWS = re.compile(
    r"\b(counts?|counted|exclud\w+|ignor\w+|leave|left|omit\w*|skip|filter\w*|drop|remov\w+|"
    r"includ\w+|only|not|t|cont\w+|esclu\w+|togli\w*|solo|soltanto|non)\b"
)
_TASK = """\
Someone on the team wrote this: {text}

Is that a standing rule on which rows of one table count, in every figure? A definition of a \
word is not, nor is something that holds for one figure or one question only, nor what one of the \
team's rules says already. If it is not, set `is_rule` to false.
If it is, give `table`, and in `where` the {dialect} condition that the rows which DO count \
meet. Use that table's columns, and stored values as they are spelled. Keep rows where the column \
is NULL, unless they are meant to go. Rows of other tables that belong to a removed row go with \
it: list in `still_count` any such table whose rows the words say should stay. In `why`, state \
the rule in one short sentence in {language} that begins with the rows that do not count."""


class RuleReply(BaseModel):
    is_rule: bool
    table: str = ""
    where: str = ""
    why: str = ""
    still_count: list[str] = []


def may_be_a_rule(text: str, *, is_correction: bool) -> bool:
    """Whether the model is worth asking. A correction must say that it is for good."""
    words = plain(text)
    return bool(_ABOUT_ROWS.search(words) and (not is_correction or _STANDING.search(words)))


async def rule_in(context: DraftContext, text: str) -> tuple[TeamRule, BoundRule] | None:
    """The rule that the text states, if any. Raises `SqlError` if two attempts are invalid."""
    services, known = context.services, await brief.gather(context, text)
    task = _TASK.format(
        text=text,
        dialect=brief.dialect_name(services),
        language=brief.LANGUAGES[services.language.code],
    )
    first = Turn("user", brief.paragraphs(known.background, task))
    request = ModelRequest(known.system, (first,), RuleReply, _REPLY_TOKENS)
    reply = await context.ask(request)
    try:
        return await _validated(context, reply, text)
    except SqlError as error:
        again = Turn("user", f"{first.text}\n\nThis failed: {reply.model_dump_json()}\n{error}")
        return await _validated(context, await context.ask(replace(request, turns=(again,))), text)


async def _validated(
    context: DraftContext, reply: RuleReply, text: str
) -> tuple[TeamRule, BoundRule] | None:
    if not (reply.is_rule and reply.table.strip() and reply.where.strip()):
        return None
    rule = TeamRule(
        table=reply.table,
        where=reply.where,
        why=" ".join((reply.why or text).split())[:_LONGEST_REASON],
        still_count=tuple(filter(str.strip, reply.still_count)),
    )
    return rule, await context.services.team_rules.validated(rule)
