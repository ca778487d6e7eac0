"""--download. A name that comes from a page stays inside the user's folder, and replaces nothing."""

import os
import re
from contextlib import suppress
from itertools import count
from urllib.parse import unquote, urlsplit

from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.query.expressions import InterpolatedText
from scrapeflow.query.page_state import PageState
from scrapeflow.writers.file import write_to_stdout, writing
from scrapeflow.writers.staged_file import replace_content

_LONGEST_STEM, _LONGEST_SUFFIX = 200, 16
_DEVICES = r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)"


class DownloadTarget:
    def __init__(self, target: str, known: frozenset[str]) -> None:
        if not target:
            raise ConfigError("--download takes a folder such as files/ or ., a file's name, or -")
        self._target = InterpolatedText(target, known)
        self._copies: dict[str, int] = {}

    def save(self, state: PageState) -> None:
        content = state.document.content
        content = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        fixed, target = self._target.fixed_start, self._target.of(state)
        if self._target.is_fixed and target == "-":
            return write_to_stdout(content)
        names_folder = target.endswith(("/", os.sep)) or (self._target.is_fixed and os.path.isdir(target))
        if self._target.is_fixed and not names_folder and os.path.basename(target) != ".":
            return self._save_as(target, content)
        folder = fixed if self._target.is_fixed else fixed[: len(fixed) - len(os.path.basename(fixed))]
        parts = [part for part in target[len(folder) :].split("/") if part]
        if names_folder or not parts:
            parts.append(_own_name(state))
        return self._save_inside(folder or ".", list(map(_safe_name, parts)), content)

    def _save_as(self, path: str, content: bytes) -> None:
        """The user's own name for the file, so the first page replaces what is there."""
        with writing(path):
            if os.path.exists(path) and not os.path.isfile(path):
                with open(path, "wb") as device:
                    device.write(content)
            elif path in self._copies:
                self._save_beside(path, content)
            else:
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
                replace_content(path, content)
                self._copies[path] = 1

    def _save_inside(self, folder: str, parts: list[str], content: bytes) -> None:
        path = os.path.join(folder, *parts)
        with writing(path):
            os.makedirs(folder, exist_ok=True)
            for part in parts[:-1]:
                if os.path.islink(folder := os.path.join(folder, part)):
                    raise RunError(
                        f"can't write {path}: {folder} is a link, which may lead out of the folder"
                    )
                os.makedirs(folder, exist_ok=True)
            self._save_beside(path, content)

    def _save_beside(self, path: str, content: bytes) -> None:
        stem, suffix = _split(path)
        for number in count(self._copies.get(path, 0) + 1):
            free = path if number == 1 else f"{stem}-{number}{suffix}"
            self._copies[path] = number
            if _has_content(free, content) or _create(free, content):
                return


def _own_name(state: PageState) -> str:
    document = state.document
    if document.path:
        # The content has been unpacked.
        return os.path.basename(document.path).removesuffix(".gz")
    return unquote(urlsplit(document.url or "").path.rpartition("/")[2]) or "index.html"


def _split(name: str) -> tuple[str, str]:
    found = re.search(rf"(?<=[^/\\])(?:\.tar)?\.\w{{1,{_LONGEST_SUFFIX}}}$", name, re.ASCII)
    return (name[: found.start()], found[0]) if found else (name, "")


def _safe_name(name: str) -> str:
    """One name that no system reads as a path, an option, a device or a hidden file."""
    name = "".join(c if c.isprintable() and c not in '/\\:*?"<>|' else "_" for c in name)
    name = re.sub(rf"^[.~ -]|[. ]$|^(?={_DEVICES})", "_", name, flags=re.IGNORECASE)
    stem, suffix = _split(name)
    return stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + suffix


def _has_content(path: str, content: bytes) -> bool:
    if os.path.islink(path) or not os.path.isfile(path) or os.path.getsize(path) != len(content):
        return False
    with open(path, "rb") as file:
        return file.read() == content


def _create(path: str, content: bytes) -> bool:
    """False if the name is taken, even by a link that leads nowhere."""
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except BaseException:
        with suppress(OSError):
            os.unlink(path)
        raise
    return True
