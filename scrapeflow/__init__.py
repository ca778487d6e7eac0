"""scrapeflow turns HTML, CSV and other documents into validated records, from one JSON config."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrapeflow.core.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from scrapeflow.api.arrow import to_arrow as to_arrow
    from scrapeflow.api.parse import Parsed as Parsed
    from scrapeflow.api.parse import parse as parse
    from scrapeflow.api.running import records as records
    from scrapeflow.api.running import run as run
    from scrapeflow.core.document import Document as Document
    from scrapeflow.core.errors import BadRecordError as BadRecordError
    from scrapeflow.core.errors import BadValue as BadValue
    from scrapeflow.core.errors import ConfigError as ConfigError
    from scrapeflow.core.errors import RunError as RunError
    from scrapeflow.core.errors import ScrapeflowError as ScrapeflowError
    from scrapeflow.core.filter import Filter as Filter
    from scrapeflow.core.nodes import Node as Node
    from scrapeflow.core.options import checks as checks
    from scrapeflow.core.options import option as option
    from scrapeflow.core.reader import Reader as Reader
    from scrapeflow.core.registry import list_filter as list_filter
    from scrapeflow.core.registry import map_filter as map_filter
    from scrapeflow.core.registry import reduce_filter as reduce_filter
    from scrapeflow.core.registry import register as register
    from scrapeflow.core.report import Report as Report
    from scrapeflow.core.writer import Writer as Writer
    from scrapeflow.readers.csv.reader import CsvReader as CsvReader
    from scrapeflow.readers.excel import ExcelReader as ExcelReader
    from scrapeflow.readers.fixed import FixedReader as FixedReader
    from scrapeflow.readers.html import HtmlReader as HtmlReader
    from scrapeflow.readers.image import ImageReader as ImageReader
    from scrapeflow.readers.json.lines import JsonLinesReader as JsonLinesReader
    from scrapeflow.readers.json.reader import JsonReader as JsonReader
    from scrapeflow.readers.markdown import MarkdownReader as MarkdownReader
    from scrapeflow.readers.parquet import ParquetReader as ParquetReader
    from scrapeflow.readers.table import TableReader as TableReader
    from scrapeflow.readers.xml.reader import XmlReader as XmlReader
    from scrapeflow.results.base import Result as Result
    from scrapeflow.results.gallery import Result_Gallery as Result_Gallery
    from scrapeflow.results.generic import model as model
    from scrapeflow.results.paths import field as field

# Each name is imported when it is first used, so that a run loads only what it needs.
_MODULES = {
    "core.document": "Document",
    "core.errors": "BadRecordError BadValue ConfigError RunError ScrapeflowError",
    "core.filter": "Filter",
    "core.nodes": "Node",
    "core.options": "checks option",
    "core.reader": "Reader",
    "core.registry": "list_filter map_filter reduce_filter register",
    "core.writer": "Writer",
    "api.arrow": "to_arrow",
    "api.running": "records run",
    "api.parse": "Parsed parse",
    "core.report": "Report",
    "readers.csv.reader": "CsvReader",
    "readers.excel": "ExcelReader",
    "readers.fixed": "FixedReader",
    "readers.html": "HtmlReader",
    "readers.image": "ImageReader",
    "readers.json.lines": "JsonLinesReader",
    "readers.json.reader": "JsonReader",
    "readers.markdown": "MarkdownReader",
    "readers.parquet": "ParquetReader",
    "readers.table": "TableReader",
    "readers.xml.reader": "XmlReader",
    "results.base": "Result",
    "results.gallery": "Result_Gallery",
    "results.generic": "model",
    "results.paths": "field",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'scrapeflow' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f"scrapeflow.{_MODULE_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
