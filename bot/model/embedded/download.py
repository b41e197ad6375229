"""Finds the embedded model's file on this machine, or fetches it from the Hugging Face hub."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.config.cache import cache_folder
from bot.config.settings import Embedded, HubModel
from bot.errors import OutsideError
from bot.files.text import replacing
from bot.model.types import Progress

_STEP = 5


@dataclass(frozen=True)
class Weights:
    name: str
    path: Path


def obtain(settings: Embedded, progress: Progress) -> Weights:
    """Returns the first listed model that is on this machine, else the first that downloads."""
    if settings.path:
        return Weights(settings.path.stem, settings.path)
    for model in settings.models:
        if path := _present(model, settings.quantisation):
            return Weights(model.repository, path)
    reasons = []
    for model in settings.models:
        try:
            return Weights(model.repository, _fetched(model, settings.quantisation, progress))
        except Exception as error:  # the hub's client raises those of three libraries
            reasons.append(f"{model.repository}: {_reason(error)}")
            progress(f"Could not get {reasons[-1]}")
    raise OutsideError("; ".join(reasons))


def _converted(model: HubModel, quantisation: str) -> Path:
    return cache_folder() / "models" / f"{model.repository.replace('/', '--')}.{quantisation}.gguf"


def _present(model: HubModel, quantisation: str) -> Path | None:
    if model.file is None:
        path = _converted(model, quantisation)
        return path if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(model.repository, model.file)
    return Path(found) if isinstance(found, str) else None


def _fetched(model: HubModel, quantisation: str, progress: Progress) -> Path:
    if model.file:
        return _download(model.repository, model.file, progress)
    from filelock import FileLock

    from bot.model.embedded.gguf import CHECKPOINT_FILES, convert

    target = _converted(model, quantisation)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if target.is_file():
            return target
        for abandoned in target.parent.glob(f".{target.name}.*.tmp"):
            abandoned.unlink()
        files = [_download(model.repository, name, progress) for name in CHECKPOINT_FILES]
        with replacing(target) as temporary:
            done = _in_steps(f"Converting {model.repository}", progress)
            convert(files[-1].parent, temporary, quantisation, done)
    return target


def _download(repository: str, name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        """The hub reports progress only to a tqdm, so this one passes it on and draws nothing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False, "name": None})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and not name.endswith(".json"):
                done(self.n / self.total, f" of {self.total / 1e9:.1f} GB")

    done = _in_steps(f"Downloading {repository}", progress)
    return Path(hf_hub_download(repository, name, tqdm_class=Bar))


def _in_steps(activity: str, progress: Progress) -> Callable[..., None]:
    told = -1

    def done(share: float, whole: str = "") -> None:
        nonlocal told
        if (percent := int(share * 100) // _STEP * _STEP) > told:
            told = percent
            progress(f"{activity}: {percent}%{whole}")

    return done


def _reason(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause:
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            return f"the hub does not offer it (HTTP {status})"
        cause = cause.__cause__
    if type(error).__name__ == "LocalEntryNotFoundError":
        return "the hub cannot be reached"
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
