"""The paths of `find`, `get`, `next` and `login`, which need no prefix: what parses as CSS is CSS."""

import re
from typing import TypeVar

from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter
from scrapeflow.core.syntaxes import syntax_prefix

_Match = TypeVar("_Match")
_DOCUMENT_WIDE = r"""("[^"]*"|'[^']*')|(^|[|(,])(\s*)//"""


class OnlyMatch(Filter):
    """The one match, or null."""

    kind = "reduce"

    def apply(self, matches: list[_Match]) -> _Match | None:
        if len(matches) > 1:
            advice = 'write [path] for a list, or [path, "first"]'
            raise BadValue(f"{len(matches)} matches where one was expected; {advice}", "many_matches")
        return matches[0] if matches else None


def with_prefix(written: str, *, is_relative: bool = False) -> str:
    """The path as `imports` would spell it. In a relative one, `//` starts at the record."""
    if written.startswith(("css:", "$")) or syntax_prefix(written):
        return written
    from scrapeflow.markup.css import is_css

    path = written.removeprefix("xpath:")
    if path == written and is_css(path):
        return f"css:{path}"
    if is_relative:
        path = re.sub(_DOCUMENT_WIDE, lambda found: found[1] or f"{found[2]}{found[3]}.//", path)
    return f"xpath:{path}"
