"""Names for a listing's fields."""

import re
from collections import Counter
from collections.abc import Iterator
from math import sqrt
from statistics import mean

from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.columns import AlignedColumn
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.typed_values import is_date, is_price
from scrapeflow.learn.field_names import snake_case
from scrapeflow.learn.paths.names import name_cost, telling_words, words_of
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import NameCost

_LONG_TEXT = 60
_BY_SCHEME = {"mailto": "email", "tel": "phone"}
_PROFILE = re.compile(r"(?i)/(author|member|profile|user)s?\b")
_MOST_CLASSES = 3
_FIELD_WORDS = frozenset(
    "address author availability badge brand category city comments company date description discount "
    "duration email excerpt genre location manufacturer message phone price rating replies reviews role "
    "score seller shipping sku snippet status stock summary tag time user username vendor views "
    "votes year".split()
)
_AUTHOR_WORDS = frozenset(("author", "user", "username"))


def names_a_field(name: str) -> bool:
    """Whether a class has one of the words that pages commonly use for a value."""
    return not _FIELD_WORDS.isdisjoint(words_of(_last_part(name)))


class Namer:
    def __init__(self, columns: list[AlignedColumn], records: list[RecordBoxes]) -> None:
        self._tops = {box for record in records for box in record}
        texts = [column for column in columns if column.kind == "text"]
        # A class that several fields have names none of them.
        self._on_own = Counter(name for own in texts for name in own.slot.first.classes)
        self._on_any = Counter(name for own in texts for box in self._line(own)[:3] for name in box.classes)
        self._styles = _classes_outside(self._tops, records[0][0])
        plain = [
            column
            for column in texts
            if not (column.slot.is_list or column.label or self._is_author(column))
            and 2 * len(column.slot.boxes) >= len(records)
        ]
        merits = {column: self._merit(column) * 0.9**place for place, column in enumerate(plain)}
        self.title = max(filter(merits.__getitem__, plain), key=merits.__getitem__, default=None)
        """The text that tells the records apart."""

    def name_of(self, column: AlignedColumn) -> str:
        """For a text: its label, its `itemprop`, its class, or the kind of its values."""
        line, texts = self._line(column), list(filter(None, map(column.text_of, column.slot.every)))
        properties = [(box.element.attr("itemprop") or "").partition(" ")[0] for box in line[:-1]]
        own = next((name for name in properties[:2] if name not in ("", "url")), "")
        if own == "name" and column is not self.title:
            # It is the name of an author or a place, which an element around it stands for.
            own = next((name for name in properties if name not in ("", "url", "name")), own)
        if column.slot.label and column.slot.label.is_icon and name_by_kind(texts) == "date":
            return "date"
        if name := snake_case(column.label or own):
            return name
        if column is self.title:
            return "title"
        if len(kinds := {box.taxonomy for box in column.slot.every}) == 1 and (kind := kinds.pop()):
            return "tags" if kind == "tag" and column.slot.is_list else kind
        if scheme := _BY_SCHEME.get((line[0].element.attr("href") or "").partition(":")[0]):
            return scheme
        names = next(filter(None, self._by_class(column)), [])
        common = next(filter(names_a_field, names), None)
        if sum(map(is_price, texts)) > len(texts) / 2:
            if any(box.is_struck for box in line):
                return "old_price"
            others = [own.first for own in column.slot.siblings if is_price(own.first.text)]
            if len(others) == 2 and any(box.is_struck for box in others):
                return "price"
            return common if common and re.search("price|discount|shipping", common) else "price"
        is_time = any(box.tag == "time" for box in line[:2]) or line[0].has_date_in_title
        by_kind = "date" if is_time else name_by_kind(texts)
        if by_kind == "date" and common and not _AUTHOR_WORDS.isdisjoint(words_of(common)):
            return by_kind
        if self._is_author(column) and by_kind == "text":
            by_kind, names = "author", []
        return common or (names[0] if names and by_kind not in ("date", "description") else by_kind)

    def _line(self, column: AlignedColumn) -> list[ElementBox]:
        """A box of the column and those around it, up to and with its record's."""
        line = list(column.slot.first.lineage())
        return line[: next(place for place, box in enumerate(line) if box in self._tops) + 1]

    def _is_author(self, column: AlignedColumn) -> bool:
        """In a list of people, where it is all that most records say, a name is the title."""
        line = self._line(column)
        links = (box.element.attr("href") or "" for box in line[:2])
        words = {word for box in line[:-1][:2] for name in box.classes for word in words_of(name)}
        is_person = not words.isdisjoint(_AUTHOR_WORDS) or any(map(_PROFILE.search, links))
        return is_person and not column.without and 5 * line[0].size < line[-1].size

    def _merit(self, column: AlignedColumn) -> float:
        """A title is a heading's or a link's text, made of words, and different in each record."""
        texts, line = [own[0].text for own in column.slot.boxes.values()], self._line(column)
        tags = {box.tag for box in line}
        words = {word for box in line[:2] for name in box.classes for word in words_of(name)}
        letters = mean(min(len(re.sub(r"[\W\d]", "", text).encode()), 20) for text in texts)
        marks = 1 + 2 * bool(tags & HEADINGS) + ("a" in tags) + 2 * bool(words & {"title", "name"})
        is_long = mean(map(len, texts)) > 2 * _LONG_TEXT
        if 5 * len(set(texts)) <= len(texts) and tags.isdisjoint(HEADINGS):
            return 0.0
        if (
            letters < 2
            or "time" in tags
            or (marks == 1 and is_long)
            or (marks <= 2 and name_by_kind(texts) == "date")
        ):
            return 0.0
        return len(set(texts)) * sqrt(letters) * marks / (1 + is_long)

    def _by_class(self, column: AlignedColumn) -> Iterator[list[str]]:
        """For its box and those around: `price` of `card__price`, in a record that is a `card`."""
        line, common = self._line(column), frozenset.intersection(*(box.classes for box in column.slot.every))
        record_words = {word for name in line[-1].classes for word in words_of(name)} if line[1:] else set()
        for box in line[:-1][:3] or line:
            names = [box.element.attr(name) or "" for name in ("data-testid", "data-field", "data-label")]
            classes, counts = (common, self._on_own) if box is line[0] else (box.classes, self._on_any)
            names += sorted(name for name in classes if counts[name] < 2)
            # What the rest of the page uses too, or stands among many classes, is there for the looks.
            styles = classes if len(box.classes) > _MOST_CLASSES else self._styles
            usable = (
                [word for word in telling_words(_last_part(name)) if word not in record_words]
                for name in sorted(names, key=name_cost)
                if name_cost(name) < NameCost.LAYOUT and (names_a_field(name) or name not in styles)
            )
            yield ["_".join(dict.fromkeys(words[-2:])) for words in usable if words]


def _classes_outside(tops: set[ElementBox], record: ElementBox) -> set[str]:
    """Those of the page's other elements, but for those of further records."""
    found, waiting = set[str](), list(record.lineage())[-1:]
    for box in waiting:
        if box not in tops and not (box.classes and box.classes == record.classes):
            found |= box.classes
            waiting += box.children
    return found


def _last_part(name: str) -> str:
    """`price` of `card__price`, and of `Card_price__` from a CSS module."""
    return name.rstrip("_").rpartition("_" if name.endswith("__") else "__")[2]


def name_by_kind(texts: list[str], *, may_be_title: bool = False) -> str:
    """A name for a field of which nothing is known but its values."""
    if all(map(is_price, texts)):
        return "price"
    if all(map(is_date, texts)):
        return "date"
    units = {re.sub(r"[\W\d]", "", text)[:4] for text in texts}
    has_one_number = all(len(text) < 24 and len(re.findall(r"\d[\d.,]*", text)) == 1 for text in texts)
    if len(units) == 1 and has_one_number and (len(texts) > 1 or units == {""}):
        return snake_case(re.sub(r"\d", "", max(texts, key=len))) or "number"
    return "title" if may_be_title else "description" if mean(map(len, texts)) > _LONG_TEXT else "text"
