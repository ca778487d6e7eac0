"""The base class of results."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema

from scrapeflow.results.strict_coercion import SchemaEditor


class Result(BaseModel):
    """A record. Subclass it to declare fields and validators; the generic one takes them from the chains.

    Text in a field of numbers or dates is read as the `int`, `decimal` or `date` filter would read it.
    """

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, protected_namespaces=())
    plugin_kind: ClassVar[str] = "result"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> CoreSchema:
        schema = handler(source)
        SchemaEditor(handler.resolve_ref_schema, Result).add_readers(schema)
        return schema
