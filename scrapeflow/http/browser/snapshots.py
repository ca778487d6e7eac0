"""The states of a page during its steps. One is kept only if it has something that the next one lacks."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from scrapeflow.core.document import View

_without_numbers = re.compile(r"\d[\d.,]*").sub


@dataclass
class Snapshot:
    markup: str
    lines: str
    """As `scripts.SNAPSHOT` gives them."""
    url: str
    by_scrolling: bool = False

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [line.split(" ", 2) for line in self.lines.split("\n") if line]

    @cached_property
    def appearance(self) -> int:
        """Equal for two snapshots that show the same texts and links."""
        return hash(tuple((is_visible, text) for _, is_visible, text in self._texts))

    @property
    def size(self) -> int:
        return len(self._texts)

    def new_lines(self, earlier: "Snapshot") -> int:
        own, others = (Counter(text for *_, text in snapshot._texts) for snapshot in (self, earlier))
        return (own - others).total()

    def differs_in_more_than_a_line(self, earlier: "Snapshot") -> bool:
        """One text may be a clock."""
        return self.size != earlier.size or self.new_lines(earlier) > 1

    def is_part_of(self, later: "Snapshot") -> bool:
        """Whether the later one has all that it has, but for the numbers in a line such as "20 of 90"."""
        kept = {(element, text) for element, _, text in later._texts}
        lost = [(element, text) for element, _, text in self._texts if (element, text) not in kept]
        if not lost or later.size <= self.size:
            return not lost
        forms = Counter(_without_numbers("0", text) for snap in (self, later) for *_, text in snap._texts)
        edited = {element: _without_numbers("0", text) for element, _, text in later._texts}
        return all(
            edited.get(element) == (form := _without_numbers("0", text)) and forms[form] == 2
            for element, text in lost
        )

    def view(self) -> View:
        content = self.markup.encode(errors="replace")
        return View(content, self.url, "text/html; charset=utf-8", "scroll" if self.by_scrolling else "step")


class Snapshots:
    def __init__(self, first: Snapshot) -> None:
        self.latest = first
        self.earlier: list[View] = []
        self.size = 0
        """Of the earlier views, in bytes."""

    def add(self, snapshot: Snapshot) -> None:
        if not self.latest.is_part_of(snapshot):
            self.earlier.append(self.latest.view())
            self.size += len(self.earlier[-1].content)
        elif self.earlier:
            # It takes the place of the latest, so it follows the view before that in the same way.
            snapshot.by_scrolling = self.latest.by_scrolling
        self.latest = snapshot

    def discard_earlier(self) -> None:
        self.earlier, self.size = [], 0
