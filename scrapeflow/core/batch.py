"""Validated records on their way to a writer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from scrapeflow.core.columns import listed
from scrapeflow.core.shape import Shape


class Span(NamedTuple):
    """A stretch of a batch's records that come from one document."""

    source: str
    document: int
    """Numbers the documents of a run; the parts of a split document share one number."""
    indexes: Sequence[int]
    lines: Sequence[int | None]


class Dropped(NamedTuple):
    """A record that was rejected, with those of its fields that could be read."""

    rank: tuple[int, int]
    """Its document and its index there, or -1 for a document that could not be read."""
    bad_field: str | None
    columns: Mapping[str, Sequence[Any]]
    position: int
    """Its place in those columns."""


@dataclass(frozen=True)
class Batch:
    """Records held as columns, one per field of `shape`.

    A nested block is a dict and a list is a list; every other value is one of the shape's scalars.
    """

    shape: Shape
    compact: Sequence[Sequence[Any]]
    """The columns, some of which may be compact; see core/columns.py."""
    spans: list[Span]
    objects: list[Any] | None = None
    """The model instances, where a Result class validated the records."""
    dropped: Sequence[Dropped] = ()

    def __len__(self) -> int:
        return len(self.compact[0])

    @property
    def columns(self) -> list[list[Any]]:
        return list(map(listed, self.compact))

    def records(self) -> list[dict[str, Any]]:
        return as_dicts(dict(zip(self.shape.fields, self.compact, strict=True)))


def as_dicts(columns: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return list(map(dict, map(zip, repeat(list(columns)), zip(*columns.values(), strict=True))))
