"""Throwaway PostgreSQL and MariaDB servers on a local socket, for tests and measurements."""

import ctypes
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa


class MissingProgram(Exception):
    """The server or its driver is not installed."""


@contextmanager
def postgresql(*, durable: bool = False) -> Iterator[str]:
    """The URL of an empty database. Unless `durable`, commits don't wait for the disk."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, postgres = (_find(name, "postgresql", versions) for name in ("initdb", "postgres"))
    with _folder() as folder:
        data = folder / "data"
        _set_up([initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"])
        command = [postgres, "-D", data, "-k", folder, "-h", "", *([] if durable else ["-F"])]
        url = f"postgresql://postgres@/postgres?host={folder}"
        with _serving(command, url, folder, signal.SIGQUIT):
            yield url


@contextmanager
def mariadb(*, durable: bool = False) -> Iterator[str]:
    """The URL of an empty database. Unless `durable`, commits don't wait for the disk."""
    names = ("mariadb-install-db", "mariadbd")
    install, server = (_find(name, "mariadb-server", [Path("/usr/sbin")]) for name in names)
    with _folder() as folder:
        options = ["--no-defaults", f"--datadir={folder / 'data'}", f"--tmpdir={folder}"]
        if not durable:
            options += [
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-flush-method=nosync",
                "--debug-no-sync",
            ]
        _set_up([install, *options, "--auth-root-authentication-method=normal"])
        command = [server, *options, "--skip-networking", f"--socket={folder / 'socket'}"]
        url = f"mysql://root@localhost/test?unix_socket={folder / 'socket'}"
        with _serving(command, url, folder, signal.SIGKILL):
            yield url


@contextmanager
def pgbouncer(postgresql_url: str, schema: str) -> Iterator[str]:
    """The URL of that server behind a pooler in transaction mode."""
    program = _find("pgbouncer", "pgbouncer", [Path("/usr/sbin")])
    host = sa.make_url(postgresql_url).query["host"]
    with _folder() as folder:
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host={host} user=postgres connect_query='SET search_path = {schema}'\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nauth_type = any\npool_mode = transaction\n"
            "server_round_robin = 1\n"
        )
        url = f"postgresql://postgres@/postgres?host={folder}&port=6432"
        with _serving([program, folder / "pgbouncer.ini"], url, folder, signal.SIGKILL):
            yield url


SERVERS = {"postgresql": postgresql, "mariadb": mariadb}


def engine(url: str) -> sa.Engine:
    """A way in that commits each statement, for setting up and looking at the tables."""
    parsed = sa.make_url(url)
    drivers = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}
    parsed = parsed.set(drivername=drivers.get(parsed.drivername, parsed.drivername))
    return sa.create_engine(parsed, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")


def fresh_database(server_url: str, name: str) -> str:
    """The URL of a new, empty place for tables on a server."""
    url = sa.make_url(server_url)
    with engine(server_url).connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {name}")
    # On PostgreSQL a schema is made a hundred times faster than a database.
    if url.drivername == "postgresql":
        return url.update_query_dict({"options": f"-csearch_path={name}"}).render_as_string()
    return url.set(database=name).render_as_string()


def _find(program: str, package: str, folders: Sequence[Path]) -> str:
    path = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
    if found := shutil.which(program, path=path):
        return found
    raise MissingProgram(f"{program} is not installed; it is in Debian's package {package}")


def _server_user() -> str | None:
    """No server runs as root."""
    return "nobody" if os.geteuid() == 0 else None


@contextmanager
def _folder() -> Iterator[Path]:
    # The path of a socket must be short, which a test's own folder is not.
    with tempfile.TemporaryDirectory(prefix="scrapeflow-db-", dir="/tmp") as folder:
        if user := _server_user():
            os.chown(folder, pwd.getpwnam(user).pw_uid, -1)
        yield Path(folder)


def _end_with_parent(stop: signal.Signals) -> None:
    """So that a killed test run leaves no server behind."""
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, int(stop))


def _set_up(command: Sequence[str | Path]) -> None:
    done = subprocess.run(command, user=_server_user(), cwd="/", capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


@contextmanager
def _serving(command: Sequence[str | Path], url: str, folder: Path, stop: signal.Signals) -> Iterator[None]:
    try:
        server_engine = engine(url)
    except ImportError as error:
        raise MissingProgram(f"the driver {error.name} is not installed") from None
    log = folder / "log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            user=_server_user(),
            cwd="/",
            stdout=output,
            stderr=output,
            preexec_fn=partial(_end_with_parent, stop),
        )
    try:
        deadline = time.monotonic() + 60
        while True:
            try:
                server_engine.connect().close()
                break
            except sa.exc.OperationalError:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}") from None
                time.sleep(0.05)
        yield
    finally:
        server.send_signal(stop)
        server.wait()
