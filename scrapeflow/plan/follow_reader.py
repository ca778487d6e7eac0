"""Which reader a block with `follow` is written for."""

import re
from collections.abc import Mapping
from typing import Any

from scrapeflow.config.choices import written_choice
from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.errors import Problem
from scrapeflow.core.path import CompileContext
from scrapeflow.core.reader import Reader
from scrapeflow.plan.loose_paths import is_markup
from scrapeflow.plan.plugins import build_plugin

_ONLY_MARKUP = r"css:|xpath:|xquery:|pattern|\.$|@\w|[^\"'`]*/|.*\[@"
_IN_A_BODY = (
    "a article b div dl footer form h[1-6] header img li main nav ol p pre section span table td tr ul"
)


def reader_behind_link(
    written: Mapping[str, Any],
    place: str,
    parent: Reader | None,
    setting: CompileContext,
    problems: list[Problem],
) -> Reader:
    """The one that the block names or, since the shape must be known first, the one that its paths fit.

    A document of another kind is never read with it: the block is compiled again for that kind.
    """
    own: list[Problem] = []
    choice = written_choice("reader", written, own)
    named: Reader | None = build_plugin("reader", choice, setting.folder, own, setting) if choice else None
    problems += [Problem(f"{place}.{problem.place}", problem.message) for problem in own]
    if named:
        return named
    html: Reader = setting.new_reader("html", {})
    parent = parent or html
    paths = _first_paths(written)
    starts_in_body = rf"({_IN_A_BODY.replace(' ', '|')})(?![\w-])"
    if any(re.match(_ONLY_MARKUP, path) for path in paths) or (
        is_markup(parent) and all(re.match(starts_in_body, path) for path in paths)
    ):
        return fresh(parent) if is_markup(parent) else html
    if reads(parent, "json") or (reads(parent, "xml") and not reads(parent, "html")):
        return fresh(parent)
    json: Reader = setting.new_reader("json", {})
    return json


def fresh(reader: Reader) -> Reader:
    """The same class and options; a reader learns from the paths that it compiles."""
    return type(reader)(reader.options, reader.setting)


def reads(reader: Reader, kind: str) -> bool:
    return any(READER_BY_SUFFIX.get(suffix) == kind for suffix in reader.suffixes)


def _first_paths(written: Any) -> list[str]:
    """The paths that start from the document itself."""
    if isinstance(written, str):
        return [] if written.startswith("$") else [written]
    if isinstance(written, list):
        return _first_paths(written[0]) if written else []
    if not isinstance(written, dict):
        return []
    if selector := written.get("main") or written.get("each"):
        return _first_paths(selector)
    inner = written.get("any") or written.get("all") or written.get("imports")
    chains = inner.values() if isinstance(inner, dict) else inner if isinstance(inner, list) else ()
    links = [chain.get("follow", chain) if isinstance(chain, dict) else chain for chain in chains]
    return [path for chain in links for path in _first_paths(chain)]
