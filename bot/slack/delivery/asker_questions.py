"""The posts for a reviewer's question to the asker, and for the asker's answer."""

from bot.phrases import phrase
from bot.review.outbox_messages import OutboxMessage
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_posts import place_of, send
from bot.slack.render.blocks import PEOPLE, Content, actions, button, quote, with_mentions


async def post_exchange(delivery: SessionDelivery, asker: str, message: OutboxMessage) -> None:
    """Posts a `question` or an `answer`, mentioning whoever it is for."""
    say, name = delivery.say, await delivery.context.directory.name(message.actor or "")
    if message.kind == "question":
        words = phrase("{asker}, {person} has a question for you:", asker=PEOPLE, person=name)
        answer = button(say(phrase("Answer")), "answer_question", style="primary")
        blocks = [
            quote(with_mentions(say(words), [asker]), message.text),
            actions(delivery.ref().block("question"), answer),
        ]
    else:
        words = phrase("{people}, {person} has answered:", people=PEOPLE, person=name)
        blocks = [quote(with_mentions(say(words), message.people), message.text)]
    delivery.record.reminded = ""  # It is now someone else's turn to be reminded.
    seq, index = place_of(message)
    await send(delivery, "said", Content(f"{name}: {message.text}", blocks), seq=seq, index=index)
