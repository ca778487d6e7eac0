"""Notices the parts of a site that make links without end, such as a calendar or a faceted search."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.frontier import CrawlRequest

MOST_DEPTH = 5000
_COMBINATIONS_PER_PAGE = 10
_SAMPLES = 20
_digits = re.compile(r"\d+")
_first_folder = re.compile(r"[^/]*/*[^/]*/?(?:[^/]*/)?").match


def pattern_of(url: str) -> str:
    """What the pages of one section share: the path if there is a query, and otherwise the first folder."""
    address, mark, _ = url.partition("?")
    return _digits.sub("0", address + mark if mark else _first_folder(address)[0])  # type: ignore[index]


@dataclass(slots=True)
class _Section:
    empty_steps: int = 0
    """Pages without new records that led to more of the section, since it last gave or led to any."""
    combinations: int = 0
    """Pages with several parameters that were found on the section's own pages."""
    is_sampled: bool = False
    held: list[CrawlRequest] = field(default_factory=list)


class Traps:
    """A section that passes a limit is set aside. It goes on if one of its links then leads to records.

    The `value` of a crawl's request is the pattern of the page that it was found on.
    """

    def __init__(self, most: int, *, limits_depth: bool) -> None:
        self._most, self._limits_depth = most, limits_depth
        self._sections: defaultdict[str, _Section] = defaultdict(_Section)
        self._stopped: set[str] = set()
        self._too_deep: list[CrawlRequest] = []

    def note_page(self, request: CrawlRequest, has_new_records: bool, links: list[CrawlRequest]) -> bool:
        """`links` are the page's new ones. Returns whether its section has reached a limit just now."""
        url = request.request.url
        if has_new_records and "&" not in url:
            return False
        pattern = pattern_of(url)
        is_empty_step = not has_new_records and any(pattern_of(link.request.url) == pattern for link in links)
        is_combination = request.value == pattern and "&" in url
        if not is_empty_step and not is_combination:
            return False
        section = self._sections[pattern]
        section.empty_steps += is_empty_step
        section.combinations += is_combination
        if pattern in self._stopped or not self._is_over(section):
            return False
        self._stopped.add(pattern)
        return True

    def _is_over(self, section: _Section) -> bool:
        return (
            section.empty_steps >= self._most or section.combinations >= self._most * _COMBINATIONS_PER_PAGE
        )

    def release(self, request: CrawlRequest) -> list[CrawlRequest]:
        """For a page with new records: the held requests of its section, and of the one that led to it."""
        released: list[CrawlRequest] = []
        for pattern in (pattern_of(request.request.url), request.value) if self._sections else ():
            if section := self._sections.get(pattern):
                section.empty_steps = 0
                if not self._is_over(section):
                    self._stopped.discard(pattern)
                    released += section.held
                    section.held, section.is_sampled = [], False
        return released

    def holds(self, request: CrawlRequest) -> bool:
        """Whether the request is set aside."""
        if self._limits_depth and request.depth > MOST_DEPTH:
            self._too_deep.append(request)
        elif self._stopped and (pattern := pattern_of(request.request.url)) in self._stopped:
            self._sections[pattern].held.append(request)
        else:
            return False
        return True

    def samples(self) -> list[CrawlRequest]:
        """A few requests of each section that is set aside, once: its records may lie deeper."""
        samples: list[CrawlRequest] = []
        for section in self._sections.values():
            if section.held and not section.is_sampled:
                section.is_sampled = True
                spread = slice(None, None, -max(len(section.held) // _SAMPLES, 1))
                samples += section.held[spread]
                del section.held[spread]
        return samples

    def faults(self) -> list[tuple[CrawlRequest, BadValue]]:
        """One for each section that is still set aside, with its first request."""
        faults = []
        for section in (section for section in self._sections.values() if section.held):
            reason = f"{section.empty_steps} of them led to more of the same, and to no new record"
            if section.empty_steps < self._most:
                reason = f"they have combined their parameters in {section.combinations} ways"
            faults.append(_endless(section.held, reason, 'raise "max_similar" in "crawl"'))
        if self._too_deep:
            reason = f"they lie over {MOST_DEPTH} links from the start"
            faults.append(_endless(self._too_deep, reason, 'set "max_depth"'))
        return faults


def _endless(held: list[CrawlRequest], reason: str, to_go_on: str) -> tuple[CrawlRequest, BadValue]:
    paths = ["/" + "".join(unquote(request.request.url).split("/", 3)[3:]) for request in held]
    shapes = [_digits.sub("0", re.sub(r"(?<=\?).*", "", path)) for path in paths]
    first, last = min(shapes), max(shapes)
    shared = first[: next((n for n, letter in enumerate(first) if letter != last[n]), None)]
    pattern = r"\\d+".join(re.sub(r"[.?+*()\[\]{}|^$\\]", r"\\\\\g<0>", part) for part in shared.split("0"))
    message = f"links like {shared.replace('0', 'N')}… seem to have no end: {reason}"
    advice = f'to leave them out, add "{pattern}" to "deny" in "crawl"; to go on, {to_go_on}'
    return held[0], BadValue(message, "endless_links", advice=advice)
