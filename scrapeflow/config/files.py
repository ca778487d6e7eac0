"""The files that a config's records depend on."""

import os
import re
from collections.abc import Iterator
from typing import Any

from scrapeflow.config.chains import FilterNode, PathNode
from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.config.tree import ConfigNode, Location

_FILE = r"pattern-file:\s*(.+?)\s*|(.+\.py)(?::[\w.]+)?"


def own_files(config: Config) -> list[str]:
    """The config's file and its bases."""
    return [*filter(None, [config.path]), *config.bases]


def named_files(config: Config) -> set[str]:
    """The absolute paths of the code, patterns and tables that it names."""
    names = [
        *_files_in(config.settings.plugins, config.top.child("plugins")),
        *_files_in([config.reader, config.result, config.block, config.pages], config.top),
    ]
    paths = {os.path.abspath(os.path.join(place.folder(config.folder), name)) for name, place in names}
    return set(filter(os.path.isfile, paths))


def _files_in(value: Any, location: Location) -> Iterator[tuple[str, Location]]:
    """A filter's argument may be a path too, so every text counts."""
    if isinstance(value, str):
        if found := re.fullmatch(_FILE, value):
            yield found[1] or found[2], location
    elif isinstance(value, Choice):
        yield from _files_in(value.type, (value.location or location).child("type"))
    elif isinstance(value, FilterNode | PathNode):
        yield from _files_in(value[1:], value.location)
        if isinstance(value, FilterNode) and value.filter == "lookup_file":
            tables = (given.get("file") if isinstance(given, dict) else given for given in value.arguments)
            yield from ((os.fspath(t), value.location) for t in tables if isinstance(t, str | os.PathLike))
    elif isinstance(value, ConfigNode):
        yield from _files_in(list(vars(value).values()), value.location)
    elif isinstance(value, dict | list | tuple) and not isinstance(value, Location):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _files_in(inner, location)
