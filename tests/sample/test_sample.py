import shutil
from datetime import date

import duckdb
import pytest

from bot.config.deployment import Deployment
from bot.errors import OutsideError
from bot.sample import install
from bot.sample.install import install_sample, workspace_texts
from bot.sample.shop import build_shop
from tests.support.data import ROOT

TODAY = date(2024, 2, 29)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's 100% a shop")
    install_sample(folder, TODAY)
    return folder


def rows(path, sql):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def ask(home):
    return lambda sql: rows(home / "sample" / "shop.duckdb", sql)


def test_the_data_is_consistent_and_ends_today(ask):
    assert ask("SELECT count(*), count(DISTINCT order_id) FROM order_lines") == [(100_000, 40_000)]
    assert ask("SELECT max(order_date), max(ship_date) FROM orders") == [(TODAY, TODAY)]
    assert not ask(
        "FROM orders JOIN customers USING (customer_id) WHERE signup_date > order_date "
        "OR ship_date <= order_date OR (ship_date IS NULL) <> (status IN ('pending', 'cancelled'))"
    )
    assert not ask("FROM order_lines WHERE net_revenue <> gross_revenue - discount")
    assert not ask(f"FROM refunds WHERE refund_date > '{TODAY}'")


@pytest.mark.parametrize(
    "condition",
    [
        "gross_revenue <> net_revenue",
        "status = 'cancelled'",
        "month(order_date) <> month(ship_date)",
        "billing_country <> shipping_country",
    ],
)
def test_each_ambiguity_changes_results(ask, condition):
    [(share,)] = ask(
        f"SELECT count_if({condition}) / count(*) FROM orders NATURAL JOIN order_lines"
    )
    assert 0.04 < share < 0.6


def test_the_descriptions_are_of_real_tables_and_columns(home, ask):
    real = set(ask("SELECT table_name, column_name FROM information_schema.columns"))
    workspace = Deployment.open(home).workspace()
    assert set(workspace.tables) == {table for table, _ in real}
    assert {(t, c) for t, notes in workspace.tables.items() for c in notes.columns} <= real


def test_there_is_a_workspace_for_each_route(home):
    deployment = Deployment.open(home)
    assert {w.name: (w.review.route, *w.slack.channels) for w in deployment.workspaces()} == {
        "shop": ("quick", "C0QUICK"),
        "shop-express": ("express", "C0EXPRESS"),
        "shop-full": ("full", "C0FULL"),
    }
    assert deployment.workspace().name == "shop"


def test_the_same_seed_gives_the_same_rows(ask, tmp_path):
    digest = "SELECT sum(hash(o, l)) FROM orders o JOIN order_lines l USING (order_id)"
    build_shop(tmp_path / "same.duckdb", TODAY)
    assert rows(tmp_path / "same.duckdb", digest) == ask(digest)


def test_installing_again_keeps_edits_and_rebuilds_only_stale_data(home, tmp_path, monkeypatch):
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    edited = tmp_path / "workspaces" / "shop.yaml"
    edited.write_text(edited.read_text() + "language: it\n")
    built = []
    monkeypatch.setattr(install, "build_shop", lambda path, today: built.append(today))
    for day in (TODAY, date(2024, 3, 1), date(2024, 3, 1)):
        install_sample(tmp_path, day)
    assert built == [date(2024, 3, 1)]
    assert Deployment.open(tmp_path).workspace().language == "it"


def test_a_home_whose_main_channel_is_the_express_one_keeps_it(home, tmp_path):
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    (tmp_path / "workspaces" / "shop-express.yaml").unlink()
    (tmp_path / "workspaces" / "shop.yaml").write_text(
        install.workspace_text("shop", "express", "C0EXPRESS")
    )
    install_sample(tmp_path, TODAY)
    assert {w.name for w in Deployment.open(tmp_path).workspaces()} == {"shop", "shop-full"}


def test_a_place_that_cannot_be_written_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutsideError, match="Cannot write"):
        install_sample(tmp_path / "file", TODAY)


def test_the_checkout_holds_the_current_workspace_files():
    for name, text in workspace_texts().items():
        assert (ROOT / "workspaces" / name).read_text() == text, "run scripts/settings_reference.py"
