"""A page as one record, and whether that or its listing is what the page is for."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from math import log
from statistics import mean
from typing import Any, Literal, NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.facts import PageFacts
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.listings import Listing, by_place
from scrapeflow.learn.discover.structured_data import StructuredData
from scrapeflow.learn.discover.typed_values import is_price
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.trial import Trial
from scrapeflow.learn.weights import ListingScore, PageScore

_STATED_SUBJECT = (
    "meta[property='article:published_time'], "
    "meta[property='og:type']:is([content^=article i], [content^=product i], [content^=book i])"
)
_LEAST_PROSE = 100
_LEAST_BESIDE_LISTING = 300
_MOST_PROSE = 4000
_PROSE_OF_ARTICLE = 1500
_RECORDS_SAMPLED = 30


class SingleRecord(NamedTuple):
    summary: str
    imports: Callable[[], dict[str, Any]]
    kind: Literal["article", "data", "facts"]


class PageSubject:
    def __init__(self, document: Document, body: ElementBox, listing: Listing | None) -> None:
        """`listing` is the page's best."""
        self._body, self._data, self._listing = body, StructuredData(document), listing
        listed = listing.boxes if listing else set()
        self._prose, self._facts = _prose_size(body, listed), PageFacts(body, listed)
        headlines = (box for box in body.walk() if box.tag == "h1" and listed.isdisjoint(box.lineage()))
        self._headlines = [box.text for box in headlines]
        self._is_named = any(map(self._data.is_named_by, self._headlines))
        page = body.element.closest("html") or body.element
        self._has_subject_tag = page.select_one(_STATED_SUBJECT) is not None

    @property
    def is_evident(self) -> bool:
        """Whether the page says that it is about one thing, or shows more of that than of its listing."""
        if self._has_subject_tag or self._is_named or self._facts.price:
            return True
        listing = self._listing
        return listing is not None and (self._prose > listing.size or self._facts.are_listed(listing.boxes))

    def single_records(self, page: Trial, *, has_listing: bool) -> list[SingleRecord]:
        """Those that the page has, the likelier first. `page` has the whole page as its sample."""
        data, listing, found = self._data, self._listing, []
        prose = self._prose + (listing.size if listing and _section_share(listing.records) > 0.5 else 0)
        is_stated = data.is_article or (
            self._has_subject_tag and not data.subject and self._body.size > _LEAST_PROSE
        )
        is_beside = has_listing and not (listing and prose > listing.size)
        if is_stated or prose >= (_LEAST_BESIDE_LISTING if is_beside else _LEAST_PROSE):
            parts = ("title", "author", "published", "text")
            imports = {part: ["/*", "one", {"article": part}] for part in parts}
            found.append(SingleRecord("the page's article", lambda: imports, "article"))
        if self._facts.price or self._facts.facts:
            is_article = data.is_article or (prose > _PROSE_OF_ARTICLE and not self._facts.price)
            record = SingleRecord("the page's labelled values", partial(self._facts.imports, page), "facts")
            found.insert(len(found) * is_article, record)
        if data.subject and not data.is_article:
            record = SingleRecord("the page's structured data", data.imports, "data")
            # What the headline doesn't name may be the firm behind the site, or a video in the article.
            found.insert(0 if self._is_named or not self._headlines else 1, record)
        return found

    def is_listing(self, *, has_numbers: bool, has_next: bool) -> bool:
        """Whether the listing is more than a side matter, such as comments or related items."""
        if self._listing is None or self._facts.are_listed(self._listing.boxes):
            return False
        signs = self._signs(self._listing) | {"page numbers": has_numbers, "pages": has_numbers or has_next}
        return sum(PageScore.BY_SIGN[sign] * size for sign, size in signs.items()) > PageScore.ENOUGH

    def _signs(self, listing: Listing) -> dict[str, float]:
        records = listing.records[:: len(listing.records) // _RECORDS_SAMPLED + 1]
        first, middle = records[0][0], records[len(records) // 2 :][:3]
        build = set.intersection(*({part for box in record for part in box.build} for record in middle))
        is_in_article = any(box.tag == "article" for box in first.lineage() if box is not first)
        may_be_on_sale = not (is_in_article or self._is_named) and all(map(_has_price, middle))
        return {
            "prose": log(_LEAST_PROSE + min(self._prose, _MOST_PROSE)),
            "records": log(min(listing.count, ListingScore.MANY_RECORDS)),
            "parts": log(1 + len(build)),
            "sections": _section_share(records),
            "prices under the headline": may_be_on_sale and self._is_under_headline(first),
            "own price": self._facts.price is not None,
            "table": first.tag == "tr" and first.element.closest("table:has(th + th)") is not None,
            "results": first.is_within("result"),
            "aside": by_place(middle[0][0]) < 1,
            "comments": first.is_within("comment"),
            "in an article": is_in_article,
            "stated collection": self._data.is_collection,
            "stated subject": self._has_subject_tag,
            "named subject": self._is_named,
            "named thing": self._is_named and not self._data.is_article,
        }

    def _is_under_headline(self, first: ElementBox) -> bool:
        """Related items have a heading of their own."""
        above = takewhile(lambda box: box is not first, self._body.walk())
        return [box.tag for box in above if box.tag in HEADINGS][-1:] == ["h1"]


def _has_price(record: RecordBoxes) -> bool:
    return any(is_price(box.text) for top in record for box in top.walk())


def _section_share(records: list[RecordBoxes]) -> float:
    """Of those that are like an article's sections, which have a long paragraph and open without a link."""

    def is_section(record: RecordBoxes) -> bool:
        texts = [box for top in record for box in top.walk() if box.own_text]
        has_paragraph = any(box.tag in ("p", "pre") and box.size > 2 * _LEAST_PROSE for box in texts)
        return has_paragraph and not any(box.element.closest("a:not([href^='#'])") for box in texts[:2])

    return mean(map(is_section, records[:_RECORDS_SAMPLED]))


def _prose_size(body: ElementBox, listed: set[ElementBox]) -> int:
    """Of the running text outside the listing and the menus."""
    total, waiting = 0, [body]
    for box in waiting:
        size = box.size - box.link_size if box.tag == "p" else len(box.own_text.encode(errors="replace"))
        total += size * (size > _LEAST_PROSE and box not in listed)
        if box.tag not in ("p", "a") and box not in listed:
            waiting += (child for child in box.children if not child.is_aside or child.size > body.size / 3)
    return total
