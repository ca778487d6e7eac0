"""What a ledger holds about each input and crawled page.

A writer's ledger maps text to text. An input is `input:JOB:DIGEST:ABSOLUTE NAME`, a page is `page:JOB:MARK`,
and each value is an Entry in JSON, with `"format": 2`. Format 1 had no JOB, and no format in the value; an
input or page that was stored in part was under `partial:KEY`. Its entries are converted as they are read.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.errors import RunError
from scrapeflow.core.secrets import without_password

INPUT_PREFIX = "input:"
PAGE_PREFIX = "page:"
_PARTIAL_PREFIX = "partial:"
_FORMAT = 2

Lines = dict[int, int | None]
"""Records by their index, each with its line if that can identify it."""


@dataclass
class Entry:
    """One version of an input, or one page, as far as one job has stored it."""

    place: str
    """An input's absolute name, or a page's key."""
    version: str = ""
    """The SHA-256 of an input, or a text that changes when a page's records may have moved."""
    job: str = ""
    """This, `config` and `selection` are empty in an entry of format 1; see JobIdentity."""
    config: str = ""
    selection: str = ""
    is_inherited: bool = False
    """The job took it over from an entry of format 1, so its records may be another job's."""

    name: str = ""
    """As it was typed."""
    size: int = 0
    inode: int = 0
    serial: int = 0
    """Higher for a later version in the same place."""
    crawl_state: str | None = None

    has_records: bool = False
    is_complete: bool = False
    """It was read to its end."""
    next_index: int = 0
    """The first record that was never read."""
    last_line: int = 0
    owed: Lines = field(default_factory=dict)
    """Earlier records that every run tries again, such as those whose link did not answer."""
    rejected: Lines = field(default_factory=dict)
    """Earlier records that are tried again once the config has been edited."""

    stored_as: str = ""
    """The key that the ledger has it under, if it came from there."""

    @property
    def is_page(self) -> bool:
        return not self.name

    @property
    def key(self) -> str:
        if self.is_page:
            return f"{PAGE_PREFIX}{self.job}:{self.place.removeprefix(PAGE_PREFIX)}"
        return f"{INPUT_PREFIX}{self.job}:{self.version}:{self.place}"

    def as_json(self) -> str:
        values = {name: value for name, value in vars(self).items() if value and name != "stored_as"}
        return json.dumps({"format": _FORMAT, **values})


def read_entries(ledger: Mapping[str, str]) -> Iterator[Entry]:
    for key, text in ledger.items():
        if key.startswith(_PARTIAL_PREFIX):
            yield _from_partial(key, json.loads(text))
        elif key.startswith(PAGE_PREFIX) and key.count(":") == 1:
            yield Entry(key, crawl_state=text, has_records=True, is_complete=True, stored_as=key)
        elif key.startswith((INPUT_PREFIX, PAGE_PREFIX)):
            values = json.loads(text)
            match values.pop("format", 1):
                case 1 if values["fault"] is None:
                    yield _from_input(key, values)
                case 1:
                    pass  # Nothing of it could be read.
                case 2:
                    for name in values.keys() & {"owed", "rejected"}:
                        values[name] = {int(index): line for index, line in values[name].items()}
                    yield Entry(**values, stored_as=key)
                case _:
                    raise RunError("the output's checkpoint is from a later version of scrapeflow; upgrade")


def _from_input(key: str, values: dict[str, Any]) -> Entry:
    _, digest, place = without_password(key).split(":", 2)
    entry = Entry(place, digest, name=values["name"], size=values["size"], serial=values["serial"])
    entry.has_records, entry.is_complete, entry.last_line, entry.stored_as = True, True, values["line"], key
    return entry


def _from_partial(key: str, values: dict[str, Any]) -> Entry:
    entry = Entry(key.removeprefix(_PARTIAL_PREFIX), values["version"], has_records=True, stored_as=key)
    entry.next_index, entry.owed = values["index"], dict.fromkeys(values["owed"])
    if entry.place.startswith(INPUT_PREFIX):
        # It is later than any version that was stored whole.
        entry.name, entry.size, entry.serial = values["version"], values["size"], sys.maxsize // 2
        _, entry.version, entry.place = without_password(entry.place).split(":", 2)
    return entry
