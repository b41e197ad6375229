"""The interactive elements of a surface, and what each person has entered in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.sandbox.errors import NotAllowed
from bot.sandbox.markup import length

Value = str | Sequence[str] | None

# For each element that keeps a value: its key in a payload, and the key of its initial value.
_KEYS = {
    "checkboxes": ("selected_options", "initial_options"),
    "multi_static_select": ("selected_options", "initial_options"),
    "radio_buttons": ("selected_option", "initial_option"),
    "static_select": ("selected_option", "initial_option"),
    "users_select": ("selected_user", "initial_user"),
    "multi_users_select": ("selected_users", "initial_users"),
    "plain_text_input": ("value", "initial_value"),
}


@dataclass(frozen=True)
class Control:
    block: dict[str, Any]
    element: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.element["type"])

    @property
    def block_id(self) -> str:
        return str(self.block["block_id"])

    @property
    def action_id(self) -> str:
        return str(self.element["action_id"])

    @property
    def label(self) -> str:
        text = self.element.get("text") or self.block.get("label") or {}
        return str(text.get("text", ""))

    @property
    def options(self) -> dict[str, dict[str, Any]]:
        groups = self.element.get("option_groups", [self.element])
        return {option["value"]: option for g in groups for option in g.get("options", ())}

    @property
    def keeps_value(self) -> bool:
        return self.type in _KEYS

    @property
    def multiple(self) -> bool:
        return self.type == "checkboxes" or self.type.startswith("multi_")

    @property
    def dispatches(self) -> bool:
        return self.block["type"] != "input" or bool(self.block.get("dispatch_action"))

    @property
    def initial(self) -> Value:
        initial = self.element.get(_KEYS[self.type][1])
        if self.multiple:
            return [item["value"] if self.options else item for item in initial or ()]
        return initial["value"] if isinstance(initial, dict) else initial

    def accept(self, value: Value) -> Value:
        """Check that a person could enter this value, and return its stored form."""
        chosen = [value] if isinstance(value, str) else list(value or ())
        if len(chosen) > 1 and not self.multiple:
            raise NotAllowed(f"{self.action_id} takes one value.")
        if self.options and (unknown := [v for v in chosen if v not in self.options]):
            raise NotAllowed(f"{self.action_id} offers {list(self.options)}, not {unknown}.")
        return chosen if self.multiple else next(iter(chosen), None) or None

    def input_error(self, value: Value) -> str | None:
        """Why a client would not submit a modal with this value."""
        if self.block["type"] != "input":
            return None
        if not (value.strip() if isinstance(value, str) else value):
            return None if self.block.get("optional") else "Please complete this required field."
        if self.type == "plain_text_input":
            least, most = self.element.get("min_length", 0), self.element.get("max_length", 3000)
            if not least <= length(str(value)) <= most:
                return f"Enter between {max(least, 1)} and {most} characters."
        elif len(value or ()) > (most := self.element.get("max_selected_items", 10_000)):
            return f"Select at most {most}."
        return None

    def state(self, value: Value) -> dict[str, Any]:
        """The value in the shape that payloads carry."""
        key = _KEYS.get(self.type, ("selected_option",))[0]
        sent: Any = value
        if options := self.options:
            many = [options[v] for v in value or () if v in options]
            sent = many if self.multiple else options.get(str(value)) if value else None
        return {"type": self.type, key: sent}


def elements_of(block: dict[str, Any]) -> list[dict[str, Any]]:
    found = block["elements"] if block["type"] == "actions" else []
    found = [*found, *(block[key] for key in ("accessory", "element") if key in block)]
    return [element for element in found if element["type"] != "image"]


def controls_of(blocks: list[dict[str, Any]]) -> list[Control]:
    return [Control(block, element) for block in blocks for element in elements_of(block)]


class Entries:
    """Ticks and typed text, by surface, block and person.

    Like Slack's clients, it ignores new initial values while a block keeps its `block_id`.
    """

    def __init__(self) -> None:
        self._values: dict[tuple[str, str, str], dict[str | None, Value]] = {}

    def draw(self, surface: str, controls: list[Control], before: list[Control]) -> None:
        kept = {(c.block_id, c.action_id, c.type) for c in before}
        for c in controls:
            if c.keeps_value and (c.block_id, c.action_id, c.type) not in kept:
                self._values[surface, c.block_id, c.action_id] = {None: c.initial}

    def get(self, surface: str, control: Control, user: str) -> Value:
        values = self._values[surface, control.block_id, control.action_id]
        return values.get(user, values[None])

    def set(self, surface: str, control: Control, user: str, value: Value) -> None:
        self._values[surface, control.block_id, control.action_id][user] = control.accept(value)

    def state(self, surface: str, controls: list[Control], user: str) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for c in controls:
            if c.keeps_value:
                values.setdefault(c.block_id, {})[c.action_id] = c.state(self.get(surface, c, user))
        return {"values": values}
