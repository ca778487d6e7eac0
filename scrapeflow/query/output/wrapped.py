"""The formats json-wrapped and xml-wrapped: a sequence with one entry for each page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.query.output.markup import xml_element
from scrapeflow.query.output.printer import Printer
from scrapeflow.query.output.values import as_data, as_one, as_text
from scrapeflow.query.page_state import RESULT
from scrapeflow.values.json import encode_json
from scrapeflow.xquery.items import Assignment, Items


@dataclass
class _Entry:
    variables: dict[str, Items] = field(default_factory=dict)
    is_object: bool = False
    is_complete: bool = False

    @property
    def value(self) -> Any:
        members = {name: as_one(values) for name, values in self.variables.items()}
        return members if self.is_object else members.get(RESULT)


class _Wrapped(Printer):
    start: str
    joint: str
    end: str

    def __init__(self, options: Mapping[str, str], names: Sequence[str]) -> None:
        super().__init__(options, names)
        self._open: dict[int, _Entry] = {}
        self._waiting: list[_Entry] = []

    def encode(self, value: Any) -> str:
        raise NotImplementedError

    def add(self, page: object, assignments: list[Assignment], *, is_pattern: bool) -> None:
        if not assignments and not is_pattern:
            return
        if (entry := self._open.get(id(page))) is None:
            entry = self._open[id(page)] = _Entry()
            self._waiting.append(entry)
        entry.is_object |= is_pattern or any(name for name, _ in assignments)
        for name, value in assignments:
            entry.variables.setdefault(name or RESULT, []).append(as_one(as_data(value, self.node_format)))

    def end_page(self, page: object) -> None:
        if entry := self._open.pop(id(page), None):
            entry.is_complete = True
        ready = next((at for at, one in enumerate(self._waiting) if not one.is_complete), len(self._waiting))
        for entry in self._waiting[:ready]:
            self.write((self.joint if self.has_begun else f"{self.start}\n") + self.encode(entry.value))
        del self._waiting[:ready]
        super().end_page(page)

    def finish(self) -> None:
        self.write(("\n" if self.has_begun else self.start) + self.end)


class JsonWrapped(_Wrapped):
    start, joint, end = "[", ",\n", "]\n"

    def encode(self, value: Any) -> str:
        return encode_json(value).decode()


class XmlWrapped(_Wrapped):
    start, joint, end = '<?xml version="1.0" encoding="UTF-8"?>\n<seq>', "\n", "</seq>\n"

    def encode(self, value: Any) -> str:
        return _element("e", value)


def _element(name: str, value: Any) -> str:
    is_text = not isinstance(value, dict | list | None)
    start, content, end = xml_element(name, as_text(value) if is_text else "")
    if isinstance(value, dict):
        content = f"<object>{''.join(_element(key, inner) for key, inner in value.items())}</object>"
    elif isinstance(value, list):
        content = f"<seq>{''.join(_element('e', inner) for inner in value)}</seq>"
    return start + content + end
