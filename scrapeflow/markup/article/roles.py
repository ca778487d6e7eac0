"""What an element is for, by its tag, its ARIA role, and the names that templates give to classes and ids.

These names are the vocabulary of markup, which sites share whatever their language. Text is never matched.
"""

import re
from functools import lru_cache

from turbohtml import Element

# The roles. Of several that an element has, the greatest counts. An enum would slow the walk of a page.
NO_ROLE = 0
CAPTION = 1
ASIDE = 2
"""Named like a sidebar, an advert or a byline. Templates also give such names to wrappers of the content."""
COMMENT = 3
NEVER_CONTENT = 4
"""Footers, menus and dialogs, though their legal texts are often longer than the content."""
MAIN = 5

_WORDS = {
    word: role
    for role, words in {
        CAPTION: "caption credit credits",
        ASIDE: "sidebar aside rail nav navbar navigation menu submenu breadcrumb breadcrumbs pagination "
        "pager toolbar related recommended recommendations popular trending share sharing ad ads advert "
        "advertisement promo newsletter subscribe subscription signup login meta byline dateline timestamp "
        "author bio tags categories disclaimer disclosure copyright legal reviews btn footer",
        COMMENT: "comment comments commentlist respond",
        NEVER_CONTENT: "modal popup cookie cookies consent gdpr",
    }.items()
    for word in words.split()
}
_SPELLINGS = {spelling for word in _WORDS for spelling in (word, word.title(), word.upper())}
_BYTES = {word.encode() for word in _WORDS}
_ONLY_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256))
_HEADINGS = "h1,h2,h3,h4,h5,h6"
_TAGS = {"aside": NEVER_CONTENT, "footer": NEVER_CONTENT, "main": MAIN}
_SITES_HEADER = "body > *, body > * > :first-child:not(:is(article,main,section) > *)"
"""Where a <header> is the site's banner, and not the head of a text."""
_LANDMARKS = "navigation menu search complementary banner dialog alertdialog contentinfo".split()
_ARIA_ROLES = {**dict.fromkeys(_LANDMARKS, NEVER_CONTENT), "main": MAIN}
# "has-sidebar" describes a layout, and "tag-cookies" a post's subject.
_STATES = frozenset("has no not with without is show hide enabled".split())
_is_no_name = re.compile(r"[:\[]|^(?:tag|category|product_cat|product_tag)-").search
# Letters beside digits are part of a hash.
_LETTERS = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]+(?![A-Za-z0-9])")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def role_of(element: Element, tag: str) -> int:
    if tag == "header" and element.matches(_SITES_HEADER):
        return NEVER_CONTENT
    classes = element.attr("class")
    role = _TAGS.get(tag) or (_role_of_names(classes) if classes else NO_ROLE)
    if not element.matches("[role],[id]"):
        return role
    if aria_role := element.attr("role"):
        role = max(role, _ARIA_ROLES.get(aria_role, NO_ROLE))
    name = element.attr("id")
    if name and _role_of_names(name) > role and not _is_section(element, name):
        return _role_of_names(name)
    return role


def _is_section(element: Element, identifier: str) -> bool:
    """Whether it is a heading, or has one that links to it. Its id is then made from a title: "cookies"."""
    link = element.select_one(f":is({_HEADINGS}) a[href^='#']")
    return element.matches(_HEADINGS) or (link is not None and link.attr("href") == f"#{identifier}")


def _may_have_role(names: str) -> bool:
    """Most names have none of the words, which this finds out quickly."""
    if names.islower():
        return not _BYTES.isdisjoint(names.encode(errors="replace").translate(_ONLY_LETTERS).split())
    return not _SPELLINGS.isdisjoint(_WORD.findall(names))


@lru_cache(8192)
def _role_of_names(names: str) -> int:
    # The other classes of a blog's post, which has "hentry", are made from its author, its tags and the like.
    if not _may_have_role(names) or "hentry" in names:
        return NO_ROLE
    return max(map(_role_of_name, names.split()))


@lru_cache(8192)
def _role_of_name(name: str) -> int:
    if not _may_have_role(name):
        return NO_ROLE
    words = [word.lower() for letters in _LETTERS.findall(name) for word in _WORD.findall(letters)]
    if _is_no_name(name) or not _STATES.isdisjoint(words):
        return NO_ROLE
    if words[:1] == ["footer"] and name.lower().startswith("footer"):  # But not "card-footer".
        return NEVER_CONTENT
    return max((_WORDS.get(word, NO_ROLE) for word in words), default=NO_ROLE)
