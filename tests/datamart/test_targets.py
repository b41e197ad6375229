import pytest

from bot.datamart.targets import scratch_target
from tests.support.workspaces import make_workspace


@pytest.mark.parametrize(
    ("address", "mode"),
    [
        ("db.example/shop", "verify-full"),
        ("db.example/shop?sslmode=disable", "disable"),
        ("localhost/shop", None),
    ],
)
async def test_dbt_verifies_a_scratch_server_elsewhere(tmp_path, monkeypatch, address, mode):
    monkeypatch.setattr("bot.datamart.targets._drop", lambda target: None)
    scratch = {"scratch_url": f"postgresql://builder@{address}"}
    workspace = make_workspace(tmp_path, "postgresql://reader@localhost/shop", datamart=scratch)
    async with scratch_target(workspace, "postgres", tmp_path) as target:
        assert target.variables.get("PGSSLMODE") == mode
