"""Parses a file, JSON text or a dict into a Config."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from scrapeflow.config.blocks import ShortTopBlock, TopBlock, parse_block
from scrapeflow.config.chains import START_KEYS
from scrapeflow.config.choices import PluginKeys, reader_choice, writer_choices
from scrapeflow.config.environment import expand
from scrapeflow.config.model import NO_WRITER, Config
from scrapeflow.config.pages import PagesKey, top_block_beside_pages
from scrapeflow.config.settings import Settings
from scrapeflow.config.tree import TOP
from scrapeflow.config.validation import unknown_keys, validate
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.options import Options, keys_of

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

_COMMON_SECTIONS = (TopBlock, ShortTopBlock, PluginKeys, PagesKey, Settings)


def sections() -> tuple[type[Options], ...]:
    """The classes that together declare the top-level keys."""
    # A run that fetches nothing is spared this import.
    from scrapeflow.config.crawl import CrawlSettings

    return *_COMMON_SECTIONS, CrawlSettings


def load_config(
    source: ConfigSource,
    outputs: Sequence[str] = (),
    *,
    with_writer: bool = True,
    mode: str | None = None,
    changes: str | None = None,
    now: datetime | str | None = None,
    dry_run: bool = False,
) -> Config:
    """`outputs` and the keywords after `with_writer` are the command's options."""
    problems: list[Problem] = []
    block_problems: list[Problem] = []
    path = None
    if isinstance(source, Mapping):
        written = dict(source)
    elif isinstance(source, str) and source.lstrip().startswith("{"):
        written = _parse(source, "the config", problems)
    else:
        path = os.fspath(source)
        written = _parse(_read(path), path, problems)
    written.pop("$schema", None)
    if _is_bare_imports(written):
        written = {"imports": written}
    pages = validate(PagesKey, _section(written, PagesKey), TOP, block_problems) or PagesKey()
    top = top_block_beside_pages(written, block_problems) if "pages" in written else written
    block = _top_block(top, block_problems)
    crawl = None
    if written.keys() - _keys(*_COMMON_SECTIONS) or written.keys() & {"next", "find", "get"}:
        from scrapeflow.config.crawl import parse_crawl

        problems += _unknown_keys(written)
        crawl = parse_crawl(written, problems)
    plugins = validate(PluginKeys, _section(written, PluginKeys), TOP, problems) or PluginKeys()
    reader = reader_choice(plugins, written, problems)
    writers = writer_choices(plugins, written, outputs, problems) if with_writer else [NO_WRITER]
    settings = _settings(written if changes is None else {**written, "changes": changes}, problems)
    return Config(
        block,
        settings,
        reader and reader.with_options(expand(reader.options, "reader", problems)),
        plugins.result,
        [writer.with_options(expand(writer.options, "writer", problems)) for writer in writers],
        crawl,
        path,
        folder=os.path.dirname(os.path.abspath(path)) if path else os.getcwd(),
        now=settings.run_time(now),
        mode=mode,
        dry_run=dry_run,
        pages=pages.pages,
        always_array="-" in outputs,
        written=written,
        problems=problems,
        block_problems=block_problems,
    )


def _keys(*kinds: type) -> list[str]:
    return [key for kind in kinds for key in keys_of(kind)]


def _section(written: Mapping[str, Any], *kinds: type) -> dict[str, Any]:
    return {key: written[key] for key in _keys(*kinds) if key in written}


def _unknown_keys(written: Mapping[str, Any]) -> list[Problem]:
    unknown = unknown_keys(written, _keys(*sections()), TOP)
    if unknown and isinstance(written.get("result"), str) and "imports" not in written:
        advice = 'this names a class; for a field of that name, put all inside "imports"'
        return [Problem("result", advice), *unknown]
    return unknown


def _top_block(written: Mapping[str, Any], problems: list[Problem]) -> TopBlock:
    short_keys = written.keys() & {"find", "get"}
    if short_keys and written.keys() & {"each", "imports"}:
        advice = 'write "find" and "get", or "each" and "imports"; the two spellings don\'t mix'
        problems.append(Problem("get" if "get" in written else "find", advice))
    kind = ShortTopBlock if short_keys and "imports" not in written else TopBlock
    return parse_block(kind, _section(written, kind), TOP, problems)


def _settings(written: Mapping[str, Any], problems: list[Problem]) -> Settings:
    own = _section(written, Settings)
    for key in ("rejects", "changes"):
        if isinstance(own.get(key), str | os.PathLike):
            own[key] = os.path.expanduser(expand(own[key], key, problems))
    settings = validate(Settings, own, TOP, problems) or Settings()
    if settings.max_rejects is not None and "rejects" not in own:
        problems.append(Problem("max_rejects", 'it needs "rejects", the file for bad records'))
    return settings


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"can't read the config {path}: {error.strerror}") from None


def _parse(text: str | bytes, name: str, problems: list[Problem]) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        counts = Counter(key for key, _ in pairs)
        problems.extend(
            Problem(key, "this key stands twice in one object") for key in counts if counts[key] > 1
        )
        return dict(pairs)

    try:
        written = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        advice = r"; in JSON a backslash is written \\" if "escape" in error.msg else ""
        place = f"line {error.lineno}, column {error.colno}"
        raise ConfigError(f"{name} is not JSON: {error.msg}, at {place}{advice}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{name} is not JSON in UTF-8: {error}") from None
    if not isinstance(written, dict):
        raise ConfigError(f"{name} must hold a JSON object")
    return written


def _is_bare_imports(written: Mapping[str, Any]) -> bool:
    """A config with nothing but fields. One with a misspelt "imports" is not: its typo must be named."""
    if "imports" in written or isinstance(written.get("result"), str | type):
        return False
    if isinstance(written.get("get"), dict) or re.match(r"\[?'?(https?://|\$\{)", str(written.get("start"))):
        return False
    no_fields = [
        key
        for key, value in written.items()
        if isinstance(value, dict) and not value.keys() & {"imports", *START_KEYS}
    ]
    if any(key.lower().startswith("im") or key in ("fields", "result") for key in no_fields):
        return False
    return not (no_fields and _section(written, *sections()).keys() - _keys(Settings))
