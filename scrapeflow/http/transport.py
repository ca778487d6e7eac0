"""One exchange with one server: rate-limited, capped in size and time, and tried again."""

import asyncio
import ssl
import zlib
from collections import defaultdict
from typing import NamedTuple

import aiohttp
from yarl import URL

from scrapeflow.core.downloads import IncomingFile
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.http import compression, retries
from scrapeflow.http.access import Access
from scrapeflow.http.cookies import Cookies, cookie_header
from scrapeflow.http.pacing import RateLimiter
from scrapeflow.http.proxies import Proxies, SocksError, socks_errors
from scrapeflow.http.resolver import PublicResolver
from scrapeflow.http.response import Response, joined_headers

_CONNECTIONS_IN_ALL = 100


class PreparedRequest(NamedTuple):
    """A request as it is sent, but for the cookies that servers have set."""

    method: str
    url: URL
    headers: dict[str, str]
    body: bytes | None
    first_bytes: int | None
    """If set, the rest of the answer is left unread."""
    into: IncomingFile | None
    """If set, the body of a 200 is streamed there, and the Response has only its start."""


class Transport:
    def __init__(self, access: Access, resolver: PublicResolver) -> None:
        self._access, self._options = access, access.http
        self._limiters: dict[str | None, RateLimiter] = defaultdict(
            lambda: RateLimiter(access.http.concurrency, access.http.delay)
        )
        tls = _tls_context(access.http.ca_file) if access.http.ca_file else True
        self._connections = asyncio.Semaphore(max(_CONNECTIONS_IN_ALL, access.http.concurrency))
        self.cookies = Cookies()
        self._proxies = Proxies(access.http.proxy, resolver, tls)

    async def close(self) -> None:
        await self._proxies.close()

    def limiter_for(self, url: URL) -> RateLimiter:
        return self._limiters[url.raw_host]

    async def exchange(self, request: PreparedRequest) -> Response:
        """Any status is a Response; no answer is a BadValue."""
        method, seconds, tries = request.method, self._access.timeout or None, 0
        limiter, proxies = self.limiter_for(request.url), self._proxies.for_tries(request.url)
        while True:
            tries += 1
            is_last = tries > self._options.retries
            try:
                async with limiter as started, self._connections, asyncio.timeout(seconds) as timeout:
                    response = await self._send(request, next(proxies), timeout)
                    limiter.note_answer(response.status, started)
                    response.tries = tries
                    if response.status not in retries.TRANSIENT_STATUSES:
                        return response
                    retry_after = retries.retry_after(response)
                    if retry_after is not None and retry_after > retries.LONGEST_RETRY_AFTER:
                        return response
                    # The whole host is asked to wait, so the pause starts before the slot is free.
                    if retry_after is not None or response.status == 429:
                        limiter.pause(retries.backoff(tries) if retry_after is None else retry_after)
                if is_last or not retries.may_retry_status(method, response.status):
                    return response
                if retry_after is not None or response.status == 429:
                    continue
            except BadValue:
                raise
            except (aiohttp.ClientError, OSError, ValueError, EOFError, zlib.error) as error:
                if is_last or not retries.may_retry_error(method, error):
                    raise self._as_fault(error, tries) from None
            await asyncio.sleep(retries.backoff(tries))

    async def _send(self, request: PreparedRequest, proxy: str, timeout: asyncio.Timeout) -> Response:
        method, url, headers, body, first_bytes, into = request
        if stored := self.cookies.for_url(url):
            headers = headers | {"Cookie": cookie_header(headers.get("Cookie", ""), stored)}
        # Headers copied from a browser may ask for more than can be unpacked here.
        if into or headers.get("Accept-Encoding") not in ("identity", "gzip", "deflate"):
            headers = headers | {"Accept-Encoding": "identity" if into else compression.ACCEPTED}
        with socks_errors(proxy):
            session = self._proxies.session(proxy)
            answer = await session.request(method, url, headers=headers, data=body, allow_redirects=False)
        async with answer:
            self.cookies.store(answer.headers.getall("Set-Cookie", ()), url)
            named = joined_headers(answer.headers.items())
            if into and answer.status == 200:
                await self._stream(answer, into, timeout)
                return Response(str(url), answer.status, named, into.start)
            most = self._access.response_bytes
            blocks, size = [], 0
            if not first_bytes and method != "HEAD" and (answer.content_length or 0) > most:
                raise _too_large(most)
            while (not first_bytes or size < first_bytes) and (block := await answer.content.readany()):
                blocks.append(block)
                if (size := size + len(block)) > most and not first_bytes:
                    raise _too_large(most)
        packing = named.get("content-encoding", "")
        try:
            content = compression.unpack(b"".join(blocks), packing, first_bytes or most + 1)
        except (EOFError, zlib.error):
            if 200 <= answer.status < 300:
                raise
            content = b""  # The status says it all.
        if len(content) > most and not first_bytes:
            raise _too_large(most)
        return Response(str(url), answer.status, named, content)

    async def _stream(
        self, answer: aiohttp.ClientResponse, into: IncomingFile, timeout: asyncio.Timeout
    ) -> None:
        """A large file takes as long as it takes, so `timeout` is for each block."""
        into.restart()
        into.check_size(answer.content_length or 0)
        unpacker = compression.Unpacker(answer.headers.get("Content-Encoding", ""), into.write)
        while block := await answer.content.readany():
            unpacker.write(block)
            if self._access.timeout:
                timeout.reschedule(asyncio.get_running_loop().time() + self._access.timeout)
        unpacker.finish()

    def _as_fault(self, error: Exception, tries: int) -> BadValue:
        count = f" ({tries} tries)" if tries > 1 else ""
        if isinstance(error, TimeoutError):
            seconds = f"{self._access.timeout:g}"
            return BadValue(
                f"no whole answer came within {seconds} s{count}", "timeout", advice='"timeout" sets that'
            )
        if isinstance(error, SocksError):
            return BadValue(f"{error}{count}", "network")
        if isinstance(error, ssl.SSLCertVerificationError):
            untrusted = getattr(error, "certificate_error", error)
            reason = getattr(untrusted, "verify_message", untrusted)
            advice = 'for a private authority, set "http": {"ca_file": …}'
            return BadValue(f"the server's certificate is not trusted: {reason}", "tls", advice=advice)
        if isinstance(error, aiohttp.ClientConnectorError):
            cause = (
                "refused" if isinstance(error.os_error, ConnectionRefusedError) else error.os_error.strerror
            )
            return BadValue(
                f"can't connect to {error.host}:{error.port}: {cause or error.os_error}{count}", "network"
            )
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return BadValue(f"the proxy answered {error.status} {error.message}", "network")
        if isinstance(error, ValueError):
            return BadValue(f"it can't be asked for: {error}", "bad_link")
        if isinstance(error, aiohttp.ClientPayloadError):
            return BadValue(f"the answer broke off before its last byte{count}", "network")
        if isinstance(error, zlib.error):
            return BadValue(f"the answer is not packed as its Content-Encoding says{count}", "network")
        detail = " ".join(str(getattr(error, "message", error)).split())[:200] or type(error).__name__
        if isinstance(error, aiohttp.ClientResponseError):
            return BadValue(f"the answer breaks the rules of HTTP: {detail}{count}", "network")
        return BadValue(f"the answer broke off or is damaged: {detail}{count}", "network")


def _too_large(most: int) -> BadValue:
    return BadValue(
        f"it is larger than {most} bytes",
        "too_large",
        advice='raise "response_bytes" in the top-level "limits"',
    )


def _tls_context(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise ConfigError(f"http.ca_file: can't read certificates from {ca_file}: {error.strerror}") from None
    return context
