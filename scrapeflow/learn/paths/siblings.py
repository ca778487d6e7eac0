"""XPath for knowing a label, and for stepping from it to a later sibling."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from scrapeflow.learn.paths.steps import tag_step
from scrapeflow.learn.weights import LabelCost, SiblingCost
from scrapeflow.markup.dom import Element, Node, is_element, is_text_node
from scrapeflow.markup.xpath.tokens import xpath_string

LONGEST_LABEL = 48


def normalized(node: Node) -> str:
    """What XPath's normalize-space() gives."""
    return re.sub(r"[ \t\r\n]+", " ", node.text).strip(" ")


def has_words(node: Node) -> bool:
    if is_element(node) and node.tag in ("script", "style"):
        return False
    return (is_element(node) or is_text_node(node)) and re.search(r"\w", node.text) is not None


def label_tests(label: str) -> Iterator[tuple[str, float]]:
    """XPath tests for the label, from the exact to those that allow a plural or other punctuation."""
    exact = f"normalize-space()={xpath_string(label)}"
    # People and categories come in numbers, and their label changes with them.
    if found := re.fullmatch(r"(?i)([a-z]*(?:[tsh]or|[thpg]er|ist|genre|uisine|uage|tag))(s?)( ?:?)", label):
        exact += f" or normalize-space()='{found[1]}{'' if found[2] else 's'}{found[3]}'"
    yield exact, 0.0 if label.isprintable() else LabelCost.ODD_SPACES
    stem = re.search(r"[^\W\d](?:[\w '/&-]*[^\W\d])?", label)
    if stem and len(stem[0]) > 2:
        words = xpath_string(stem[0].removesuffix("s"))
        if stem.start() == 0:
            yield f"starts-with(normalize-space(), {words})", LabelCost.START_ONLY
        yield f"contains(text(), {words})", LabelCost.STEM_ONLY
        if len(last := stem[0].rpartition(" ")[2]) > 3:
            yield f"contains(text(), {xpath_string(last)})", LabelCost.LAST_WORD_ONLY


def _is_link(node: Node) -> bool:
    return is_element(node) and node.tag == "a"


def elements_among(nodes: Iterable[Node]) -> list[Element]:
    return [node for node in nodes if is_element(node)]


def steps_forward(label: Node, holder: Node) -> Iterator[tuple[str, float]]:
    """Steps from a label to a later sibling. The cheap ones find nothing when that sibling is missing."""
    between = []
    for node in label.next_siblings:
        if node == holder:
            break
        between.append(node)
    is_alone = not any(map(has_words, chain(label.previous_siblings, holder.next_siblings)))
    if is_element(holder):
        tag, elements = tag_step(holder).xpath, elements_among(between)
        like = sum(element.tag == tag for element in elements)
        step = f"following-sibling::*[{len(elements) + 1}]"
        yield (
            step if tag == "td" or (is_alone and tag != "dd") else f"{step}[self::{tag}]",
            SiblingCost.PER_ELEMENT_BETWEEN * len(elements),
        )
        yield (
            f"following-sibling::{tag}[{like + 1}]",
            SiblingCost.BY_TAG + SiblingCost.PER_LIKE_BETWEEN * like,
        )
        if not any(map(has_words, between)):
            # In a row of nothing but links, a value that has no link stands there as plain text.
            are_links = all(map(_is_link, (holder, *filter(has_words, holder.next_siblings))))
            yield (
                "following-sibling::node()[normalize-space()][1]",
                SiblingCost.ROW_OF_LINKS if are_links else SiblingCost.NEXT_WITH_TEXT,
            )
        if not like:
            # For lists: every one of its kind up to the next label.
            yield f"following-sibling::{tag}", SiblingCost.ALL_OF_TAG
            if is_element(label) and len(text := normalized(label)) <= LONGEST_LABEL:
                nearest = f"preceding-sibling::{tag_step(label).xpath}[1][{next(label_tests(text))[0]}]"
                yield f"following-sibling::{tag}[{nearest}]", SiblingCost.ALL_UP_TO_NEXT_LABEL
        return
    texts = [node for node in between if is_text_node(node)]
    if not between:
        yield "following-sibling::node()[1][self::text()]", 0.0
    shown = sum(bool(normalized(node)) for node in between)
    yield (
        f"following-sibling::node()[normalize-space()][{shown + 1}][self::text()]",
        SiblingCost.COUNTED_WITH_TEXT,
    )
    yield f"following-sibling::text()[{len(texts) + 1}]", SiblingCost.COUNTED_TEXT
    if not shown:
        yield "following-sibling::node()[normalize-space()][1]", SiblingCost.NEXT_WITH_TEXT
