"""The client's settings for one run: what it may fetch, and how."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from scrapeflow.core.downloads import DownloadStore
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.http.options import HttpOptions

REFUSALS = {
    "robots": "links that robots.txt forbids",
    "other_host": "links to other hosts",
    "private_address": "links to private addresses",
    "bad_url": "malformed links",
    "local_file": "links to files that are out of bounds",
}
"""The codes of the faults that say "not allowed" rather than "failed", and their names in a summary."""


@dataclass(frozen=True)
class Access:
    named: Sequence[str]
    """The URLs and files that the user named. Links stay with them, and credentials go to them."""
    http: HttpOptions = field(default_factory=HttpOptions)
    timeout: float = 30
    """For one request, from connecting to its last byte; 0 for none."""
    response_bytes: int = DEFAULT_LIMITS.response_bytes
    variables: Mapping[str, str] = field(default_factory=dict)
    """The environment variables that must stay out of the cache."""
    identity: str = ""
    """Whatever else decides what a response holds, such as who is logged in."""
    warn: Callable[[str], None] = lambda message: None
    is_dry_run: bool = False
    """The cache is read, but not written."""
    downloads: DownloadStore | None = None
    clicks_found: dict[str, bool] = field(default_factory=dict)
    """For the target of each repeated click, whether any page has had it. The browser fills this in."""
