"""What an element is for, by its tag, its ARIA role, and the names that templates give to classes and ids.

These names are the vocabulary of markup, which sites share whatever their language. Text is never matched.
"""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element


class Role(IntEnum):
    """Of several that an element has, the last here counts."""

    NONE = 0
    CAPTION = 1
    ASIDE = 2
    """Sidebars, adverts, bylines and the like. Templates also give such names to wrappers of the content."""
    COMMENT = 3
    NOTICE = 4
    """Footers and dialogs. They are never content, though their legal texts are often longer than that."""
    CONTENT = 5


_WORDS = {
    word: role
    for role, words in {
        Role.CAPTION: "caption credit credits",
        Role.ASIDE: "sidebar aside rail nav navbar navigation menu submenu breadcrumb breadcrumbs pagination "
        "pager toolbar related recommended recommendations popular trending share sharing ad ads advert "
        "advertisement promo newsletter subscribe subscription signup login meta byline dateline timestamp "
        "author bio tags categories disclaimer disclosure copyright legal reviews btn footer",
        Role.COMMENT: "comment comments commentlist respond",
        Role.NOTICE: "modal popup cookie cookies consent gdpr",
    }.items()
    for word in words.split()
}
_HEADINGS = "h1,h2,h3,h4,h5,h6"
_SPELLINGS = {spelling for word in _WORDS for spelling in (word, word.title(), word.upper())}
_TAGS = {"figcaption": Role.CAPTION, "aside": Role.ASIDE, "footer": Role.NOTICE, "main": Role.CONTENT}
_ARIA_ROLES = {
    **dict.fromkeys(("navigation", "menu", "search", "complementary", "banner"), Role.ASIDE),
    **dict.fromkeys(("dialog", "alertdialog", "contentinfo"), Role.NOTICE),
    "main": Role.CONTENT,
}
# "has-sidebar" describes a layout, and "tag-cookies" a post's subject.
_STATES = frozenset("has no not with without is show hide enabled".split())
_is_no_name = re.compile(r"[:\[]|^(?:tag|category|product_cat|product_tag)-").search
# Letters beside digits are part of a hash.
_LETTERS = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]+(?![A-Za-z0-9])")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def role_of(element: Element) -> Role:
    attr = element.attr
    tag, classes, identifier, aria_role = element.tag, attr("class"), attr("id"), attr("role")
    role = _role(tag, classes, identifier, aria_role)
    if role and identifier and _is_section(element, identifier):
        return _role(tag, classes, None, aria_role)
    return role


def _is_section(element: Element, identifier: str) -> bool:
    """Whether it is a heading, or has one that links to it. Its id is then made from a title: "cookies"."""
    link = element.select_one(f":is({_HEADINGS}) a[href^='#']")
    return element.matches(_HEADINGS) or (link is not None and link.attr("href") == f"#{identifier}")


@lru_cache(8192)
def _role(tag: str, classes: str | None, identifier: str | None, aria_role: str | None) -> Role:
    named = map(_named, f"{classes or ''} {identifier or ''}".split())
    return max(_TAGS.get(tag, Role.NONE), _ARIA_ROLES.get(aria_role or "", Role.NONE), *named)


@lru_cache(8192)
def _named(name: str) -> Role:
    # Most names have none of the words, which this finds out quickly.
    if _SPELLINGS.isdisjoint(_WORD.findall(name)):
        return Role.NONE
    words = [word.lower() for letters in _LETTERS.findall(name) for word in _WORD.findall(letters)]
    if _is_no_name(name) or not _STATES.isdisjoint(words):
        return Role.NONE
    if words[:1] == ["footer"]:  # But not "card-footer".
        return Role.NOTICE
    return max((_WORDS.get(word, Role.NONE) for word in words), default=Role.NONE)
