"""Chooses the model that the settings and the environment describe."""

from collections.abc import Mapping

from bot.config.providers import endpoint_url, provider_at
from bot.config.settings import Settings
from bot.model.embedded.model import EmbeddedModel
from bot.model.openai.client import Endpoint, EndpointModel
from bot.model.types import Model, ModelError, ModelOff, ModelRequest, Progress, Reply, T, Turn
from bot.phrases import Phrase, phrase


class _MissingModel:
    """Stands for a missing model. It fails only when asked, so work that needs none goes on."""

    name = "none"
    small = False
    context_tokens = 4096

    def __init__(self, message: Phrase, error: type[ModelError] = ModelError) -> None:
        self._message, self._error = message, error

    async def ask(self, request: ModelRequest[T]) -> Reply[T]:
        raise self._error(self._message)

    async def check(self) -> None:
        raise self._error(self._message)

    async def warm(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        """There is nothing to warm."""

    async def close(self) -> None:
        """There is nothing to close."""


def open_model(
    settings: Settings, environ: Mapping[str, str], progress: Progress | None = None
) -> Model:
    """Returns the chosen model without starting it. Its first call reports a faulty choice."""
    name = environ.get("THT_MODEL", "").strip() or (settings.model or "").strip() or None
    if name and name.lower() == "none":
        off = phrase("Models are switched off. Supply the SQL, or ask an admin to choose a model.")
        return _MissingModel(off, ModelOff)
    provider = None if settings.provider == "embedded" else settings.provider
    url = environ.get("THT_MODEL_URL", "").strip() or None
    if url is None and settings.provider != "embedded":
        url = settings.profile(provider or "generic").url or settings.model_url
    if url is None or (name and name.lower() == "embedded"):
        return _without_endpoint(settings, name, environ, progress)
    try:
        url = endpoint_url(url)
    except ValueError as error:
        return _MissingModel(phrase("THT_MODEL_URL is wrong: {reason}.", reason=str(error)))
    key = environ.get("THT_MODEL_API_KEY", "").strip().removeprefix("Bearer ")
    if not (key.isascii() and key.isprintable()):
        return _MissingModel(
            phrase("THT_MODEL_API_KEY holds a character that no key has. Paste it again.")
        )
    profile = settings.profile(provider or provider_at(url))
    return EndpointModel(Endpoint(url, name, profile, key, settings.thinking, settings.ca_file))


def _without_endpoint(
    settings: Settings, name: str | None, environ: Mapping[str, str], progress: Progress | None
) -> Model:
    """Returns the embedded model, unless another was asked for by name."""
    embedded = settings.embedded
    if listed := tuple(model for model in embedded.models if model.repository == name):
        embedded = embedded.model_copy(update={"models": listed})
    chosen = "embedded" in (settings.provider, (name or "").lower())
    if not chosen and (wanted := settings.provider or (None if listed else name)):
        return _MissingModel(
            phrase(
                "There is no address for {name}. An admin should set THT_MODEL_URL or "
                "`model_url`, or choose the provider `embedded`.",
                name=wanted,
            )
        )
    return EmbeddedModel(embedded, settings.thinking, environ, progress)
