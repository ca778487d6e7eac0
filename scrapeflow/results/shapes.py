"""From a model's annotations to shapes."""

from collections import abc, deque
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import date, datetime
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, JsonValue, PlainSerializer, RootModel, Secret, WrapSerializer
from pydantic_core import PydanticUndefined

from scrapeflow.core.shape import SCALARS, Shape

_LISTS = (list, set, frozenset, deque, abc.Sequence, abc.MutableSequence, abc.Set)
_PYDANTIC_TYPES = {
    "AwareDatetime": Shape(datetime, zoned=True),
    "NaiveDatetime": Shape(datetime, zoned=False),
    **dict.fromkeys(("PastDatetime", "FutureDatetime"), Shape(datetime)),
    **dict.fromkeys(("PastDate", "FutureDate"), Shape(date)),
    "Json": Shape(),
}


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    """What an annotation stands for: the members of a union, or what an alias or `Annotated` wraps."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return get_args(annotation)
    if origin is Annotated:
        return get_args(annotation)[:1]
    if hasattr(annotation, "__supertype__"):
        return (annotation.__supertype__,)
    # A generic or recursive alias, such as JsonValue, leaves the shape open.
    is_alias = type(annotation).__name__ == "TypeAliasType" and annotation.__name__ not in repr(
        annotation.__value__
    )
    return (annotation.__value__,) if is_alias else ()


def allows_none(annotation: Any) -> bool:
    return annotation in (NoneType, None, Any, object) or any(map(allows_none, _alternatives(annotation)))


def may_be_list(annotation: Any) -> bool:
    if annotation in (Any, object, JsonValue) or (get_origin(annotation) or annotation) in (*_LISTS, tuple):
        return True
    if is_model(annotation) and issubclass(annotation, RootModel):
        return may_be_list(annotation.model_fields["root"].annotation)
    return any(map(may_be_list, _alternatives(annotation)))


def unwrap(annotation: Any) -> tuple[Any, int]:
    """An annotation without `Annotated`, `| None` and lists, and the number of those lists."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    members = [member for member in _alternatives(annotation) if member is not NoneType]
    if len(members) == 1:
        return unwrap(members[0])
    if origin in _LISTS or (origin is tuple and (not arguments or arguments[1:] == (...,))):
        inner, depth = unwrap(arguments[0] if arguments else Any)
        return inner, depth + 1
    return annotation, 0


def metadata_of(annotation: Any) -> list[Any]:
    """Everything that `Annotated` adds, at any depth."""
    own = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    inner = _alternatives(annotation) or get_args(annotation)
    return [
        *(n for item in own for n in getattr(item, "metadata", [item])),
        *(n for a in inner for n in metadata_of(a)),
    ]


def is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and not get_origin(annotation) and issubclass(annotation, BaseModel)


def _is_open(annotation: Any) -> bool:
    """Whether it leaves the shape of a value to the data."""
    if annotation in (Any, object) or get_origin(annotation) or not isinstance(annotation, type):
        return True
    return is_dataclass(annotation) or issubclass(annotation, abc.Mapping | tuple | Secret)


def shape_of(annotation: Any, enclosing: tuple[type, ...] = ()) -> Shape:
    """The shape of a validated value, once URLs, enums and the like are made plain."""
    inner, depth = unwrap(annotation)
    if is_model(inner):
        shape = _nested_shape(inner, enclosing)
    elif members := _alternatives(inner):
        shape = Shape.common([shape_of(member, enclosing) for member in members if member is not NoneType])
    elif inner in SCALARS:
        shape = Shape(inner)
    elif get_origin(inner) is Literal:
        shape = Shape.of_values([getattr(value, "value", value) for value in get_args(inner)])
    elif _is_open(inner):
        shape = Shape()
    elif issubclass(inner, Enum):
        shape = Shape.of_values([member.value for member in inner])
    else:
        base = next((scalar for scalar in SCALARS if issubclass(inner, scalar)), str)
        shape = _PYDANTIC_TYPES.get(inner.__name__, Shape(base))
    return shape.listed(depth)


def _nested_shape(model: type[BaseModel], enclosing: tuple[type, ...]) -> Shape:
    if model in enclosing or model.__pydantic_decorators__.model_serializers:
        return Shape()
    if issubclass(model, RootModel):
        return model_shape(model, enclosing).fields["root"]
    return model_shape(model, enclosing)


def _returned_by(function: Callable[..., Any] | None, declared: Any) -> Any:
    if declared is not PydanticUndefined:
        return declared
    try:
        return get_type_hints(function).get("return", Any)
    except (NameError, TypeError):
        return Any


def _dumped_types(model: type[BaseModel]) -> dict[str, Any]:
    """The annotation of what `model_dump` gives for each field."""
    types: dict[str, Any] = {}
    for name, info in model.model_fields.items():
        if info.exclude:
            continue
        types[name] = info.annotation
        inner_metadata = metadata_of(info.annotation)
        for item in (*inner_metadata, *info.metadata):
            if isinstance(item, PlainSerializer | WrapSerializer) and "json" not in item.when_used:
                types[name] = Any if item in inner_metadata else _returned_by(item.func, item.return_type)
    for name, computed in model.model_computed_fields.items():
        getter = getattr(computed.wrapped_property, "fget", None) or getattr(
            computed.wrapped_property, "func", None
        )
        types[name] = _returned_by(getter, computed.return_type)
    for serializer in model.__pydantic_decorators__.field_serializers.values():
        fields = types.keys() if "*" in serializer.info.fields else types.keys() & serializer.info.fields
        if "json" not in serializer.info.when_used:
            types |= dict.fromkeys(fields, _returned_by(serializer.func, serializer.info.return_type))
    return dict.fromkeys(types, Any) if model.__pydantic_decorators__.model_serializers else types


def dumped_name(model: type[BaseModel], name: str) -> str:
    if not model.model_config.get("serialize_by_alias"):
        return name
    field = model.model_fields.get(name)
    return (field.serialization_alias if field else model.model_computed_fields[name].alias) or name


def model_shape(model: type[BaseModel], enclosing: tuple[type, ...] = ()) -> Shape:
    """The shape of what `model_dump` gives."""
    model.model_rebuild()
    fields = {
        dumped_name(model, name): shape_of(annotation, (*enclosing, model))
        for name, annotation in _dumped_types(model).items()
    }
    return Shape(dict, fields=fields)
