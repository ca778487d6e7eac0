"""Makes a Result read numbers and dates from text by the same rules as the filters.

pydantic's own coercion takes "20240115" for a time in 1970 and "1.000" for 1, so the model's core schema is
edited to call our readers first.
"""

from collections.abc import Callable
from contextvars import ContextVar
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from pydantic_core import PydanticUseDefault, core_schema

from scrapeflow.core.errors import BadValue
from scrapeflow.values.conventions import Conventions

CONVENTIONS: ContextVar[Conventions] = ContextVar("conventions", default=Conventions())  # noqa: B039
"""Those of the config whose records are being validated."""

_TYPES = {"int": int, "float": float, "decimal": Decimal, "date": date, "datetime": datetime, "time": time}
_INNER_KEYS = frozenset(
    "schema items_schema keys_schema values_schema choices steps lax_schema python_schema".split()
)
_PASSES_INPUT_ON = ("nullable", "default", "function-after", "model", "dataclass")
_EDITED = {"metadata": {"scrapeflow_reader": True}}

_Reading = Callable[[Any], Any]


@lru_cache(64)
def _reader(wanted: type, conventions: Conventions) -> _Reading:
    from scrapeflow.values.dates import DateReader
    from scrapeflow.values.numbers import NUMBER_READERS

    if wanted in NUMBER_READERS:
        return NUMBER_READERS[wanted](conventions).read
    dates = DateReader([], conventions)
    return lru_cache(10_000)(dates.read_date if wanted is date else dates.read_datetime)


def _refuse_number_as_time(value: Any) -> Any:
    if isinstance(value, int | float | Decimal):
        raise BadValue("a number is not a time of day; write one such as 12:30", "bad_date", value=value)
    return value


def _reading(wanted: type, reads_text: bool = True, has_default: bool = False) -> _Reading:
    if wanted is time:
        return _refuse_number_as_time
    misread = (str,) * reads_text + (int, float, Decimal) * (wanted in (date, datetime))

    def read(value: Any) -> Any:
        if type(value) is wanted or not isinstance(value, misread):
            return value
        value = _reader(wanted, CONVENTIONS.get())(value)
        if value is None and has_default:
            raise PydanticUseDefault
        return value

    return read


def _date_unless_timed(read: _Reading, value: Any) -> Any:
    """For the date of `date | datetime`: it must not take a text by dropping its time."""
    moment = read(value)
    is_day = isinstance(value, str) and isinstance(moment, datetime) and ":" not in value
    return moment.date() if is_day and moment.timetz() == time() else moment


def _lax_type(schema: Any) -> type | None:
    """The number or date type to which a schema coerces its input, if it does."""
    leaf = schema["schema"] if schema["type"] == "nullable" else schema
    return None if leaf.get("strict") else _TYPES.get(leaf["type"])


def _has_type(choice: Any, kind: str) -> bool:
    return isinstance(choice, dict) and choice["type"] == kind


def _with_reader(read: _Reading, schema: Any) -> Any:
    return {**core_schema.no_info_before_validator_function(read, schema), **_EDITED}


class SchemaEditor:
    """Edits the core schema of one model. Subclasses of `result_class` have had their own edited already."""

    def __init__(self, resolve: Callable[[Any], Any], result_class: type) -> None:
        self._resolve = resolve
        self._result_class = result_class
        self._by_reference: dict[str, _Reading | None] = {}

    def add_readers(self, schema: Any, reads_text: bool = True, has_default: bool = False) -> Any:
        """The readers go innermost, so a user's `before` validators still see the text as it came."""
        if isinstance(schema, list | tuple):
            return type(schema)(self.add_readers(member, reads_text) for member in schema)
        if not isinstance(schema, dict) or schema.get("metadata") == _EDITED["metadata"]:
            return schema
        kind = schema["type"]
        if kind == "model" and schema.get("config", {}).get("strict"):
            return schema
        if wanted := _lax_type(schema):
            return _with_reader(_reading(wanted, reads_text, has_default and kind != "nullable"), schema)
        if kind == "definition-ref":
            read = self._reading_of_input(schema)
            return _with_reader(read, schema) if read else schema
        if kind == "tagged-union":
            schema["choices"] = {tag: self.add_readers(choice) for tag, choice in schema["choices"].items()}
            return schema
        if kind == "union" and schema.get("mode") != "left_to_right":
            # In `int | str`, "00420" stays text.
            reads_text = not any(choice in ({"type": "str"}, {"type": "any"}) for choice in schema["choices"])
        if kind == "union" and any(_has_type(choice, "datetime") for choice in schema["choices"]):
            read = partial(_date_unless_timed, _reading(datetime, reads_text))
            schema["choices"] = [
                _with_reader(read, c) if _has_type(c, "date") else c for c in schema["choices"]
            ]
        has_default = kind == "default" or (has_default and kind.startswith("function"))
        for key in schema.keys() & _INNER_KEYS:
            schema[key] = self.add_readers(schema[key], reads_text, has_default)
        if isinstance(fields := schema.get("fields"), dict):
            self.add_readers(list(fields.values()))
        return schema

    def _reading_of_input(self, schema: Any) -> _Reading | None:
        """A function that reads the input of a class that is not ours to edit, such as a plain BaseModel."""
        kind = schema["type"]
        if wanted := _lax_type(schema):
            return _reading(wanted)
        if kind == "definition-ref":
            return self._reading_of_reference(schema)
        if kind == "model" and (
            issubclass(schema["cls"], self._result_class) or schema["config"].get("strict")
        ):
            return None
        if kind in _PASSES_INPUT_ON:
            return self._reading_of_input(schema["schema"])
        if kind in ("list", "set", "frozenset") and (read := self._reading_of_input(schema["items_schema"])):
            return lambda items: list(map(read, items)) if isinstance(items, list) else items
        if kind in ("named-tuple", "call"):
            # Older versions of pydantic treat a named tuple as a call.
            return self._reading_of_members(
                schema.get("fields") or schema["arguments_schema"]["arguments_schema"]
            )
        return self._reading_of_members(schema["fields"]) if "fields" in schema else None

    def _reading_of_reference(self, schema: Any) -> _Reading | None:
        name, known = schema["schema_ref"], self._by_reference
        if name not in known:
            # A class may hold itself.
            known[name] = lambda value: read(value) if read else value
            try:
                read = self._reading_of_input(self._resolve(schema))
            except LookupError:
                read = None
            known[name] = read
        return known[name]

    def _reading_of_members(self, fields: Any) -> _Reading | None:
        named = fields.items() if isinstance(fields, dict) else [(field["name"], field) for field in fields]
        readings = {
            key: read
            for name, field in named
            if (read := self._reading_of_input(field["schema"]))
            for key in (name, field.get("validation_alias"))
            if isinstance(key, str)
        }

        def read_members(value: Any) -> Any:
            if isinstance(value, list) and isinstance(fields, list) and len(value) <= len(fields):
                names = [field["name"] for field in fields]
                return list(read_members(dict(zip(names, value, strict=False))).values())
            if not isinstance(value, dict):
                return value
            members = dict(value)
            for key in filter(value.__contains__, readings):
                try:
                    members[key] = readings[key](value[key])
                except BadValue as fault:
                    fault.field = f"{key}.{fault.field}" if fault.field else key
                    raise
            return members

        return read_members if readings else None
