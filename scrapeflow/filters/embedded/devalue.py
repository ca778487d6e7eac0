"""The format of the devalue library, in which a Nuxt page carries its data.

A payload is a flat list whose first entry is the root. Objects and arrays hold their members' positions.
A list that starts with a name is a value of that type.
"""

from typing import Any

from scrapeflow.core.unreadable import Unreadable, not_a_number
from scrapeflow.filters.embedded.references import References, map_of

WHAT = "the Nuxt payload"

# Undefined, a hole in an array, NaN, the infinities and minus zero.
_CONSTANTS = {
    -1: None,
    -2: None,
    -3: not_a_number("NaN"),
    -4: not_a_number("Infinity"),
    -5: not_a_number("-Infinity"),
    -6: 0,
}
_WRAPPERS = ("Ref", "ShallowRef", "Reactive", "ShallowReactive", "NuxtError", "Island", "skipHydrate")
_EMPTY_REFS = {"_": None, "null": None, "false": False, "0": 0, "0n": 0, '""': ""}


class Devalue:
    def __init__(self, entries: Any) -> None:
        self._entries = entries
        self._references = References(WHAT)
        if type(entries) is not list or not entries:
            raise self._references.fault("is not a list of entries")

    def value(self, position: Any = 0) -> Any:
        if type(position) is not int:
            raise self._references.fault(f"has {position!r:.40} in place of a reference")
        if position in _CONSTANTS:
            return _CONSTANTS[position]
        if not 0 <= position < len(self._entries):
            raise self._references.fault(f"refers to entry {position}, which it lacks")
        entry = self._entries[position]
        if type(entry) not in (list, dict):
            return entry
        return self._references.value(position, f"entry {position}", lambda: self._container(entry))

    def _container(self, entry: Any) -> Any:
        match entry:
            case dict():
                return {key: self.value(position) for key, position in entry.items()}
            case [str(name), position] if name in _WRAPPERS:
                return self.value(position)
            case ["EmptyRef" | "EmptyShallowRef", position] if self.value(position) in list(_EMPTY_REFS):
                return _EMPTY_REFS[self.value(position)]
            case ["Date" | "URL" | "URLSearchParams" | "RegExp", str(text), *_]:
                return text or None
            case ["BigInt", str(digits)] if digits.removeprefix("-").isdecimal() and len(digits) < 4000:
                return int(digits)
            case ["Set", *members]:
                return list(map(self.value, members))
            case ["Map", *members] if len(members) % 2 == 0:
                values = list(map(self.value, members))
                return map_of([values[at : at + 2] for at in range(0, len(values), 2)])
            case ["null", *members] if len(members) % 2 == 0:  # An object without a prototype.
                return dict(zip(map(str, members[::2]), map(self.value, members[1::2]), strict=True))
            case [str(name), *_]:
                return Unreadable(f"{WHAT} has a value of the type {name} here, which can't be read", name)
        return list(map(self.value, entry))
