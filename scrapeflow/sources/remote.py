"""Files in object stores and on file servers, through fsspec."""

import glob
import io
import re
from typing import IO, Any

from scrapeflow.core.errors import ConfigError, missing_extra

_BLOCK_OF_A_ZIP = 1 << 20


def _file_system(url: str) -> tuple[Any, str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise missing_extra(f"reading {url}", "remote") from None
    if re.search(r"::[\w+]+://", url):
        raise ConfigError(f"{url}: a chain of URLs is not read; name the file or archive itself")
    # fsspec takes any "::" for a link in a chain of URLs, also one in a file's name.
    start, colons, rest = url.partition("::")
    try:
        system, path = url_to_fs(start)
    except (ImportError, ValueError) as error:
        raise ConfigError(f"{url}: {error}") from None
    return system, path + colons + rest


def list_remote(url: str) -> tuple[list[tuple[str, int]], bool]:
    """The URLs and sizes of the files that a URL or glob names, and whether it names any folder."""
    system, path = _file_system(url)
    # A file system lives as long as the process, and would answer from its first listing.
    system.invalidate_cache()
    if system.isdir(path):
        found = _in_folder(system, path)
    elif not glob.has_magic(path) or system.isfile(path):
        found = [(path, system.size(path) or 0, False)]
    else:
        found = _matching(system, path)
    # The URL may hold a host and a login that the file system's own paths lack.
    start = url[: url.rindex(path)] if path in url else None
    return [
        (system.unstrip_protocol(name) if start is None else start + name, size) for name, size, _ in found
    ], any(is_in_folder for *_, is_in_folder in found)


def _in_folder(system: Any, path: str) -> list[tuple[str, int, bool]]:
    return [
        (name, details.get("size") or 0, True)
        for name, details in sorted(system.find(path, detail=True).items())
        if _is_file(name, details) and "/." not in name[len(path) :]
    ]


def _matching(system: Any, pattern: str) -> list[tuple[str, int, bool]]:
    """As for local files, a wildcard matches no hidden name, and a folder that it matches is read."""
    found = []
    for name, details in sorted(system.glob(pattern, detail=True).items()):
        if name.count("/.") > pattern.count("/."):
            continue
        if _is_file(name, details):
            found.append((name, details.get("size") or 0, False))
        elif details["type"] == "directory" and "**" not in pattern and not name.endswith("/"):
            found += _in_folder(system, name)
    return found


def _is_file(name: str, details: dict[str, Any]) -> bool:
    """A store's console makes a folder as an empty object whose name ends in a slash."""
    return details["type"] != "directory" and not name.endswith("/")


def open_remote(url: str) -> IO[bytes]:
    system, path = _file_system(url)
    # By default each step back in a file fetches up to 50 MB again.
    seeking = (
        {"block_size": _BLOCK_OF_A_ZIP, "cache_type": "blockcache"} if path.lower().endswith(".zip") else {}
    )
    return io.BufferedReader(system.open(path, "rb", **seeking))
