"""Parses a file, JSON text or a dict into a Config."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import reduce
from typing import Any, NamedTuple

from scrapeflow.config.blocks import ShortTopBlock, TopBlock, parse_block
from scrapeflow.config.chains import START_KEYS
from scrapeflow.config.choices import Choice, PluginKeys, reader_choice, writer_choices
from scrapeflow.config.environment import expand
from scrapeflow.config.extends import Layer, merge, read_bases
from scrapeflow.config.jsonc import parse_object
from scrapeflow.config.model import NO_WRITER, Config
from scrapeflow.config.pages import PagesKey, top_block_beside_pages
from scrapeflow.config.params import ReuseKeys, resolve_params
from scrapeflow.config.placeholders import fill
from scrapeflow.config.settings import Settings
from scrapeflow.config.tree import TOP, ConfigOrigin, Location
from scrapeflow.config.validation import unknown_keys, validate
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.options import Options, keys_of

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

_COMMON_SECTIONS = (TopBlock, ShortTopBlock, PluginKeys, PagesKey, ReuseKeys, Settings)


def sections() -> tuple[type[Options], ...]:
    """The classes that together declare the top-level keys."""
    # A run that fetches nothing is spared this import.
    from scrapeflow.config.crawl import CrawlSettings

    return *_COMMON_SECTIONS, CrawlSettings


class WrittenConfig(NamedTuple):
    """A config merged into its bases, before any of it is checked."""

    path: str | None
    bases: list[str]
    written: dict[str, Any]
    top: Location


def read_config(source: ConfigSource, problems: list[Problem]) -> WrittenConfig:
    path, own = _read(source, problems)
    bases = read_bases(own, path, _folder_of(path), problems)
    layers = [base._replace(value=_in_full(base.value, is_base=True)) for base in bases.values()]
    merged, origin = reduce(merge, [*layers, Layer(own, ConfigOrigin())])
    merged.pop("extends", None)
    return WrittenConfig(path, list(bases), merged, Location((), origin))


def _folder_of(path: str | None) -> str:
    return os.path.dirname(os.path.abspath(path)) if path else os.getcwd()


def load_config(
    source: ConfigSource,
    outputs: Sequence[str] = (),
    *,
    with_writer: bool = True,
    mode: str | None = None,
    changes: str | None = None,
    now: datetime | str | None = None,
    dry_run: bool = False,
    params: Mapping[str, Any] | None = None,
    shares_params: bool = False,
) -> Config:
    """`outputs` and the keywords after `with_writer` are the command's options.

    `shares_params` says that `params` are for other configs too, so that this one need not declare them all.
    """
    problems: list[Problem] = []
    block_problems: list[Problem] = []
    path, bases, unfilled, top = read_config(source, problems)
    values, set_params = resolve_params(unfilled, params or {}, top, shares_params)
    written = fill(unfilled if changes is None else {**unfilled, "changes": changes}, values, top)
    pages = validate(PagesKey, _section(written, PagesKey), top, block_problems) or PagesKey()
    shared = top_block_beside_pages(written, top, block_problems) if "pages" in written else written
    block = _top_block(shared, top, block_problems)
    crawl = None
    has_next = any(page.next is not None for page in pages.pages.values())
    if has_next or written.keys() - _keys(*_COMMON_SECTIONS) or written.keys() & {"next", "find", "get"}:
        from scrapeflow.config.crawl import parse_crawl

        problems += _unknown_keys(written, top)
        crawl = parse_crawl(written, top, problems)
    plugins = validate(PluginKeys, _section(written, PluginKeys), top, problems) or PluginKeys()
    reader = reader_choice(plugins, written, problems)
    writers = writer_choices(plugins, written, outputs, problems) if with_writer else [NO_WRITER]
    settings = _settings(written, top, problems)
    return Config(
        block,
        settings,
        reader and reader.with_options(expand(reader.options, "reader", problems)),
        plugins.result,
        [_expanded_writer(writer, values, problems) for writer in writers],
        crawl,
        path,
        folder=_folder_of(path),
        now=settings.run_time(now),
        mode=mode,
        dry_run=dry_run,
        pages=pages.pages,
        always_array="-" in outputs,
        written=unfilled,
        params=values,
        set_params=set_params,
        bases=bases,
        top=top,
        problems=problems,
        block_problems=block_problems,
    )


def _keys(*kinds: type) -> list[str]:
    return [key for kind in kinds for key in keys_of(kind)]


def _section(written: Mapping[str, Any], *kinds: type) -> dict[str, Any]:
    return {key: written[key] for key in _keys(*kinds) if key in written}


def _unknown_keys(written: Mapping[str, Any], top: Location) -> list[Problem]:
    unknown = unknown_keys(written, _keys(*sections()), top)
    if unknown and isinstance(written.get("result"), str) and "imports" not in written:
        advice = 'this names a class; for a field of that name, put all inside "imports"'
        return [Problem("result", advice), *unknown]
    return unknown


def _top_block(written: Mapping[str, Any], top: Location, problems: list[Problem]) -> TopBlock:
    short_keys = written.keys() & {"find", "get"}
    if short_keys and written.keys() & {"each", "imports"}:
        advice = 'write "find" and "get", or "each" and "imports"; the two spellings don\'t mix'
        problems.append(top.child("get" if "get" in written else "find").problem(advice))
    kind = ShortTopBlock if short_keys and "imports" not in written else TopBlock
    return parse_block(kind, _section(written, kind), top, problems)


def _settings(written: Mapping[str, Any], top: Location, problems: list[Problem]) -> Settings:
    own = _section(written, Settings)
    for key in ("rejects", "changes"):
        if isinstance(own.get(key), str | os.PathLike):
            own[key] = _at_home(expand(own[key], key, problems))
    settings = validate(Settings, own, top, problems) or Settings()
    if settings.max_rejects is not None and "rejects" not in own:
        problems.append(top.child("max_rejects").problem('it needs "rejects", the file for bad records'))
    return settings


def _expanded_writer(writer: Choice, params: Mapping[str, Any], problems: list[Problem]) -> Choice:
    # What `-o` gave has not been filled in yet.
    options = expand(fill(writer.options, params, writer.location or TOP.child("writer")), "writer", problems)
    if getattr(options.get("url"), "is_unset", False):
        # With some database in its place the other options can be checked. No run gets as far as opening it.
        options |= {"url": "sqlite:///unset.db"} | dict.fromkeys(options.keys() & {"schema"})
    return writer.with_options(options | {key: _at_home(options[key]) for key in options.keys() & {"file"}})


def _at_home(file: Any) -> Any:
    return os.path.expanduser(file) if isinstance(file, str) else file


def _read(source: ConfigSource, problems: list[Problem]) -> tuple[str | None, dict[str, Any]]:
    """The config's path, if it is a file, and its object."""
    if isinstance(source, Mapping):
        return None, _in_full(source)
    if isinstance(source, str) and re.match(r"(\s|//.*\n|/\*(?s:.*?)\*/)*+\{", source):
        return None, _in_full(parse_object(source, "the config", TOP, problems))
    path = os.fspath(source)
    try:
        with open(path, "rb") as file:
            return path, _in_full(parse_object(file.read(), path, TOP, problems))
    except OSError as error:
        raise ConfigError(f"can't read the config {path}: {error.strerror}") from None


def _in_full(written: Mapping[str, Any], *, is_base: bool = False) -> dict[str, Any]:
    """With its fields in `imports`, if it has nothing else. A base may have settings and no fields."""
    own = {key: value for key, value in written.items() if key != "$schema"}
    if is_base and not own.keys() - _keys(*sections()):
        return own
    return {"imports": own} if _is_bare_imports(own) else own


def _is_bare_imports(written: Mapping[str, Any]) -> bool:
    """A config with nothing but fields. One with a misspelt "imports" is not: its typo must be named."""
    if "imports" in written or isinstance(written.get("result"), str | type):
        return False
    if re.search(r"(?i)\.json[c5]?\b", str(written.get("extends"))):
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
    if "pages" in no_fields and "get" not in written["pages"]:
        return False
    return not (no_fields and _section(written, *sections()).keys() - _keys(Settings, PagesKey))
