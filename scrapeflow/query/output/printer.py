"""The base class of the output formats, and the default format."""

import re
import sys
from collections.abc import Mapping, Sequence

from scrapeflow.query.output.values import as_text
from scrapeflow.values.text import printable
from scrapeflow.xquery.items import Assignment


class Printer:
    """`names` are the variables that the command may print. A command that fails is never finished."""

    def __init__(self, options: Mapping[str, str], names: Sequence[str]) -> None:
        self.node_format = options.get("printed-node-format", "text")
        self.separator = options.get("output-separator", "\n")
        self.shows_names = "hide-variable-names" not in options
        self.has_begun = False
        self._is_terminal = sys.stdout.isatty()

    def add(self, page: object, assignments: list[Assignment], *, is_pattern: bool) -> None:
        raise NotImplementedError

    def end_page(self, page: object) -> None:
        """Nothing more comes from this page."""
        sys.stdout.flush()

    def finish(self) -> None:
        pass

    def write(self, text: str) -> None:
        if self._is_terminal:
            text = re.sub(
                r"[\0-\x08\x0b-\x1f\x7f-\x9f]", lambda c: printable(c[0]), text.replace("\r\n", "\n")
            )
        sys.stdout.write(text if text.isascii() else text.encode(errors="replace").decode())
        self.has_begun = True


class Adhoc(Printer):
    def add(self, page: object, assignments: list[Assignment], *, is_pattern: bool) -> None:
        texts = []
        for name, value in assignments:
            label = f"{name} := " if name and self.shows_names else ""
            texts += [label + as_text(item, self.node_format) for item in value] or [label] * bool(label)
        if texts and self.separator == "\n":
            self.write("\n".join(texts) + "\n")
        elif texts:
            self.write(self.separator * self.has_begun + self.separator.join(texts))

    def finish(self) -> None:
        if self.has_begun and self.separator != "\n":
            self.write("\n")
