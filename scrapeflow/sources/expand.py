"""From the names that a user gives to the inputs behind them."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.secrets import redact
from scrapeflow.sources.given import GivenInput
from scrapeflow.sources.overlap import file_id
from scrapeflow.sources.source import Source, is_remote, open_file, standard_input, suffix_of, unreadable

_ARCHIVES = {".zip", ".warc"}
_HOST = r"(?i)(localhost|(\d+\.){3}\d+|www\.[\w.-]+|[\w.-]+\.(com|org|net|io|edu|gov))(?![\w.-])"
_HOST_AND_MORE = r"(?i)\w[\w.-]*\.[a-z]{2,}(?=/|\?\w|:\d)"


class Expander:
    """Folders and archives hold more than data, so `choose` picks the suffixes to take from each."""

    def __init__(
        self, choose: Callable[[set[str]], set[str]], own_files: Iterable[str], limit: int = 1 << 30
    ) -> None:
        self._limit = limit
        self._choose = choose
        self._own_files = set(map(file_id, own_files)) - {None}
        self.left_out: list[Source] = []
        """Those of `own_files` that a folder or glob holds, and that look like its inputs."""
        self.passed_over = 0

    def files(self, names: Iterable[str], *, may_be_empty: bool) -> list[Source]:
        """The inputs in order, found without opening any. Archives are still whole."""
        sources: list[Source] = []
        for name in names:
            passed_over = self.passed_over
            found = list(self._expand(name))
            if not found and not may_be_empty:
                message = "there is no file to read here"
                if self.passed_over > passed_over:
                    message += ", only files with other suffixes than the reader's; to read those, name them"
                found = [Source(name, fault=_hinting_at_url(BadValue(message, "no_input"), name))]
            sources += found
        return sources

    def _expand(self, name: str) -> Iterator[Source]:
        if isinstance(name, GivenInput):
            yield name.source
        elif name == "-":
            yield standard_input()
        elif is_remote(name):
            yield from self._remote(name)
        elif os.path.isdir(name):
            yield from self._folder(name)
        elif not glob.has_magic(name) or os.path.lexists(name):
            yield _file(name)
        else:
            matches = sorted(glob.glob(name, recursive=True))
            files = {match: _file(match) for match in matches if not os.path.isdir(match)}
            wanted = self._without_own(list(files.values()), set)
            for match in matches:
                if match in files:
                    yield from [files[match]] if match in wanted else []
                elif "**" not in name:
                    yield from self._folder(match)

    def _remote(self, url: str) -> list[Source]:
        from scrapeflow.sources.remote import list_remote

        try:
            files, is_folder = list_remote(url)
        except ConfigError:
            raise
        except Exception as error:
            return [Source(redact(url), fault=unreadable(error))]
        wanted = self._wanted([name for name, _ in files]) if is_folder else None
        return [Source(name, name, size) for name, size in files if wanted is None or name in wanted]

    def _without_own(self, found: list[Source], choose: Callable[[list[str]], set[str]]) -> set[str]:
        """The config and the outputs may lie among the inputs, and have no say in which those are."""
        own = {source.name: source for source in found if source.file_id in self._own_files}
        chosen = choose([source.name for source in found if source.name not in own])
        if own:
            suffixes = set(map(suffix_of, chosen)) or self._choose(set(map(suffix_of, own)))
            self.left_out += [source for name, source in own.items() if suffix_of(name) in suffixes]
        return chosen

    def _folder(self, folder: str) -> list[Source]:
        found = list(_walk(folder))
        wanted = self._without_own(found, self._wanted)
        return [source for source in found if source.name in wanted]

    def _wanted(self, names: list[str]) -> set[str]:
        names = _without_saved_parts(names)
        suffixes = list(map(suffix_of, names))
        chosen = self._choose(set(suffixes) - _ARCHIVES) | _ARCHIVES
        wanted = {name for name, suffix in zip(names, suffixes, strict=True) if suffix in chosen}
        self.passed_over += len(set(names) - wanted)
        return wanted

    def unpacked(self, source: Source) -> Iterator[Source]:
        """The source itself or, for an archive, its members, which can be read during the iteration."""
        if source.fault or not source.is_archive:
            return iter([source])
        return self._web_archive(source) if suffix_of(source.name) == ".warc" else self._zip(source)

    def _web_archive(self, source: Source) -> Iterator[Source]:
        """Only pages of the config's kind: HTML, unless its reader is for another."""
        from scrapeflow.core.media import reader_of
        from scrapeflow.sources.warc import archived_pages

        chosen = self._choose({".html"}) or self._choose(set(READER_BY_SUFFIX))
        readers = set(map(READER_BY_SUFFIX.get, chosen))
        for page in archived_pages(source, self._limit):
            if page and (page.response is None or reader_of(page.response) in readers):
                yield page
            else:
                self.passed_over += 1

    def _zip(self, source: Source) -> Iterator[Source]:
        import zipfile

        try:
            archive = zipfile.ZipFile(
                stream := source.opener() if source.opener else open_file(source.path or "")
            )
        except (OSError, zipfile.BadZipFile) as error:
            yield Source(source.name, fault=unreadable(error))
            return
        with stream, archive:
            members = [member for member in archive.infolist() if not _is_hidden(member.filename)]
            wanted = self._wanted([member.filename for member in members])
            for member in sorted(members, key=lambda member: member.filename):
                name = f"{source.name}/{member.filename}"
                if Source(name).is_archive:
                    yield Source(name, fault=BadValue("unpack an archive inside another first", "unreadable"))
                elif member.filename in wanted:
                    yield Source(name, size=member.compress_size, opener=partial(archive.open, member))
            if not wanted:
                yield Source(source.name, fault=BadValue("the archive has no file to read", "no_input"))


def _without_saved_parts(names: list[str]) -> list[str]:
    """Browsers save a page's frames and adverts, as pages too, in the folder NAME_files beside NAME.html."""
    pages = {os.path.splitext(name)[0] for name in names if name.lower().endswith((".html", ".htm"))}
    return [
        name
        for name in names
        if "_files" not in name
        or not any(name[: folder.start()] in pages for folder in re.finditer(r"_files[/\\]", name))
    ]


def _is_hidden(member: str) -> bool:
    parts = member.removeprefix("./").split("/")
    return member.endswith("/") or any(part.startswith((".", "__MACOSX")) for part in parts)


def _walk(folder: str, enclosing: tuple[str, ...] = ()) -> Iterator[Source]:
    if (real := os.path.realpath(folder)) in enclosing:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Source(folder, fault=unreadable(error))
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        yield from _walk(entry.path, (*enclosing, real)) if entry.is_dir() else [_file(entry.path)]


def _hinting_at_url(fault: BadValue, name: str) -> BadValue:
    host = re.match(_HOST, name) or re.match(_HOST_AND_MORE, name)
    if host and not os.path.lexists(host[0]):
        fault.message += "; if it is a web page, put https:// or http:// before it"
    return fault


def _file(path: str) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        return Source(path, fault=_hinting_at_url(unreadable(error), path))
    if stat.S_ISREG(status.st_mode):
        return Source(path, path, status.st_size, file_id=(status.st_dev, status.st_ino))
    return Source(path, opener=lambda: open(path, "rb"), can_reopen=False)
