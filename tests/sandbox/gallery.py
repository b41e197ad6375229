"""One of every block and element that the sandbox accepts."""

import io

from tests.sandbox.app import actions, button, checkboxes, option, plain, section, text_input

CONFIRM = {
    "title": plain("Cancel the order?"),
    "text": {"type": "mrkdwn", "text": "The kitchen *cannot* undo this."},
    "confirm": plain("Yes, cancel"),
    "deny": plain("Keep it"),
    "style": "danger",
}
OPTIONS = [option("noon"), option("one"), option("two")]


def words(text, **style):
    return {"type": "text", "text": text, **({"style": style} if style else {})}


def rich(kind, *elements, **more):
    return {"type": f"rich_text_{kind}", "elements": list(elements), **more}


def rich_text(*parts):
    return {"type": "rich_text", "elements": list(parts)}


def table(*rows, **more):
    cells = [[{"type": "raw_text", "text": cell} for cell in row] for row in rows]
    return {"type": "table", "rows": cells, **more}


def context(*texts):
    return {"type": "context", "elements": [{"type": "mrkdwn", "text": text} for text in texts]}


def picker(kind, **more):
    return {"type": kind, "action_id": kind, **more}


def field(element, label, **more):
    frame = {"type": "input", "block_id": element["action_id"], "label": plain(label)}
    return {**frame, "element": element, **more}


def chart():
    from matplotlib.figure import Figure

    figure, png = Figure(figsize=(6, 2.4), layout="tight"), io.BytesIO()
    figure.subplots().barh(["Cake", "Salad", "Soup"], [4, 7, 12])
    figure.savefig(png, format="png")
    return png.getvalue()


READING = [
    {"type": "header", "text": plain("Today's lunch :tada:")},
    section(
        "*Bold*, _italic_, ~struck~, `code` and snake_case_name for <@U0ADA> in <#C0LUNCH>: "
        "<https://example.com/menu|the menu>\n&gt; Fish &amp; chips",
        fields=[plain("Due at noon"), {"type": "mrkdwn", "text": "*Total*\n€ 84.50"}],
    ),
    {"type": "divider"},
    rich_text(
        rich("section", words("Orders "), words("so far", bold=True)),
        rich("list", *(rich("section", words(w)) for w in ("Soup", "Cake")), style="bullet"),
        rich("preformatted", words("SELECT dish, count(*)\nFROM orders\nGROUP BY dish")),
        rich("quote", words("No nuts, please.")),
    ),
    table(
        ("Dish", "Orders", "Total"),
        ("Soup", "12", "48.00"),
        ("Salad", "7", "36.50"),
        column_settings=[{"is_wrapped": True}, {"align": "right"}, {"align": "right"}],
    ),
    context(":large_green_circle: :large_orange_circle: :white_circle: Cooking", "Table 4"),
]
CONTROLS = [
    section("Your order", accessory=picker("overflow", options=[option("copy"), option("print")])),
    actions(checkboxes("soup", "salad", "cake", ticked=["soup"]), block_id="menu"),
    actions(picker("radio_buttons", options=[option("here"), option("away")])),
    actions(
        picker("static_select", options=OPTIONS, placeholder=plain("When?")),
        picker("users_select", placeholder=plain("With whom?")),
    ),
    actions(
        button("order", style="primary"),
        button("note"),
        button("cancel", style="danger", confirm=CONFIRM),
    ),
]
FORM = [
    text_input(placeholder=plain("Anything else?")),
    field(picker("multi_static_select", options=OPTIONS), "Times", hint=plain("Pick any.")),
    field(picker("multi_users_select", initial_users=["U0BOB"]), "Guests", optional=True),
    field(
        picker("static_select", option_groups=[{"label": plain("Early"), "options": OPTIONS}]),
        "Sitting",
        optional=True,
    ),
]
