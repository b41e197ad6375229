"""Throwaway database servers on loopback. Each has an `admin` and a SELECT-only `reader`."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import trustme

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "thoth" / "servers"
PASSWORD = "s3cret-pw"
HOST = "127.0.0.1"
NAME = "warehouse.test"
"""Also in each server's certificate. A test has to make it resolve to HOST."""
START_SECONDS = 400


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def program(name, folder):
    places = [
        CACHE / folder / "bin",
        *sorted(Path("/usr/lib/postgresql").glob("*/bin")),
        "/usr/sbin",
    ]
    found = shutil.which(name, path=os.pathsep.join([*map(str, places), os.environ["PATH"]]))
    if not found:
        raise FileNotFoundError(f"{name} is not installed: run scripts/install-servers.sh")
    return Path(found)


class Server:
    """Offers TLS with a certificate of its own private CA, which is in `ca_file`."""

    stop_signal = 15

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="thoth-server-"))
        self.port = self.tls_port = free_port()
        self.ca_file = self.folder / "ca.pem"
        self.key_file = self.folder / "server.pem"
        self._processes = []
        self._user = {}
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST, NAME).private_key_and_cert_chain_pem.write_to_path(self.key_file)
        self.key_file.chmod(0o600)

    def __enter__(self):
        try:
            self._start()
            wait_until(self._is_up, START_SECONDS, type(self).__name__)
            self._prepare()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.send_signal(self.stop_signal)
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def admin(self, *statements, database=None):
        """Run statements with every right; the rows of the last."""
        with closing(self.connect(database)) as db:
            cursor = db.cursor()
            for statement in statements:
                cursor.execute(statement)
                rows = [tuple(row) for row in cursor.fetchall()] if cursor.description else []
            return rows

    def _is_up(self):
        if any(process.poll() is not None for process in self._processes):
            raise RuntimeError("the server ended:\n" + self._log())
        try:
            return self._answers()
        except Exception:  # each driver has its own way to say "not yet"
            return False

    def _answers(self):
        return self.admin("SELECT 1") == [(1,)]

    def _prepare(self):
        pass

    def _spawn(self, *command, wait=False):
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self._user,
            )
        if not wait:
            self._processes.append(process)
        elif process.wait():
            raise RuntimeError(f"{command[0]} failed:\n{self._log()}")

    def _log(self, last=3000):
        return (self.folder / "log").read_text(errors="replace")[-(last or 0) :]


class Postgres(Server):
    stop_signal = 3  # immediate shutdown

    def url(self, database, user="reader"):
        return f"postgresql://{user}:{PASSWORD}@{HOST}:{self.port}/{database}"

    def connect(self, database=None):
        import psycopg

        return psycopg.connect(self.url(database or "postgres", "admin"), autocommit=True)

    def create(self, database, *statements):
        self.admin(f"CREATE DATABASE {database}")
        self.admin(*statements, "SELECT 1", database=database)

    def running(self):
        """The statements that `reader` has under way."""
        active = "SELECT query FROM pg_stat_activity WHERE usename = 'reader' AND state = 'active'"
        return [query for (query,) in self.admin(active)]

    def drop_connections(self):
        end = (
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'reader'"
        )
        return len(self.admin(end))

    def _start(self):
        programs = program("initdb", "postgres").resolve().parent
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            if programs.is_relative_to(CACHE):  # root's home is closed to others
                programs = (
                    shutil.copytree(programs.parent, self.folder / "own", symlinks=True) / "bin"
                )
            for path in (self.folder, self.key_file):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = (
            "-D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        )
        self._spawn(programs / "initdb", *options.split(), wait=True)
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "off",
            "max_locks_per_transaction": 1024,
            "ssl": "on",
            "ssl_cert_file": self.key_file,
            "ssl_key_file": self.key_file,
        }
        self._spawn(
            programs / "postgres", "-D", "data", *(f"--{k}={v}" for k, v in settings.items())
        )

    def _prepare(self):
        self.admin(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")


class Mariadb(Server):
    stop_signal = 9

    def url(self, database, user="reader"):
        """`reader` stands for the reader of that database, who sees no other."""
        user = f"reader_{database}" if user == "reader" else user
        return f"mysql+pymysql://{user}:{PASSWORD}@{HOST}:{self.port}/{database}"

    def connect(self, database=None):
        import pymysql

        return pymysql.connect(
            host=HOST,
            port=self.port,
            user="admin",
            password=PASSWORD,
            database=database,
            autocommit=True,
            ssl_disabled=self._plain,
        )

    def create(self, database, *statements):
        self.admin(
            f"CREATE DATABASE {database} CHARACTER SET utf8mb4",
            f"CREATE USER reader_{database} IDENTIFIED BY '{PASSWORD}'",
            f"GRANT SELECT, SHOW VIEW ON {database}.* TO reader_{database}",
        )
        self.admin(*statements, "SELECT 1", database=database)

    def running(self):
        return [row[7] for row in self._readers() if row[7]]

    def drop_connections(self):
        found = self._readers()
        self.admin(*(f"KILL CONNECTION {row[0]}" for row in found), "SELECT 1")
        return len(found)

    _plain = True

    def _readers(self):
        return [row for row in self.admin("SHOW FULL PROCESSLIST") if row[1].startswith("reader")]

    def _start(self):
        install = program("mariadb-install-db", "mariadb")
        self._spawn(install, *self._common(), "--skip-test-db", "--force", wait=True)
        self._serve(program("mariadbd", "mariadb"))

    def _common(self):
        user = ["--user=root"] if os.geteuid() == 0 else []
        return ["--no-defaults", f"--datadir={self.folder / 'data'}", *user]

    def _serve(self, server, *options):
        (self.folder / "init.sql").write_text(
            f"CREATE USER admin IDENTIFIED BY '{PASSWORD}';\n"
            "GRANT ALL ON *.* TO admin WITH GRANT OPTION;\n"
        )
        self._spawn(
            server,
            *self._common(),
            *options,
            f"--bind-address={HOST}",
            f"--port={self.port}",
            f"--socket={self.folder / 'socket'}",
            f"--init-file={self.folder / 'init.sql'}",
            f"--secure-file-priv={self.folder}",
            f"--ssl-cert={self.key_file}",
            f"--ssl-key={self.key_file}",
            "--skip-name-resolve",
            "--innodb-flush-log-at-trx-commit=0",
        )


class Mysql(Mariadb):
    _plain = False

    def _start(self):
        server = program("mysqld", "mysql")
        self._spawn(server, *self._common(), "--initialize-insecure", wait=True)
        self._serve(server, "--mysqlx=OFF", "--skip-log-bin")
