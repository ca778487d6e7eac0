"""CSS selectors, with the extensions that scrapers expect."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Element
from turbohtml.query import escape_identifier

from scrapeflow.core.nodes import require_nodes
from scrapeflow.core.path import Context, Path
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.pseudo_classes import PSEUDO_CLASSES
from scrapeflow.markup.xpath.rewrite import PAGE_TITLE
from scrapeflow.markup.xpath.tokens import xpath_string

STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ENDING = re.compile(
    r"""(?:(?P<text>::text|\$text\(\))|(?:::|\$)attr\(\s*["']?(?P<name>[^\s"'()]+)["']?\s*\))$"""
)
_OWN_PSEUDO_CLASS = re.compile(
    rf"{STRING}|\\.|\[(?:{STRING}|[^]])*\]|:(?P<name>(?i:empty|checked))(?![\w-])"
    rf"|:contains\(\s*(?P<text>{STRING}|[^\"'()]*?)\s*\)"
)


class Selector(NamedTuple):
    """One selector of a comma-separated list."""

    elements: str
    ending: str
    """The XPath step that its `::text` or `::attr()` stands for, or nothing."""


def _outside_brackets(selector: str) -> Iterator[re.Match[str]]:
    depth = 0
    for found in re.finditer(rf"(?s){STRING}|\\.|[\w-]+|.", selector):
        depth += (found[0] in ("(", "[")) - (found[0] in (")", "]"))
        if depth == 0:
            yield found


def parse_selector(selector: str) -> list[Selector]:
    """Split a selector, and check it; ValueError if it is not CSS."""
    commas = [found.start() for found in _outside_brackets(selector) if found[0] == ","]
    selectors = []
    for start, end in zip([-1, *commas], [*commas, len(selector)], strict=True):
        elements, ending = selector[start + 1 : end].strip(), ""
        if found := _ENDING.search(elements):
            elements = elements[: found.start()]
            ending = "text()" if found["text"] else f"@{found['name']}"
            if found["text"] and elements.endswith(" "):
                ending = "descendant::text()"
            elif elements.endswith(" "):
                elements += "*"
            elements = elements.strip() or ":scope"
        selectors.append(
            Selector(f":scope {elements}" if elements.startswith((">", "+", "~")) else elements, ending)
        )
    try:
        for part in selectors:
            turbohtml.parse("").select(_with_stand_ins(part.elements, []))
    except ValueError as error:
        reason = re.sub(r'^invalid CSS selector ".*": | at position \d+$', "", str(error))
        raise ValueError(f"not a valid CSS selector: {reason}") from None
    return selectors


def is_css(path: str) -> bool:
    try:
        parse_selector(path)
    except ValueError:
        return False
    return True


def _contained_text(found: re.Match[str]) -> str | None:
    text = found["text"]
    return text and re.sub(r"\\(.)", r"\1", text[1:-1] if text[0] in "\"'" else text)


def replace_contains(css: str, rewrite: Callable[[str], str]) -> str:
    """The selector with each `:contains()` replaced by what `rewrite` makes of its text."""
    return _OWN_PSEUDO_CLASS.sub(
        lambda found: found[0] if (text := _contained_text(found)) is None else rewrite(text), css
    )


def _with_stand_ins(elements: str, tests: list[str]) -> str:
    """Put an attribute test in place of each pseudo-class of our own, and gather their XPath tests."""

    def stand_in(found: re.Match[str]) -> str:
        if found["name"]:
            tests.append(PSEUDO_CLASSES[found["name"].lower()])
        elif (text := _contained_text(found)) is not None:
            tests.append(f"contains(., {xpath_string(text)})")
        else:
            return found[0]
        return f"[test--{len(tests)}--]"

    return _OWN_PSEUDO_CLASS.sub(stand_in, elements)


def _svg_names(elements: str) -> list[str]:
    """The names, such as viewBox, whose capitals the parser keeps and the library's selectors lower."""
    names = re.findall(r"(?<![\w.#:=-])[a-z]+[A-Z][A-Za-z]*", re.sub(STRING, "", elements))
    return [name for name in names if name in turbohtml.parse(f"<svg><{name} {name}>".lower()).html]


def to_xpath(selectors: list[Selector]) -> str:
    """The XPath for a selector, from the node that it is applied to."""
    from turbohtml.convert import SelectorError, css_to_xpath

    paths = []
    for elements, ending in selectors:
        tests: list[str] = []
        marked = _with_stand_ins(elements, tests)
        axis = "self::" if marked.startswith(":scope") else "descendant::"
        try:
            path = css_to_xpath(re.sub("^:scope", "*", marked), prefix=axis)
        except SelectorError as error:
            raise ValueError(f"this selector can't be run: {error}; write it as XPath") from None
        for name in _svg_names(elements):
            path = re.sub(
                rf"(?<=name\(\) = '){name.lower()}(?=')|(?<=[@:]){name.lower()}(?![\w-])", name, path
            )
        for number, test in enumerate(tests, 1):
            path = path.replace(f"@test--{number}--", test)
        # A document is a context too, though not an element.
        path = re.sub(r"^self::\*(?=/|$)", "self::node()", path)
        paths.append(f"{path}/{ending}" if ending else path)
    return " | ".join(paths)


def runs_natively(selectors: list[Selector]) -> bool:
    """`select` is four times as quick as XPath, but finds only descendants, and lacks our pseudo-classes."""
    for elements, ending in selectors:
        outer = "".join(found[0] for found in _outside_brackets(elements))
        leaves_scope = outer.startswith(":scope") and not re.match(r":scope[^\s>+~]*(\s*>|\s+[^\s+~])", outer)
        needs_xpath = _with_stand_ins(elements, []) != elements or _svg_names(elements)
        if leaves_scope or needs_xpath or ending != selectors[0].ending or "::" in ending:
            return False
    return True


class CssPath(Path):
    """A selector that `runs_natively`."""

    stays_inside = True
    """All that it finds is a part of the item's own markup."""

    def __init__(self, selectors: list[Selector]) -> None:
        written = [PAGE_TITLE["css"] if elements == "title" else elements for elements, _ in selectors]
        self._ending = selectors[0].ending
        self._attribute = self._ending[1:] if self._ending.startswith("@") else None
        # The library's selectors can't see SVG's names with capitals, such as viewBox.
        selects_owners = self._attribute is not None and self._attribute == self._attribute.lower()
        required = f"[{escape_identifier(self._ending[1:])}]" if selects_owners else ""
        self._selector = ",".join(selector + required for selector in written)
        self._gives_one_per_element = selects_owners or not self._ending
        self._texts = turbohtml.XPath("text()")
        self.shape = Shape(str if self._ending else RawNode, 1)

    def column(self, context: Context) -> Sequence[Any]:
        try:
            matches: list[list[Element]] = [item.select(self._selector) for item in context.items]
        except AttributeError:
            require_nodes(context.items)
            raise
        if not self._ending:
            return matches
        if name := self._attribute:
            return [[value for e in found if (value := e.attr(name)) is not None] for found in matches]
        texts: Any = self._texts
        return [[text for element in found for text in texts(element)] for found in matches]

    def singles(self, contexts: Sequence[Context], first: bool) -> list[Any] | None:
        if not self._gives_one_per_element:
            return None
        selector, name = self._selector, self._attribute
        values: list[Any] = []
        try:
            for context in contexts:
                for item in context.items:
                    if first:
                        match = item.select_one(selector)
                    elif found := item.select(selector):
                        (match,) = found
                    else:
                        match = None
                    values.append(match.attr(name) if name and match else match)
        except (AttributeError, ValueError):
            # An item is no node, or has several matches.
            return None
        return values
