"""From a file, JSON text or a dict to a Config."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from scrapeflow.config.choices import reader_choice, writer_choice, written_choice
from scrapeflow.config.environment import expand
from scrapeflow.config.model import (
    BLOCK_KEYS,
    CRAWL_KEYS,
    PLUGIN_KEYS,
    SHORTHAND_KEYS,
    Choice,
    Config,
    Settings,
)
from scrapeflow.config.validation import validate
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.options import keys_of

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

_OTHER_KEYS = (*BLOCK_KEYS, *PLUGIN_KEYS, *SHORTHAND_KEYS, *CRAWL_KEYS)
_KNOWN_KEYS = {*_OTHER_KEYS, *keys_of(Settings)}


def load_config(source: ConfigSource, output: str | None = None, *, with_writer: bool = True) -> Config:
    """Faults that don't stop the checking are left in `problems`, for the compiler to add to."""
    problems: list[Problem] = []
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
    if isinstance(written.get("result"), str) and "imports" not in written and written.keys() - _KNOWN_KEYS:
        problems.append(
            Problem("result", 'this names a class; for a field of that name, put all inside "imports"')
        )
    own = {key: value for key, value in written.items() if key not in _OTHER_KEYS}
    if isinstance(own.get("rejects"), str | os.PathLike):
        own["rejects"] = os.path.expanduser(expand(own["rejects"], "rejects", problems))
    settings = validate(Settings, own, "", problems, _OTHER_KEYS) or Settings()
    if settings.max_rejects is not None and "rejects" not in own:
        problems.append(Problem("max_rejects", 'it needs "rejects", the file for bad records'))

    def expanded(kind: str, choice: Choice) -> Choice:
        return Choice(choice.type, expand(choice.options, kind, problems))

    block, crawl = {key: written[key] for key in BLOCK_KEYS if key in written}, None
    if not written.keys().isdisjoint(CRAWL_KEYS):
        from scrapeflow.config.load_crawl import block_keys, load_crawl

        crawl = load_crawl(written, problems)
        block |= block_keys(written, crawl, problems)
    reader = reader_choice(written, problems)
    return Config(
        name=os.path.splitext(os.path.basename(path))[0] if path else "records",
        folder=os.path.dirname(os.path.abspath(path)) if path else os.getcwd(),
        path=path,
        now=datetime.now(UTC).replace(microsecond=0),
        settings=settings,
        block=block,
        reader=reader and expanded("reader", reader),
        result=written_choice("result", written, problems),
        writer=expanded("writer", writer_choice(written, output, problems))
        if with_writer
        else Choice("nop", {}),
        always_array=output == "-",
        problems=problems,
        crawl=crawl,
    )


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
    return not any(
        isinstance(value, dict) and not {"imports", "value", "any", "all", "column"} & value.keys()
        for key, value in written.items()
        if key.lower().startswith("im") or key in ("fields", "result") or written.keys() & _OTHER_KEYS
    )
