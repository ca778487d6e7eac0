"""The keys of a config that say what to fetch, and how."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.config.chains import OptionalChain
from scrapeflow.config.environment import KEYS_SENT, expand
from scrapeflow.config.tree import TOP, ConfigNode
from scrapeflow.config.validation import validate
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import Options, keys_of, option
from scrapeflow.core.secrets import hide, redact_data
from scrapeflow.http.options import HttpOptions
from scrapeflow.values.links import spellings_in_urls


class Login(ConfigNode):
    url: str = option(pattern="^https?://", description="The page with the form.")
    form: OptionalChain = option(None, "A path to the form; by default the one with a password.")
    fields: dict[str, Any] = option(description="What to type in, by the controls' names.")
    check: OptionalChain = option(None, "A path that must match on the page that comes after.")


class CrawlSettings(Options):
    start: list[str] = option([], "URLs or files, if the command names none.")
    max_requests: int = option(0, "The most pages that a run asks for; 0 for no limit.")
    max_depth: int | None = option(None, 'The most "next" links away from a start page.', ge=0)
    end_text: str | None = option(None, "Text on the empty page past the last.", min_length=1)
    timeout: float = option(30, "Seconds for a request; 0 for no limit.", ge=0)
    verbose: bool = option(True, "Print the progress and the summary.", strict=True)
    warnings: bool = option(True, "Print warnings.", strict=True)
    http: HttpOptions | None = option(None, "How requests are made.")
    login: Login | None = option(None, "A form to fill in before the first request.")


@dataclass(frozen=True)
class Crawl:
    settings: CrawlSettings = field(default_factory=CrawlSettings)
    variables: dict[str, str] = field(default_factory=dict)
    """The environment variables that the settings hold."""


def parse_crawl(written: Mapping[str, Any], problems: list[Problem]) -> Crawl:
    own = {key: written[key] for key in keys_of(CrawlSettings) if written.get(key) is not None}
    secret = {key: own[key] for key in KEYS_SENT if key in own}
    names = re.findall(r"\$\{(\w+)\}", json.dumps(secret, default=str))
    own |= {key: expand(value, key, problems) for key, value in secret.items()}
    settings = validate(CrawlSettings, own, TOP, problems) or CrawlSettings()
    auth = settings.http.auth if settings.http else None
    for key, value in auth.items() if isinstance(auth, dict) else ():
        if key != "user" and value and value not in map(os.environ.get, names):
            hide(value)
    if written.get("next") is None:
        problems += [Problem(key, 'it needs "next"') for key in ("max_depth", "end_text") if key in own]
    return Crawl(settings, _variables(names))


def _variables(names: list[str]) -> dict[str, str]:
    """A value in a URL comes back from the server as it was sent, so that spelling is a secret too."""
    variables = {name: os.environ[name] for name in names if name in os.environ}
    for name, value in list(variables.items()):
        for part, sent in spellings_in_urls(value).items():
            if sent != value:
                hide(sent, f"${{{name}}}", is_credential=redact_data(value) != value)
                variables[f"{name}#{part}"] = sent
    return variables
