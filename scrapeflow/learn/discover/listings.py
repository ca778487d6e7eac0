"""Ranks a page's listings by what their records hold and where they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import mean, median

from scrapeflow.learn.discover.boxes import EMPHASIS, ElementBox, main_class
from scrapeflow.learn.discover.groups import RecordBoxes, candidate_listings, likeness
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import ListingScore
from scrapeflow.markup.dom import Element

_LISTINGS_COMPARED = 40
_RECORDS_SAMPLED = 30


@dataclass(eq=False)
class Listing:
    records: list[RecordBoxes]
    score: float

    @property
    def count(self) -> int:
        return len(self.records)

    @property
    def sample(self) -> str:
        """A record's text."""
        return " ".join(self.records[self.count // 2][0].texts)

    @cached_property
    def size(self) -> int:
        return sum(box.size for box in self.boxes)

    @cached_property
    def boxes(self) -> set[ElementBox]:
        return {box for record in self.records for box in record}

    def holds(self, other: "Listing") -> bool:
        return not self.boxes.isdisjoint(other.records[len(other.records) // 2][0].lineage())


def _places(record: RecordBoxes, usual: set[str]) -> Iterator[tuple[object, ElementBox]]:
    """Each box of a record, with a key that its counterparts have too. Only the `usual` classes count."""
    stack: list[tuple[object, ElementBox]] = list(enumerate(record))
    while stack:
        yield (top := stack.pop())
        for child in top[1].children:
            own = child.order if child.tag == "td" else main_class(child.classes & usual)
            stack.append((top[0] if child.tag in EMPHASIS else hash((top[0], child.tag, own)), child))


def _is_running_text(records: list[RecordBoxes]) -> bool:
    """Whether they are an article's paragraphs or sections. A record that is a <p> begins with an element."""
    head = records[0][0]
    if head.tag != "p" and head.tag not in HEADINGS:
        return False
    if head.tag in HEADINGS:
        rest = [box for record in records for box in record[1:]]
        has_links = sum(bool(record[0].link_size) for record in records) > len(records) / 2
        return not has_links and len(set(map(len, records))) > 1 and any(box.tag == "p" for box in rest)
    marked = sum(
        (len(box.texts) > 1 or (bool(rest) and box.link_size == box.size))
        and bool(box.children)
        and re.match(rf"[\W\d]*{re.escape(box.children[0].text)}", box.text) is not None
        for box, *rest in records
    )
    return marked < 0.8 * len(records)


def fullness(count: int, size: float, fields: int) -> float:
    """The score of so many records of a usual size, with so many fields that vary."""
    weighty: float = count * min(1.0, ListingScore.MANY_RECORDS / count) ** ListingScore.DAMPING
    by_fields = ListingScore.BY_FIELDS[min(fields, len(ListingScore.BY_FIELDS)) - 1]
    return weighty * sqrt(min(size, ListingScore.FULL_SIZE)) * by_fields if fields else 0.0


def _varied_fields(records: list[RecordBoxes]) -> int:
    """How many texts most records have, each its own."""
    texts: dict[object, dict[int, str]] = defaultdict(lambda: defaultdict(str))
    classes = Counter(
        name
        for record in records
        for name in {n for top in record for box in top.walk() for n in box.classes}
    )
    shared = {name for name, count in classes.items() if count >= len(records) / 2}
    for number, record in enumerate(records):
        for place, box in _places(record, shared):
            if box.own_text:
                texts[place][number] += box.own_text
    usual = (list(own.values()) for own in texts.values() if len(own) >= len(records) / 2)
    return sum(len(set(own)) > max(1, len(own) / 5) for own in usual)


def _score(records: list[RecordBoxes], query: set[str]) -> float:
    sample = records[:: len(records) // _RECORDS_SAMPLED + 1]
    if not (fields := _varied_fields(sample)) or _is_running_text(sample):
        return 0.0
    size = median(sum(box.size for box in record) for record in records)
    score = fullness(len(records), size, fields)
    table = records[0][0].element.closest("table") if records[0][0].tag == "tr" else None
    if table is not None and table.select_one(":scope > * > tr > th + th") is not None:
        score = max(score * ListingScore.WITH_HEADER, ListingScore.LEAST)
    else:
        score *= min(1.0, size / ListingScore.SHORT_SIZE) * _by_build(sample)
    return score * by_place(records[len(records) // 2][0]) * _by_query(sample, query)


def _by_build(records: list[RecordBoxes]) -> float:
    """Records are much alike, and tend to have a link and a heading. What has little but links is a menu."""
    tags = [Counter(box.tag for top in record for box in top.walk()) for record in records]
    boxes = [box for record in records for box in record]
    link_share = sum(box.link_size for box in boxes) / sum(box.size for box in boxes)
    # A record of several rows has the links of them all.
    links = median(own["a"] / len(record) for own, record in zip(tags, records, strict=True))
    is_menu = link_share > 0.7 and links > 5 and not all(own["img"] for own in tags)
    unlinked = mean(not own["a"] and not own["tr"] for own in tags)
    headed = mean(not HEADINGS.isdisjoint(own) for own in tags)
    alike = mean(min(1.0, likeness(record[0], records[len(records) // 2][0])) for record in records)
    score = alike * (1 - ListingScore.WITHOUT_LINK * unlinked) * (1 + ListingScore.WITH_HEADING * headed)
    return score * (ListingScore.MENU if is_menu else 1)


def by_place(record: ElementBox) -> float:
    """Menus and sidebars count for little; the main part and named results count more."""
    line = list(record.lineage())[:-1]
    main = next((box for box in line if box.tag == "main" or box.element.attr("role") == "main"), None)
    # A record's own class may be `menu-item` in a restaurant, so it counts only for mere links.
    first = 0 if record.link_size > record.size / 2 else 1
    if asides := sum(box.is_aside for box in line[first : line.index(main) if main else None]):
        return ListingScore.BY_ASIDES[min(asides, 2) - 1]
    return ListingScore.NAMED_MAIN if main or record.is_within("result") else 1


def _by_query(records: list[RecordBoxes], query: set[str]) -> float:
    """Search results hold the words that were searched for."""
    texts = (" ".join(box.text for box in record).casefold() for record in records)
    return 1 + ListingScore.WITH_QUERY * sum(any(word in text for word in query) for text in texts) / len(
        records
    )


def _query_words(page: ElementBox) -> set[str]:
    """Those that stand in its search box."""
    boxes = page.element.select("input[value]:is([type=search], [type=text], :not([type]))")
    values = {(box.attr("value") or "").casefold().strip() for box in boxes}
    return {word for value in values for word in value.split() if len(word.encode()) > 2}


def _wraps(outer: Listing, inner: Listing) -> bool:
    """Whether its records are only the sections or rows in which those of the other stand."""
    if inner.count < 2.5 * outer.count or not outer.holds(inner):
        return False
    is_linked = sum(bool(record[0].link_size) for record in inner.records) > 0.8 * inner.count
    if inner.score < ListingScore.WRAPPER * outer.score:
        # Bare links score little, but a directory has nothing else under its letters or headings.
        return (
            is_linked
            and inner.records[0][0].tag == "li"
            and inner.size > ListingScore.DIRECTORY_SHARE * outer.size
        )
    return is_linked and inner.size > ListingScore.WRAPPER_SHARE * outer.size


def favour_nearest(listings: list[Listing], pager: Element) -> None:
    """Raises the score of the listings that share the smallest part of the page with its page numbers."""
    around = {node: height for height, node in enumerate((pager, *pager.ancestors))}
    heights = [
        next(around[box.element] for box in own.records[-1][0].lineage() if box.element in around)
        for own in listings
    ]
    for listing, height in zip(listings, heights, strict=True):
        listing.score *= ListingScore.BESIDE_PAGER if height == min(heights) else 1
    listings.sort(key=lambda own: -own.score)


def find_listings(page: ElementBox) -> list[Listing]:
    """The best first."""
    query = _query_words(page)
    scored = [
        Listing(records, _score(records, query)) for records in candidate_listings(page) if len(records) > 1
    ]
    best = [own for own in sorted(scored, key=lambda own: -own.score)[:_LISTINGS_COMPARED] if own.score]
    kept: list[Listing] = []
    wrappers = [listing for listing in best if any(_wraps(listing, other) for other in best)]
    for listing in best:
        is_apart = not any(listing.holds(other) or other.holds(listing) for other in kept)
        if is_apart and listing not in wrappers:
            kept.append(listing)
    # What seem sections may be the records that are wanted, such as hotels with their offers.
    outer = [own for own in wrappers if kept and own.holds(kept[0]) and own.score > kept[0].score / 4]
    return kept + [Listing(own.records, kept[0].score / 4) for own in outer[:1]]
