"""The values that a page holds as JSON: in JSON-LD, in the data of its scripts, or in an attribute."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from html import unescape
from typing import Any, NamedTuple

from scrapeflow.core.columns import as_lists
from scrapeflow.learn.trial import Filters
from scrapeflow.learn.weights import JsonCost
from scrapeflow.markup.dom import Element, Node
from scrapeflow.values.text import to_text

_JSON_LD = "script[type*='ld+json' i]"
_NAMING_KEYS = ("name", "label", "key", "propertyID")
_MOST_WAYS = 4
_DEEPEST = 12

_Way = tuple[str, float]
"""A JMESPath, and its cost."""


class Embedding(NamedTuple):
    """How a chain reaches a value inside a script."""

    path: str
    filters: Filters
    cost: float
    is_aside: bool = False
    """The value is about another thing than the page's subject."""

    @property
    def keys(self) -> list[str]:
        argument = next(iter(self.filters[0].values()))
        return keys_in(str(argument["path"] if isinstance(argument, dict) else argument))


def keys_in(jmespath: str) -> list[str]:
    return re.findall(r"[^\W\d]\w*", jmespath.replace("to_array", ""))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_float=Decimal, strict=False)
    except (ValueError, RecursionError):
        return {}


@lru_cache(256)
def attribute_values(text: str) -> list[tuple[str, str]]:
    """For an attribute that holds JSON, each plain value's text with the best JMESPath to it."""
    found = _scalars(_parsed(text), [("", 0.0)], _DEEPEST)
    return [(own, min(ways, key=lambda way: way[1])[0]) for own, ways in found]


def subject_type(root: Node) -> str | None:
    """The type of the thing that a page's JSON-LD says most about. Others are its site, author and so on."""
    things = (thing for script in root.select(_JSON_LD) for thing in _things(_parsed(script.text)))
    return _type_of(max(things, key=len, default={}))


def _type_of(thing: dict[str, Any]) -> str | None:
    name = next(iter(as_lists([thing.get("@type")])[0]), None)
    return name if isinstance(name, str) else None


def embedded_values(script: Element, subject: str | None) -> Iterator[tuple[str, tuple[Embedding, ...]]]:
    """Each plain value's text, with the ways to it. `subject` is the page's `subject_type`."""
    kind, name = (script.attr("type") or "").lower(), script.attr("id") or ""
    if "ld+json" in kind:
        for thing in _things(_parsed(script.text)):
            yield from _json_ld_values(thing, subject)
    elif "json" in kind:
        path = f"css:script#{name}" if re.fullmatch(r"[A-Za-z_][\w-]*", name) else "css:script[type$=json]"
        for text, ways in _scalars(_parsed(script.text), [("", JsonCost.SCRIPT_DATA)], _DEEPEST):
            yield (
                text,
                tuple(Embedding(path, ({"from_json": way}, "flatten"), cost) for way, cost in ways if way),
            )


def _json_ld_values(
    thing: dict[str, Any], subject: str | None
) -> Iterator[tuple[str, tuple[Embedding, ...]]]:
    own_type = _type_of(thing)
    is_aside, chosen = own_type not in (None, subject), {"type": own_type} if own_type else {}
    start = (
        JsonCost.JSON_LD
        + JsonCost.NOT_THE_SUBJECT * is_aside
        + JsonCost.BREADCRUMBS * (own_type == "BreadcrumbList")
    )
    for text, ways in _scalars(thing, [("", start)], _DEEPEST):
        # Only `schema_org` decodes the entities that many sites leave in their data.
        for shown, reader in {unescape(text): "schema_org", text: "json_ld"}.items():
            embeddings = (
                Embedding(
                    f"css:{_JSON_LD}",
                    ({reader: {**chosen, "path": way, **lenient}},),
                    cost + JsonCost.SKIPPING_MALFORMED * len(lenient),
                    is_aside,
                )
                for way, cost in ways
                for lenient in ({}, {"skip_malformed": True})
            )
            yield shown, tuple(embeddings)


def _things(data: Any) -> Iterator[dict[str, Any]]:
    for thing in as_lists([data])[0]:
        if isinstance(thing, dict):
            yield {key: value for key, value in thing.items() if not key.startswith("@") or key == "@type"}
            yield from _things(thing.get("@graph"))


def _scalars(value: Any, ways: list[_Way], depth: int) -> Iterator[tuple[str, list[_Way]]]:
    if isinstance(value, dict | list) and not depth:
        return
    ways = sorted(ways, key=lambda way: way[1])[:_MOST_WAYS]
    if isinstance(value, dict):
        for key, inner in value.items():
            name = key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key)
            own = [(f"{way}.{name}" if way else name, cost + JsonCost.PER_KEY) for way, cost in ways]
            if isinstance(inner, dict | list):
                # One author is written as an object, and several as a list.
                own += [(f"to_array({way})", cost + JsonCost.AS_LIST) for way, cost in own if "[" not in way]
                if isinstance(inner, dict):
                    own = [
                        (f"{way}[]", cost - JsonCost.OBJECT_AS_LIST_BONUS)
                        if way.endswith(")")
                        else (way, cost)
                        for way, cost in own
                    ]
            yield from _scalars(inner, own, depth - 1)
    elif isinstance(value, list):
        for index, item in enumerate(value[:200]):
            steps = [
                ("[]", JsonCost.LATER_ITEM * bool(index)),
                (f"[{index}]", JsonCost.INDEX),
                *_by_name(item),
            ]
            yield from _scalars(item, [(w + s, c + extra) for w, c in ways for s, extra in steps], depth - 1)
    elif value is not None and not isinstance(value, bool):
        yield " ".join(to_text(value).split()), ways


def _by_name(item: Any) -> Iterator[_Way]:
    """For lists of pairs, such as {"name": "Weight", "value": "3 kg"}."""
    if isinstance(item, dict) and "value" in item:
        for key in _NAMING_KEYS:
            if isinstance(name := item.get(key), str) and not re.search(r"['\\]", name):
                yield f"[?{key}=='{name}']", JsonCost.NAMED_PAIR
