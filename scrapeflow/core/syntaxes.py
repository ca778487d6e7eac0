"""Paths whose prefix, such as `xquery:`, takes them past the reader's own language."""

from typing import Any

from scrapeflow.core import registry
from scrapeflow.core.filter import Place
from scrapeflow.core.path import CompileContext, Language, Path
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape


def syntax_prefix(written: Any) -> str | None:
    prefix, colon, _ = written.partition(":") if isinstance(written, str) else ("", "", "")
    return prefix if colon and registry.is_known("syntax", prefix) else None


def compile_path(setting: CompileContext, language: Language, written: Any) -> Path:
    if (prefix := syntax_prefix(written)) is None:
        return language.compile_path(written)
    if isinstance(language, Reader):
        language.needs_whole_document()
    expression = written.removeprefix(f"{prefix}:")
    path: Path = registry.find("syntax", prefix)(expression, Place(setting, Shape(), language))
    return path
