"""Chooses the paragraphs that are a page's main content.

The model gives each box its chance of being content, given that its parent is. A paragraph's chance is the
product of those on its way from the top, and the paragraphs that give the best expected F1 are kept.
util/fit_articles.py fits the model, and util/score_articles.py scores the result.
"""

from math import exp
from types import SimpleNamespace
from typing import Any, NamedTuple

from scrapeflow.markup.article.layout import LABEL_SIZE, Box, PageLayout, Paragraph
from scrapeflow.markup.article.model import PageModel
from scrapeflow.markup.article.weights import WEIGHTS

# In letters.
_LITTLE_TEXT = 200
_SOME_TEXT = 500
_MUCH_TEXT = 1000

_NEGLIGIBLE_CHANCE = 0.2
"""A box that is less likely is not opened."""
_RUNNING_TEXT_SHARE = 0.5
"""Of paragraphs that have prose."""
_WEIGHTS = SimpleNamespace(**WEIGHTS)


class Content(NamedTuple):
    layout: PageLayout
    paragraphs: list[Paragraph]

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)


def layout_of(root: Any, headline: Any) -> PageLayout:
    layout = PageLayout(root, headline)
    if _long_text(layout.paragraphs) >= _LITTLE_TEXT or _is_in_article(headline):
        return layout
    # Some pages are hidden until a script has run, or have their content in <noscript>.
    with_hidden = PageLayout(root, headline, with_hidden=True)
    # Hidden links are mostly menus, so they count only if no prose is shown.
    measure = _prose if _prose(layout.paragraphs) else _long_text
    return with_hidden if measure(with_hidden.paragraphs) > _MUCH_TEXT else layout


def content_of(layout: PageLayout, weights: SimpleNamespace = _WEIGHTS) -> Content:
    chances = _chances(layout, weights) if layout.paragraphs else []
    least = _least_chance(layout.paragraphs, chances)
    likely = [p for p, chance in zip(layout.paragraphs, chances, strict=True) if chance > least]
    kept = _without_stray_labels(_without_repeats(likely))
    is_marked = not layout.is_page or (layout.headline and _is_in_article(layout.headline.element))
    return Content(layout, kept if is_marked or _are_more_than_menus(kept) else [])


def _is_in_article(element: Any) -> bool:
    return element is not None and element.closest("article") is not None


def _prose(paragraphs: list[Paragraph]) -> int:
    return sum([paragraph.prose for paragraph in paragraphs])


def _long_text(paragraphs: list[Paragraph]) -> int:
    """What they have beyond the length of a label. Unlike prose, it counts links."""
    return sum([p.size - LABEL_SIZE for p in paragraphs if p.size > LABEL_SIZE])


def _chances(layout: PageLayout, weights: SimpleNamespace) -> list[float]:
    model, chances = PageModel(layout), [0.0] * len(layout.paragraphs)
    pending: list[tuple[Box, float]] = [(model.top, 1.0)]
    while pending:
        parent, parents_chance = pending.pop()
        for box, log_odds in zip(parent.children, model.log_odds(parent, weights), strict=True):
            if box in model.asides:
                continue
            chance = parents_chance if log_odds is None else parents_chance / (1 + exp(-log_odds))
            if not box.children:
                chances[box.start] = 0 if box is layout.headline else chance
            elif chance > _NEGLIGIBLE_CHANCE:
                pending.append((box, chance))
    return chances


def _least_chance(paragraphs: list[Paragraph], chances: list[float]) -> float:
    """Keeping a paragraph raises the expected F1 if its chance is more than half of that F1."""
    pairs = [(chance, p.size) for p, chance in zip(paragraphs, chances, strict=True) if chance]
    expected_size = sum([chance * size for chance, size in pairs])
    least = right = kept = 0.0
    for chance, size in sorted(pairs, reverse=True):
        if chance <= least:
            break
        right += chance * size
        kept += size
        least = right / (kept + expected_size)
    return least


def _without_repeats(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Pages repeat a box for each size of screen. Labels, rows and code may well be the same twice."""
    first = {p.text: p for p in reversed(paragraphs)}
    return [p for p in paragraphs if first[p.text] is p or not p.prose or p.is_data]


def _without_stray_labels(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """In running text, a lone link is no content, and nor is a label before the text or after it."""
    running_text = sum([p.size for p in paragraphs if p.prose])
    if running_text <= _RUNNING_TEXT_SHARE * sum([p.size for p in paragraphs]):
        return paragraphs
    paragraphs = [p for p in paragraphs if p.link_size < p.size or p.is_heading]
    solid = [place for place, p in enumerate(paragraphs) if p.size > LABEL_SIZE or p.is_sentence or p.is_data]
    # A heading belongs to the text below it.
    first = solid[0] - (solid[0] > 0 and paragraphs[solid[0] - 1].is_heading)
    return paragraphs[first : solid[-1] + 1]


def _are_more_than_menus(paragraphs: list[Paragraph]) -> bool:
    """A listing may have no prose. It then has long links, or many labels such as prices."""
    return (
        _prose(paragraphs) > 0
        or _long_text(paragraphs) > _LITTLE_TEXT
        or sum(p.size - p.link_size for p in paragraphs) > _SOME_TEXT
    )
