"""The fields of a block by name, for `calc:`. A field is compiled before any that is computed from it."""

from collections.abc import Callable, Iterator

from scrapeflow.config.blocks import BlockNode, FieldNode, NestedBlock
from scrapeflow.core.shape import Shape
from scrapeflow.plan.block import Field


class FieldNames:
    def __init__(self, block: BlockNode, compile: Callable[["FieldNames", str, FieldNode], Field]) -> None:
        self._nodes, self._compile = block.fields, compile
        self._keys = {name: key for key, node in block.fields.items() for name in _names_from(key, node)}
        """For each name, the key of `imports` that gives it."""
        self._compiled: dict[str, Field] = {}
        self._waiting: list[str] = []
        """The fields that are being compiled. Each is computed from the next."""

    @property
    def names(self) -> list[str]:
        """Without the field that is being compiled, whose name may then stand for a param."""
        return [name for name in self._keys if name in self]

    def __contains__(self, name: str) -> bool:
        return name in self._keys and [self._keys[name]] != self._waiting[-1:]

    def shape_of(self, name: str) -> Shape:
        if (key := self._keys[name]) in self._waiting:
            circle = " → ".join([*self._waiting[self._waiting.index(key) :], key])
            raise ValueError(f"these fields are computed from each other in a circle: {circle}")
        return self.field(key).shapes.get(name, Shape())

    def field(self, key: str) -> Field:
        if key not in self._compiled:
            self._waiting.append(key)
            self._compiled[key] = self._compile(self, key, self._nodes[key])
            self._waiting.pop()
        return self._compiled[key]


def _names_from(key: str, node: FieldNode) -> Iterator[str]:
    if isinstance(node, NestedBlock) and node.inline:
        for inner_key, inner in node.fields.items():
            yield from (name for name in _names_from(inner_key, inner) if name not in node.omit)
    else:
        yield key
