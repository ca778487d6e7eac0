"""A logistic model of whether a box is content, given that its parent is.

Its features measure a box against its parent, its siblings and the page. Most are of prose, which is what a
paragraph has outside links, beyond the length of a label. None depends on a language's words.
"""

from collections import Counter
from itertools import accumulate
from math import log2, sqrt
from typing import Any

from scrapeflow.markup.article.layout import Box, PageLayout, Paragraph
from scrapeflow.markup.article.metadata import Declared
from scrapeflow.markup.article.roles import COMMENT, MAIN

# A paragraph's mass is its prose, adjusted by these three. A box's share is its part of the page's mass.
_MASS_OF_ANY_TEXT = 0.15
"""Labels and links count a little, so that a page of nothing else has shares too."""
_MASS_OF_ASIDES = 0.1
_HALF_MASS_DISTANCE = 5000
"""Text counts half when this much mass parts it from the headline."""

# The prose that must be left without the asides, in letters or as a share.
_LEAST_REST, _LEAST_REST_SHARE = 200, 0.1

_LAST_SHARE = 0.02
_SOME_PROSE = 300


class PageModel:
    def __init__(self, layout: PageLayout) -> None:
        self._layout = layout
        self._declared = Declared(layout.top.innermost)
        paragraphs = layout.paragraphs
        texts = [p.text for p in paragraphs]
        counts = Counter(texts)
        # These are running sums, so that a box's measure is a difference.
        self._sizes = [0, *accumulate([p.size for p in paragraphs])]
        self._links = [0, *accumulate([p.link_size for p in paragraphs])]
        self._prose = [0, *accumulate([p.prose for p in paragraphs])]
        self._repeats = [0, *accumulate([p.size if counts[p.text] > 1 else 0 for p in paragraphs])]
        self._described = self._declared.place_of_description(texts)
        named = [box for box in (*layout.boxes, *paragraphs) if box.role]
        self.asides = self._named_asides([box for box in named if box.role != MAIN])
        self._shares = self._running_shares()
        self._main = max([box for box in named if box.role == MAIN], key=self._share, default=None)
        self._article = max([b for b in layout.boxes if "article" in b.tags], key=self._share, default=None)

    @property
    def top(self) -> Box:
        """Where the content must lie: in an <article> that has the headline and most of the page."""
        article, headline = self._article, self._layout.headline
        if article and headline and article.holds(headline) and self._share(article) > 0.5:
            return article
        return self._layout.top

    def _named_asides(self, named: list[Box]) -> set[Box]:
        """The boxes that are named as comments, adverts and the like, unless they are all there is."""
        sums = self._prose
        comments = [box for box in named if box.role == COMMENT]
        # One with most of the prose is a wrapper with a misleading name.
        others = [
            box for box in named if box.role != COMMENT and sums[box.end] - sums[box.start] < sums[-1] / 2
        ]
        asides: set[Box] = set()
        rest = [p.prose for p in self._layout.paragraphs]
        for boxes in (others, comments) if comments and not self._declared.is_forum else (others,):
            without = rest.copy()
            for box in boxes:
                without[box.start : box.end] = [0] * (box.end - box.start)
            # On a forum, the comments are the content; so are a restaurant's "menu-item"s.
            if sum(without) >= min(_LEAST_REST, _LEAST_REST_SHARE * sum(rest)):
                asides.update(boxes)
                rest = without
        return asides

    def _running_shares(self) -> list[float]:
        layout = self._layout
        masses = [p.prose + _MASS_OF_ANY_TEXT * p.size for p in layout.paragraphs]
        lowered = [mass * _MASS_OF_ASIDES for mass in masses]
        for box in self.asides:
            masses[box.start : box.end] = lowered[box.start : box.end]
        before = [0.0, *accumulate(masses)]
        headline = before[layout.headline.start] if layout.headline else 0.0
        pairs = zip(masses, before, strict=False)
        sums = [0.0, *accumulate([mass / (_HALF_MASS_DISTANCE + abs(at - headline)) for mass, at in pairs])]
        total = sums[-1]
        return [running / total for running in sums]

    def _share(self, box: Box) -> float:
        return self._shares[box.end] - self._shares[box.start]

    def log_odds(self, parent: Box, weights: Any) -> list[Any]:
        """Those of its children, by these weights. With unit vectors as weights, this gives their features.

        Code, rows and items have None: a table or a list is kept whole or not at all.
        """
        layout, shares = self._layout, self._shares
        sizes, prose, links = self._sizes, self._prose, self._links
        first, last = parent.start, parent.end
        parents_share, parents_prose = shares[last] - shares[first], prose[last] - prose[first]
        parents_size = sizes[last] - sizes[first]
        headline = layout.headline.start if layout.headline else 0
        largest, largest_share = parent, 0.0
        for box in parent.children:
            if box.children and (share := shares[box.end] - shares[box.start]) > largest_share:
                largest, largest_share = box, share
        largests_tags = largest.tags, layout.paragraphs[largest.start].tags
        main, article = _if_inside(self._main, parent), _if_inside(self._article, parent)
        # The logarithms are divided to bring them near 1, as fitting holds all weights equally small.
        of_parent = (
            weights.constant
            + weights.parents_share * parents_share
            + weights.parents_size * log2(parents_size) / 6
            + weights.parents_prose * parents_prose / parents_size
            + weights.parents_links * (links[last] - links[first]) / parents_size
            + weights.siblings * log2(len(parent.children)) / 4
        )
        log_odds: list[Any] = []
        for box in parent.children:
            if type(box) is Paragraph and box.is_data:
                log_odds.append(None)
                continue
            start, end = box.start, box.end
            size, own_prose = sizes[end] - sizes[start], prose[end] - prose[start]
            share = shares[end] - shares[start]
            before, after = shares[start] - shares[first], shares[last] - shares[end]
            odds = (
                of_parent
                + weights.prose * own_prose / size
                + weights.repeated_text * (self._repeats[end] - self._repeats[start]) / size
                + weights.root_of_share * sqrt(share)
                + weights.root_of_share_in_parent * sqrt(share / parents_share)
                + weights.in_middle_of_parent * sqrt((before if before < after else after) / parents_share)
            )
            if box.children:
                odds += weights.is_box + weights.paragraphs * log2(end - start) / 3
                odds += weights.share * share + weights.share_in_parent * share / parents_share
            if link_size := links[end] - links[start]:
                odds += (link_size / size) * (
                    weights.links
                    + weights.links_beside_prose * min(1, (parents_prose - own_prose) / _SOME_PROSE)
                    + weights.links_on_article_page * self._declared.is_article
                )
            if after < _LAST_SHARE * parents_share:
                odds += weights.last_in_parent
            if start > headline:
                odds += weights.share_since_headline * (shares[start] - shares[headline])
            elif end <= headline < last:
                odds += weights.before_headline
            opening = layout.paragraphs[start]
            if opening.is_heading:
                odds += weights.starts_with_heading
            # A text's sections are alike, and a long one says nothing against the others.
            if opening.is_heading and box is not largest and (box.tags, opening.tags) == largests_tags:
                odds += weights.section_like_largest_sibling * own_prose / size
            elif end <= largest.start:
                odds += weights.before_largest_sibling * largest_share
            elif start >= largest.end:
                odds += weights.after_largest_sibling * largest_share
            if main and not box.holds(main):
                odds += weights.beside_main_element * sqrt(self._share(main))
            if article and not box.holds(article):
                odds += weights.beside_article_element * self._share(article)
            if start <= self._described < end:
                odds += weights.has_description
            if layout.paragraphs[end - 1].is_sentence:
                odds += weights.ends_with_sentence
            tags = box.tags
            if tags == ("p",):
                odds += weights.is_p
            elif "table" in tags or "dl" in tags:
                odds += weights.is_table
            elif tags and tags[-1] == "div":
                odds += weights.is_div
            if box in self.asides:
                odds += weights.named_aside
            log_odds.append(odds)
        return log_odds


def _if_inside(box: Box | None, parent: Box) -> Box | None:
    return box if box and box is not parent and parent.holds(box) else None
