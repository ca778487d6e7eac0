"""What a pattern is made of."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from scrapeflow.core.errors import did_you_mean
from scrapeflow.xquery.expression import Expression

TextTest = Callable[[str], object]

_TESTS: dict[str, Callable[[str], TextTest]] = {
    "eq": lambda wanted: wanted.__eq__,
    "starts-with": lambda wanted: lambda text: text.startswith(wanted),
    "ends-with": lambda wanted: lambda text: text.endswith(wanted),
    "contains": lambda wanted: lambda text: wanted in text,
    "list-contains": lambda wanted: lambda text: set(wanted.split()) <= set(text.split()),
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
        test = _TESTS["eq" if self.method == "exact" else self.method](self._plain(wanted))
        return lambda text: test(self._plain(text))

    def _plain(self, text: str) -> str:
        return " ".join((text if self.case_sensitive else text.casefold()).split())


@dataclass(eq=False)
class Read:
    """An expression whose value goes to a variable."""

    name: str | None
    """None for the default variable, or where `names` are assigned within the expression."""
    expression: Expression
    names: list[str]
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


def tests_of(part: Part) -> list[Expression]:
    if isinstance(part, Switch):
        return [guard for guard, _ in part.options if guard]
    if isinstance(part, Find):
        return [part.condition] if part.condition else []
    return [part.test] if isinstance(part, If) else []


def assigned(parts: list[Part]) -> list[str]:
    return list(dict.fromkeys(name for part in walk(parts) if isinstance(part, Read) for name in part.names))
