"""The values that a match assigns, gathered into records, and the paths that read those by name."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.nodes import TREES
from scrapeflow.core.path import Context, Language, Path, node_language_of
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.access import access_to
from scrapeflow.patterns.layout import RecordLayout
from scrapeflow.patterns.node_index import NodeIndex
from scrapeflow.patterns.pattern import Event
from scrapeflow.xquery.path import fitted


class Record(dict[str, Any]):
    """The variables of one repetition."""

    __slots__ = ("faults", "node")

    def __init__(self, node: Any = None) -> None:
        self.node = node
        """The element at which it begins, for messages and rejects."""
        self.faults: dict[str, BadValue] = {}
        """By variable. Each is raised when a field reads it, so that only this record is rejected."""

    @property
    def source_line(self) -> int | None:
        access = access_to(self.node)
        return access.line(self.node) if access else None

    sourceline = source_line

    def __str__(self) -> str:
        return TREES[type(self.node)].outer_html(self.node) if type(self.node) in TREES else str(self.node)


def gather_records(events: Iterable[Event], layout: RecordLayout, node_index: NodeIndex) -> list[Record]:
    plain = {name for name, shape in layout.shapes.items() if shape in (Shape(RawNode), Shape(str))}
    record = shared = Record(node_index.nodes[0])
    records: list[Record] = []
    sizes: list[list[int]] = []
    for what, value in events:
        if what in plain:
            record[what] = value[0] if value else None
        elif type(what) is str:
            _store(record, what, value, layout)
        elif what is None:
            record.node = node_index.nodes[value] if record.node is None else record.node
        elif type(what) is BadValue:
            record.faults |= dict.fromkeys(value, what)
        elif what.loop not in layout.padded:
            if not what.begins and record.node is not None:
                records.append(record)
            record = Record() if what.begins else shared
        elif what.begins:
            sizes.append([len(record.get(name, ())) for name in layout.padded[what.loop]])
        else:
            for name, size in zip(layout.padded[what.loop], sizes.pop(), strict=True):
                if len(record.setdefault(name, [])) == size:
                    record[name].append(None)
    if not layout.records:
        return [shared]
    for record in records if shared or shared.faults else ():
        record |= shared | record
        record.faults |= shared.faults
    return records


def _store(record: Record, name: str, items: list[Any], layout: RecordLayout) -> None:
    try:
        value = fitted(items, layout.shapes[name])
    except BadValue as fault:
        record.faults[name] = fault
        return
    if name in layout.gathered:
        record.setdefault(name, []).extend(value)
    else:
        record[name] = value


class VariableLanguage:
    """The language after a pattern: a path is the name of one of its variables."""

    is_on_page = True

    def __init__(self, shapes: dict[str, Shape], language: Language) -> None:
        self._shapes = shapes
        self.variable_names = shapes.keys()
        self.node_language = node_language_of(language)

    def compile_path(self, path: Any) -> Path:
        if not isinstance(path, str) or path not in self._shapes:
            raise ValueError(f'the pattern has no variable "{path}"{did_you_mean(str(path), self._shapes)}')
        return _VariablePath(path, self._shapes[path])


class _VariablePath(Path):
    def __init__(self, name: str, shape: Shape) -> None:
        self._name = name
        self.shape = shape

    def column(self, context: Context) -> Sequence[Any]:
        for faults in filter(None, map(attrgetter("faults"), context.items)):
            if fault := faults.get(self._name):
                raise BadValue(fault.message, fault.code, value=fault.value)
        values = list(map(dict.get, context.items, repeat(self._name)))
        return [value or [] for value in values] if self.shape.depth else values
