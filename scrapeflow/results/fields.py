"""A model's fields, as the compiler matches imports against them."""

from collections.abc import Collection
from dataclasses import dataclass, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, get_args

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from scrapeflow.core.shape import Shape
from scrapeflow.results.paths import FieldPath, path_of
from scrapeflow.results.shapes import allows_none, is_model, notes_of, shape_of, unwrap

_FILTER_FOR = {
    int: "int",
    float: "float",
    Decimal: "decimal",
    bool: "bool",
    date: "date",
    datetime: "datetime",
}
_SEES_INPUT = frozenset(("BeforeValidator", "WrapValidator", "PlainValidator", "SkipValidation", "Json"))


def _reads_its_own_input(kind: Any) -> bool:
    """Whether a class, such as ByteSize or an enum with `_missing_`, reads its input in its own way."""
    if is_model(kind):
        validators = kind.__pydantic_decorators__.model_validators.values()
        return issubclass(kind, RootModel) or any(v.info.mode != "after" for v in validators)
    if not isinstance(kind, type) or kind in _FILTER_FOR or not issubclass(kind, tuple(_FILTER_FOR)):
        return False
    return hasattr(kind, "__get_pydantic_core_schema__") or "_missing_" in vars(kind)


def _only_checks(note: Any) -> bool:
    return isinstance(note, FieldPath) or type(note).__module__ == "annotated_types"


@dataclass(frozen=True)
class ModelField:
    name: str
    info: FieldInfo
    sees_input: bool
    """A validator of the user's gets the value before its type is checked, so any shape may do."""
    is_strict: bool

    @cached_property
    def model(self) -> type[BaseModel] | None:
        """The model that the field holds, alone or in a list."""
        inner, _ = unwrap(self.info.annotation)
        return inner if is_model(inner) and not issubclass(inner, RootModel) else None

    @property
    def nested(self) -> "ModelFields | None":
        return ModelFields(self.model) if self.model and not self.sees_input else None

    @property
    def takes_default(self) -> bool:
        """Whether the default stands in when the chain finds nothing, as for `stock: int = 0`."""
        has_path = path_of(self.info) is not None
        return not self.info.is_required() and (has_path or not allows_none(self.info.annotation))

    @property
    def _leaves_input_alone(self) -> bool:
        return not self.sees_input and not _reads_its_own_input(unwrap(self.info.annotation)[0])

    def conversion(self, imported: Shape) -> str | dict[str, str] | None:
        """The filter that gives the field its type, a column at a time."""
        if imported.type not in (str, object) or self.is_strict or not self._leaves_input_alone:
            return None
        wanted, kind = shape_of(self.info.annotation), unwrap(self.info.annotation)[0]
        if wanted == Shape(str) and kind is not str and allows_none(self.info.annotation):
            # An empty cell is no URL, UUID or member of an enum.
            return None if "" in get_args(kind) else {"null_if": ""}
        return _FILTER_FOR.get(wanted.type)

    def misfit(self, imported: Shape) -> str | None:
        """Why no value of this shape can be valid."""
        wanted = shape_of(self.info.annotation)
        kind = unwrap(self.info.annotation)[0]
        if not self.sees_input and (is_dataclass(kind) or is_typeddict(kind)):
            for name in imported.fields.keys() - getattr(kind, "__dataclass_fields__", kind.__annotations__):
                return f'the class of "{self.name}" has no field "{name}"'
        if not self._leaves_input_alone or object in (imported.type, wanted.type):
            return None
        if imported.depth > wanted.depth:
            if wanted.depth:
                return f'this gives lists in a list, which "{self.name}" is not; end the chain with flatten'
            advice = (
                'write "main" for "each"'
                if imported.type is dict
                else "end the chain with one, max_one, first or join"
            )
            return f'this gives a list, which "{self.name}" is not; {advice}'
        if self.is_strict and imported.type is str and wanted.type in _FILTER_FOR:
            return (
                f'this gives text, and "{self.name}" is strict; end the chain with {_FILTER_FOR[wanted.type]}'
            )
        return None


def _keys(name: str, info: FieldInfo) -> list[str]:
    alias = info.validation_alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return [name, *(str(key.path[0]) if isinstance(key, AliasPath) else key for key in choices if key)]


class ModelFields:
    def __init__(self, model: type[BaseModel]) -> None:
        model.model_rebuild()
        self.model = model
        self.name = model.__name__
        decorators = model.__pydantic_decorators__
        self._rewrites_input = _reads_its_own_input(model)
        self.takes_extras = self._rewrites_input or model.model_config.get("extra") == "allow"
        watched = {
            f for v in decorators.field_validators.values() if v.info.mode != "after" for f in v.info.fields
        }
        self.fields: list[ModelField] = []
        self._by_key: dict[str, list[ModelField]] = {}
        for name, info in model.model_fields.items():
            notes = [*info.metadata, *notes_of(info.annotation)]
            sees_input = (
                self._rewrites_input
                or not watched.isdisjoint((name, "*"))
                or not _SEES_INPUT.isdisjoint(type(note).__name__ for note in notes)
                or isinstance(info.validation_alias, AliasPath)
            )
            strictness = [note.strict for note in notes if hasattr(note, "strict")]
            is_strict = any(strictness or [model.model_config.get("strict")])
            self.fields.append(ModelField(name, info, sees_input, is_strict))
            for key in _keys(name, info):
                self._by_key.setdefault(key, []).append(self.fields[-1])

    @property
    def names(self) -> list[str]:
        return list(self._by_key)

    @property
    def unchanged(self) -> set[str]:
        """The names of the fields whose values the model checks, and certainly doesn't alter."""
        decorators, config = self.model.__pydantic_decorators__, self.model.model_config
        alters_text = any(map(config.get, ("str_strip_whitespace", "str_to_lower", "str_to_upper")))
        if alters_text or decorators.model_validators or decorators.model_serializers:
            return set()
        watched = {name for hook in decorators.field_validators.values() for name in hook.info.fields}
        watched |= {name for hook in decorators.field_serializers.values() for name in hook.info.fields}
        return {
            field.name
            for field in self.fields
            if watched.isdisjoint((field.name, "*"))
            and not field.takes_default
            and unwrap(field.info.annotation)[0] in (str, *_FILTER_FOR)
            and all(map(_only_checks, [*field.info.metadata, *notes_of(field.info.annotation)]))
        }

    def find(self, name: str) -> ModelField | None:
        """The field with this name or alias."""
        return self._by_key[name][0] if name in self._by_key else None

    def given(self, imported: Collection[str]) -> set[str]:
        """The names of the fields that these imports fill."""
        return {field.name for key in imported for field in self._by_key.get(key, ())}

    def missing(self, imported: Collection[str]) -> list[str]:
        """The required fields that nothing imports."""
        given = self.given(imported)
        required = [field.name for field in self.fields if field.info.is_required()]
        return [] if self._rewrites_input else [f'"{name}"' for name in required if name not in given]
