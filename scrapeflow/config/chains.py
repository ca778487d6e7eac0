"""The chains of a config: where a value comes from, and the filters after that."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

from scrapeflow.config.placeholders import as_path
from scrapeflow.config.tree import ConfigNode, Location, Syntax
from scrapeflow.config.validation import validate
from scrapeflow.core.errors import Problem, did_you_mean
from scrapeflow.core.options import keys_of, option
from scrapeflow.core.path import Path


class PathNode(NamedTuple):
    location: Location
    path: Any
    """A text, an index or `{"column": …}`, which the reader interprets; or a Path that is compiled."""


class FilterNode(NamedTuple):
    location: Location
    filter: str | Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    """The value of its key, if it is written as an object."""

    @property
    def written(self) -> Any:
        return {self.filter: self.arguments[0]} if self.arguments else self.filter


class ChainNode(NamedTuple):
    location: Location
    start: "PathNode | ValueNode | AnyNode | AllNode"
    filters: list[FilterNode]
    written: Any
    """As the config has it."""

    @property
    def bare_path(self) -> str | None:
        """The path, if the chain is written as one text and not as a list."""
        return self.written if isinstance(self.written, str) else None

    @property
    def path(self) -> str | None:
        """The path that it starts from, if that is a text."""
        return (
            self.start.path if isinstance(self.start, PathNode) and isinstance(self.start.path, str) else None
        )

    def with_branches(self) -> Iterator["ChainNode"]:
        """The chain itself, and those inside its `any` or `all`."""
        yield self
        for branch in self.start.chains if isinstance(self.start, AnyNode | AllNode) else ():
            yield from branch.with_branches()


def parse_chain(written: Any, location: Location, problems: list[Problem]) -> ChainNode:
    """A chain with a fault starts from a null constant instead, so that its filters are checked too."""
    if not isinstance(written, list | tuple):
        return ChainNode(location, _start(written, location, problems), [], written)
    return chain_of(written, [location.child(n) for n in range(len(written))], location, problems)


def chain_of(
    parts: Sequence[Any], locations: Sequence[Location], location: Location, problems: list[Problem]
) -> ChainNode:
    """The chain of a path and its filters, with a location for each."""
    start = _start(parts[0], locations[0], problems) if parts else _start(None, location, problems)
    filters = []
    for part, place in zip(parts[1:], locations[1:], strict=True):
        try:
            filters.append(parse_filter(part, place))
        except ValueError as error:
            problems.append(place.problem(error))
    return ChainNode(location, start, filters, list(parts))


def parse_filter(written: Any, location: Location) -> FilterNode:
    if isinstance(written, str) or callable(written):
        return FilterNode(location, written)
    if isinstance(written, dict) and len(written) == 1:
        return FilterNode(location, str(*written), tuple(written.values()))
    raise ValueError('a filter is a name, or an object with one key, as in {"split": ","}')


def _parse_chains(written: Any, location: Location, problems: list[Problem]) -> list[ChainNode]:
    if not isinstance(written, list) or not written:
        raise ValueError("it takes a list of chains")
    return [parse_chain(chain, location.child(n), problems) for n, chain in enumerate(written)]


def _chain_schema() -> dict[str, Any]:
    column = {"type": "object", "required": ["column"]}
    start = {"anyOf": [{"type": ["string", "integer"]}, column, *_STARTS.values()]}
    filters = {"$ref": "#/$defs/filter"}
    return {"anyOf": [start, {"type": "array", "minItems": 1, "prefixItems": [start], "items": filters}]}


CHAIN = Syntax("chain", parse_chain, _chain_schema)
_CHAINS = Syntax("chains", _parse_chains, lambda: {"type": "array", "minItems": 1, "items": CHAIN})
OptionalChain = Annotated[ChainNode | None, CHAIN]


class ValueNode(ConfigNode):
    value: Any = option(description="A constant.")


class AnyNode(ConfigNode):
    chains: Annotated[list[ChainNode], _CHAINS] = option(
        description="The first of these chains that gives something.", key="any"
    )


class AllNode(ConfigNode):
    chains: Annotated[list[ChainNode], _CHAINS] = option(
        description="A list of what each of these chains gives.", key="all"
    )


_STARTS: dict[str, type[ValueNode | AnyNode | AllNode]] = {
    keys_of(kind)[0]: kind for kind in (ValueNode, AnyNode, AllNode)
}
START_KEYS = (*_STARTS, "column")
"""An object with one of these keys starts a chain."""


def _start(written: Any, location: Location, problems: list[Problem]) -> Any:
    if isinstance(written, dict) and "column" not in written:
        if kind := next((kind for key, kind in _STARTS.items() if key in written), None):
            return validate(kind, written, location, problems) or ValueNode(location, value=None)
        if written.keys() & {"each", "main", "imports"}:
            fault = 'a block needs "imports", and stands alone, not in a chain'
        else:
            hint = did_you_mean(str(next(iter(written), "")), (*START_KEYS, "imports"))
            fault = f"this object is neither a path nor a block{hint}"
    elif isinstance(written, str | int | dict | Path) and not isinstance(written, bool) and written != "":
        try:
            return PathNode(location, as_path(written))
        except ValueError as error:
            fault = str(error)
    else:
        fault = 'a chain starts with a path; for a constant, write {"value": …}'
    problems.append(location.problem(fault))
    return ValueNode(location, value=None)
