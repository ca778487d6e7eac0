"""A model's fields, as the compiler matches imports against them."""

from collections.abc import Collection
from dataclasses import dataclass, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, get_args

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from scrapeflow.core.shape import Shape
from scrapeflow.results.paths import FieldPath, path_of
from scrapeflow.results.shapes import allows_none, is_model, metadata_of, shape_of, unwrap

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


def _only_checks(item: Any) -> bool:
    return isinstance(item, FieldPath) or type(item).__module__ == "annotated_types"


@dataclass(frozen=True)
class ModelField:
    name: str
    info: FieldInfo
    kind: Any
    """The annotation without `Annotated`, `| None` and lists."""
    metadata: list[Any]
    """All that `Field` and `Annotated` add, at any depth."""
    sees_input: bool
    """A validator of the user's gets the value before its type is checked, so any shape may do."""
    is_strict: bool

    @property
    def model(self) -> type[BaseModel] | None:
        """The model that the field holds, alone or in a list."""
        return self.kind if is_model(self.kind) and not issubclass(self.kind, RootModel) else None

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
        return not self.sees_input and not _reads_its_own_input(self.kind)

    def conversion(self, imported: Shape) -> str | dict[str, str] | None:
        """The filter that gives the field its type, a column at a time."""
        if imported.type not in (str, object) or self.is_strict or not self._leaves_input_alone:
            return None
        wanted = shape_of(self.info.annotation)
        if wanted == Shape(str) and self.kind is not str and allows_none(self.info.annotation):
            # An empty cell is no URL, UUID or member of an enum.
            return None if "" in get_args(self.kind) else {"null_if": ""}
        return _FILTER_FOR.get(wanted.type)

    def mismatch(self, imported: Shape) -> str | None:
        """Why no value of this shape can be valid."""
        wanted, kind = shape_of(self.info.annotation), self.kind
        if not self.sees_input and (is_dataclass(kind) or is_typeddict(kind)):
            for name in imported.fields.keys() - getattr(kind, "__dataclass_fields__", kind.__annotations__):
                return f'the class of "{self.name}" has no field "{name}"'
        if not self._leaves_input_alone or object in (imported.type, wanted.type):
            return None
        if imported.depth > wanted.depth:
            if wanted.depth:
                return f'this gives lists in a list, which "{self.name}" is not; end the chain with flatten'
            message = f'this gives a list, which "{self.name}" is not'
            if imported.type is dict:
                return f'{message}; write "main" for "each"'
            return f"{message}; end the chain with one, max_one, first or join"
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
        hooked = {
            f for v in decorators.field_validators.values() if v.info.mode != "after" for f in v.info.fields
        }
        self.fields: list[ModelField] = []
        self._by_key: dict[str, list[ModelField]] = {}
        for name, info in model.model_fields.items():
            metadata = [*info.metadata, *metadata_of(info.annotation)]
            sees_input = (
                self._rewrites_input
                or not hooked.isdisjoint((name, "*"))
                or not _SEES_INPUT.isdisjoint(type(item).__name__ for item in metadata)
                or isinstance(info.validation_alias, AliasPath)
            )
            strictness = [item.strict for item in metadata if hasattr(item, "strict")]
            is_strict = any(strictness or [model.model_config.get("strict")])
            field = ModelField(name, info, unwrap(info.annotation)[0], metadata, sees_input, is_strict)
            self.fields.append(field)
            for key in _keys(name, info):
                self._by_key.setdefault(key, []).append(field)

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
        hooked = {name for hook in decorators.field_validators.values() for name in hook.info.fields}
        hooked |= {name for hook in decorators.field_serializers.values() for name in hook.info.fields}
        return {
            field.name
            for field in self.fields
            if hooked.isdisjoint((field.name, "*"))
            and not field.takes_default
            and field.kind in (str, *_FILTER_FOR)
            and all(map(_only_checks, field.metadata))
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
