"""Reads the crawling keys of a config."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.config.crawl import CrawlSettings, Paging
from scrapeflow.config.environment import expand
from scrapeflow.config.validation import validate
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import options_of
from scrapeflow.core.secrets import hide, redact_data
from scrapeflow.values.links import spellings_in_urls

_WITH_VARIABLES = ("start", "http", "login")


@dataclass(frozen=True)
class Crawl:
    settings: CrawlSettings = field(default_factory=CrawlSettings)
    paging: Paging | None = None
    variables: dict[str, str] = field(default_factory=dict)
    """The environment variables that the settings hold."""

    @property
    def is_counted(self) -> bool:
        return self.paging is not None and self.paging.value is None


def is_paging(written: Any) -> bool:
    return isinstance(written, dict) and not written.keys() <= {"any", "all", "column"}


def load_crawl(written: Mapping[str, Any], problems: list[Problem]) -> Crawl:
    own = {key: written[key] for key in options_of(CrawlSettings) if written.get(key) is not None}
    secret = {key: own[key] for key in _WITH_VARIABLES if key in own}
    names = re.findall(r"\$\{(\w+)\}", json.dumps(secret, default=str))
    own |= {key: expand(value, key, problems) for key, value in secret.items()}
    settings = validate(CrawlSettings, own, "", problems) or CrawlSettings()
    auth = settings.http.auth if settings.http else None
    for key, value in auth.items() if isinstance(auth, dict) else ():
        if key != "user" and value and value not in map(os.environ.get, names):
            hide(value)
    paging = validate(Paging, written["next"], "next", problems) if is_paging(written.get("next")) else None
    if paging and paging.value is None and (paging.step == 0 or isinstance(paging.first, str)):
        problems.append(Problem("next", '"from" is a whole number, and "step" one other than 0'))
    if written.get("next") is None:
        problems += [Problem(key, 'it needs "next"') for key in ("max_depth", "end_text") if key in own]
    return Crawl(settings, paging, _variables(names))


def _variables(names: list[str]) -> dict[str, str]:
    """A value in a URL comes back from the server as it was sent, so that spelling is a secret too."""
    variables = {name: os.environ[name] for name in names if name in os.environ}
    for name, value in list(variables.items()):
        for part, sent in spellings_in_urls(value).items():
            if sent != value:
                hide(sent, f"${{{name}}}", is_credential=redact_data(value) != value)
                variables[f"{name}#{part}"] = sent
    return variables


def block_keys(written: Mapping[str, Any], crawl: Crawl, problems: list[Problem]) -> dict[str, Any]:
    """What the crawling keys add to the block, for the compiler."""
    keys: dict[str, Any] = {}
    if is_paging(written.get("next")):
        keys["next"] = {"cursor": crawl.paging and crawl.paging.value}
    elif written.get("next") is not None:
        keys["next"] = {"links": written["next"]}
    if "find" in written or "get" in written:
        if "each" in written or "imports" in written:
            advice = 'write "find" and "get", or "each" and "imports"; the two spellings don\'t mix'
            problems.append(Problem("get" if "get" in written else "find", advice))
        else:
            keys |= {"each": written.get("find"), "imports": written.get("get"), "loose": True}
    return keys
