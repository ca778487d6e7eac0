"""Reads the files that `learn` is given."""

from collections.abc import Iterator, Sequence
from itertools import count

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError, RunError
from scrapeflow.core.limits import Limits
from scrapeflow.sources.expand import Expander


def read_documents(names: Sequence[str], encoding: str | None, readers: Sequence[str]) -> Iterator[Document]:
    """The files behind names, folders, globs and archives; of a folder, those that these readers take."""

    def wanted(suffixes: set[str]) -> set[str]:
        return {suffix for suffix in suffixes if READER_BY_SUFFIX.get(suffix) in readers}

    if address := next((name for name in names if name.startswith(("http://", "https://"))), None):
        raise ConfigError(f"learn works offline; save {address} to a file, and name that")
    numbers = count()
    expander = Expander(wanted, [])
    for whole in expander.files(names, may_be_empty=False):
        for source in expander.unpacked(whole):
            try:
                content = source.read(Limits().document_bytes)
            except BadValue as fault:
                raise RunError(f"{source.name}: {fault.message}") from None
            yield Document(source.name, content, encoding, source.path, number=next(numbers))
