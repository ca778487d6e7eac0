"""The records that are still missing of inputs and pages that a checkpoint has in part.

An entry is `partial:THE INPUT'S OR PAGE'S KEY` → the fields of a Remainder, in JSON.
"""

import json
import os
from dataclasses import asdict, dataclass, field
from functools import cached_property

_PREFIX = "partial:"


@dataclass(frozen=True)
class Remainder:
    index: int = 0
    """The first record that was never read."""
    size: int = 0
    owed: list[int] = field(default_factory=list)
    """Earlier ones, which were rejected because a link could not be fetched at the time."""
    version: str = ""
    """An input's name as typed, or the mark of a page's records."""

    @cached_property
    def _owed(self) -> set[int]:
        return set(self.owed)

    def __contains__(self, index: object) -> bool:
        """-1 stands for the document as a whole."""
        assert isinstance(index, int)
        return index >= self.index or index == -1 or index in self._owed


class Remainders:
    def __init__(self, ledger: dict[str, str]) -> None:
        self.by_key = {
            key.removeprefix(_PREFIX): Remainder(**json.loads(value))
            for key, value in ledger.items()
            if key.startswith(_PREFIX)
        }
        self._sizes: dict[str, dict[str, int]] = {}
        self._places: dict[tuple[str, str], str] = {}
        for key, remainder in self.by_key.items():
            if key.count(":") > 1:
                _, digest, absolute = key.split(":", 2)
                self._sizes.setdefault(absolute, {})[digest] = remainder.size
                self._places[remainder.version, digest] = absolute

    def sizes(self, absolute: str) -> dict[str, int]:
        """Of an input's versions, by digest."""
        return self._sizes.get(absolute, {})

    def moved_from(self, name: str, digest: str) -> str | None:
        absolute = self._places.get((name, digest))
        return absolute if absolute and not os.path.exists(absolute) else None

    def entries(self, key: str, remainder: Remainder | None) -> dict[str, str | None]:
        """What the ledger needs, for this to be the remainder from now on."""
        if remainder is None:
            return {_PREFIX + key: None} if self.by_key.pop(key, None) else {}
        self.by_key[key] = remainder
        return {_PREFIX + key: json.dumps(asdict(remainder))}
