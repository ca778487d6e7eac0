"""The JSON that a document is or holds, its lists of records, and their fields."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.learn.discover.listings import fullness
from scrapeflow.learn.field_names import free_name, snake_case
from scrapeflow.learn.paths.names import FieldHints, words_of
from scrapeflow.learn.paths.steps import named_steps
from scrapeflow.learn.trial import plan_of
from scrapeflow.learn.weights import ListingScore
from scrapeflow.markup.dom import Node

Keys = tuple[str, ...]
"""The steps of a JMESPath: keys, `[]` for a list's items and `*` for an object's values."""

ITEMS, VALUES = "\0[]", "\0*"
_DEEPEST = 12
_DEEPEST_IN_RECORD = 4
_RECORDS_SAMPLED = 200
_MOST_FIELDS = 60
_ASIDE_KEYS = frozenset("header footer nav navigation breadcrumbs facets filters".split())


@dataclass(frozen=True)
class JsonSource:
    data: Any
    start: tuple[Any, ...] = ()
    """In a page, the chain to the text."""
    filter: str | None = None
    """In a page, the filter that reads it."""

    def chain(self, path: str) -> list[Any]:
        return [*self.start, {self.filter: path}] if self.filter else [path]


@dataclass(frozen=True)
class JsonListing:
    source: JsonSource
    keys: Keys
    records: list[dict[str, Any]]

    @property
    def score(self) -> float:
        sample = self.records[:_RECORDS_SAMPLED]
        columns = [list(map(str, own)) for keys, own in leaves(sample).items() if ITEMS not in keys]
        varied = [own for own in columns if len(own) >= len(sample) / 2 and len(set(own)) > (len(sample) > 1)]
        size = sum(len(text) for own in varied for text in own) / len(sample)
        by_depth: float = ListingScore.PER_LIST_AROUND ** self.keys[:-1].count(ITEMS)
        by_place = 1 if _ASIDE_KEYS.isdisjoint(words_of(" ".join(self.keys))) else ListingScore.BY_ASIDES[0]
        return fullness(len(self.records), size, len(varied)) * by_depth * by_place


def jmespath(keys: Keys) -> str:
    path = ""
    for key in keys:
        name = key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key, ensure_ascii=False)
        path += "[]" if key == ITEMS else "." * bool(path) + ("*" if key == VALUES else name)
    return path or "@"


def value_of(reader: Any, chain: list[Any], document: Document) -> Any:
    """None where the engine refuses it."""
    records, _ = plan_of({"reader": reader, "imports": {"data": chain}}).extract([document])
    return records.columns["data"][0] if records.size else None


def embedded_sources(root: Node, document: Document) -> Iterator[JsonSource]:
    """The data in a page's scripts, apart from JSON-LD."""
    ways: dict[tuple[str, ...], str] = {}
    for script in root.select("script:not([type*='ld+json' i])"):
        if script.attr("id") == "__NUXT_DATA__" or script.attr("data-nuxt-data"):
            ways["/*", "one"] = "from_nuxt"
        elif "__next_f.push(" in script.text:
            ways["css:html", "one"] = "from_flight"
        elif "json" in (script.attr("type") or "").lower() and script.text.count("{") > 2:
            steps = [step.css for step in named_steps(script, FieldHints(""))] + ["[type$=json]"]
            if css := next((own for own in steps if len(root.select(own)) == 1), None):
                ways[f"css:{css}", "one"] = "from_json"
    for start, name in ways.items():
        if data := value_of("html", [*start, name], document):
            yield JsonSource(data, start, name)


def _is_map(value: dict[str, Any]) -> bool:
    """Whether its keys are the ids of its values, as in a store of records."""
    return len(value) > 2 and all(type(own) is dict and re.search(r"\d", key) for key, own in value.items())


def json_listings(source: JsonSource) -> list[JsonListing]:
    """Every list of objects; those in the items of one list are taken together."""
    found = []
    waiting: list[tuple[Keys, list[Any]]] = [((), [source.data])]
    for keys, values in waiting:
        objects = [value for value in values if type(value) is dict]
        if objects and keys[-1:] in ((ITEMS,), (VALUES,)):
            found.append(JsonListing(source, keys, objects))
        inner: dict[str, list[Any]] = {}
        for value in values if len(keys) < _DEEPEST else ():
            if type(value) is list:
                inner.setdefault(ITEMS, []).extend(value)
            elif type(value) is dict and _is_map(value) and ITEMS not in keys:
                inner.setdefault(VALUES, []).extend(value.values())
            elif type(value) is dict:
                for key, own in value.items():
                    if type(own) in (dict, list):
                        inner.setdefault(key, []).append(own)
        waiting += [((*keys, key), own) for key, own in inner.items()]
    return found


def scalars(value: Any, keys: Keys = (), depth: int = _DEEPEST) -> Iterator[tuple[Keys, Any]]:
    """Each plain value, with the way to it through at most one list."""
    if type(value) is dict and depth:
        for key, inner in value.items():
            yield from scalars(inner, (*keys, key), depth - 1)
    elif type(value) is list and ITEMS not in keys:
        for item in value:
            yield from scalars(item, (*keys, ITEMS), depth)
    elif type(value) not in (dict, list) and value is not None:
        yield keys, value


def leaves(records: list[dict[str, Any]]) -> dict[Keys, list[Any]]:
    found: dict[Keys, list[Any]] = {}
    for record in records:
        for keys, value in scalars(record, depth=_DEEPEST_IN_RECORD):
            found.setdefault(keys, []).append(value)
    return found


def json_imports(records: list[dict[str, Any]]) -> dict[str, Any]:
    """A field for each value, without types. A list of objects is a nested block."""
    found = leaves(records)
    # `__typename`, `@type` and their like are for the program that sent them.
    wanted = [keys for keys in found if not any(key.startswith(("__", "@", "$")) for key in keys)]
    if len(wanted) > _MOST_FIELDS:
        fullest = set(
            sorted(wanted, key=lambda keys: (-min(len(found[keys]), len(records)), len(keys)))[:_MOST_FIELDS]
        )
        wanted = [keys for keys in wanted if keys in fullest]
    wrapper, count = Counter(keys[0] for keys in wanted).most_common(1)[0] if wanted else ("", 0)
    # GraphQL wraps each record in a `node`, and JSON:API in `attributes`.
    is_wrapped = count > 0.6 * len(wanted) and count > 2
    imports: dict[str, Any] = {}
    blocks: dict[Keys, dict[str, Any]] = {}

    def add(fields: dict[str, Any], keys: Keys, entry: Any) -> None:
        words = keys[1:] if is_wrapped and fields is imports and keys[0] == wrapper and keys[1:] else keys
        fields[free_name(snake_case(" ".join(words)) or "value", fields)] = entry

    for keys in wanted:
        at = keys.index(ITEMS) if ITEMS in keys else len(keys)
        if not keys[at + 1 :]:
            add(imports, keys[:at], [jmespath(keys)])
            continue
        if keys[:at] not in blocks:
            add(
                imports,
                keys[:at],
                {"each": jmespath(keys[: at + 1]), "imports": blocks.setdefault(keys[:at], {})},
            )
        add(blocks[keys[:at]], keys[at + 1 :], [jmespath(keys[at + 1 :])])
    return imports
