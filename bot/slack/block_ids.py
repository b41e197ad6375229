"""The workspace, session and gate of a control, kept in `block_id` to outlive a restart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ref:
    workspace: str
    session: str = ""
    at: str = ""
    """A gate's id, or the ledger position of a result."""

    def block(self, name: str = "") -> str:
        """Builds a `block_id`. `name` tells apart the blocks of one message."""
        return "/".join(("thoth", self.workspace, self.session, self.at, name))

    @staticmethod
    def read(block_id: str) -> "Ref | None":
        parts = block_id.split("/")
        return Ref(*parts[1:4]) if len(parts) == 5 and parts[0] == "thoth" else None
