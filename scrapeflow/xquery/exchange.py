"""Carries values to Saxon and back. Nodes go by their number, so that they come back as themselves."""

import json
import re
import weakref
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import count
from typing import Any
from urllib.parse import parse_qsl

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.unreadable import readable
from scrapeflow.markup.access import HTML, TreeAccess, access_to
from scrapeflow.xquery import saxon
from scrapeflow.xquery.items import Assignment, Form, Items
from scrapeflow.xquery.server import QUOTE, REQUOTE, TAG, UNQUOTE

_keys = count()
_CONTROL_CHARACTER = re.compile(r"\\(?:u00[01]|[bf])")
"""As JSON spells it. Saxon reads it as U+FFFD."""


class _Copy:
    """A tree's copy in Saxon, which lasts as long as this object."""

    def __init__(self, engine: saxon.Saxon, access: TreeAccess, root: Any) -> None:
        self._engine = engine
        self.key = next(_keys)
        self._nodes = access.numbered(root)
        xml = access.as_xml(root, carefully=False)
        weakref.finalize(self, engine.release, self.key, len(xml))
        try:
            size = engine.ask("load", self.key, xml)
        except BadValue:
            size = None
        if size != len(self._nodes) - 1:
            size = engine.ask("load", self.key, access.as_xml(root, carefully=True))
        if size != len(self._nodes) - 1:
            raise BadValue("XQuery reads trees with one top element, and this has several", "bad_path")
        self.numbers = dict(zip(self._nodes, range(1, size + 2), strict=True))

    @cached_property
    def by_identifier(self) -> dict[str, Any]:
        return dict(zip(self._engine.ask("identifiers", self.key).split(), self._nodes, strict=True))


def run(query: str, page: Page, items: Sequence[Any], columns: Sequence[Sequence[Items]]) -> list[Items]:
    """The query's value from each item. A variable's column has a value for each item, or one for all."""
    with saxon.lock:
        return _Exchange(saxon.current(), page, access_to(items[0]) or HTML).run(query, items, columns)


class _Exchange:
    def __init__(self, engine: saxon.Saxon, page: Page, access: TreeAccess) -> None:
        self._engine = engine
        self._access = access
        self._copies: dict[Any, _Copy] = page.memo.setdefault(engine, {})
        self._used: list[_Copy] = []
        self._highest: dict[int, int] = {}

    def run(self, query: str, items: Sequence[Any], columns: Sequence[Sequence[Items]]) -> list[Items]:
        rows: list[Any] = [list(map(self._write, items))]
        rows += [[list(map(self._write_variable, value)) for value in column] for column in columns]
        answer = self._engine.ask("run", query, self._highest, sent := json.dumps(rows))
        if "\ufffd" in answer and _CONTROL_CHARACTER.search(sent.replace("\\\\", "")):
            raise BadValue("XQuery can't hold a text's control characters; read it with JMESPath", "bad_path")
        text = answer.replace("\\", "\\\\").replace('"', '\\"')
        text = text.replace(QUOTE + UNQUOTE, "").replace(REQUOTE + QUOTE, "").replace(QUOTE, '"')
        results: list[Items] = json.loads(text, strict=False, object_hook=self._read if TAG in text else None)
        return results

    def _write_variable(self, value: Any) -> Any:
        # Text came from a page, more often than not, and like a node's text it may be used as a number.
        return ["untyped", value] if isinstance(value, str) else self._write(value)

    def _write(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bool):
            return value
        if type(value) in TREES:
            return self._write_node(value)
        if isinstance(value, dict):
            return {str(key): self._write(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return ["array", list(map(self._write, value))]
        if isinstance(value, int):
            return ["integer", str(value)]
        if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 1000:
            return ["decimal", format(value, "f")]
        if isinstance(value, float | Decimal):
            return ["double", repr(float(value)).replace("inf", "INF").replace("nan", "NaN")]
        if isinstance(value, date):
            return ["dateTime" if isinstance(value, datetime) else "date", value.isoformat()]
        if isinstance(value, Form):
            fields = [{name: given} for name, given in value.fields]
            return ["form", self._write(["form", value.node, fields])]
        raise BadValue(f"XQuery can't read a {type(readable(value)).__name__}", "bad_path")

    def _write_node(self, node: Any) -> Any:
        if self._used and node in self._used[0].numbers:
            return self._number(node, self._used[0])
        if (access := access_to(node)) is None:
            return plain(node)
        root = access.root(node)
        if root not in self._copies:
            self._copies[root] = _Copy(self._engine, access, root)
        if (copy := self._copies[root]) not in self._used:
            self._used.append(copy)
        return ["node", self._used.index(copy) + 1, self._number(node, copy)]

    def _number(self, node: Any, copy: _Copy) -> int:
        number = copy.numbers[node]
        self._highest[copy.key] = max(number, self._highest.get(copy.key, 0))
        return number

    def _read(self, members: dict[str, Any]) -> Any:
        if TAG not in members:
            return members
        if (tagged := members[TAG])[0] == "map":
            pairs = dict(zip(tagged[1::2], tagged[2::2], strict=True))
            # An assignment and a form are maps with the tag as their key.
            return self._read(pairs) if TAG in pairs else pairs
        kind, value, *rest = tagged
        if kind == "decimal":
            return Decimal(value)
        if kind == "node":
            number, identifier = value.split()
            return self._used[int(number) - 1].by_identifier[identifier]
        if kind == "xml":
            return self._access.from_xml(value)
        if kind == "assign":
            return Assignment(value, rest[0])
        if kind == "form":
            return Form(value, tuple(pair for fields in rest[0] for pair in _pairs(fields)))
        return float(value) if kind == "double" else _moment(value)


def _moment(text: str) -> date | datetime:
    try:
        if "T" in text:
            return datetime.fromisoformat(text)
        return date.fromisoformat(re.sub(r"(?:Z|[+-]\d\d:\d\d)$", "", text))
    except ValueError:
        raise BadValue("the date is not within the years 1 to 9999", "bad_path", value=text) from None


def _pairs(fields: Any) -> list[tuple[str, Any]]:
    if isinstance(fields, str):
        return parse_qsl(fields, keep_blank_values=True)
    if not isinstance(fields, dict):
        raise BadValue('form() takes its fields as a map, or as text such as "a=1&b=2"', "bad_path")
    return [(name, v) for name, value in fields.items() for v in (value if type(value) is list else [value])]
