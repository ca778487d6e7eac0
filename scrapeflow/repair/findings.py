"""What a repair has found out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scrapeflow.config.chains import ChainNode
from scrapeflow.core.errors import show
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.values import is_value
from scrapeflow.values.text import to_text

_SAMPLES_SHOWN = 3
_FIELDS_OF_A_MENU = 3


class PathChange(NamedTuple):
    label: str
    node: ChainNode
    branch: ChainNode
    """The part of it that the proposal replaces."""
    proposal: Proposal
    evidence: str


def evidence_of(values: Sequence[Any], reason: str) -> str:
    given = list(filter(is_value, values))
    samples = ", ".join(list(dict.fromkeys(show(to_text(value)) for value in given))[:_SAMPLES_SHOWN])
    return f"{samples} (in {len(given)} of {len(values)} records; found by {reason})"


@dataclass
class Findings:
    changes: list[PathChange] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each field that no longer works is left as it was."""
    rare_failures: int = 0
    """How many of those fields most of the earlier records lacked."""
    notes: list[str] = field(default_factory=list)
    working: int = 0
    """The fields that give values, with these changes."""
    unlinked: int = 0
    """Those of them that are not in a link."""
    paired: int = 0
    """How many of the records are earlier ones."""
    stray_share: float = 0.0
    """Of the records that lack half of the values that every earlier one had."""
    records: PageRecords | None = None
    texts: set[str] = field(default_factory=set)
    """The values of the first record."""

    def merit(self) -> tuple[int, int, float]:
        return self.working, self.paired, -self.stray_share

    @property
    def is_convincing(self) -> bool:
        """For another `each`. A menu has names and links too, so without earlier records it takes more."""
        is_sure = self.paired or self.working > _FIELDS_OF_A_MENU or self.unlinked
        are_most_paired = self.paired >= max(len(self.records or ()) / 2, ENOUGH_VALUES)
        # A plainer theme may show only a few of the fields.
        if is_sure and self.working >= _FIELDS_OF_A_MENU - are_most_paired:
            return True
        return self.working >= max((len(self.failures) - self.rare_failures) * (1 if is_sure else 2), 1)

    def add(self, other: "Findings") -> None:
        self.changes += other.changes
        self.failures |= other.failures
        self.notes += other.notes
        self.working += other.working
