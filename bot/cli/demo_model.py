"""Starts the demo's model in the background, and tells the page and the terminal how far it is."""

import re
from collections.abc import Callable

from bot.cli.output import remark
from bot.errors import ThothError
from bot.model.embedded.model import EmbeddedModel
from bot.model.types import Model

SAMPLE = (
    "This shop is invented. The rule, glossary and verified answers of #shop are samples, written "
    "in advance: its suggested questions need no model, nor do other countries and periods in them."
)
_STRONGER = (
    "The built-in model is small, slow and often wrong. For a stronger one, put THT_MODEL_URL, "
    "THT_MODEL and THT_MODEL_API_KEY in .env and start the demo again."
)
_WIDTH = 20


class ModelStatus:
    def __init__(self, show: Callable[[list[str], int | None], None], about: str) -> None:
        """`show` takes the page's lines and a percentage. `about` is always the first line."""
        self._show, self._about = show, [about] if about else []
        show(self._about, None)

    def progress(self, text: str) -> None:
        found = re.search(r"(\d+)%", text)
        percent = int(found[1]) if found else None
        done = (percent or 0) * _WIDTH // 100
        remark(f"[{'#' * done:.<{_WIDTH}}] {text}" if found else text)
        self._show([*self._about, _STRONGER, f"Other questions wait for it. {text}"], percent)

    async def start(self, model: Model) -> None:
        is_embedded = isinstance(model, EmbeddedModel)
        if is_embedded:
            self.progress("Starting the built-in model")
        try:
            await model.check()
        except ThothError as error:
            said = f"Only verified answers and questions that bring their SQL will work. {error}"
            remark(said)
            self._show([*self._about, said], None)
        else:
            remark(f"The model is {model.name}.")
            self._show([*self._about, *([_STRONGER] if is_embedded else [])], None)
