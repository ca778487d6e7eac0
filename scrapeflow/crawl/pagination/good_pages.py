"""What a listing's pages with records were like, by which a reply without any is judged."""

import re
from typing import Any

from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.crawl.scan.json_keys import JsonKeys

# A flag of this name is expected to change at the end. One of any other name leaves the end unproven.
_tells_of_more = re.compile(r"(?i)(.*\.)?(has_?)?(more|next)(_?(pages?|results|items))?").fullmatch


class GoodPages:
    """`request`, `count` and `keys` are those of the latest."""

    __slots__ = ("_constants", "_earlier_counts", "_total", "count", "keys", "request")

    def __init__(self, page: FetchedPage, earlier: "GoodPages | None" = None) -> None:
        self.request, self.count, self.keys = page.request, page.scan.count, page.scan.json_keys
        pairs = self.keys.flags | self.keys.numbers if self.keys else frozenset()
        cursors = (page.scan.cursor, page.request.value)
        self._constants: frozenset[tuple[str, Any]] = frozenset(
            pair for pair in pairs if type(pair[1]) is not str or pair[1] not in cursors
        )
        self._earlier_counts: frozenset[int] = frozenset()
        self._total: int = self.count
        if earlier:
            self._constants &= earlier._constants
            self._earlier_counts = earlier._earlier_counts | {earlier.count}
            self._total += earlier._total

    @property
    def last_is_full(self) -> bool:
        return self.count > 1 and self._earlier_counts == {self.count}

    @property
    def last_is_short(self) -> bool:
        return len(self._earlier_counts) == 1 and self.count < min(self._earlier_counts)

    def changed_constants(self, reply: JsonKeys) -> list[str]:
        """The keys that had one value on all the good pages, and that the reply lacks or has another in."""
        changed = self._constants - reply.flags - reply.numbers
        statuses = (key for key, value in changed if self._may_be_status(key, value))
        return sorted(key for key in statuses if key not in reply.empty)

    def _may_be_status(self, key: str, value: Any) -> bool:
        """One page can't show that a number is constant, and a count of records is 0 past the end."""
        if value is True and _tells_of_more(key):
            return False
        return type(value) is not int or (
            bool(self._earlier_counts) and value not in (self.count, self._total)
        )

    def looks_like_error(self, reply: JsonKeys) -> bool:
        """Whether it has another status, and is not built as the pages are, after one that was not short."""
        has_other_status = any(key in dict(reply.flags) for key in self.changed_constants(reply))
        lacks_keys = self.keys is not None and not self.keys.filled <= reply.filled | reply.empty
        return has_other_status and lacks_keys and not self.last_is_short
