"""The file of `--urls`."""

from scrapeflow.core.errors import ConfigError, show
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.sources.source import Source, standard_input
from scrapeflow.values.links import is_url


def listed_urls(path: str) -> list[str]:
    """One URL on each line. Empty lines, and those that start with #, are passed over."""
    document = (standard_input() if path == "-" else Source(path, path)).document(
        DEFAULT_LIMITS.document_bytes
    )
    try:
        if document.fault:
            raise document.fault
        lines = [line.strip() for line in document.text.splitlines()]
    except ValueError as error:
        raise ConfigError(f"--urls {path}: {error}") from None
    for number, line in enumerate(lines, 1):
        if line and line[0] != "#" and not is_url(line):
            raise ConfigError(f"--urls {path}, line {number}: {show(line)} is no http:// or https:// URL")
    if not (urls := list(filter(is_url, lines))):
        raise ConfigError(f"--urls {path}: it lists no URL")
    return urls
