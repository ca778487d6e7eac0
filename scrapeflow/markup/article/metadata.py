"""What a page's own tags state about its article: the title, the author, the date and its kind."""

import re
from functools import cache
from typing import Any

from turbohtml import Element

from scrapeflow.markup.article.roles import COMMENT, role_of
from scrapeflow.markup.inner_text import inner_text

_TITLES = ("og:title", "twitter:title", "citation_title", "dc.title")
_AUTHORS = ("author", "article:author", "citation_author", "dc.creator", "dcterms.creator")
_DATES = (
    *("article:published_time", "og:article:published_time", "datepublished"),
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued"),
)
_SEPARATOR = r"\s*[|｜·•»]\s*|\s+[-–—:/]+\s+"
_OTHER_TIMES = "time[datetime]:not([class*=updated],[class*=modified],[itemprop],td *)"
_OTHER_WORKS = "article,aside,nav,[itemtype$=Comment],[itemtype$=Answer],[itemtype$=Review]"
_LINKED_HEADING = "h2 a,h3 a,h4 a,a h2,a h3,a h4"
_FORUM_TYPE = "DiscussionForumPosting"
# In characters.
_DESCRIPTION_START = 30
_BYLINE_SIZE = 120
_TEASER_SIZE = 600


def squished(text: str | None) -> str:
    return " ".join((text or "").split())


def is_name(text: str) -> bool:
    """Some pages put the address of the author's profile where the name belongs."""
    return bool(text) and not re.match(r"https?://|www\.|/", text)


def headline_in(node: Any, *, is_page: bool) -> Element | None:
    """The heading of the content. Of several <h1>, it is the longest that the page's <title> repeats."""
    headings: list[Element] = node.select("h1") or ([] if is_page else node.select("h2,h3")[:1])
    if len(headings) > 1:
        title = squished(getattr([node, *node.ancestors][-1].select_one("title"), "text", ""))

        def rank(heading: Element) -> tuple[bool, bool, int]:
            text = squished(heading.text)
            return (
                bool(text and heading.closest("main,article")),
                bool(text) and text[:20] in title,
                len(text),
            )

        return max(headings, key=rank)
    return next(iter(headings), None)


class Declared:
    """What a node and its page's <head> tell search engines about the content."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._head = [node, *node.ancestors][-1].select_one("head") or node
        self.is_article = self._head.select_one("meta[property='og:type'][content=article]") is not None

    @property
    def is_forum(self) -> bool:
        selector = f"script[type='application/ld+json'],[itemtype$={_FORUM_TYPE}]"
        statements = self._head.select(selector) + self._node.select(selector)
        return any(element.tag != "script" or f'"{_FORUM_TYPE}"' in element.text for element in statements)

    def place_of_description(self, texts: list[str]) -> int:
        """Which of these has the start of the page's description, or -1."""
        meta = self._head.select_one("meta[name=description],meta[property='og:description']")
        start = squished(meta.attr("content"))[:_DESCRIPTION_START] if meta is not None else ""
        if len(start) < _DESCRIPTION_START:
            return -1
        return next((place for place, text in enumerate(texts) if start in text), -1)


class Tags:
    """Of a whole page, or of one element, for which the <head> doesn't speak."""

    def __init__(self, node: Any, headline: Element | None, *, is_page: bool) -> None:
        self._node = node
        self._headline = headline
        self._is_page = is_page
        self._foreign: dict[Any, bool] = dict.fromkeys(
            [node, *(headline.ancestors if headline else ())], False
        )
        self._meta: dict[str, list[str]] = {}
        for meta in node.select("meta[content]"):
            for name in {(meta.attr(key) or "").lower() for key in ("property", "name")}:
                if content := squished(meta.attr("content")):
                    self._meta.setdefault(name, []).append(content)

    def _stated(self, names: tuple[str, ...]) -> list[str]:
        return next((self._meta[name] for name in names if name in self._meta), [])

    @property
    def heading(self) -> str:
        return squished(inner_text(self._headline)) if self._headline else ""

    def title(self, stated: str | None = None) -> str | None:
        """`stated` is the headline in the structured data."""
        site, heading = self._stated(("og:site_name",))[:1], self.heading
        heading = "" if heading in site else heading
        element = self._node.select_one("head > title") if self._is_page else None
        title = (
            stated
            or next(iter(self._stated(_TITLES)), "")
            or heading
            or squished(element.text if element else "")
        )
        # A title often has the site's name before or after it.
        for gap in re.finditer(_SEPARATOR, title):
            before, after = title[: gap.start()], title[gap.end() :]
            for own, rest in ((before, after), (after, before)):
                if own and (rest in site or (own == heading and len(own) > len(rest))):
                    return own
        return title or None

    def authors(self) -> list[str]:
        for name in _AUTHORS:
            if names := list(filter(is_name, self._meta.get(name, []))):
                return names
        marked = self._own("[rel~=author],[itemprop~=author] [itemprop~=name],.author .fn,.p-author")
        marked = marked or self._own("[itemprop~=author]")
        names = [squished(element.attr("content") or inner_text(element)) for element in marked]
        return list(filter(is_name, names))

    def published(self) -> str | None:
        if stated := self._stated(_DATES):
            return stated[0]
        marked = self._own("[itemprop~=datePublished],time[pubdate],time.published,time.dt-published")
        # A <time> in a sentence is that of something which the text tells of.
        is_byline = cache(lambda box: len(squished(box.text)) < _BYLINE_SIZE)
        times = marked or [time for time in self._own(_OTHER_TIMES) if is_byline(time.parent)]
        values = {squished(time.attr("content") or time.attr("datetime")) for time in times} - {""}
        return values.pop() if len(values) == 1 else None

    def _own(self, selector: str) -> list[Element]:
        """The matches that belong to the headline's article, and not to a comment or a teaser."""
        around = (
            self._headline.closest("article") or self._headline.closest("main") if self._headline else None
        )
        scope = (around if self._is_page else None) or self._node
        return [element for element in scope.select(selector) if not self._is_foreign(element.parent)]

    def _is_foreign(self, box: Any) -> bool:
        if box not in self._foreign:
            self._foreign[box] = type(box) is Element and (
                box.matches(_OTHER_WORKS)
                or role_of(box, box.tag) == COMMENT
                or (box.select_one(_LINKED_HEADING) is not None and len(squished(box.text)) < _TEASER_SIZE)
                or self._is_foreign(box.parent)
            )
        return self._foreign[box]
