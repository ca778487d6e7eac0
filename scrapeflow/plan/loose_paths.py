"""The paths of `find`, `get`, `next` and `login`, which need no prefix: what parses as CSS is CSS."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from scrapeflow.core import registry
from scrapeflow.core.errors import BadValue, Problem
from scrapeflow.core.filter import Filter
from scrapeflow.core.path import Language

_Match = TypeVar("_Match")
_MARKUP_SUFFIXES = {".html", ".xml", ".md"}
_DOCUMENT_WIDE = r"""("[^"]*"|'[^']*')|(^|[|(,])(\s*)//"""


class OnlyMatch(Filter):
    """The one match, or null."""

    kind = "reduce"

    def apply(self, matches: list[_Match]) -> _Match | None:
        if len(matches) > 1:
            advice = 'write [path] for a list, or [path, "first"]'
            raise BadValue(f"{len(matches)} matches where one was expected; {advice}", "many_matches")
        return matches[0] if matches else None


def has_markup(reader: Language) -> bool:
    """Whether its documents are trees, for XPath and CSS."""
    return not _MARKUP_SUFFIXES.isdisjoint(getattr(reader, "suffixes", ()))


def is_markup(reader: Language) -> bool:
    """Whether its own paths are XPath and CSS, which those into a table are not."""
    return has_markup(reader) and getattr(reader, "node_language", None) is reader


def strict_chain(written: Any, *, is_relative: bool = False) -> Any:
    """The chain as `imports` would spell it."""
    if isinstance(written, list) and written:
        return [strict_chain(written[0], is_relative=is_relative), *written[1:]]
    if isinstance(written, dict) and list(written) in (["any"], ["all"]):
        ((key, chains),) = written.items()
        if isinstance(chains, list):
            return {key: [strict_chain(chain, is_relative=is_relative) for chain in chains]}
    if not isinstance(written, str) or not written or written.startswith(("css:", "$")):
        return written
    from scrapeflow.markup.css import is_css

    prefix, colon, _ = written.partition(":")
    if colon and registry.is_known("syntax", prefix):
        return written
    path = written.removeprefix("xpath:")
    if path == written and is_css(path):
        return f"css:{path}"
    if is_relative:
        path = re.sub(_DOCUMENT_WIDE, lambda found: found[1] or f"{found[2]}{found[3]}.//", path)
    return f"xpath:{path}"


def strict_block(written: Mapping[str, Any], *, in_markup: bool, is_relative: bool = False) -> dict[str, Any]:
    """A block of `find` and `get`, as `each` and `imports` would spell it."""
    block = {{"find": "each", "get": "imports"}.get(key, key): value for key, value in written.items()}
    for key in ("follow", "main", "each"):
        if block.get(key) is not None and in_markup:
            block[key] = strict_chain(block[key], is_relative=is_relative)
            is_relative = key != "follow"
    if isinstance(block.get("where"), list) and in_markup:
        block["where"] = [strict_chain(chain, is_relative=is_relative) for chain in block["where"]]

    def field(value: Any) -> Any:
        if isinstance(value, dict) and ("get" in value or "imports" in value):
            if "get" in value:
                return strict_block(value, in_markup=in_markup, is_relative=is_relative)
            return value
        if not in_markup:
            return value
        chain = strict_chain(value, is_relative=is_relative)
        return [chain, OnlyMatch] if isinstance(value, str) and not value.startswith("$") else chain

    if isinstance(block.get("imports"), dict):
        block["imports"] = {name: field(value) for name, value in block["imports"].items()}
    return block


def as_written(problem: Problem) -> Problem:
    """The problem at its place in `find` and `get`."""
    names = {"each": "find", "imports": "get"}
    place = re.sub(r"(?<![^.])(each|imports)(?![^.\[])", lambda found: names[found[1]], problem.place)
    return Problem(place, problem.message)
