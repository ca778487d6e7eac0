"""Reads the files that `learn` is given."""

from collections.abc import Iterator, Sequence
from itertools import count

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError, RunError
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
            try:
                content = source.read(DEFAULT_LIMITS.document_bytes)
            except BadValue as fault:
                raise RunError(f"{source.name}: {fault.message}") from None
            yield Document(source.name, content, encoding, source.path, number=next(numbers))
