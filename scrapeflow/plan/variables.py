"""The paths that every reader has: `$source`, `$line` and the like, and the config's params."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from scrapeflow.config.model import Config
from scrapeflow.core.document import Page
from scrapeflow.core.errors import did_you_mean
from scrapeflow.core.path import Path, Variable
from scrapeflow.core.reader import Reader
from scrapeflow.core.secrets import without_password
from scrapeflow.core.shape import Shape


def _per_page(value: Callable[[Page], Any], shape: Shape) -> Path:
    return Variable(lambda context: [value(context.page)] * len(context.items), shape)


def _path_of(file: str | None) -> str | None:
    return file and without_password(file)


_TEXTS: dict[str, Callable[[Page], str | None]] = {
    "source": lambda page: page.document.source,
    "url": lambda page: page.url,
    "host": lambda page: urlsplit(page.url).hostname if page.url else None,
    "path": lambda page: urlsplit(page.url).path if page.url else _path_of(page.document.path),
    "raw": lambda page: page.text,
    "preamble": lambda page: page.preamble,
}
NAMES = (*_TEXTS, "headers", "line", "index", "now")


def variable(name: str, config: Config, reader: Callable[[], Reader]) -> Path:
    if name in _TEXTS:
        return _per_page(_TEXTS[name], Shape(str))
    if name == "headers":
        return _per_page(lambda page: dict(page.document.headers) or None, Shape())
    if name == "now":
        return _per_page(lambda page: config.now, Shape(datetime, zoned=True))
    if name == "index":
        return Variable(lambda context: context.indexes, Shape(int))
    if name == "line":
        return Variable(lambda context: reader().lines_of(context.page, reader().places(context)), Shape(int))
    if name in config.params:
        return _per_page(lambda page: config.params[name], Shape.of_values([config.params[name]]))
    hint = did_you_mean(f"${name}", [f"${known}" for known in (*NAMES, *config.params)])
    raise ValueError(f"unknown variable ${name}{hint}")
