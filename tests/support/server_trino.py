"""A throwaway Trino cluster: a coordinator that only coordinates, and one worker."""

import json

from tests.support.server_processes import CACHE, HOST, PASSWORD, Server, free_port, program

HOME = CACHE / "trino" / "opt" / "trino-server"
JAVA_OPTIONS = (
    "-Xmx1500M -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djdk.attach.allowAttachSelf=true "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
    "-Dfile.encoding=UTF-8 -Duser.timezone=UTC"
)
RULES = {
    "catalogs": [{"user": "admin", "allow": "all"}, {"allow": "read-only"}],
    "system_information": [{"allow": ["read", "write"]}],
}


class Trino(Server):
    """Each of `databases` in the given PostgreSQL server is a catalog, and so is `tpch`."""

    stop_signal = 9

    def __init__(self, postgres, databases):
        super().__init__()
        self.tls_port = free_port()
        self._postgres = postgres
        self._databases = databases

    def url(self, database, user="reader", schema="public"):
        return f"trino://{user}@{HOST}:{self.port}/{database}/{schema}"

    def connect(self, database=None):
        from trino import dbapi

        schema = "public" if database else None
        return dbapi.connect(
            HOST, self.port, "admin", catalog=database, schema=schema, max_attempts=1
        )

    def running(self):
        active = (
            "SELECT query FROM system.runtime.queries "
            "WHERE user = 'reader' AND state NOT IN ('FINISHED', 'FAILED')"
        )
        return [query for (query,) in self.admin(active)]

    def _answers(self):
        if self._log(None).count("SERVER STARTED") < 2:  # queries would only slow the start
            return False
        return self.admin("SELECT count(*) FROM tpch.tiny.region") == [(5,)]

    def _start(self):
        for name in ("postgresql", "tpch"):  # loading all forty takes a minute
            (self.folder / "plugin").mkdir(exist_ok=True)
            (self.folder / "plugin" / name).symlink_to(HOME / "plugin" / name)
        self._node(
            "coordinator",
            {
                "coordinator": "true",
                "node-scheduler.include-coordinator": "false",
                "http-server.http.port": self.port,
                "http-server.https.enabled": "true",
                "http-server.https.port": self.tls_port,
                "http-server.https.keystore.path": self.key_file,
                "query-manager.required-workers-max-wait": "2s",
            },
        )
        self._node("worker", {"coordinator": "false", "http-server.http.port": free_port()})

    def _node(self, name, own):
        etc = self.folder / name
        (etc / "catalog").mkdir(parents=True)
        (etc / "rules.json").write_text(json.dumps(RULES))
        access = {"access-control.name": "file", "security.config-file": etc / "rules.json"}
        _properties(etc / "access.properties", access)
        _properties(etc / "catalog" / "tpch.properties", {"connector.name": "tpch"})
        for database in self._databases:
            catalog = {
                "connector.name": "postgresql",
                "connection-url": f"jdbc:postgresql://{HOST}:{self._postgres.port}/{database}",
                "connection-user": "admin",
                "connection-password": PASSWORD,
                "case-insensitive-name-matching": "true",
            }
            _properties(etc / "catalog" / f"{database}.properties", catalog)
        shared = {
            "node.environment": "test",
            "node.id": name,
            "node.bind-ip": HOST,
            "node.internal-address": HOST,
            "discovery.uri": f"http://{HOST}:{self.port}",
            "plugin.dir": self.folder / "plugin",
            "catalog.config-dir": etc / "catalog",
            "access-control.config-files": etc / "access.properties",
            "http-server.log.enabled": "false",
        }
        _properties(etc / "config.properties", {**shared, **own})
        self._spawn(
            program("java", "trino"),
            *JAVA_OPTIONS.split(),
            f"-Dconfig={etc / 'config.properties'}",
            *("-cp", HOME / "lib" / "*", "io.trino.server.TrinoServer"),
        )


def _properties(path, values):
    path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))
