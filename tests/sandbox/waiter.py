"""A small Bolt app that takes lunch orders, and so uses every surface."""

import re

from tests.sandbox.app import actions, bolt_app, button, checkboxes, modal, section, text_input

MENU = [
    section("What would you like?"),
    actions(checkboxes("soup", "salad", "cake", ticked=["soup"]), block_id="menu"),
    actions(button("order", style="primary"), button("note"), block_id="buttons"),
]


def waiter(slack):
    app = bolt_app(slack)

    @app.event("app_mention")
    async def offer(event, say):
        await say(text="The menu", blocks=MENU, thread_ts=event.get("thread_ts", event["ts"]))

    @app.event("message")
    async def echo(event, say):
        if event["channel_type"] == "im" and "subtype" not in event:
            await say(f"You said: {event['text']}")

    @app.event("app_home_opened")
    async def home(event, client):
        view = {"type": "home", "blocks": [section("Your orders"), actions(button("note"))]}
        await client.views_publish(user_id=event["user"], view=view)

    @app.command("/lunch")
    async def lunch(ack, command):
        await ack(f"Noted: {command['text']}")

    @app.action("order")
    async def order(ack, body, client):
        await ack()
        dishes = [o["value"] for o in body["state"]["values"]["menu"]["dishes"]["selected_options"]]
        text = f"<@{body['user']['id']}> ordered {', '.join(dishes)}"
        where = {"channel": body["channel"]["id"], "ts": body["message"]["ts"]}
        await client.chat_update(**where, text=text, blocks=[section(text)])

    @app.action("note")
    async def note(ack, body, client):
        await ack()
        view = modal(text_input(multiline=True), actions(button("more")))
        await client.views_open(trigger_id=body["trigger_id"], view=view)

    @app.action("more")
    async def more(ack, body, client):
        await ack()
        view = modal(section("Allergens: nuts"), actions(button("more")), title="Details")
        await client.views_push(trigger_id=body["trigger_id"], view=view)

    @app.action(re.compile(".*"))
    async def anything_else(ack):
        await ack()

    @app.view("order")
    async def submitted(ack, view, body, client):
        text = view["state"]["values"]["note"]["text"]["value"]
        if "pineapple" in text:
            await ack(response_action="errors", errors={"note": "Not on a pizza."})
        else:
            await ack()
            await client.chat_postMessage(channel=body["user"]["id"], text=f"Kitchen told: {text}")

    return app
