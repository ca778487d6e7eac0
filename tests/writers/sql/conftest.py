"""One suite for every database: `db` is an empty one, with a way to load it and to look inside."""

import json
from contextlib import ExitStack
from itertools import count

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from util import databases

NATIVE = ["sqlite", "postgresql", "mariadb"]
_numbers = count()


class OtherDialect(SQLiteDialect_pysqlite):
    """A real database under a name that scrapeflow doesn't know, which gets the portable path."""

    supports_statement_cache = True

    def do_begin(self, connection):
        if connection.isolation_level is not None:
            connection.execute("BEGIN")


sa.dialects.registry.impls["other"] = lambda: OtherDialect


class Database:
    def __init__(self, name, url, shell):
        self.name, self.url, self.shell = name, url, shell
        self.engine = databases.engine(url)

    def connect(self):
        connection = self.engine.connect().execution_options(no_parameters=True)
        if self.name == "mariadb":
            connection.exec_driver_sql("SET sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES')")
        return connection

    def sql(self, *statements):
        """The rows of the last statement."""
        with self.connect() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else None

    def rows(self, table="item", columns="*"):
        return sorted(self.sql(f'SELECT {columns} FROM "{table}"'), key=repr)

    def columns(self, table="item"):
        with self.connect() as connection:
            return list(connection.exec_driver_sql(f'SELECT * FROM "{table}"').keys())

    def tables(self):
        return sorted(sa.inspect(self.engine).get_table_names())

    def config(self, imports, top=None, **options):
        """`imports` may be the names of text columns."""
        if isinstance(imports, str):
            imports = {name: [name] for name in imports.split()}
        writer = {"type": "sql", "url": self.url, "table": "item", **options}
        return {"writer": writer, "imports": imports, **(top or {})}

    def load(self, imports, text, top=None, now=None, **options):
        """Run a CSV file, or an HTML page, into the table `item`."""
        name = self.shell.write("in.html" if text.startswith("<") else "in.csv", text)
        return self.shell.run(self.config(imports, top, **options), name, *(["--now", now] if now else []))

    def loaded(self, *arguments, **options):
        outcome = self.load(*arguments, **options)
        assert outcome.status == 0, outcome.err
        return outcome

    def rejects(self, imports, text, top=None, **options):
        """Load with a rejects file, and return its lines."""
        (self.shell.folder / "bad.jsonl").unlink(missing_ok=True)
        outcome = self.load(imports, text, {"rejects": "bad.jsonl", **(top or {})}, **options)
        assert outcome.status == 3, outcome.err
        return self.shell.lines("bad.jsonl")

    def json(self, value):
        return value if self.name == "postgresql" else json.loads(value)


@pytest.fixture(scope="session")
def server():
    """Gives a server's URL by its name, starting it on first use."""
    urls = {}
    with ExitStack() as stack:

        def url_of(name):
            if name not in urls:
                try:
                    urls[name] = stack.enter_context(databases.SERVERS[name]())
                except databases.MissingProgram as missing:
                    pytest.skip(str(missing))
            return urls[name]

        yield url_of


@pytest.fixture
def db(request, server, shell):
    name = request.param
    if name in databases.SERVERS:
        url = databases.fresh_database(server(name), f"test_{next(_numbers)}")
    else:
        url = f"{name}:///{shell.folder / 'test.db'}"
    return Database(name, url, shell)


def pytest_configure(config):
    config.addinivalue_line("markers", "on(*names): the databases that a test runs on")


def pytest_generate_tests(metafunc):
    if "db" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("on")
        # A bare marker is for a test that gives `db` among its own parameters.
        if names := marker.args if marker else NATIVE:
            metafunc.parametrize("db", names, indirect=True)
