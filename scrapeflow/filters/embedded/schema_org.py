"""The `schema_org` filter."""

import re
from functools import partial
from html import unescape
from typing import Any

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Page
from scrapeflow.filters.embedded.json_ld import JsonLd
from scrapeflow.filters.embedded.references import within_limits
from scrapeflow.markup.items import items_in, short_name
from scrapeflow.markup.node_types import Document, Element
from scrapeflow.values.urls import resolve_if_possible

# Without its semicolon, the "&copy" of a link's "&copy=1" would be decoded.
_ENTITY = re.compile(r"&#?\w+;")


class SchemaOrg(JsonLd):
    """As `json_ld`, over JSON-LD, microdata and RDFa, all in one shape."""

    def entities(self, values: list[Any], page: Page) -> list[dict[str, Any]]:
        known = page.memo.setdefault((SchemaOrg, self._skips_malformed), {})
        # The values are kept with their ids, so that no others can take the same ones.
        key = tuple(value if type(value) in (Element, Document, str) else id(value) for value in values)
        if key not in known:
            limits = self._reader.setting.limits
            known[key] = (
                within_limits("the structured data", limits, lambda: self._read(values, page)),
                values,
            )
        entities: list[dict[str, Any]] = known[key][0]
        if any(map(self._wants, entities)):
            return entities
        # Many pages describe themselves as a WebPage, and their subject inside that.
        subjects = (subject for entity in entities for subject in as_lists([entity.get("mainEntity")])[0])
        return [subject for subject in subjects if type(subject) is dict]

    def _read(self, values: list[Any], page: Page) -> list[dict[str, Any]]:
        entities = [_compact(entity, {}, decodes=True) for entity in super().entities(values, page)]
        absolute = partial(resolve_if_possible, base=page.base_url, encoding=page.query_encoding)
        for node in dict.fromkeys(value for value in values if type(value) in (Element, Document)):
            is_page = type(node) is Element and node.tag == "body"
            items = items_in(node.parent or node if is_page else node, absolute)
            compacted: dict[int, Any] = {}
            entities += [_compact(item, compacted, decodes=False) for item in items]
        entities = [entity for entity in entities if type(entity) is dict and entity]
        described = {entity["@id"]: entity for entity in entities if type(entity.get("@id")) is str}
        linked: dict[int, Any] = {}
        return [_linked(entity, described, linked) for entity in entities]


def _compact(value: Any, done: dict[int, Any], *, decodes: bool) -> Any:
    """The shortest way to write it in JSON-LD: short names, bare values, and no list around a single one."""
    if type(value) is str:
        return _ENTITY.sub(lambda entity: unescape(entity[0]), value) if decodes and "&" in value else value
    if type(value) is list:
        members = [_compact(member, done, decodes=decodes) for member in value]
        return members[0] if len(members) == 1 else members
    if type(value) is not dict:
        return value
    for wrapper in ("@value", "@list", "@set"):
        if wrapper in value:
            return _compact(value[wrapper], done, decodes=decodes)
    if id(value) not in done:
        entity = {
            short_name(name): _compact(inner, done, decodes=decodes)
            for name, inner in value.items()
            if name != "@context"
        }
        if types := entity.get("@type"):
            names = [short_name(str(name)) for name in as_lists([types])[0]]
            entity["@type"] = names[0] if len(names) == 1 else names
        done[id(value)] = entity
    return done[id(value)]


def _linked(value: Any, described: dict[str, Any], done: dict[int, Any]) -> Any:
    """Each `{"@id": …}` replaced by what it names. The links inside that stay, as they often lead back."""
    if type(value) is list:
        return [_linked(member, described, done) for member in value]
    if type(value) is not dict:
        return value
    if value.keys() <= {"@id", "@type"} and type(value.get("@id")) is str:
        return described.get(value["@id"], value)
    if id(value) not in done:
        done[id(value)] = {name: _linked(inner, described, done) for name, inner in value.items()}
    return done[id(value)]


FILTERS = {"schema_org": SchemaOrg}
