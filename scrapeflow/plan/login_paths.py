"""Compiles the paths of `login`."""

from typing import NamedTuple

from scrapeflow.config.chains import parse_chain
from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.core.errors import Problem
from scrapeflow.core.reader import Reader
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.chain_compiler import ChainCompiler
from scrapeflow.plan.compiler import build_reader
from scrapeflow.plan.loose_paths import with_prefix


class LoginPaths(NamedTuple):
    reader: Reader
    form: Chain
    check: Chain | None


def compile_login(config: Config, problems: list[Problem]) -> LoginPaths | None:
    """None if the config has no `login`."""
    if not (login := config.crawl and config.crawl.settings.login):
        return None
    html, context = build_reader(config, Choice("html", {}), problems, set())
    chains = ChainCompiler(context, problems, with_prefix)
    form = login.form or parse_chain("form", login.location, problems)
    check = login.check and chains.compile(login.check, html, keep_nodes=True)
    return LoginPaths(html, chains.compile(form, html, keep_nodes=True), check)
