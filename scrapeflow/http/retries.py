"""Which failed requests are retried, and after how long."""

import random
import time
from email.utils import mktime_tz, parsedate_tz

import aiohttp

from scrapeflow.http.proxies import SocksError
from scrapeflow.http.response import Response

FIRST_WAIT = 0.5
LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 600
TRANSIENT_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_REPEATABLE = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")


def may_retry_status(method: str, status: int) -> bool:
    """Only a 429 says for certain that the server did nothing."""
    return status in TRANSIENT_STATUSES and (method in _REPEATABLE or status == 429)


def may_retry_error(method: str, error: Exception) -> bool:
    if isinstance(error, aiohttp.ClientSSLError | aiohttp.ClientHttpProxyError | ValueError):
        return False
    return method in _REPEATABLE or isinstance(error, aiohttp.ClientConnectorError | SocksError)


def backoff(tries: int) -> float:
    return min(FIRST_WAIT * 2.0 ** min(tries - 1, 20), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)


def retry_after(response: Response) -> float | None:
    """The seconds that the server asks for. A date counts from the server's own clock."""
    asked = response.headers.get("retry-after", "").strip()
    if asked.isascii() and asked.replace(".", "", 1).isdigit():
        return float(asked)
    then, now = parsedate_tz(asked), parsedate_tz(response.headers.get("date", ""))
    try:
        return max(mktime_tz(then) - (mktime_tz(now) if now else time.time()), 0) if then else None
    except (ValueError, OverflowError):
        return None
