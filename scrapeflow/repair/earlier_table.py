"""Reads earlier records from a database, and changes nothing in it."""

import os
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from scrapeflow.core.errors import RunError
from scrapeflow.core.secrets import redact
from scrapeflow.writers.sql.urls import database_type, parse_url

_DRIVERS = {"Postgresql": "postgresql+psycopg", "Mysql": "mysql+pymysql"}


def read_table(options: Mapping[str, Any], default_name: str, most: int) -> list[Mapping[str, Any]]:
    """`options` are the SQL writer's. A database that lacks the config's table must have just one."""
    url = parse_url(options["url"])
    database = database_type(url)(url, options.get("schema"))
    if missing := [path for path in database.files[:1] if not os.path.exists(path)]:
        raise RunError(f"there is no database {missing[0]}; name earlier good records with --from")
    engine = sa.create_engine(url.set(drivername=_DRIVERS.get(type(database).__name__, url.drivername)))
    try:
        with engine.connect() as connection:
            names = sa.inspect(connection).get_table_names(database.schema)
            wanted = options.get("table") or default_name
            found = [name for name in names if name.lower() == wanted.lower()] or names
            if len(found) != 1:
                raise RunError(f'{database.label} has no table "{wanted}"; name it in the writer\'s "table"')
            query = sa.select(sa.text("*")).select_from(sa.table(found[0], schema=database.schema))
            return [dict(row) for row in connection.execute(query.limit(most)).mappings()]
    except sa.exc.DBAPIError as error:
        raise RunError(redact(f"can't read {database.label}: {error.orig}")) from None
    finally:
        engine.dispose()
