"""What turns a datamart's files into a dbt project of its own. It holds no address or secret."""

from bot.datamart.render import Files, Node, model_files, to_yaml
from bot.datamart.spec import Datamart
from bot.phrases import Language, phrase

ATTACHED = "warehouse"
DUCKDB_FILE = "datamart.duckdb"


def standalone_files(datamart: Datamart, timezone: str, language: Language) -> Files:
    return {
        "README.md": _readme(datamart, timezone, language),
        **project_files(datamart.mart.name, datamart.dialect, timezone),
        **model_files(datamart, source_database(datamart.dialect)),
    }


def project_files(name: str, dialect: str, timezone: str) -> Files:
    project = {
        "name": name,
        "config-version": 2,
        "profile": name,
        "require-dbt-version": ">=1.9.0",
    }
    files = {"dbt_project.yml": to_yaml(project)}
    if output := _output(dialect, timezone):
        files["profiles.yml"] = to_yaml({name: {"target": "dev", "outputs": {"dev": output}}})
    return files


def source_database(dialect: str) -> str | None:
    """A DuckDB warehouse is attached, read-only, to the file that dbt writes."""
    return ATTACHED if dialect == "duckdb" else None


def _output(dialect: str, timezone: str) -> Node | None:
    if dialect == "duckdb":
        return {
            "type": "duckdb",
            "path": DUCKDB_FILE,
            "attach": [{"path": _variable("DBT_WAREHOUSE"), "alias": ATTACHED, "read_only": True}],
            # The search path finds the warehouse's macros.
            "settings": {"TimeZone": timezone, "search_path": f"datamart.main,{ATTACHED}.main"},
        }
    if dialect == "postgres":
        return {
            "type": "postgres",
            "host": _variable("DBT_HOST"),
            "port": "{{ env_var('DBT_PORT', '5432') | as_number }}",
            "dbname": _variable("DBT_DATABASE"),
            "schema": _variable("DBT_SCHEMA"),
            "user": _variable("DBT_USER"),
            "password": _variable("DBT_ENV_SECRET_PASSWORD"),
        }
    return None


def _variable(name: str) -> str:
    return f"{{{{ env_var({name!r}) }}}}"


def _readme(datamart: Datamart, timezone: str, language: Language) -> str:
    name = datamart.mart.name
    opening = phrase(
        "A dbt project made by Thoth from a reviewed query. The result is the table {mart}. "
        "The query was reviewed in the time zone {zone}.",
        mart=f"`{name}`",
        zone=timezone,
    )
    how = phrase(
        "Install dbt's adapter for your database, give it a profile named {name}, and run:",
        name=f"`{name}`",
    )
    command = "dbt build"
    if datamart.dialect == "duckdb":
        how = phrase("With dbt-duckdb, this builds it in {file}:", file=f"`{DUCKDB_FILE}`")
        command = "DBT_WAREHOUSE=/path/to/warehouse.duckdb dbt build"
    elif datamart.dialect == "postgres":
        how = phrase("With dbt-postgres, and an account that may write to the schema:")
        command = (
            "export DBT_HOST=… DBT_DATABASE=… DBT_SCHEMA=… DBT_USER=… DBT_ENV_SECRET_PASSWORD=…\n"
            f"PGTZ={timezone} dbt build"
        )
    return f"# {name}\n\n{language.say(opening)}\n\n{language.say(how)}\n\n```sh\n{command}\n```\n"
