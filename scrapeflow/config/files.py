"""The files that a config's records depend on."""

import os
import re
from collections.abc import Iterator
from typing import Any

from scrapeflow.config.model import Config
from scrapeflow.config.tree import ConfigNode


def named_files(config: Config) -> set[str]:
    """The absolute paths of the code and patterns that its reader, result, block and `plugins` name."""
    types = [choice.type for choice in (config.reader, config.result) if choice]
    texts = _texts_in([config.settings.plugins, types, config.block])
    names = filter(None, (re.fullmatch(r"pattern-file:(.+)|(.+\.py)(?::[\w.]+)?", text) for text in texts))
    paths = {os.path.abspath(os.path.join(config.folder, name[1] or name[2])) for name in names}
    return set(filter(os.path.isfile, paths))


def _texts_in(value: Any) -> Iterator[str]:
    """A filter's argument may be a path too, so every text counts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, ConfigNode):
        yield from _texts_in(vars(value))
    elif isinstance(value, dict | list | tuple):
        for inner in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
