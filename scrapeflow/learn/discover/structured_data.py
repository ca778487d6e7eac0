"""What a page's structured data says that the page is about, and the fields for that."""

import re
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.learn.discover.json_data import ITEMS, Keys, jmespath, leaves, value_of
from scrapeflow.learn.field_names import free_name, snake_case

Thing = dict[str, Any]
# Schema.org's types for a page of many things, and for the site around a page's subject.
_COLLECTIONS = frozenset(("CollectionPage", "SearchResultsPage", "DiscussionForumPosting", "QAPage"))
_ABOUT_THE_SITE = frozenset(
    "WebSite WebPage BreadcrumbList Organization NewsMediaOrganization Corporation ImageObject Person "
    "SiteNavigationElement WPHeader WPFooter WPSideBar ItemList Blog Brand Comment".split()
)
_LEFT_OUT = frozenset(
    "publisher isPartOf mainEntityOfPage potentialAction breadcrumb review comment logo width height".split()
)
# Their properties are named as if they were the subject's own.
_PARTS = ("offers", "aggregateRating", "address", "geo", "nutrition")
_LEAST_FIELDS = 4


def _type_of(thing: Thing) -> str:
    own = thing.get("@type")
    return str(own[0] if isinstance(own, list) and own else own).rpartition("/")[2]


def _name_of(thing: Thing) -> str:
    return str(thing.get("name") or thing.get("headline") or "")


def _is_article(thing: Thing) -> bool:
    return _type_of(thing).lower().endswith(("article", "posting", "webpage", "creativework")) and (
        _type_of(thing) != "JobPosting"
    )


def _subject_among(things: list[Thing]) -> Thing | None:
    """The one that is described most fully, unless others of its type have other names."""
    things = [own for own in things if _type_of(own) not in _ABOUT_THE_SITE | _COLLECTIONS]
    best = max(things, key=lambda own: len(leaves([own])), default=None)
    if best is None or len(leaves([best])) < _LEAST_FIELDS:
        return None
    names = {_name_of(own) for own in things if _type_of(own) == _type_of(best)}
    return best if len(names - {""}) <= 1 else None


def _either_way(keys: Keys) -> str:
    """One author or offer is written as an object, and several as a list, so the path takes both."""
    first, *rest = (key for key in keys if key != ITEMS)
    return f"to_array({jmespath((first,))})[].{jmespath(tuple(rest))}" if rest else jmespath((first,))


class StructuredData:
    def __init__(self, document: Document) -> None:
        self._document = document
        found = value_of("html", ["/*", {"schema_org": {"skip_malformed": True}}], document) or []
        things = [own for own in found if "@type" in own]
        self.is_collection = any(_type_of(own) in _COLLECTIONS for own in things)
        self.subject = _subject_among(things)
        self.is_article = self.subject is not None and _is_article(self.subject)

    def is_named_by(self, headline: str) -> bool:
        """Whether the headline and the subject's name have most of the shorter one's words in common."""
        own, other = (
            set(re.findall(r"\w+", text.casefold())) for text in (_name_of(self.subject or {}), headline)
        )
        return len(own & other) > 0.6 * min(len(own), len(other))

    def imports(self) -> dict[str, Any]:
        """The subject's fields."""
        thing = self.subject or {}
        has_malformed = value_of("html", ["/*", "schema_org"], self._document) is None
        imports: dict[str, Any] = {}
        for keys in leaves([thing]):
            words = [key for key in keys if key != ITEMS]
            if not _LEFT_OUT.isdisjoint(words) or len(words) > 2 or any(word[:1] == "@" for word in words):
                continue
            chosen = {"type": _type_of(thing), "path": _either_way(keys)}
            step = {"schema_org": chosen | ({"skip_malformed": True} if has_malformed else {})}
            name = snake_case(" ".join(words)).removesuffix("_name")
            if words[0] in _PARTS and words[-1] not in (*thing, "name", "description", "url"):
                name = snake_case(words[-1])
            imports[free_name(name, imports)] = ["/*", step, "flatten", *["first"] * (ITEMS not in keys)]
        return imports
