from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import make_url

from bot.config.database_url import database_url
from bot.config.workspace_file import load_workspace
from bot.config.yaml_file import error_at
from bot.errors import ConfigError

START = "name: shop\ndatabase:\n  url: postgresql://reader:s3cret@db/shop\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **environ):
        path = tmp_path / "workspaces" / "shop.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return load_workspace(path, environ)

    return load


def test_folders_default_to_the_deployment_and_start_at_the_file(load, tmp_path):
    workspace = load(START + "paths: {indexes: ..\\cache}\ndbt_project: dbt\n")
    assert workspace.paths.sessions == tmp_path / "sessions" / "shop"
    assert workspace.paths.indexes == tmp_path / "cache"
    assert workspace.dbt_project == tmp_path / "workspaces" / "dbt"


def test_a_lone_file_keeps_its_folders_beside_it(tmp_path, monkeypatch):
    (tmp_path / "a.yaml").write_text(START)
    monkeypatch.chdir(tmp_path)
    assert load_workspace(Path("a.yaml"), {}).paths.artifacts == tmp_path / "artifacts" / "shop"


def test_what_yaml_would_guess_at_stays_as_typed(load):
    workspace = load(
        START + "  max_rows: 010\n  send_values: no\n  schemas: [no, 010, 1e3, 2024-01-01]\n"
        "glossary: {on: off, NO: 1:30, 1.10: 0x10}\n"
    )
    assert (workspace.database.max_rows, workspace.database.send_values) == (10, False)
    assert workspace.database.schemas == ("no", "010", "1e3", "2024-01-01")
    assert workspace.glossary == {"on": "off", "NO": "1:30", "1.10": "0x10"}


@pytest.mark.parametrize(
    "typed",
    [
        "Language: IT\nTime_Zone: europe/rome\nSlack:\n  Channels: c0123\n",
        "language:\tit\t# Italiano\ntimezone: Europe/Rome\nslack:\n\xa0\xa0channels: [C0123]\n",
        "language: it\ntimezone: Europe/Rome\nreview:\nslack: {channels: ['<#C0123|data>']}\n---\n",
        "language: it\ntimezone: Europe/Rome\nslack:\n  <<: {channels: [C9]}\n  channels: C0123\n",
    ],
)
def test_other_spellings_mean_the_same(load, typed):
    clean = load(START + "language: it\ntimezone: Europe/Rome\nslack: {channels: [C0123]}\n")
    assert load(START + typed) == clean


def test_a_file_of_tabs_and_pasted_spaces(load):
    workspace = load(START.replace("  ", "\t") + "\thidden_columns:\n\t\t- Order\xa0Details.Note\n")
    assert workspace.database.hidden_columns == ("Order Details.Note",)


def test_lists_and_numbers_may_come_from_variables(load):
    text = START + "  max_rows: ${ROWS:-7}\nslack:\n  reviewers: ${PEOPLE}\n"
    workspace = load(text, PEOPLE="U01, S02")
    assert (workspace.database.max_rows, workspace.slack.reviewers) == (7, ("U01", "S02"))


def test_an_empty_variable_does_not_open_the_review_to_everyone(load):
    with pytest.raises(ConfigError, match=r"slack\.reviewers"):
        load(START + "slack:\n  reviewers: ${PEOPLE}\n", PEOPLE="")


def test_no_variable_is_put_into_text_that_reaches_a_prompt(load):
    assert load(START + "glossary:\n  a: ${KEY}\n", KEY="secret").glossary == {"a": "${KEY}"}


@pytest.mark.parametrize("typed", ["9-17:30", "9.00 – 17.30", "9am to 5:30 PM"])
def test_working_time(load, typed):
    review = load(START + f"review:\n  working_hours: {typed}\n  working_days: Sunday-Tue\n").review
    assert (review.working_hours, review.working_days) == ("09:00-17:30", ("sun", "mon", "tue"))
    assert review.hours == (timedelta(hours=9), timedelta(hours=17.5))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("  hiden_columns: [a.b]", "line 4: unknown key `hiden_columns`. Did you mean `hidden_col"),
        ("hidden_columns: [a.b]", "It belongs under `database`"),
        ("Name: other", "line 4: `name` is already set on line 1"),
        ("  timeout_seconds: 1:30", "line 4: `database.timeout_seconds`: expected a number"),
        ("  timeout_seconds: yes", "expected a number"),
        ("  timeout_seconds: inf", "finite"),
        ("  max_rows: 0", "greater than 0"),
        ("  max_rows: 10.000", "without units or separators"),
        ("  max_rows: 10,000", "without units or separators"),
        ("  hidden_columns: [email]", "expected `table.column`"),
        ("  hidden_columns:\n    - a.b\n    - *.email", "line 6: .*in quotes"),
        ("  preview: after-aproval", "Did you mean `after_approval`"),
        ("timezone: Rome", "Did you mean `Europe/Rome`"),
        ("timezone: GMT+1", "Use a name such as"),
        ("timezone: ../etc", "not a time zone"),
        ("review: {working_hours: 18:00-09:00}", "end must come after"),
        ("review: {working_days: [lun]}", "expected days"),
        ("slack:\n  channels:\n    - C01\n    - general", "line 7: `slack.channels`: .*channel id"),
        ("slack:\n  channels: #general", "line 5: .*`#` starts a comment"),
        ("slack:\n  reviewers: [C0123]", "member id"),
        ("slack:\n  phase_reviewers: {F9: [U01]}", "F1 to F8"),
        ("slack:\n\treviewers: [U01]", "line 5: .*not tabs"),
        ("slack:\n  reviewers: [${A}]", "put `.{NAME}` in quotes"),
        ("questions: ['open\nlanguage: it", "line 4: .*Close the quote"),
        ("glossary: {a: b, c}", "needs a value"),
        ("glossary: &a {b: *a}", "alias refers"),
        ("description: !!python/name:os.getcwd ''", "must be put in quotes"),
        ("```", "Remove the lines with"),
        ("---\nname: two", "line 5: a second document"),
        ("  ca_file: ${SHOP_CA}", "line 4: `database.ca_file`: the variable SHOP_CA is not set"),
        ("  ca_file: ${SHOP", "write a variable as"),
    ],
)
def test_a_fault_is_named_with_its_place_and_without_the_password(load, more, message):
    with pytest.raises(ConfigError, match=f"shop.yaml.*{message}") as caught:
        load(f"{START}{more}\n")
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`name`: this is required"),
        ("- a", "expected `key: value`"),
        ("name: ../x\ndatabase: {url: 'sqlite:///a'}", "`name`: use up to 64"),
        ("name: a\ndatabase: postgresql://u:s3cret@h/d", "`database`: expected indented"),
        ("name: a\ndatabase: {url:postgresql://u:s3cret@h/d}", "a space after `url`"),
        ("name: a\ndatabase: {url: 'u:s3cret@h/d'}", "expected a URL"),
        ("name: a\ndatabase: {url: 'sqlite://a.db'}", "three slashes"),
        ("name: a\ndatabase: {url: 'duckdb:///:memory:'}", "name a database file"),
    ],
)
def test_faults_in_the_required_keys(load, text, message):
    with pytest.raises(ConfigError, match=message) as caught:
        load(text)
    assert "s3cret" not in str(caught.value)


@given(st.text("@:/?#%${}[]& +\\'\"=;4aé😀\n", min_size=1))
def test_any_password_in_a_variable_arrives_unchanged(password):
    environ = {"U": "a@b", "P": password, "H": "db:5"}
    url = make_url(database_url("postgresql://${U}:${P}@${H}/shop?key=${P}", environ, Path("/")))
    assert (url.username, url.password, url.host, url.port) == ("a@b", password, "db", 5)
    assert (url.database, url.query["key"]) == ("shop", password)


@pytest.mark.parametrize(
    ("written", "password"),
    [
        ("u:p@ss/w#d@db/shop", "p@ss/w#d"),
        ("u:p%40ss@db/shop", "p@ss"),
        ("u:pw@db/shop?application_name=a@b", "pw"),
        ("u@corp:pw@db/shop", "pw"),
    ],
)
def test_a_password_written_out_never_spills_into_the_host(written, password):
    url = make_url(database_url("${URL}", {"URL": f"postgresql://{written}"}, Path("/")))
    assert (url.password, url.host, url.database) == (password, "db", "shop")


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("sqlite:///../my data/a.db", "/50% off?/my data/a.db"),
        ("DuckDB:////srv/a.duckdb", "/srv/a.duckdb"),
        ("sqlite:///${FILE}", "/srv/a%41?.db"),
    ],
)
def test_a_database_file_is_found_from_the_workspace_file(written, path):
    url = database_url(written, {"FILE": "/srv/a%41?.db"}, Path("/50% off?/workspaces"))
    assert make_url(url).database == path


@given(st.text(":-[]{}&*!|>'\"#,?<= \n\ta1", max_size=25))
def test_any_text_gives_a_workspace_or_a_message(tmp_path_factory, more):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(f"{START}tables:\n {more}")
    try:
        assert load_workspace(path, {}).name == "shop"
    except ConfigError as error:
        assert str(error).startswith(str(path))


def test_an_error_found_later_still_names_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text("steps:\n  - id: a\n  - id: b\n")
    error = error_at(tmp_path / "a.yaml", ("steps", 1, "gate"), "is missing")
    assert str(error).endswith("a.yaml, line 3: `steps.gate`: is missing.")
