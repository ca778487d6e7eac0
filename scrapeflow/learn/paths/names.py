"""How far a class, an id or a label can be relied on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from scrapeflow.learn.weights import NameCost

# They tell how a thing looks or where it stands, not what it is.
HEADING_NAMES = ("title", "name", "headline")
"""What HTML and schema.org call a thing's heading, in pages of any language."""
_LAYOUT_WORDS = frozenset(
    "absolute active align alt auto big black block blue bold border bottom box btn cell center centered "
    "chakra clear clearfix col column container current dark even first flex float fluid font full gray "
    "green grey grid group hidden icon inherit inline inner italic justify large last left lg light link "
    "margin md medium middle mui muted normal nowrap odd on open orange outer pad padding pull red relative "
    "right root rounded row selected semibold shadow sm small stack strong style styled text top truncate "
    "txt typography uppercase visible white wide wrap wrapper xl xs".split()
)
# The classes of Tailwind and Bootstrap begin with a CSS property, as `leading-none` does.
_UTILITY = re.compile(
    r"(?:aspect|bg|border|break|cursor|duration|fa|font|fs|fw|gap|leading|line-clamp|opacity|overflow|"
    r"pointer|ring|shrink|touch|tracking|transition|whitespace|m(?:ax|in)-[hw]|[mp][btlrxy]|space-[xy]|"
    r"a-color|a-size)-[^A-Z_]*|(?:items|object|self)-(?:baseline|center|contain|cover|end|start|stretch)|"
    r"text-(?:base|danger|primary|secondary|success|[a-z]+-\d*|text-.*)|inset-.*|[\w-]+:[\w:]+-.*|"
    r"Mui\w+-[a-z]+[A-Z]\w*"
)
_VAGUE_WORDS = frozenset(
    "body content data detail details entry field info item label list val value".split()
)
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|ng|ember|yui|ext)[-_]|^_[a-zA-Z0-9]{5,}$|\d{4}|"
    r"[a-zA-Z]\d+[a-zA-Z]+\d|(?:^|[-_])\d+[a-zA-Z]+\d|[a-z]\d+[a-z]{2}|"
    r"(?:[A-Z][a-z]?){3}[A-Z][a-z]?$(?<![A-Z]{3})|(?i:[bcdfghjkmpqvwxz]{5})"
)
# Each has the part that the author chose, which outlasts the hash of the next build.
_HASHED = re.compile(
    r".+-module__[\w-]{6}(__\w+)|"  # Card-module__Jcmlqq__price
    r"(\w+-)sc-\w+-\d+|"  # Card__Price-sc-1x2y3z-0
    r"(_[A-Za-z]+_)[a-z\d]{5}_\d+|"  # _price_kqzar_12
    r"css-\w+(-[A-Za-z]+)|"  # css-1lc7ji4-Price
    r"([A-Za-z-]+_[A-Za-z-]+__)(?![A-Z]?[a-z]+$)[\w-]{5}|"  # Card_price__a_1Bc
    r"(.{4,}?[-_])(?=\w*[\dA-Z])([A-Za-z\d]{5,8})"  # price--3xYz1
)
_WEEKDAY = re.compile(
    r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b(?! ?:)|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),)"
)


@lru_cache(4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of `productPrice`, `product-price` or `Product price:`."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*", name))


def telling_words(name: str) -> list[str]:
    """Those that may say what a thing is."""
    vague = _LAYOUT_WORDS | _VAGUE_WORDS
    return [word for word in words_of(name) if len(word) > 2 and word not in vague]


def classes_in(attribute: str) -> list[str]:
    """Without the hash that styled-components put after their `sc-` class, which may look like a word."""
    return re.sub(r"(\bsc-\S+)\s+[A-Za-z]{5,7}(?!\S)", r"\1", attribute).split()


def _is_random(name: str) -> bool:
    """Besides the known forms, letters whose case changes as often as in `itpCTx`."""
    tokens = re.findall(r"(?<![A-Za-z\d])[A-Za-z]{5,8}(?![A-Za-z\d])", name)
    return bool(_GENERATED.search(name)) or any(len(own) <= 2.2 * len(words_of(own)) for own in tokens)


@lru_cache(4096)
def without_hash(name: str) -> str | None:
    """The lasting part of a class that a build tool has given a hash."""
    if not (found := _HASHED.fullmatch(name)):
        return None
    stem, *ending = filter(None, found.groups())
    return stem if not ending or _is_random(ending[0]) or _is_random(name) > _is_random(stem) else None


@lru_cache(4096)
def name_cost(name: str) -> float:
    if without_hash(name) or _is_random(name):
        return NameCost.GENERATED
    words = [word for word in words_of(name) if len(word) > 2 and word not in _LAYOUT_WORDS]
    if not words or _UTILITY.fullmatch(name):
        return NameCost.LAYOUT
    is_numbered = bool(re.search(r"\d", name))
    is_styled = not _LAYOUT_WORDS.isdisjoint(words_of(name))
    return (
        NameCost.MEANINGFUL
        + NameCost.NUMBERED * is_numbered
        + NameCost.WITH_STYLE_WORD * is_styled
        + NameCost.VAGUE * _VAGUE_WORDS.issuperset(words)
    )


def is_layout(name: str) -> bool:
    """Such a class is on all kinds of element. A generated one has no meaning, but still marks one kind."""
    return name_cost(name) == NameCost.LAYOUT


@dataclass(frozen=True)
class FieldHints:
    """The field that a path is sought for."""

    name: str
    value_words: frozenset[str] = frozenset()
    """The words of its examples; a name made of them belongs to those records alone."""
    other_values: frozenset[str] = frozenset()
    """The examples of every field: data, and so never a label."""
    is_compared: bool = False
    """Its examples differ or stand in a listing, so text that is no fixed part of the page is found out."""
    no_labels: frozenset[str] = frozenset()
    """Further texts that are known to be data, too many to look for inside others."""

    def is_named_by(self, name: str) -> bool:
        return any(
            word == own or (min(len(word), len(own)) > 3 and (own in word or own.startswith(word[:5])))
            for own in words_of(self.name)
            for word in words_of(name)
            if len(own) > 1
        )

    def share_named(self, keys: Sequence[str]) -> float:
        """Of the words of the key that is most like the field's name: `price` has 1, and `highPrice` half."""
        if self.name.lower() in HEADING_NAMES and len(keys) == 1 and keys[0] in HEADING_NAMES:
            return 1.0
        shares = (sum(map(self.is_named_by, own)) / len(own) for own in map(words_of, keys) if own)
        return max(shares, default=0.0)

    def has_value(self, text: str) -> bool:
        """Whether words that would pass for fixed hold an example or a weekday, and so will change."""
        return bool(_WEEKDAY.search(text)) or self.holds_example(text)

    def holds_example(self, text: str) -> bool:
        return any(
            len(value) > 3 and value in text and re.search(rf"(?<!\w){re.escape(value)}(?!\w| ?:)", text)
            for value in self.other_values
        )

    def cost(self, name: str) -> float:
        if self.name and name.lower() == self.name.lower():
            # However short it is, the field's own name is no layout class.
            return min(name_cost(name), NameCost.MEANINGFUL) - NameCost.NAMES_FIELD_BONUS
        if self.is_named_by(name):
            return name_cost(name) - NameCost.NAMES_FIELD_BONUS
        return name_cost(name) + NameCost.HOLDS_EXAMPLE_WORD * (
            not self.value_words.isdisjoint(words_of(name))
        )
