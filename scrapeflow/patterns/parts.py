"""What a pattern is made of."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from scrapeflow.core.errors import did_you_mean
from scrapeflow.xquery.expression import Expression

TextTest = Callable[[str], object]

_TESTS: dict[str, Callable[[str, str], bool]] = {
    "eq": operator.eq,
    "starts-with": str.startswith,
    "ends-with": str.endswith,
    "contains": operator.contains,
    "list-contains": lambda text, wanted: set(wanted.split()) <= set(text.split()),
}
COMPARISONS = (*_TESTS, "regex", "matches", "exact")


@dataclass(frozen=True)
class Comparison:
    """How a page's text or attribute is compared with the pattern's."""

    method: str
    case_sensitive: bool = False

    def __post_init__(self) -> None:
        if self.method not in COMPARISONS:
            raise ValueError(f'unknown comparison "{self.method}"{did_you_mean(self.method, COMPARISONS)}')

    def test_for(self, wanted: str) -> TextTest:
        if self.method in ("regex", "matches"):
            try:
                search = re.compile(wanted.strip(), 0 if self.case_sensitive else re.IGNORECASE).search
            except re.error as error:
                raise ValueError(f"{wanted.strip()} is not a regular expression: {error}") from None
            return lambda text: search(text.strip())
        test, wanted = _TESTS["eq" if self.method == "exact" else self.method], self._plain(wanted)
        return lambda text: test(self._plain(text), wanted)

    def _plain(self, text: str) -> str:
        return " ".join((text if self.case_sensitive else text.casefold()).split())


@dataclass(eq=False)
class Read:
    """An expression whose value goes to a variable."""

    name: str | None
    """None if it only assigns within the expression."""
    expression: Expression
    names: list[str]
    """All the variables that it assigns."""
    attribute: str | None = None
    """The attribute that is its whole value; "" for the element itself."""


@dataclass(eq=False)
class Find:
    """An element or a text to find on the page."""

    name: str
    label: str
    line: int
    tests: list[tuple[str, TextTest]]
    """By attribute; the name means nothing for a text."""
    condition: Expression | None = None
    children: list["Part"] = field(default_factory=list)


@dataclass(eq=False)
class Repeat:
    children: list["Part"]
    least: int
    most: int | None

    @property
    def is_loop(self) -> bool:
        return self.most is None or self.most > 1


@dataclass(eq=False)
class If:
    test: Expression
    children: list["Part"]
    otherwise: list["Part"] = field(default_factory=list)


@dataclass(eq=False)
class Switch:
    """One of several elements: the one that comes first on the page or, `by_priority`, in the pattern."""

    options: list[tuple[Expression | None, Find]]
    by_priority: bool


Part = Read | Find | Repeat | If | Switch
_Kind = TypeVar("_Kind", bound=Part)


def branches(part: Part) -> list[list[Part]]:
    """The lists of parts inside a part, of which a match takes one."""
    if isinstance(part, Switch):
        return [[option] for _, option in part.options]
    if isinstance(part, If):
        return [part.children, part.otherwise]
    return [] if isinstance(part, Read) else [part.children]


def walk(parts: list[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        for branch in branches(part):
            yield from walk(branch)


def every(kind: type[_Kind], parts: list[Part]) -> list[_Kind]:
    """The parts of one class, at any depth, in the pattern's order."""
    return [part for part in walk(parts) if isinstance(part, kind)]


def loops_in(parts: list[Part]) -> list[Repeat]:
    return [repeat for repeat in every(Repeat, parts) if repeat.is_loop]


def tests_in(parts: list[Part]) -> list[Expression]:
    guards = [guard for switch in every(Switch, parts) for guard, _ in switch.options]
    conditions = [find.condition for find in every(Find, parts)]
    return [test for test in (*guards, *conditions, *(part.test for part in every(If, parts))) if test]


def assigned(parts: list[Part]) -> list[str]:
    return list(dict.fromkeys(name for read in every(Read, parts) for name in read.names))
