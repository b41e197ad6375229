"""Looks up the session that approved a remembered query. These functions block."""

from contextlib import suppress

from bot.config.workspace import Workspace
from bot.errors import OutsideError
from bot.files import atomic
from bot.memory.record import Memory
from bot.store.folders import Folders, UnknownSession
from bot.store.ledger import LEDGER
from bot.workflow.answer_status import is_corrected, standing_warnings
from bot.workflow.records import read_chain
from bot.workflow.state import State, fold


def is_sound(workspace: Workspace, memory: Memory) -> bool:
    """Whether its query may serve as an example: no warning, flag or retraction stands against it.

    Without the session, the file must say so, unless a person wrote it and it names none.
    """
    if state := _state_of(workspace, memory.source.session):
        return not (state.retracted or state.flagged or standing_warnings(state))
    return memory.source.warned is False or not (memory.source.session or memory.source.warned)


def answers_its_question(workspace: Workspace, memory: Memory) -> bool:
    """Whether the query is uncorrected, or an admin has certified it as the team's."""
    state = _state_of(workspace, memory.source.session)
    corrected = was_corrected(workspace, state) if state else memory.source.corrected
    return bool(memory.certified) or not corrected


def was_corrected(workspace: Workspace, state: State) -> bool:
    """Whether this session or one that it follows was corrected. An unreadable one counts."""
    seen = set()
    while not is_corrected(state):
        if (inherited := state.opening.inherited) is None:
            return False
        parent = None if inherited.session in seen else _state_of(workspace, inherited.session)
        if parent is None:
            return True
        seen.add(inherited.session)
        state = parent
    return True


def _state_of(workspace: Workspace, id: str) -> State | None:
    """Reads a session's state. That needs no lock, since an append counts only once it is whole."""
    with suppress(UnknownSession, OutsideError, OSError, ValueError):
        chain = read_chain(atomic.read(Folders(workspace.paths.sessions).path(id) / LEDGER) or b"")
        return None if chain.damage else fold(chain.records)
    return None
