"""The schema of `settings.yaml`, which applies to a whole deployment and holds no secrets."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from bot.config.providers import PROFILES, ProviderProfile, Thinking, endpoint_url
from bot.config.workspace import Section
from bot.config.yaml_values import suggestion

FORMAT_VERSION = 1


class HubModel(Section):
    repository: str = Field(
        pattern=r"^\w[\w.-]*/\w[\w.-]*$", description="A repository on the Hugging Face hub."
    )
    file: str | None = Field(
        None,
        pattern=r"^\w[\w./-]*\.gguf$",
        description="Its GGUF file. Without one, its SmolLM2 safetensors are converted.",
    )


class Embedded(Section):
    models: tuple[HubModel, ...] = Field(
        (
            HubModel(
                repository="Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
                file="qwen2.5-coder-1.5b-instruct-q8_0.gguf",
            ),
            HubModel(repository="HuggingFaceTB/SmolLM2-1.7B-Instruct"),
        ),
        min_length=1,
        description="The first that is on this machine is used, else the first that downloads.",
    )
    path: Path | None = Field(None, description="A local GGUF file, used instead of the list.")
    quantisation: Literal["q8_0", "q4_0"] = Field(
        "q8_0", description="Of converted weights. `q4_0` is half the size and less exact."
    )
    context_tokens: int = Field(4096, ge=512, description="Room for a prompt and its reply.")
    threads: int | None = Field(None, gt=0, description="By default, one a usable core, up to 8.")
    timeout_seconds: float = Field(600, gt=0, description="A call is given up after this.")


class Settings(Section):
    format_version: int = Field(
        1, ge=1, le=FORMAT_VERSION, description="The version of this file's format."
    )
    workspace: str | None = Field(None, description="The workspace used when none is named.")
    provider: str | None = Field(
        None, description="A profile's name, or `embedded`. By default it follows from the URL."
    )
    model: str | None = Field(
        None, description="The model's name at the endpoint, or `none`. `THT_MODEL` overrides it."
    )
    thinking: Thinking | None = Field(
        None, description="How much the model reasons first. By default its server decides."
    )
    model_url: str | None = Field(
        None, description="An OpenAI-compatible endpoint. `THT_MODEL_URL` overrides it."
    )
    ca_file: Path | None = Field(None, description="A private CA's certificate, for the endpoint.")
    providers: dict[str, ProviderProfile] = Field(
        default_factory=dict, description="Further profiles, and changes to the built-in ones."
    )
    embedded: Embedded = Field(Embedded(), description="The model run when there is no endpoint.")

    @field_validator("thinking", mode="before")
    @classmethod
    def _no_means_off(cls, value: object) -> object:
        return "off" if value in (False, "no", "none") else value

    @field_validator("provider")
    @classmethod
    def _in_lower_case(cls, name: str | None) -> str | None:
        return name and name.strip().lower()

    @field_validator("providers")
    @classmethod
    def _names_in_lower_case(
        cls, profiles: dict[str, ProviderProfile]
    ) -> dict[str, ProviderProfile]:
        return {name.lower(): profile for name, profile in profiles.items()}

    @field_validator("model_url")
    @classmethod
    def _is_endpoint(cls, url: str | None) -> str | None:
        return url and endpoint_url(url)

    @model_validator(mode="after")
    def _provider_exists(self) -> Self:
        if self.provider is not None and self.provider not in self.provider_names:
            hint = suggestion(self.provider, self.provider_names)
            raise ValueError(f"there is no provider `{self.provider}`. {hint}")
        return self

    @property
    def provider_names(self) -> tuple[str, ...]:
        return ("embedded", *sorted({*PROFILES, *self.providers}))

    def profile(self, name: str) -> ProviderProfile:
        """The built-in profile of that name, with the settings' overrides applied."""
        own = self.providers.get(name, ProviderProfile())
        changes = {field: getattr(own, field) for field in own.model_fields_set}
        return PROFILES.get(name, ProviderProfile()).model_copy(update=changes)
