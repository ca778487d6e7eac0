"""The rejects file."""

import json
from collections.abc import Callable
from typing import Any

from scrapeflow.core.errors import Reject
from scrapeflow.core.secrets import redact, redact_data
from scrapeflow.core.writer import Writer
from scrapeflow.outputs.appended_file import AppendedFile
from scrapeflow.values.json import encode_json

_COLUMNS = ("code", "source", "line", "index", "field", "filter", "value", "message", "raw")
_OWED_IN_FORMAT_1 = "rejects"


def _redacted(value: Any, hiding: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_redacted(item, hiding) for item in value]
    if isinstance(value, dict):
        return {_redacted(str(key), hiding): _redacted(item, hiding) for key, item in value.items()}
    # A file name may hold bytes that are not text.
    return hiding(value).encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _line(reject: Reject) -> bytes:
    columns = {
        name: _redacted(getattr(reject, name), redact_data if name in ("value", "raw") else redact)
        for name in _COLUMNS
    }
    return encode_json(columns) + b"\n"


class RejectsFile(AppendedFile):
    def add(self, reject: Reject, *, may_repeat: bool) -> None:
        """With `may_repeat`, a line that the file already has is left out."""
        line = _line(reject)
        if not (may_repeat and self.has(line)):
            self.append(line)

    def take_over(self, writer: Writer, ledger: dict[str, str]) -> None:
        """In a ledger of format 1, a killed run may have left rejects that their file never got."""
        if _OWED_IN_FORMAT_1 in ledger:
            lines = json.loads(ledger[_OWED_IN_FORMAT_1])["lines"].encode().splitlines(keepends=True)
            self.append(b"".join(line for line in lines if line.strip() and not self.has(line)))
            self.publish(None)
            self.confirm()
            writer.checkpoint({_OWED_IN_FORMAT_1: None})
