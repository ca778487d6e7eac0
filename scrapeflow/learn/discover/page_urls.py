"""Compares a link's address with the page's own, to tell whether it could be that of the next page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

# A date is one word, since the archive of the next month is not the next page. So is a hash.
_TOKEN = re.compile(r"(?:19|20)\d\d(?:[/-]\d\d?\b){1,2}|\b[\da-f]{12,}\b|\d{1,18}|[^\W\d_]+")
_FILE_ENDING = re.compile(r"(?i)(?:\b(?:index|default))?\.[a-z]{3,5}$")
_CURSOR = re.compile(r"(?=.*\d)\S{6,}|\S*[a-z][A-Z]\S{6,}")


class Relation(Enum):
    NEXT = auto()
    """One number is raised or added as a page number or an offset would be, and nothing else is new."""
    PERHAPS_NEXT = auto()
    """The same with other changes, or an added 1, which is the second page where pages count from 0."""
    CURSOR = auto()
    """The same path, with a new parameter that looks like a time or a token."""
    EARLIER = auto()
    SAME_LISTING = auto()
    ELSEWHERE = auto()


class PageUrl(NamedTuple):
    words: frozenset[str]
    """Those of its path."""
    numbers: dict[str, int]
    """Each under its parameter's name, or under the words of the path before it."""
    texts: dict[str, str]
    """Its other parameters."""

    @classmethod
    def of(cls, url: str) -> "PageUrl":
        parts = urlsplit(url)
        words, numbers, texts, before = set(), {}, {}, ""
        # Without rewriting of addresses, a path may stand in the query, as in `index.php?/topic/12/page/2`.
        path = _FILE_ENDING.sub("", parts.path) + parts.query.partition("&")[0] * parts.query.startswith("/")
        tokens = _TOKEN.findall(unquote(path))
        for place, token in enumerate(tokens, 1):
            is_year = re.fullmatch(r"(19|20)\d\d", token) and "pag" not in before
            # A number before several words is an id, as in `/12/oak-desk`.
            if token.isdecimal() and not is_year and sum(map(str.isalpha, tokens[place:])) < 2:
                numbers[before := f"{before}/"] = int(token)
            else:
                words.add(token)
                before += f"/{token}"
        for name, value in parse_qsl(parts.query.replace(";", "&")):
            if value.isdecimal() and len(value) < 7:
                numbers[name] = int(value)
            else:
                texts[name] = value
        return cls(frozenset(words), numbers, texts)

    @property
    def form(self) -> object:
        """What addresses share if they differ only in their numbers and the values of their parameters."""
        return self.words, frozenset(self.numbers), frozenset(self.texts)

    def relation_to(self, page: "PageUrl", records: int) -> Relation:
        """How this address stands to that of a page with so many records."""
        changed = {name: number for name, number in self.numbers.items() if page.numbers.get(name) != number}
        texts = [text for name, text in self.texts.items() if page.texts.get(name) != text]
        added = [word for word in self.words - page.words if not word.startswith("pag")]
        stays = page.words <= self.words and len(added) <= 1
        forward = [name for name in changed if self._is_forward(name, page.numbers.get(name), records)]
        if any(number > 1 and name not in self.numbers for name, number in page.numbers.items()):
            # A link that drops the page's own number does not begin to count again.
            forward = [name for name in forward if name in page.numbers or not stays]
        if forward and stays and len(changed) == 1 and not texts:
            is_added_one = changed[forward[0]] == 1 and forward[0] not in page.numbers
            return Relation.PERHAPS_NEXT if is_added_one else Relation.NEXT
        if any(changed[name] > 1 and (stays or not name.startswith("/")) for name in forward):
            return Relation.PERHAPS_NEXT
        if not stays or not (changed or texts):
            return Relation.ELSEWHERE
        if any(number < page.numbers.get(name, 0) for name, number in changed.items()):
            return Relation.EARLIER
        return Relation.CURSOR if any(map(_CURSOR.fullmatch, texts)) else Relation.SAME_LISTING

    def _is_forward(self, name: str, old: int | None, records: int) -> bool:
        step = self.numbers[name] - (old or 0)
        page_sizes = [size for other, size in self.numbers.items() if other != name and size > 4]
        # Adverts and pinned records make a page a little longer than its offset says.
        is_offset = step in page_sizes or 0.7 * records <= step <= 1.25 * records
        is_offset |= name.lower().endswith(("offset", "start", "skip"))
        if old is None and step <= 2:
            return step == 2 or (step == 1 and not name.startswith("/"))
        return step == 1 or (step > 1 and is_offset)


def page_urls(urls: Iterable[str]) -> dict[str, PageUrl]:
    """Without the parameters that many of them share, such as a session's id, which tell no page apart."""
    parsed = {url: PageUrl.of(url) for url in urls}
    counts = Counter(pair for own in parsed.values() for pair in own.texts.items())
    return {
        url: own._replace(texts=dict(pair for pair in own.texts.items() if counts[pair] <= 4))
        for url, own in parsed.items()
    }


def middle_page(urls: Iterable[PageUrl]) -> PageUrl | None:
    """A page with links to the pages 2 and 4, and none to 3, is page 3."""
    numbers: dict[object, set[tuple[str, int]]] = defaultdict(set)
    for url in (urls := list(urls)):
        numbers[url.form].update(url.numbers.items())
    for url in urls:
        for name, number in url.numbers.items():
            if (name, number + 2) in numbers[url.form] and (name, number + 1) not in numbers[url.form]:
                return url._replace(numbers=url.numbers | {name: number + 1})
    return None
