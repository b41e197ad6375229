"""The workspace, session and gate of a control, kept in `block_id` to outlive a restart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ref:
    workspace: str
    session: str = ""
    at: str = ""
    """A gate's id, or the ledger position of a result."""

    def block(self, name: str = "", place: str = "") -> str:
        """Builds a `block_id`. `name` tells apart the blocks of one message.

        `place` is that of the list that the block is in, as `list_places` describes it.
        """
        own = "/".join(("thoth", self.workspace, self.session, self.at, name))
        return f"{own}|{place}" if place else own

    @staticmethod
    def place_in(block_id: str) -> str:
        return block_id.partition("|")[2]

    @staticmethod
    def read(block_id: str) -> "Ref | None":
        parts = block_id.partition("|")[0].split("/")
        return Ref(*parts[1:4]) if len(parts) == 5 and parts[0] == "thoth" else None
