"""The ways to describe one element, each in CSS and in XPath."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapeflow.learn.paths.names import FieldHints, classes_in, name_cost, without_hash
from scrapeflow.learn.weights import NameCost, SelectorCost
from scrapeflow.markup.dom import Element, Node, is_element
from scrapeflow.markup.xpath.tokens import xpath_string

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
NOT_STRUCK = ":not(del *, s *, strike *)"
_PROPERTIES = ("itemprop", "property", "data-testid", "data-test", "data-qa", "data-field", "data-label")
_WEAKER_PROPERTIES = ("name", "rel", "itemtype", "role", "aria-label", "headers", "data-th", "title", "alt")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")


class PathStep(NamedTuple):
    css: str
    xpath: str
    cost: float
    basis: str
    """What it rests on: "tag", "id", "class", "property", "link" or "position"."""
    is_specific: bool = False
    """It says that the element is this field, whatever else the page holds."""


def tag_step(element: Element) -> PathStep:
    tag = element.tag
    cost = SelectorCost.BY_TAG.get(
        tag, SelectorCost.OTHER_HEADING if tag in HEADINGS else SelectorCost.OTHER_TAG
    )
    if not _IDENTIFIER.fullmatch(tag):
        return PathStep("*", "*", cost, "tag")
    return PathStep(tag, tag, cost, "tag", tag == "h1")


def position_step(element: Element, *, even_if_first: bool) -> PathStep:
    """The element's tag, with its number among its like where it has any."""
    plain = tag_step(element)
    before = sum(_is_a(sibling, element.tag) for sibling in element.previous_siblings)
    if not before and not (even_if_first and any(_is_a(s, element.tag) for s in element.next_siblings)):
        return plain._replace(cost=0.0)
    cost = (
        SelectorCost.LATER_POSITION + SelectorCost.PER_POSITION * min(before, 8)
        if before
        else SelectorCost.FIRST_POSITION
    )
    return PathStep(
        f"{plain.css}:nth-of-type({before + 1})", f"{plain.xpath}[{before + 1}]", cost, "position"
    )


def _is_a(node: Node, tag: str) -> bool:
    return is_element(node) and node.tag == tag


def named_steps(element: Element, hints: FieldHints) -> list[PathStep]:
    """The descriptions by an attribute, best first."""
    if not element.attrs:
        return []
    steps = [*_by_id(element, hints), *_by_class(element, hints), *_by_property(element, hints)]
    return sorted(steps, key=lambda step: step.cost)


def _attribute_step(tag: str, name: str, operator: str, value: str, cost: float, basis: str) -> PathStep:
    quoted = xpath_string(value)
    test = {"=": f"@{name}={quoted}", "^=": f"starts-with(@{name}, {quoted})"}.get(
        operator, f"contains(@{name}, {quoted})"
    )
    if not _IDENTIFIER.fullmatch(value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    return PathStep(f"{tag}[{name}{operator}{value}]", f"{tag or '*'}[{test}]", cost, basis)


def _by_id(element: Element, hints: FieldHints) -> Iterator[PathStep]:
    if not (name := element.attr("id")):
        return
    step = _attribute_step("", "id", "=", name, hints.cost(name) - SelectorCost.ID_BONUS, "id")
    step = step._replace(is_specific=step.cost < SelectorCost.SPECIFIC_BELOW)
    yield step._replace(css=f"#{name}") if _IDENTIFIER.fullmatch(name) else step
    # Frameworks number the start of an id, and records number its end.
    if ending := re.fullmatch(r".*\d.*?([_:$-][A-Za-z][A-Za-z_-]{3,})", name):
        step = _attribute_step(
            "", "id", "$=", ending[1], hints.cost(ending[1][1:]) - SelectorCost.ID_ENDING_BONUS, "id"
        )
        yield step._replace(is_specific=step.cost < SelectorCost.SPECIFIC_BELOW)
    if start := re.match(r"[A-Za-z_-]{4,}(?=\d)", name):
        yield _attribute_step("", "id", "^=", start[0], hints.cost(start[0]) + SelectorCost.ID_START, "id")


def _by_class(element: Element, hints: FieldHints) -> Iterator[PathStep]:
    tag, whole = tag_step(element).css, element.attr("class") or ""
    names = sorted(dict.fromkeys(classes_in(whole)), key=lambda name: hints.cost(without_hash(name) or name))[
        :4
    ]
    usable = [name for name in names if _IDENTIFIER.fullmatch(name)]
    for name in usable:
        cost, is_specific = hints.cost(name), hints.is_named_by(name)
        if (stem := without_hash(name)) and name_cost(stem) < NameCost.GENERATED:
            yield _attribute_step(
                "", "class", "*=", stem, hints.cost(stem) + SelectorCost.CLASS_STEM, "class"
            )
        test = f"@class='{name}'" if name == whole else f"contains(@class, '{name}')"
        yield PathStep(f".{name}", f"*[{test}]", cost, "class", is_specific and cost < NameCost.LAYOUT)
        yield PathStep(
            f"{tag}.{name}",
            f"{tag}[{test}]",
            cost + SelectorCost.CLASS_WITH_TAG,
            "class",
            is_specific and cost < NameCost.LAYOUT,
        )
    if len(usable) > 1:
        tests = " and ".join(f"contains(@class, '{name}')" for name in usable[:2])
        yield PathStep(
            f".{usable[0]}.{usable[1]}",
            f"*[{tests}]",
            hints.cost(usable[1]) + SelectorCost.TWO_CLASSES,
            "class",
        )
    if usable == [whole.strip()]:
        yield _attribute_step(tag, "class", "=", whole, hints.cost(whole) + SelectorCost.EXACT_CLASS, "class")


def _by_property(element: Element, hints: FieldHints) -> Iterator[PathStep]:
    tag = tag_step(element).css
    for name in element.attrs:
        value = element.attr(name) or ""
        if name in ("selected", "checked"):
            yield PathStep(f"[{name}]", f"*[@{name}]", SelectorCost.SELECTED, "property")
        if not value.isprintable() or not value.strip() or (name == "rel" and value.startswith("no")):
            continue
        if name in _PROPERTIES or (name == "name" and tag == "meta"):
            step = _attribute_step(
                tag * (tag == "meta"),
                name,
                "=",
                value,
                hints.cost(value) - SelectorCost.PROPERTY_BONUS,
                "property",
            )
            yield step._replace(
                is_specific=step.cost < SelectorCost.SPECIFIC_BELOW
                and (tag != "meta" or hints.is_named_by(value))
            )
        elif name in _WEAKER_PROPERTIES and len(value) < 40 and value not in hints.other_values:
            yield _attribute_step(
                tag, name, "=", value, hints.cost(value) + SelectorCost.WEAK_PROPERTY, "property"
            )
        elif name == "style" and len(value) < 80:
            yield _attribute_step(tag, name, "=", value, SelectorCost.STYLE, "class")
        elif name == "href":
            # Links to authors, genres or telephones tell their kind in the fixed part of their address.
            for part in re.findall(
                r"^(?:tel|mailto):|(?<!/)/[A-Za-z_-]{3,20}(?=[/?.])|\b[A-Za-z_]{3,20}=", value
            ):
                yield _attribute_step(
                    tag, name, "*=", part, hints.cost(part) + SelectorCost.LINK_PART, "link"
                )
