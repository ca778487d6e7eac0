"""The keys that a plugin, or a part of a config, takes.

They are plain classes, not pydantic models, since importing pydantic would be most of a small run.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, get_origin, get_type_hints

REQUIRED: Any = object()


class Bounds:
    """Narrows an `Annotated` type, with the keywords of pydantic's `Field`, such as `ge` and `pattern`."""

    def __init__(self, **bounds: Any) -> None:
        self.bounds = bounds

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Field

        return handler.generate_schema(Annotated[source, Field(**self.bounds)])


class Option(NamedTuple):
    default: Any
    description: str = ""
    key: str = ""
    """As a config spells it."""
    bounds: Bounds | None = None
    annotation: Any = Any


def option(default: Any = REQUIRED, description: str = "", *, key: str = "", **bounds: Any) -> Any:
    """Declares an option with a description for `scrapeflow schema`, or with bounds such as `ge=0`."""
    return Option(default, description, key, Bounds(**bounds) if bounds else None)


def checks(*names: str) -> Callable[[Callable[[Any, Any], Any]], Any]:
    """Marks a method that gets these options' values, once typed, and returns them or raises ValueError."""

    def mark(method: Any) -> Any:
        method.checked_options = names
        return classmethod(method)

    return mark


class Options:
    """Each annotated attribute is an option; one without a default is required.

    It has no public methods, so that an option can have any name.
    """

    _numbers_are_text: ClassVar[bool] = False
    """Whether a number may stand where text is wanted."""

    def __init__(self, /, **values: Any) -> None:
        """Takes the values as they are; `config.validation` checks them."""
        for name, declared in options_of(type(self)).items():
            vars(self)[name] = values[name] if name in values else copy(declared.default)
        self.__post_init__()

    def __post_init__(self) -> None:
        """Raise ValueError if the options don't fit together."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("options can't be changed")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


_Options = TypeVar("_Options", bound=Options)


def changed(options: _Options, **values: Any) -> _Options:
    return type(options)(**vars(options) | values)


def options_of(kind: type) -> dict[str, Option]:
    # To mypy a subclass of Options is not hashable, so callers can't pass one to the cache itself.
    return _declared(kind)


@cache
def _declared(kind: Any) -> dict[str, Option]:
    if not issubclass(kind, Options):
        raise ValueError("its Options must subclass scrapeflow.Reader.Options or scrapeflow.Writer.Options")
    for name, member in (member for base in kind.__mro__ for member in vars(base).items()):
        if type(member).__module__.startswith("pydantic"):
            raise ValueError(f'Options is no pydantic model; for "{name}" use scrapeflow.option or .checks')
    try:
        hints = get_type_hints(kind, include_extras=True)
    except NameError as error:
        raise ValueError(f"an annotation of its Options can't be resolved: {error}") from None
    return {
        name: _with_key_and_type(name, annotation, getattr(kind, name, REQUIRED))
        for name, annotation in hints.items()
        if not name.startswith("_") and get_origin(annotation) is not ClassVar
    }


def keys_of(kind: type) -> list[str]:
    return [declared.key for declared in options_of(kind).values()]


def checks_of(kind: type, name: str) -> list[Callable[[Any], Any]]:
    methods = (getattr(kind, attribute) for attribute in dir(kind) if not attribute.startswith("__"))
    return [method for method in methods if name in getattr(method, "checked_options", ())]


def _with_key_and_type(name: str, annotation: Any, given: Any) -> Option:
    declared = given if isinstance(given, Option) else Option(given)
    annotation = Annotated[annotation, declared.bounds] if declared.bounds else annotation
    return declared._replace(key=declared.key or name, annotation=annotation)
