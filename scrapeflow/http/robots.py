"""robots.txt, as RFC 9309 has it, with Crawl-delay."""

import re
from copy import copy

from protego import Protego

from scrapeflow.core.errors import BadValue
from scrapeflow.http.response import Response
from scrapeflow.http.robots_groups import lines_for

PARSED_BYTES = 512 * 1024
_LONGEST_DELAY = 600
_IGNORE_ROBOTS = 'where the site\'s owner allows it, set "http": {"robots": false}'


class Robots:
    """One origin's rules for one user agent."""

    def __init__(self, answer: Response | BadValue, user_agent: str) -> None:
        self._rules: Protego | None = None
        self._failure: BadValue | None = None
        if isinstance(answer, BadValue):
            # Redirects that lead nowhere count as no file; an unreachable host is the page's failure too.
            self._failure = answer if answer.code in ("network", "timeout", "tls") else None
        elif answer.status >= 500 or answer.status == 429:
            message = f"{answer.url} answered {answer.status_text}, which forbids the whole site for now"
            self._failure = BadValue(message, "http_status", advice=_IGNORE_ROBOTS)
        elif answer.status < 300:
            # Protego would pick groups by a part of the name, and let "Allow: /a/index.html" allow "/a/".
            lines = lines_for(user_agent, answer.body[:PARSED_BYTES].decode("utf-8-sig", "replace"))
            rules = re.sub(r"(?im)^([ \t]*allow\s*:\s*\S*/index\.html)(?=[\s#]|$)", r"\1*", "\n".join(lines))
            self._rules = Protego.parse(f"User-agent: *\n{rules}")
            if self.delay > _LONGEST_DELAY:
                message = (
                    f"{answer.url} asks for {self.delay:g} s between requests, more than {_LONGEST_DELAY}"
                )
                self._rules, self._failure = None, BadValue(message, "crawl_delay", advice=_IGNORE_ROBOTS)

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    @property
    def delay(self) -> float:
        return (self._rules and self._rules.crawl_delay("*")) or 0

    def check(self, url: str) -> None:
        if self._failure:
            raise copy(self._failure)
        if self._rules and not self._rules.can_fetch(url, "*"):
            raise BadValue("the site's robots.txt forbids it", "robots", advice=_IGNORE_ROBOTS)
