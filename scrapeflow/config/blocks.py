"""The blocks of a config: which records to find, and their fields."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from scrapeflow.config.chains import CHAIN, START_KEYS, ChainNode, OptionalChain, parse_chain
from scrapeflow.config.choices import READER, Choice
from scrapeflow.config.placeholders import reading_of
from scrapeflow.config.tree import ConfigNode, Location, Syntax
from scrapeflow.config.validation import validate
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import changed, checks, option
from scrapeflow.core.render import RenderSetting, parse_render

NEEDS_FIELDS = "it is an object of one or more field names and their chains"


def _parse_fields(written: Any, location: Location, problems: list[Problem]) -> "dict[str, FieldNode]":
    if not isinstance(written, dict):
        raise ValueError(NEEDS_FIELDS)
    return {name: parse_field(value, location.child(str(name)), problems) for name, value in written.items()}


def parse_field(written: Any, location: Location, problems: list[Problem]) -> "FieldNode":
    if written is None:
        advice = (
            'null removes a field of a base, but no base has this one; for a constant, write {"value": …}'
        )
        problems.append(location.problem(advice))
        written = {"value": None}
    if not isinstance(written, dict) or not written.keys() & {"imports", "get"}:
        return parse_chain(written, location, problems)
    short = MixedNestedBlock if "each" in written else ShortNestedBlock
    block = parse_block(NestedBlock if "imports" in written else short, written, location, problems)
    for key in () if block.follow else ("reader", "next", "send", "render"):
        if getattr(block, key) is not None:
            problems.append(block.location_of(key).problem('it belongs in a block with "follow"'))
    if block.inline and block.next is not None:
        problems.append(block.location_of("inline").problem('it belongs in a block without "next"'))
    if block.inline and block.each:
        problems.append(block.location_of("inline").problem('it belongs in a block without "each"'))
        return changed(block, inline=False)
    return block


def _parse_conditions(written: Any, location: Location, problems: list[Problem]) -> list[ChainNode]:
    if not isinstance(written, list):
        raise ValueError('it is a list of chains, as in [["css:.price", "exists"]]')
    return [parse_chain(chain, location.child(n), problems) for n, chain in enumerate(written)]


def _parse_next(written: Any, location: Location, problems: list[Problem]) -> "ChainNode | Paging | None":
    if isinstance(written, dict) and not written.keys() <= set(START_KEYS) - {"value"}:
        return validate(Paging, written, location, problems)
    return parse_chain(written, location, problems)


def _parse_values(written: Any, location: Location, problems: list[Problem]) -> dict[str, ChainNode]:
    if not isinstance(written, dict):
        raise ValueError('it is an object of names and chains, as in {"q": "Term", "lang": {"value": "en"}}')
    return {name: parse_chain(chain, location.child(name), problems) for name, chain in written.items()}


def _parse_names(written: Any, location: Location, problems: list[Problem]) -> list[str]:
    names = reading_of(written)
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError('it is a list of fields, such as ["price"], or []')
    return names


def _fields_schema() -> dict[str, Any]:
    removed = {"type": "null", "description": "Removes a field of the config that this one extends."}
    field = {"anyOf": [CHAIN, NestedBlock, ShortNestedBlock, MixedNestedBlock, removed]}
    return {"type": "object", "minProperties": 1, "additionalProperties": field}


FIELDS = Syntax("fields", _parse_fields, _fields_schema)
CONDITIONS = Syntax("conditions", _parse_conditions, lambda: {"type": "array", "items": CHAIN})
_NEXT = Syntax("next", _parse_next, lambda: {"anyOf": [CHAIN, Paging]})
_NAMES = Syntax("names", _parse_names, lambda: {"type": ["array", "string"], "items": {"type": "string"}})
_VALUES = Syntax("values", _parse_values, lambda: {"type": "object", "additionalProperties": CHAIN})
_Values = Annotated[dict[str, ChainNode] | None, _VALUES]


class Send(ConfigNode):
    """What the request of a `follow` takes from the parent's record."""

    params: _Values = option(None, "Names and chains for the URL's query.")
    data: _Values = option(None, "Names and chains for a form, which is sent by POST.")
    json: _Values = option(
        None, "Names and chains for a JSON body, which is sent by POST; a dotted name nests."
    )
    headers: _Values = option(None, "Names and chains for the request's headers.")

    def __post_init__(self) -> None:
        if self.data is not None and self.json is not None:
            raise ValueError('a request has one body, so give "data" or "json"')


class Paging(ConfigNode):
    """`next` by a parameter: a number that counts up, or a cursor that each page gives."""

    param: str = option(
        min_length=1,
        description="The parameter that picks a page, in the query or, if the body has it, in the body.",
    )
    first: int | str | None = option(
        None, "The first page's value, which for a number is 1 by default.", key="from"
    )
    step: int = option(1, "What each page adds to the number.")
    value: OptionalChain = option(None, "A chain that gives the next page's cursor.")

    @property
    def kind(self) -> str:
        return "count" if self.value is None else "cursor"

    def __post_init__(self) -> None:
        if self.kind == "count" and isinstance(self.first, str):
            raise ValueError('"from" is a whole number, unless "value" gives a cursor')
        if self.kind == "count" and self.step == 0:
            raise ValueError('"step" is a number other than 0')


class BlockNode(ConfigNode):
    is_short: ClassVar[bool] = False
    """It is written with `find` and `get`, so its paths need no prefix."""

    main: OptionalChain = option(None, "A path or chain to the one node from which the block's paths start.")
    each: OptionalChain = option(None, "A path or chain that finds the records, one for each match.")
    where: Annotated[list[ChainNode], CONDITIONS] = option(
        [], "A list of chains, all of which must hold for a record to be kept."
    )
    limit: int | None = option(
        None,
        'The most records that "each" keeps per document or parent, counted after "where".',
        ge=1,
        strict=True,
    )
    imports: Annotated["dict[str, FieldNode] | None", FIELDS] = option(
        None, "The fields, each with its chain or nested block."
    )
    omit: Annotated[list[str], _NAMES] = option(
        [], "Fields that are read, so that calc: can use them, but are not written."
    )

    @property
    def fields(self) -> "dict[str, FieldNode]":
        return self.imports or {}


class NestedBlock(BlockNode):
    inline: bool = option(
        False, 'Whether the fields of this block, which has no "each", join its parent\'s.', strict=True
    )
    follow: OptionalChain = option(None, "A path or chain to a link; the block reads the document behind it.")
    reader: Annotated[Choice | None, READER] = option(None, 'The reader for the document behind "follow".')
    next: Annotated[ChainNode | Paging | None, _NEXT] = option(
        None, 'What leads from the document behind "follow" to further pages.'
    )
    send: Send | None = option(None, 'Values of the parent\'s record to send with the request of "follow".')
    render: RenderSetting | None = option(None, 'As in "http", but only for the documents behind "follow".')

    @checks("render")
    def _steps_and_capture(cls, render: RenderSetting | None) -> RenderSetting | None:
        if render is not None:
            parse_render(render)
        return render


class TopBlock(BlockNode):
    next: Annotated[ChainNode | Paging | None, _NEXT] = option(
        None, "What leads to further pages: a path to a link, a counted parameter or a cursor."
    )
    key: list[str] | None = option(None, "The fields that identify a record, in place of each writer's own.")
    skip_stored: Annotated[list[str] | None, _NAMES] = option(
        None, "A record that is stored with the same values in these fields is not read any further."
    )


class _Get(BlockNode):
    is_short = True

    imports: Annotated["dict[str, FieldNode] | None", FIELDS] = option(
        None, 'Like "imports", except that a bare path gives its one match.', key="get"
    )


class _FindAndGet(_Get):
    each: OptionalChain = option(None, 'Like "each", except that CSS needs no prefix.', key="find")


class ShortTopBlock(_FindAndGet, TopBlock):
    """The config, written with `find` and `get`."""


class ShortNestedBlock(_FindAndGet, NestedBlock):
    """A nested block written with `find` and `get`."""


class MixedNestedBlock(_Get, NestedBlock):
    """A nested block written with `each` and `get`."""


FieldNode = ChainNode | NestedBlock
_Block = TypeVar("_Block", bound=BlockNode)


def parse_block(
    kind: type[_Block], written: Mapping[str, Any], location: Location, problems: list[Problem]
) -> _Block:
    block = validate(kind, written, location, problems) or kind(location)
    if block.limit is not None and block.each is None:
        advice = "; to stop a whole run early, use --limit" if isinstance(block, TopBlock) else ""
        problems.append(block.location_of("limit").problem(f'it belongs in a block with "each"{advice}'))
    return block
