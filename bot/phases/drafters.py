"""Chooses the drafter. This is the only place that asks whether a model is small."""

from bot.drafting.drafter import Drafter
from bot.drafting.standard.drafter import StandardDrafter
from bot.model.types import Model
from bot.small_model.drafter import SmallModelDrafter


def drafter_for(model: Model) -> Drafter:
    return SmallModelDrafter() if model.small else StandardDrafter()
