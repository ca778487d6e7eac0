"""The documents behind an input that is no URL."""

import os
import re
from collections.abc import Iterator

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.sources.expand import Expander
from scrapeflow.values.links import path_of


def is_literal(name: str) -> bool:
    starts_so = re.match(r"""\s*(?:<|\{\s*(?:["'}]|\w+\s*:)|\[(?s:.*)\]\s*$)""", name)
    return bool(starts_so) and not os.path.lexists(name)


def local_documents(name: str) -> Iterator[Document]:
    if is_literal(name):
        yield Document("the text on the command line", os.fsencode(name), "utf-8")
        return
    expander = Expander(_queryable, ())
    for archive in expander.files([path_of(name) if name.startswith("file:") else name], may_be_empty=False):
        for source in expander.unpacked(archive):
            yield source.document(DEFAULT_LIMITS.document_bytes)


def _queryable(suffixes: set[str]) -> set[str]:
    return {suffix for suffix in suffixes if READER_BY_SUFFIX.get(suffix) in ("html", "xml", "json", "jsonl")}
