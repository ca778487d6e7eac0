"""The `json_ld` filter."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.nodes import TREES, select_from
from scrapeflow.core.shape import Shape
from scrapeflow.filters.embedded.hop import T
from scrapeflow.filters.embedded.json import FromJson

# Templates write JSON-LD by hand. These slips leave no doubt about what was meant.
_SLOPPY = re.compile(
    r"""(?sx) (?P<string>"(?:[^"\\]++|\\.)*+")
    | (?://[ \t]*)?(?:<!\[CDATA\[|\]\]>|<!--|-->) | /\*.*?(?:\*/|\Z) | //[^\n]*  # wrappers and comments
    | ,(?=\s*+[]}]) | ;(?=\s*+(?:\Z|/|-->|\]\]>))  # a last comma or semicolon"""
)
_IN_STRING = re.compile(r"""(?P<escape>\\["\\/bfnrtu])|\\'|[\0-\x1f]""")
_SCRIPTS = "script[contains(translate(@type, 'LDJSON', 'ldjson'), 'ld+json')]"


class JsonLd(FromJson):
    """The JSON-LD objects of a `@type` in these scripts or elements, or what `path` gives for each."""

    kind = "filter"

    def __init__(
        self,
        type: str | list[str] | None = None,
        path: str = "@",
        skip_malformed: bool = False,
        *,
        place: Place,
    ) -> None:
        super().__init__(path, place=place)
        self._types = set(map(_short_name, as_lists([type])[0]))
        self._skips_malformed = skip_malformed
        html = place.setting.new_reader("html", {})
        self._inside, self._anywhere = (
            html.compile_path(f"xpath:{start}{_SCRIPTS}") for start in (".//", "//")
        )

    def gives(self) -> Shape:
        return Shape(object, 1)

    def apply(self, values: list[T], page: Page) -> Any:  # type: ignore[override]
        found = [self._select(entity, page) for entity in self.entities(values, page) if self._wants(entity)]
        return [item for items in as_lists(found) for item in items]

    def entities(self, values: list[Any], page: Page) -> list[dict[str, Any]]:
        blocks = dict.fromkeys(block for value in values for block in self._blocks(value, page))
        return [
            entity
            for number, block in enumerate(blocks, 1)
            for entity in _entities(self._parse_block(block, number, page))
        ]

    def _wants(self, entity: dict[str, Any]) -> bool:
        types = map(_short_name, as_lists([entity.get("@type")])[0])
        return not self._types or not self._types.isdisjoint(types)

    def _blocks(self, value: Any, page: Page) -> list[Any]:
        tree = TREES.get(type(value))
        if tree is None or tree.tag(value) == "script":
            return [] if value is None else [value if tree else self._text_of(value)]
        # The path "." is the <body>, and most blocks are in the <head>.
        is_page = tree.tag(value) in (None, "html", "body")
        return list(select_from(value, self._anywhere if is_page else self._inside, page))

    def _parse_block(self, block: Any, number: int, page: Page) -> Any:
        text = self._text_of(block)
        parsed = page.memo.setdefault(JsonLd, {})
        if text in parsed:
            return parsed[text]
        try:
            parsed[text] = self._parse_sloppy(text, page)
        except BadValue as fault:
            if self._skips_malformed:
                return None
            line = getattr(block, "source_line", None)
            place = f"block {number}" + (f", which starts on line {line}," if line else "")
            message = f'JSON-LD {place} is {fault.message}; "skip_malformed" passes over such blocks'
            raise BadValue(message, fault.code, value=text.strip()[:200]) from None
        return parsed[text]

    def _parse_sloppy(self, text: str, page: Page) -> Any:
        with suppress(BadValue):
            return self._parse(text, page)
        repaired = _SLOPPY.sub(_repair, text)
        return self._parse(repaired, page) if repaired.strip() else None


def _repair(found: re.Match[str]) -> str:
    return _IN_STRING.sub(_escaped, found[0]) if found["string"] else " "


def _escaped(found: re.Match[str]) -> str:
    """A raw line break or tab as JSON writes it, and an escaped apostrophe without its backslash."""
    return found["escape"] or json.dumps(found[0][-1])[1:-1]


def _short_name(name: Any) -> str:
    """`https://schema.org/Product` and `schema:Product` are `Product`."""
    return re.split("[/:#]", str(name))[-1].casefold()


def _entities(value: Any) -> Iterator[dict[str, Any]]:
    for entity in as_lists([value])[0]:
        if isinstance(entity, list):
            yield from _entities(entity)
        elif isinstance(entity, dict):
            if "@type" in entity or "@graph" not in entity:
                yield entity
            yield from _entities(entity.get("@graph"))


FILTERS = {"json_ld": JsonLd}
