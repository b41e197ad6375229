"""The function behind each work of `workflow.yaml`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.errors import OutsideError
from bot.phases import (
    draft,
    f1_clarify,
    f2_memory,
    f3_rewrite,
    f4_schema_linking,
    f5_synthesis,
    f6_steps,
    f7_final,
    f8_datamart,
)
from bot.phases.context import WorkContext
from bot.phases.outcome import Outcome
from bot.phrases import phrase

WORK: dict[str, Callable[[WorkContext], Awaitable[Outcome]]] = {
    "clarify": f1_clarify.clarify,
    "summarise": f1_clarify.summarise,
    "recall": f2_memory.recall,
    "rewrite": f3_rewrite.rewrite,
    "draft": draft.draft,
    "check": f4_schema_linking.check,
    "link": f4_schema_linking.link,
    "synthesise": f5_synthesis.synthesise,
    "plan": f6_steps.plan,
    "test": f6_steps.test,
    "preview": f7_final.preview,
    "report": f7_final.report,
    "run": f7_final.run,
    "build": f8_datamart.build,
    "deliver": f8_datamart.deliver,
}


async def perform(work: str, context: WorkContext) -> Outcome:
    """Does the work. Raises `OutsideError` if the outcome is one that a person has rejected."""
    outcome = await WORK[work](context)
    state = context.state
    if outcome.facts.author != "person" and outcome.page.hash in state.rejected(work):
        raise OutsideError(
            phrase(
                "The model has nothing new to offer. Say what should be different with "
                "“Other — specify”, or change the query yourself with “Edit SQL”."
            )
            if work == "draft"
            else phrase(
                "The model has nothing new to offer. Say what should be different with "
                "“Other — specify”."
            )
        )
    if work in state.pending and outcome.page.hash == state.hash_of(work):
        notice = phrase("The correction changed nothing in the proposal. Try other words.")
        return replace(outcome, notices=(*outcome.notices, context.say(notice)))
    return outcome
