"""Paths to a next link. They must hold on later pages too, so none rests on its number or position."""

import re
from collections.abc import Iterator
from itertools import islice

from scrapeflow.learn.discover.page_numbers import CURRENT_WORDS, NumberRow
from scrapeflow.learn.paths.names import FieldHints, words_of
from scrapeflow.learn.paths.records import cheapest_first
from scrapeflow.learn.paths.siblings import normalized
from scrapeflow.learn.paths.steps import PathStep, named_steps
from scrapeflow.learn.weights import NameCost, NextCost
from scrapeflow.markup.dom import Element, is_element
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.markup.xpath.tokens import xpath_string

_HINTS = FieldHints("next")
_MOST_LINKS = 8
# The digits inside a token, as in `after=t3_5bx7`, are no number.
_NAMED_NUMBER = re.compile(r"(?<![A-Za-z\d])([A-Za-z_]+[=/,-]?)?(\d+)(?!\w)")


def next_paths(links: list[Element], row: NumberRow | None) -> list[str]:
    """Those that may find only these links or the row's next number, the sturdiest first."""
    paths = [
        # Of two arrows that lead to the same page, the later one stands for the last page.
        (path, cost + NextCost.LATER_TWIN * place)
        for place, link in enumerate(links[:_MOST_LINKS])
        for path, cost in _by_own_marks(link)
    ]
    return [path for path, _ in cheapest_first([*paths, *(_by_current_number(row) if row else ())])]


def paths_to_all_pages(link: Element, row: NumberRow | None) -> list[str]:
    """Where nothing tells the next link from the pager's others, they lead to the same pages in the end."""
    part = _before_number(link, row.links if row else [])
    test = f"[href*={xpath_string(part)}]" if part else ""
    scopes = _scopes(row.element if row else link)
    return [f"{scope.css} a{test}" for scope in scopes if row or test] + [f"a{test}"] * bool(test)


def _steps(element: Element) -> list[PathStep]:
    """A name with a number in it, such as `page-2`, changes from page to page."""
    steps = named_steps(element, _HINTS)
    return [
        step
        for step in steps
        if not re.search(r"(?<![^\W_])\d+(?![^\W_])|\d$", step.css) and step.basis != "link"
    ]


def _scopes(element: Element) -> list[PathStep]:
    """The names of the element and of those closely around it, the nearest first."""
    line = filter(is_element, (element, *islice(element.ancestors, 3)))
    return [step for own in line for step in _steps(own)[:1] if step.cost < NameCost.LAYOUT]


def _by_own_marks(link: Element) -> Iterator[tuple[str, float]]:
    if is_rel_next(rel := link.attr("rel")):
        test = "=next" if rel == "next" else "~=next i"
        yield f"{link.tag}[rel{test}]", NextCost.REL + NextCost.IN_HEAD * (link.tag == "link")
    if link.tag != "a" or not is_element(link.parent):
        return
    inner = list(islice(link.iter_elements(), 3))
    paths = []
    for holder, form in ((link, "{}"), (link.parent, "{} > a"), *((own, "a:has({})") for own in inner)):
        for step in _steps(holder):
            cost = NextCost.CAPTION if step.basis == "property" else NextCost.OTHER_NAME
            cost = (
                NextCost.NAMED if "next" in step.css.lower() and step.cost < NameCost.GENERATED - 1 else cost
            )
            cost += NextCost.WITHOUT_TAG * (holder == link and not step.css.startswith("a"))
            paths.append((form.format(step.css), cost + NextCost.NAME_SHARE * step.cost))
    for own in inner:
        for name in ("src", "href", "d"):
            part = (own.attr(name) or "").rpartition("/")[2][:40]
            if part and (name == "d" or not re.search(r"(?<![a-zA-Z])\d+\.", part)):
                paths.append((f"a:has([{name}*={xpath_string(part)}])", NextCost.PICTURE))
    text = normalized(link)
    # "Page 3 ›" changes from page to page, and so does the last "Next 20".
    words = max(re.split(r"\d+", text), key=len).strip()
    test = (
        f"normalize-space()={xpath_string(text)}" if words == text else f"contains(., {xpath_string(words)})"
    )
    paths += [(f"//a[{test}]", NextCost.TEXT)] * bool(words)
    yield from paths
    for scope in _scopes(link.parent):
        for path, cost in paths:
            yield f"//{scope.xpath}{path}" if path[0] == "/" else f"{scope.css} {path}", cost + NextCost.SCOPE


def _before_number(link: Element, others: list[Element]) -> str | None:
    """What stands before the number that tells a pager's addresses apart, such as `page=`."""
    own, *rest = (_NAMED_NUMBER.findall(a.attr("href") or "") for a in (link, *others))
    changing = [part for part in own if any(part not in other for other in rest)] or own[-1:]
    return changing[0][0] if changing and len(changing[0][0]) > 1 else None


def _by_current_number(row: NumberRow) -> Iterator[tuple[str, float]]:
    if row.current is None or row.next is None:
        return
    holder = row.current.holder
    marks = [("text()[number() > 0][not(ancestor::a)]", NextCost.UNLINKED_NUMBER)]
    for element in filter(is_element, (holder, *islice(holder.ancestors, 2))):
        if element == row.element:
            break
        if element.attr("aria-current"):
            marks.append(
                (
                    f"*[@aria-current={xpath_string(element.attr('aria-current') or '')}]",
                    NextCost.CURRENT_MARK,
                )
            )
        for step in named_steps(element, _HINTS):
            words = set(words_of(step.css))
            if step.basis == "class" and not words & {"first", "last"}:
                marks.append(
                    (step.xpath, NextCost.CURRENT_MARK if words & CURRENT_WORDS else NextCost.OTHER_NAME)
                )
        if element.tag in ("b", "strong", "em", "font", "u"):
            marks.append((element.tag, NextCost.UNLINKED_NUMBER))
    # After the last number of a block comes an arrow to the next block, and on the last page some other link.
    test = (
        f"contains(@href, {xpath_string(part)})"
        if (part := _before_number(row.next, row.links))
        else "number() > 0"
    )
    for scope in [*(f"//{own.xpath}" for own in _scopes(row.element)[:2]), ""]:
        for mark, cost in marks:
            yield f"{scope}//{mark}/following::a[1][{test}]", cost + NextCost.SCOPE * (not scope)
