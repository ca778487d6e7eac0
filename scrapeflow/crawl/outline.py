"""Tells the page past the end of a listing from an error that was sent with status 200."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from zlib import crc32

from scrapeflow.core.errors import show

_ARRAY = "[]"
_MOST_NAMES = 200
_FEWEST_NAMES_OF_A_FRAME = 10
_MOST_NAMES_OF_A_FRAME = 40
_LONGEST_NOTICE = 2000
_TROUBLE = (
    r"rate.?limit|too many requests|slow down|quota\b|throttl|try again (later|in)"
    r"|(?<!protected by re)captcha|are you (a )?(human|robot)"
    r"|access denied|unauthori[sz]ed|forbidden|server error|service unavailable|(for|under) maintenance"
    r"|something went wrong|fatal error|verify (that )?you are (a )?human|sqlstate|too many connections"
    r"|session (has )?(expired|timed out)|temporarily unavailable|over_query_limit"
)
_END = (
    r"(?i)\b(no|zero)[ _](more |further |matching )?"
    r"(results?|records?|items|entries|data|pages|rows|posts|products|matches|articles|listings)\b"
    r"|out of range|invalid page|page (was )?not found|no such page|end of (the )?(list|results|data)"
)
# Beside an error these may be about anything, as "No more credits" is.
_VAGUE_END = r"(?i)\bno (more|further)\b|\bnothing (to (show|display)|(was )?found|matched)|^(error )?404\b"
_SUCCESS = r"(?i)(status|stat|result)=(ok|success)|(ok|success)=true"
_NEXT_PAGE = r"(?i)(has_?)?more\w*=true|has_?next\w*=true|(is_?)?last(_?page)?=false"
_NO_NEXT_PAGE = r"(?i)(has_?)?more\w*=false|has_?next\w*=false|(is_?)?last(_?page)?=true"
_FAILURE = (
    r"(?i)\w*(error|exception|\bfault)\w*=(?!(|0|200|false|none|null|ok|success)$)"
    r"|(ok|success)=false|timed_?out=true|(status|stat|result|type)=(error|fail)"
    r"|(status|(status_?)?code)=(40[013]|429|5\d\d)$"
)
_CODE = r"(?is)<!--.*?(-->|\Z)|<(script|style)\b.*?(</\2|\Z)|<[^<>]*>"


@dataclass(frozen=True)
class Outline:
    """What a page has beside its records."""

    names: frozenset[int]
    """Digests of its top-level keys or, in markup, of its classes and ids; none if they tell too little."""
    alarms: frozenset[int]
    """Digests of the signs of an error in it."""
    notice: str = ""
    """Its text, for a message. Data that has none is neither an error nor unlike the other pages."""
    says_empty: bool = False
    """As with "No more results"."""
    says_last: bool = False
    """As with `"has_more": false`."""
    says_more: bool = False
    """As with `"has_more": true`."""
    is_bare: bool = False
    """It shows nothing, or reports success: enough to end a count, where no page is promised."""

    def stands_for_an_array(self, first: "Outline | None") -> bool:
        """Whether this object is a message where `first` was an array, and not one more of its items."""
        if not first or not _digests({_ARRAY}) <= first.names:
            return False
        shared = len(self.names & first.names)
        return not shared or (shared * 2 < len(first.names) and bool(self.says_empty or self.alarms))

    def complaint(self, first: "Outline | None", *, is_record: bool) -> str | None:
        """Why it is no page of the listing that began with `first`."""
        names, alarms = (first.names, first.alarms) if first else (frozenset(), frozenset())
        is_error = not self.alarms <= alarms
        is_unlike = bool(names) and len(self.names & names) * 5 < min(len(names), len(self.names) or 1)
        # A page that is itself the record may well have a field such as "error".
        is_wrong = (is_error and is_unlike) if is_record else (is_error or is_unlike)
        if not is_wrong or not self.notice or self.says_empty:
            return None
        kind = "looks like an error" if is_error else "is nothing like the pages before it"
        return f"it has no records, and {kind}: {show(self.notice)}"


def outline_of_markup(markup: str, records: str | None) -> Outline:
    """`records` is their markup; None for an empty page."""
    names = _names_in(markup)
    if records is not None:
        # Rows that come without a page around them say nothing of what the last reply looks like.
        names -= _names_in(records)
        names = (
            set(sorted(names)[:_MOST_NAMES_OF_A_FRAME]) if len(names) >= _FEWEST_NAMES_OF_A_FRAME else set()
        )
    shown = " ".join(re.sub(_CODE, " ", markup).split())
    notice = shown if records is not None or len(shown) < _LONGEST_NOTICE else ""
    alarms = _troubles_in(notice) | set(re.findall(r"(?i)<(?:\w+:)?(error|fault)s?[\s>]", markup))
    return Outline(
        _digests(names),
        _digests(alarms),
        shown[:200] or "(no text)",
        _says_empty(notice, alarms),
        # A bot check has no text either, but a script or a frame.
        is_bare=not (shown or alarms or re.search(r"(?i)<(script|iframe)", markup)),
    )


def outline_of_data(root: dict[str, Any] | list[Any]) -> Outline:
    if isinstance(root, list):
        keys = root[0] if root and isinstance(root[0], dict) else ()
        return Outline(_digests({_ARRAY, *islice(keys, _MOST_NAMES)}), frozenset())
    pairs = list(islice(_pairs(root, 3), _MOST_NAMES))
    texts = " ".join(value for _, value in pairs if isinstance(value, str))
    entries = [f"{key}={value}" for key, value in pairs]
    alarms = _troubles_in(texts) | {entry for entry in entries if re.match(_FAILURE, entry)}
    return Outline(
        _digests(set(islice(root, _MOST_NAMES))),
        _digests(alarms),
        ", ".join(entries)[:200] if texts or alarms else "",
        _says_empty(texts, alarms),
        any(re.fullmatch(_NO_NEXT_PAGE, entry) for entry in entries),
        any(re.fullmatch(_NEXT_PAGE, entry) for entry in entries),
        not alarms and any(re.fullmatch(_SUCCESS, entry) for entry in entries),
    )


def _says_empty(text: str, alarms: set[str]) -> bool:
    says_so = re.search(_END, text) or (not alarms and re.search(_VAGUE_END, text))
    return bool(says_so) and not _troubles_in(text)


def _pairs(value: dict[str, Any], levels: int) -> Iterator[tuple[str, Any]]:
    """The plain values around the records, and whatever stands under a key such as "errors"."""
    for key, inner in value.items():
        if not isinstance(inner, dict | list):
            yield key, inner
        elif "error" in key.lower() and any(inner.values() if isinstance(inner, dict) else inner):
            yield key, str(inner)
        elif isinstance(inner, dict) and levels > 1:
            yield from _pairs(inner, levels - 1)


def _names_in(markup: str) -> set[str]:
    return set(" ".join(re.findall(r"""\s(?:class|id)=["']?([\w -]+)""", markup)).split())


def _troubles_in(text: str) -> set[str]:
    return {found[0] for found in re.finditer(_TROUBLE, text.lower())}


def _digests(names: set[str]) -> frozenset[int]:
    """A checkpoint keeps them, and must hold none of a page's text."""
    return frozenset(crc32(name.encode(errors="replace")) for name in names)
