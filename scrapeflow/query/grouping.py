"""From the words of a command line to its structure: which steps run on which inputs, and how."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from scrapeflow.core.errors import ConfigError
from scrapeflow.query.options import CLOSE, GLOBALS, INPUT, MODIFIERS, OPEN, Word

_EXTRACTS = ("extract", "xpath", "xquery", "css", "extract-file", "template-file")
FOLLOWS = ("follow", "follow-file")
_BODIES = ("post", "form")
_JOINED = (*_BODIES, "header")
_CONCERNS = {
    "extract-kind": ("extract", "extract-file"),
    "template-action": ("extract", "extract-file", "template-file"),
    **dict.fromkeys(("extract-exclude", "extract-include"), _EXTRACTS),
    **dict.fromkeys(("follow-kind", "follow-level"), FOLLOWS),
    **dict.fromkeys(("input-format", "input-encoding"), (INPUT, *FOLLOWS)),
    **dict.fromkeys(("base-url", "method", *_JOINED), (INPUT,)),
}
Modifiers = dict[str, tuple[str, ...]]


@dataclass
class Clause:
    """An input or a step, with the modifiers that apply to it. An input of None was left out."""

    name: str
    value: str | None
    modifiers: Modifiers

    def get(self, modifier: str) -> str | None:
        return next(reversed(self.modifiers.get(modifier, ())), None)


@dataclass
class InputSteps:
    """Inputs, and the steps that each goes through. A list among the steps is a group."""

    inputs: list["Clause | list[InputSteps]"] = field(default_factory=list)
    steps: list["WrittenStep"] = field(default_factory=list)


WrittenStep = Clause | list["WrittenStep"]


class _BracketLevel:
    """What stands between two brackets, or outside all."""

    def __init__(self, inherited: Modifiers) -> None:
        self.stages = [InputSteps()]
        self.clauses: list[Clause] = []
        self.modifiers = inherited
        self._unused: list[Word] = []
        self._after_follow: list[Word] = []

    def modify(self, word: Word) -> None:
        # A request has one body, so -d and -F replace each other.
        rivals = _BODIES if word.name in _BODIES else (word.name,)
        is_first = all(earlier.name not in rivals for earlier in self._unused)
        self.modifiers = _modified(self.modifiers, word, starts_anew=is_first)
        self._unused.append(word)
        since_input = takewhile(lambda clause: clause.name != INPUT, reversed(self.clauses))
        if word.name in (*_BODIES, "method") and any(clause.name in FOLLOWS for clause in since_input):
            self._after_follow.append(word)

    def add_clause(self, name: str, value: str | None) -> None:
        clause = Clause(name, value, self.modifiers)
        self._note([clause])
        if name == INPUT:
            self._add_input(clause)
        else:
            self.stages[-1].steps.append(clause)

    def add_group(self, group: "_BracketLevel") -> None:
        self._note(group.clauses)
        if group.stages[0].inputs:
            self._add_input(group.stages)
        else:
            self.stages[-1].steps.append(group.stages[0].steps)

    def _note(self, clauses: list[Clause]) -> None:
        self.clauses += clauses
        names = {clause.name for clause in clauses}
        self._unused = [word for word in self._unused if names.isdisjoint(_CONCERNS[word.name])]

    def _add_input(self, source: Clause | list[InputSteps]) -> None:
        if self.stages[-1].inputs and self.stages[-1].steps:
            self.stages.append(InputSteps())
        self.stages[-1].inputs.append(source)

    def close(self) -> None:
        for word in self._unused:
            concerned = [clause for clause in self.clauses if clause.name in _CONCERNS[word.name]]
            if concerned:
                concerned[-1].modifiers = _modified(concerned[-1].modifiers, word, starts_anew=False)
            elif INPUT in _CONCERNS[word.name]:
                raise ConfigError(f"--{word.name} applies to an input, and its [ ] group has none")
            if word in self._after_follow:
                raise ConfigError(
                    f"--{word.name} applies to inputs, not to -f: put it before the input, or write "
                    '-f \'map {"url": …, "post": …, "method": …}\''
                )
        last = self.stages[-1]
        if len(self.stages) > 1 and not last.steps and all(isinstance(one, Clause) for one in last.inputs):
            self.stages[-2].inputs += last.inputs
            self.stages.pop()


def _modified(modifiers: Modifiers, word: Word, *, starts_anew: bool) -> Modifiers:
    name, value = word
    if name not in _JOINED:
        return modifiers | {name: (value,)}
    kept = modifiers.get(name, ()) if value.startswith("&") or not starts_anew else ()
    if name in _BODIES and starts_anew and not value.startswith("&"):
        modifiers = modifiers | dict.fromkeys(_BODIES, ())
    return modifiers | {name: (*kept, value.removeprefix("&")) if value else ()}


def group(words: Iterable[Word]) -> list[InputSteps]:
    level = _read_level(iter(words), {}, is_inner=False)
    if not level.stages[0].inputs:
        level.add_clause(INPUT, None)
    level.close()
    return level.stages


def _read_level(words: Iterator[Word], inherited: Modifiers, *, is_inner: bool) -> _BracketLevel:
    level = _BracketLevel(inherited)
    for word in words:
        if word.name == OPEN:
            level.add_group(_read_level(words, level.modifiers, is_inner=True))
        elif word.name == CLOSE:
            if not is_inner:
                raise ConfigError("a ] closes nothing; [ and ] each need a space on both sides")
            level.close()
            return level
        elif word.name in MODIFIERS:
            level.modify(word)
        elif word.name not in GLOBALS:
            level.add_clause(*word)
    if is_inner:
        raise ConfigError("a [ is never closed; [ and ] each need a space on both sides")
    return level
