"""Paths whose prefix, such as `xquery:`, takes them past the reader's own language."""

from typing import Any

from scrapeflow.core import registry
from scrapeflow.core.filter import Place
from scrapeflow.core.path import CompileContext, Language, Path
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape


def compile_path(setting: CompileContext, language: Language, written: Any) -> Path:
    prefix, colon, expression = written.partition(":") if isinstance(written, str) else ("", "", "")
    if not colon or not registry.is_known("syntax", prefix):
        return language.compile_path(written)
    if isinstance(language, Reader):
        language.needs_whole_document()
    path: Path = registry.find("syntax", prefix)(expression, Place(setting, Shape(), language))
    return path
