"""A multipage template: its XML, checked and compiled."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.markup.xml.parse import parse_xml
from scrapeflow.query.expressions import (
    InterpolatedText,
    Query,
    StepExpression,
    compile_expression,
)
from scrapeflow.query.requests import read_text

_STEPS = ("page", "pattern", "template", "variable", "s", "loop", "call", "if", "else")
_ATTRIBUTES = {
    "actions": (),
    "action": ("id",),
    "page": ("url", "test", "method"),
    "post": ("name", "value", "test"),
    "header": ("name", "value", "test"),
    "method": ("value",),
    "pattern": ("href", "test"),
    "template": ("href", "test"),
    "variable": ("name", "value", "test"),
    "s": ("test",),
    "loop": ("var", "list", "test"),
    "call": ("action", "test"),
    "if": ("test",),
    "else": ("test",),
}
_NEEDED = {"page": "url", "call": "action", "if": "test", "variable": "name"}
_CHILDREN = {
    "actions": ("action",),
    "page": ("post", "header", "method", "pattern", "template"),
    **dict.fromkeys(("action", "loop", "if", "else"), _STEPS),
}
# A pattern is not XML, and people write a bare & in URLs and post data.
_NOT_XML = re.compile(
    r"(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|(?P<ampersand>&(?!(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);))"
    r"""|(?P<start><(?P<tag>pattern|template)(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?(?<!/)>)"""
    r"(?P<pattern>.*?)(?=</(?P=tag)\s*>)"
)


@dataclass
class TemplateElement:
    """An element of the template."""

    tag: str
    line: int
    name: str | None = None
    """Of the variable that it sets."""
    test: Query | None = None
    expression: StepExpression | None = None
    texts: dict[str, InterpolatedText] = field(default_factory=dict)
    children: list["TemplateElement"] = field(default_factory=list)


class Template:
    """ValueError names the line of a fault."""

    def __init__(self, text: str, folder: str, action: str | None, known: frozenset[str]) -> None:
        self._folder = folder
        try:
            root = parse_xml(_NOT_XML.sub(_as_xml, text.strip()).encode())
        except BadValue as fault:
            raise ValueError(f"line {fault.line or 1}: {fault.message}") from None
        if root.tag not in ("action", "actions"):
            raise ValueError(f"a multipage template begins with <action> or <actions>, not <{root.tag}>")
        # An action may read what a later one assigns, so a first pass takes every variable on trust.
        self.assigns: list[str] = []
        self._counters: list[str] = []
        self._known: frozenset[str] | None = None
        self._compile(root)
        self._known = known.union(self.assigns, self._counters)
        top = self._compile(root)
        elements = list(root.iter("action"))
        parts = top.children if root.tag == "actions" else [top]
        self.actions = {element.get("id", ""): part for element, part in zip(elements, parts, strict=True)}
        if len(self.actions) != len(parts) or not parts:
            raise ValueError("it needs an <action>, and each needs an id of its own")
        for call in root.iter("call"):
            if "{" not in (name := call.get("action")) and name not in self.actions:
                raise ValueError(f"line {call.sourceline}: {self.no_such_action(name)}")
        if action is not None and action not in self.actions:
            raise ValueError(self.no_such_action(action))
        urls = (page.get("url").strip() for page in root.iter("page"))
        self.named = [url.partition("{")[0] for url in urls if names_its_host(url) or os.path.isfile(url)]
        """The sites and files that the template itself names."""
        self.first = parts[0] if action is None else self.actions[action]

    @property
    def reads_page(self) -> bool:
        return self.first.children[0].tag == "pattern" if self.first.children else False

    def no_such_action(self, name: str) -> str:
        return f'there is no action "{name}"{did_you_mean(name, filter(None, self.actions))}'

    def _compile(self, element: Any) -> TemplateElement:
        inside = list(element.iterchildren("*"))
        for child in inside:
            if child.tag not in (allowed := _CHILDREN.get(element.tag, ())):
                hint = did_you_mean(child.tag, allowed)
                raise ValueError(f"line {child.sourceline}: <{element.tag}> can't hold <{child.tag}>{hint}")
            before = next(child.itersiblings("*", preceding=True), None)
            if child.tag == "else" and (before is None or before.tag not in ("if", "else")):
                raise ValueError(f"line {child.sourceline}: <else> must follow an <if>")
        try:
            part = self._part(element)
        except ValueError as error:
            raise ValueError(f"line {element.sourceline}: <{element.tag}>: {error}") from None
        part.children = list(map(self._compile, inside))
        return part

    def _part(self, element: Any) -> TemplateElement:
        tag, given = element.tag, dict(element.items())
        for key in given.keys() - _ATTRIBUTES[tag]:
            raise ValueError(f'unknown attribute "{key}"{did_you_mean(key, _ATTRIBUTES[tag])}')
        if tag in _NEEDED and _NEEDED[tag] not in given:
            raise ValueError(f'it needs the attribute "{_NEEDED[tag]}"')
        if tag == "loop" and given.keys().isdisjoint(("list", "test")):
            raise ValueError('it needs a "list", a "test" or both')
        content = "" if tag in _CHILDREN else "".join(element.xpath("text()"))
        if "href" in given:
            content = read_text(os.path.join(self._folder, given["href"]))
        known = self._known or frozenset(re.findall(r"\$([^\W\d][\w-]*)", f"{content} {given}"))
        part = TemplateElement("pattern" if tag == "template" else tag, element.sourceline)
        if "test" in given:
            part.test = Query(f"boolean(({given['test']}))", known)
        if tag in ("post", "header", "method"):
            given.setdefault("value", content if tag == "post" and "name" in given else content.strip())
        if tag in ("variable", "loop"):
            part.name = given.pop("name" if tag == "variable" else "var", "").removeprefix("$") or None
            (self.assigns if tag == "variable" else self._counters).extend(filter(None, [part.name]))
        if part.tag == "pattern":
            part.expression = compile_expression(content, "pattern", known)
        elif "list" in given or tag == "s" or (tag == "variable" and "value" not in given):
            part.expression = Query(given.get("list", content.strip() or '""'), known)
        self.assigns += part.expression.assigns if part.expression else ()
        for key in given.keys() & {"url", "method", "name", "value", "action"}:
            part.texts[key] = InterpolatedText(given[key], known)
        return part


def names_its_host(url: str) -> bool:
    return bool(re.match(r"(?i)\s*https?://[^/?#{]+(?:[/?#]|$)", url))


def _as_xml(found: re.Match[str]) -> str:
    if found["ampersand"]:
        return "&amp;"
    if not found["start"]:
        return found[0]
    pattern = re.sub(r"(?s)\A(\s*)<!\[CDATA\[(.*)\]\]>(\s*)\Z", r"\1\2\3", found["pattern"])
    return found["start"] + pattern.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
