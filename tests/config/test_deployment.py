import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given
from hypothesis import settings as budget
from hypothesis import strategies as st

from bot.config.deployment import Deployment
from bot.config.env import read_env_file
from bot.config.languages import load_language
from bot.config.package_data import shipped_file
from bot.config.settings_file import change_settings, read_settings
from bot.config.workspace_file import load_workspace
from bot.errors import ConfigError
from tests.support.data import ROOT
from tests.support.workspaces import write_workspace

URL = "sqlite:///a.db"


def test_the_home_is_the_argument_then_the_variable_then_the_files_then_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    near = tmp_path / "near" / "workspaces" / "a.yaml"
    assert Deployment.open().home == tmp_path
    assert Deployment.open(near=near).home == tmp_path / "near"
    monkeypatch.setenv("THT_HOME", "set")
    assert Deployment.open(near=near).home == tmp_path / "set"
    assert Deployment.open(tmp_path / "given", near=near).home == tmp_path / "given"


def test_the_environment_wins_over_the_file_unless_it_is_empty(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("ONE=saved\nTWO=saved\n")
    monkeypatch.setenv("ONE", "live")
    monkeypatch.setenv("TWO", "")
    deployment = Deployment.open(tmp_path)
    assert (deployment.environ["ONE"], deployment.environ["TWO"]) == ("live", "saved")
    assert "saved" not in repr(deployment)


@pytest.mark.parametrize(
    "line",
    [
        "THT_MODEL=p$a${s}#é",
        "  export THT_MODEL = 'p$a${s}#é'  # note",
        'tht_model="p$a${s}#é"',
        "set THT_MODEL=p$a${s}#é  ",
        "$env:THT_MODEL = “p$a${s}#é”",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_env_files_as_people_save_them(tmp_path, line, encoding):
    (tmp_path / ".env").write_bytes(f"# keys\r\n\r\n{line}\r\n".encode(encoding))
    assert read_env_file(tmp_path / ".env") == {"THT_MODEL": "p$a${s}#é"}


@pytest.mark.parametrize("line", ["xoxb-s3cret", "KEY: s3cret", "KEY='s3cret"])
def test_a_line_that_sets_nothing_is_refused_without_being_quoted(tmp_path, line):
    (tmp_path / ".env").write_text(f"A=1\n\n{line}\n")
    with pytest.raises(ConfigError, match="line 3: expected NAME=value") as caught:
        Deployment.open(tmp_path)
    assert "s3cret" not in str(caught.value)


def test_choosing_a_workspace(tmp_path):
    deployment = Deployment.open(tmp_path)
    with pytest.raises(ConfigError, match="tht init"):
        deployment.workspace()
    first = write_workspace(tmp_path, URL, name="first")
    assert deployment.workspace().name == "first"
    write_workspace(tmp_path, URL, name="second")
    with pytest.raises(ConfigError, match=r"several workspaces \(first, second\)"):
        deployment.workspace()
    deployment.change_settings(workspace="Second")
    write_workspace(tmp_path, "postgresql://u:${THT_UNSET}@h/d", name="third")
    assert (deployment.workspace().name, deployment.workspace(first).name) == ("second", "first")
    with pytest.raises(ConfigError, match="THT_UNSET is not set"):
        deployment.workspaces()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"name": "ONE"}, "has this name too"),
        ({"name": "two", "slack": {"channels": ["C02", "C01"]}}, "one.yaml serves C01 too"),
        ({"name": "two", "paths": {"indexes": "../sessions"}}, "`paths.indexes`: this overlaps"),
    ],
)
def test_workspaces_share_no_name_channel_or_folder(tmp_path, second, message):
    write_workspace(tmp_path, URL, name="one", slack={"channels": ["C01"]})
    write_workspace(tmp_path, URL, **second)
    with pytest.raises(ConfigError, match=message):
        Deployment.open(tmp_path).workspaces()


def test_the_examples_are_valid_but_not_live(tmp_path):
    shutil.copytree(ROOT / "workspaces" / "examples", tmp_path / "workspaces" / "examples")
    shutil.copy(ROOT / ".env.example", tmp_path / ".env")
    assert Deployment.open(tmp_path).workspace_files() == ()
    shutil.copytree(ROOT / "workspaces" / "examples", tmp_path / "workspaces", dirs_exist_ok=True)
    deployment = Deployment(tmp_path, {"SALES_PASSWORD": "a", "BILLING_PASSWORD": "b"})
    engines = [w.database.url.get_secret_value().partition(":")[0] for w in deployment.workspaces()]
    assert engines == ["duckdb", "mysql+pymysql", "postgresql", "sqlite", "trino"]


def test_a_change_keeps_comments_and_adds_the_version(tmp_path):
    deployment = Deployment.open(tmp_path)
    deployment.settings_file.write_text(
        "# ours\nModel: a  # cheap\nthinking:\nembedded:\n  threads: 2\n# trust\nca_file: ca.pem"
    )
    assert deployment.settings().format_version == 1
    settings = deployment.change_settings(model="no", thinking="off", embedded=None)
    assert deployment.settings_file.read_text() == (
        "# ours\nmodel: 'no'  # cheap\nthinking: 'off'\n# trust\nca_file: ca.pem\n"
        "format_version: 1\n"
    )
    assert (settings.model, settings.ca_file) == ("no", tmp_path / "ca.pem")
    assert settings == deployment.settings()


@pytest.mark.parametrize(
    "text", ["", "# only this", "---\n", "{model: a}", "  model: a\n", "model: a\n...\n", "{}"]
)
def test_any_layout_can_be_changed(tmp_path, text):
    deployment = Deployment.open(tmp_path)
    deployment.settings_file.write_text(text)
    model = deployment.settings().model
    deployment.change_settings(provider="Ollama")
    assert (deployment.settings().provider, deployment.settings().model) == ("ollama", model)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"thinking": "hihg"}, "Did you mean `high`"),
        ({"provider": "olama"}, "Did you mean `ollama`"),
        ({"workspace": "tset"}, "Did you mean `test`"),
        ({"modle": "a"}, "Did you mean `model`"),
        ({"model_url": "https://u:s3cret@h/v1"}, "must not hold a password"),
    ],
)
def test_a_refused_change_leaves_the_file_alone(tmp_path, change, message):
    write_workspace(tmp_path, URL)
    deployment = Deployment.open(tmp_path)
    deployment.settings_file.write_text("model: a\n")
    with pytest.raises(ConfigError, match=message):
        deployment.change_settings(**change)
    assert deployment.settings_file.read_text() == "model: a\n"


KEYS = st.sampled_from(["model", "ca_file", "embedded", " path", "providers", " a", "<<", "- b"])
VALUES = st.sampled_from(["", "a", "&a b", "*a", "&a", "|", "{}", "[*a]", "1e999", "~", "# c"])
LINES = st.builds("{}: {}".format, KEYS, VALUES | st.text(":-[]{}&*!|>'\"#?~\\ \t\0a1", max_size=6))


@budget(max_examples=40)
@given(st.lists(LINES, max_size=4).map("\n".join).map(str.encode) | st.binary(max_size=30))
@example(b"workspace: &a b\nmodel: *a")
@example(b"model: &a\n - *a")
@example(b"model: a\n<<: b")
def test_any_settings_are_read_and_changed_or_refused_untouched(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "junk.yaml"
    path.write_bytes(content)
    for act in (lambda: read_settings(path), lambda: change_settings(path, {"model": "new"})):
        try:
            act()
        except ConfigError as error:
            assert str(path) in str(error) and path.read_bytes() == content
    assert path.read_bytes() == content or read_settings(path).model == "new"


def test_changes_at_once_are_all_kept(tmp_path):
    changes = [{"model": "a"}, {"thinking": "low"}, {"provider": "vllm"}] * 3
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda change: Deployment.open(tmp_path).change_settings(**change), changes))
    settings = Deployment.open(tmp_path).settings()
    assert (settings.model, settings.thinking, settings.provider) == ("a", "low", "vllm")


def test_a_newer_format_is_neither_read_nor_overwritten(tmp_path):
    deployment = Deployment.open(tmp_path)
    deployment.settings_file.write_text("novelty: 1\nformat_version: 2\n")
    for act in (deployment.settings, lambda: deployment.change_settings(model="a")):
        with pytest.raises(ConfigError, match=r"line 2.*Upgrade Thoth"):
            act()


def test_a_workspace_of_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = write_workspace(tmp_path, "sqlite:///a.sqlite", format_version=2, novelty=1)
    with pytest.raises(ConfigError, match=r"version 1, not 2\. Upgrade Thoth"):
        load_workspace(path, {})


def test_a_profile_in_the_settings_changes_only_what_it_names(tmp_path):
    (tmp_path / "settings.yaml").write_text(
        "thinking: off\nproviders:\n  Ollama:\n    context_tokens: 16384\n"
        "    thinking: {off: {think: false}}\n    extra_body: {top_k: 20, tag: no, id: '7'}\n"
    )
    profile = Deployment.open(tmp_path).settings().profile("ollama")
    assert (profile.context_tokens, profile.concurrency) == (16384, 1)
    assert profile.thinking == {"off": {"think": False}}
    assert profile.extra_body == {"top_k": 20, "tag": "no", "id": "7"}


def test_shipped_files_and_languages():
    assert shipped_file("workflow.yaml") == ROOT / "workflow.yaml"
    assert [load_language(code).say(1234.5) for code in ("en", "it")] == ["1,234.5", "1.234,5"]
    with pytest.raises(ConfigError, match="Choose from: en, it"):
        load_language("../en")


def test_opening_a_deployment_and_its_model_loads_nothing_heavy(tmp_path):
    code = (
        "import sys; from bot.config.deployment import Deployment;"
        "from bot.model.factory import open_model;"
        "d = Deployment.open(sys.argv[1]); d.workspace(); open_model(d.settings(), d.environ);"
        "print(*sys.modules)"
    )
    write_workspace(tmp_path, URL)
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path], cwd=ROOT, text=True)
    heavy = {"sqlglot", "sqlalchemy", "openai", "httpx2", "numpy", "duckdb", "huggingface_hub"}
    assert not heavy & set(loaded.split())
