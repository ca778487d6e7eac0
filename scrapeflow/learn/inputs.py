"""Reads the files that `learn` is given."""

from collections.abc import Iterator, Sequence
from itertools import count

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.sources.expand import Expander
from scrapeflow.values.links import is_url


def read_documents(names: Sequence[str], encoding: str | None, readers: Sequence[str]) -> Iterator[Document]:
    """The files behind names, folders, globs and archives; of a folder, those that these readers take."""

    def wanted(suffixes: set[str]) -> set[str]:
        return {suffix for suffix in suffixes if READER_BY_SUFFIX.get(suffix) in readers}

    if address := next(filter(is_url, names), None):
        raise ConfigError(f"learn works offline; save {address} to a file, and name that")
    numbers = count()
    expander = Expander(wanted, [])
    for whole in expander.files(names, may_be_empty=False):
        for source in expander.unpacked(whole):
            document = source.document(DEFAULT_LIMITS.document_bytes)
            if document.fault:
                raise RunError(f"{document.source}: {document.fault.message}")
            document.encoding, document.number = encoding or document.encoding, next(numbers)
            yield document
