"""From a request to a document: hosts, addresses and robots.txt are checked again at every redirect."""

import asyncio
from dataclasses import replace
from functools import lru_cache, partial
from time import monotonic
from typing import TYPE_CHECKING

from yarl import URL

from scrapeflow.core.document import Document
from scrapeflow.core.downloads import IncomingFile
from scrapeflow.core.errors import BadValue
from scrapeflow.core.render import Render, parse_render
from scrapeflow.core.request import Request
from scrapeflow.core.version import VERSION
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.cache import Cache, validators
from scrapeflow.http.credentials import Credentials, Origin, origin_of, trusted_origins
from scrapeflow.http.hosts import AllowedHosts, parse_url, with_bytes_escaped
from scrapeflow.http.resolver import PublicResolver
from scrapeflow.http.response import Response
from scrapeflow.http.retries import TRANSIENT_STATUSES
from scrapeflow.http.robots import PARSED_BYTES, Robots
from scrapeflow.http.transport import PreparedRequest, Transport
from scrapeflow.values.links import is_url, route_in
from scrapeflow.values.urls import resolve

if TYPE_CHECKING:
    from scrapeflow.http.browser.renderer import Renderer

_MOST_REDIRECTS = 20
_ROBOTS_LIFETIME = 24 * 3600
_FAILED_ROBOTS_LIFETIME = 60

_parsed = lru_cache(1024)(parse_url)


class Client:
    """All its methods but `check_host` must run in one event loop."""

    def __init__(self, access: Access) -> None:
        self._options = options = access.http
        named = []
        for name in filter(is_url, access.named):
            try:
                named.append(parse_url(name))
            except BadValue:
                continue  # Its own request reports it.
        self._hosts = AllowedHosts(named, options.allow_hosts)
        self._credentials = Credentials(named or _origins_of_hosts(options.allow_hosts), options)
        self._resolver = PublicResolver()
        self._transport = Transport(access, self._resolver)
        configured = {name.lower(): value for name, value in options.headers.items()}.get("user-agent")
        self.user_agent = options.user_agent or configured or f"scrapeflow/{VERSION}"
        self._robots: dict[Origin, tuple[asyncio.Task[Robots], float]] = {}
        self._cache = Cache(access) if options.cache else None
        self._access, self._render = access, parse_render(options.render)
        self._renderer: Renderer | None = None
        if self._render and not options.offline:
            self._browser()

    def _browser(self) -> "Renderer":
        if self._renderer is None:
            from scrapeflow.http.browser.renderer import Renderer

            self._renderer = Renderer(self._access, self._transport.cookies, self.user_agent)
        return self._renderer

    def _with_render(self, request: Request) -> Request:
        return replace(request, render=self._render) if self._render and request.render is None else request

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.close()
        await self._transport.close()

    def check_host(self, request: Request) -> None:
        if request.referrer is not None:
            self._hosts.check(_parsed(request.url), _remote_referrer(request))

    async def refusal(self, request: Request) -> BadValue | None:
        try:
            self.check_host(request)
            if self._cache and self._options.offline:
                if isinstance(cached := self._cache.load(self._with_render(request)), BadValue):
                    raise cached
            else:
                await self._check_allowed(_parsed(request.url), _remote_referrer(request), obeys_robots=True)
        except BadValue as fault:
            if fault.code in REFUSALS:
                if self._cache and not self._options.offline and fault.code != "other_host":
                    self._cache.store(self._with_render(request), fault)
                return fault
        return None

    async def fetch(self, request: Request, is_login: bool) -> Document:
        name = request.url
        try:
            url = _parsed(request.url)
            name = str(url.with_user(None))
            self.check_host(request)
            if is_login:
                return (await self._load(request, is_login=True)).document(name)
            if request.download is not None:
                return await self._download(request, request.download, name)
            request = self._with_render(request)
            response = await (
                self._load_with_cache(self._cache, request) if self._cache else self._load(request)
            )
            if response.status == 202 and request.method == "GET":
                meaning = "which means that the page is not ready, or that a bot check stands before it"
                raise BadValue(f"the server answered {response.status_text}, {meaning}", "http_status")
            return response.document(name)
        except BadValue as fault:
            return Document(name, url=name, fault=fault)

    async def _download(self, request: Request, folder: str, name: str) -> Document:
        if (store := self._access.downloads) is None:
            raise BadValue("only a run of a config downloads files", "bad_link")
        with store.receive(folder, name) as file:
            if self._options.offline:
                if not (stored := file.stored(name)):
                    raise BadValue(f'it is not in {folder}; run once without "offline"', "not_cached")
                return Document(name, path=stored.path)
            response = await self._follow_redirects(request, into=file)
            if response.status == 304 and (stored := file.stored(response.url)):
                return Document(name, path=stored.path)
            document = response.document(name)
            if not document.fault:
                if response.status != 200:
                    raise BadValue(f"the server answered {response.status_text}", "http_status")
                document.path = await asyncio.to_thread(file.keep, response.url, response.headers)
                # The start of a page can show that it is the login's.
                document.content = response.body if document.path.endswith(".html") else b""
            return document

    async def _load_with_cache(self, cache: Cache, request: Request) -> Response:
        cached = cache.load(request)
        if self._options.offline:
            if not isinstance(cached, Response):
                raise cached or BadValue('it is not in the cache; run once without "offline"', "not_cached")
            return cached
        conditional = request
        if isinstance(cached, Response) and cached.status == 200 and request.method == "GET":
            # A script may draw news from an unchanged page, and a redirect may lead elsewhere.
            if not request.render and cached.url == str(_parsed(request.url)):
                conditional = replace(request, headers=request.headers + validators(cached.headers))
        try:
            response = await self._load(conditional)
        except BadValue as fault:
            if fault.code in REFUSALS:
                cache.store(request, fault)
            raise
        if response.status == 304 and isinstance(cached, Response):
            return cached
        if response.status not in TRANSIENT_STATUSES:
            cache.store(request, response)
        return response

    async def _load(self, request: Request, *, is_login: bool = False) -> Response:
        fetch = partial(self._follow_redirects, obeys_robots=not is_login)
        response = await fetch(request)
        if not request.render:
            return response
        render = Render() if request.render is True else request.render
        return await self._browser().render(response, route_in(request.url), render, fetch, is_login)

    async def _follow_redirects(
        self,
        request: Request,
        *,
        obeys_robots: bool = True,
        first_bytes: int | None = None,
        into: IncomingFile | None = None,
    ) -> Response:
        """The last response. Redirects may come back to a URL, as after setting a cookie."""
        first = url = _parsed(request.url).with_user(None)
        previous = referrer = _remote_referrer(request)
        method, body = request.method, request.body
        own = {name.title(): value for name, value in request.headers}
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                if request.referrer is not None:
                    self._hosts.check(url, referrer)
                await self._check_allowed(url, previous, obeys_robots=obeys_robots)
            except BadValue as fault:
                raise fault if url is first else _redirected(fault, str(url)) from None
            is_trusted = origin_of(url) in trusted_origins(first)
            if body is not None and not is_trusted:
                raise _redirected(BadValue("a request's body stays with its origin", "redirect"), str(url))
            headers = self._headers(method, url, referrer) | (own if is_trusted else {})
            if body is None:
                headers.pop("Content-Type", None)
            if into and (stored := into.stored(str(url))):
                headers.update(validators(stored.headers))
            response = await self._transport.exchange(
                PreparedRequest(method, url, headers, body, first_bytes, into)
            )
            # A browser that renders the page follows its refresh by itself.
            target = response.location or (None if request.render or first_bytes else response.refresh)
            if not target:
                return response
            try:
                previous = url
                url = parse_url(resolve(with_bytes_escaped(target), response.url)).with_user(None)
            except ValueError as error:
                raise _redirected(BadValue.of(error, "bad_link"), target) from None
            if not response.location and url == previous:
                return response
            if (response.status == 303 and method != "HEAD") or (response.status < 303 and method == "POST"):
                method, body = "GET", None
            own = {name: value for name, value in own.items() if not name.startswith("If-")}
        raise BadValue(f"it redirects more than {_MOST_REDIRECTS} times, last to {url}", "redirect")

    def _headers(self, method: str, url: URL, referrer: URL | None) -> dict[str, str]:
        headers = {"User-Agent": self.user_agent}
        if referrer and origin_of(referrer) == origin_of(url):
            headers["Referer"] = str(referrer)
        if referrer and method == "POST":
            headers["Origin"] = str(referrer.origin())
        if configured := self._credentials.cookies_for(url):
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in configured.items())
        return headers | self._credentials.headers_for(url)

    async def _check_allowed(self, url: URL, previous: URL | None, *, obeys_robots: bool) -> None:
        is_public = self._resolver.is_public
        if previous and previous.raw_host != url.raw_host and await is_public(previous.raw_host or ""):
            if not await is_public(url.raw_host or ""):
                raise BadValue("a public page can't lead to a private address", "private_address")
        if obeys_robots and self._options.robots:
            (await self._robots_of(url)).check(str(url))

    async def _robots_of(self, url: URL) -> Robots:
        origin = origin_of(url)
        reading, since = self._robots.get(origin, (None, 0.0))
        if reading and reading.done():
            seconds = _FAILED_ROBOTS_LIFETIME if reading.result().has_failed else _ROBOTS_LIFETIME
            if monotonic() < since + seconds:
                return reading.result()
            reading = None
        if reading is None:
            reading = asyncio.create_task(self._read_robots(url))
            self._robots[origin] = reading, monotonic()
        return await asyncio.shield(reading)

    async def _read_robots(self, url: URL) -> Robots:
        answer: Response | BadValue
        try:
            request = Request(f"{url.origin()}/robots.txt")
            answer = await self._follow_redirects(request, obeys_robots=False, first_bytes=PARSED_BYTES)
        except BadValue as fault:
            answer = fault
        robots = Robots(answer, self.user_agent)
        self._transport.limiter_for(url).slow_to(robots.delay)
        return robots


def _origins_of_hosts(hosts: list[str]) -> list[URL]:
    """For a run that starts from files, such as a list of URLs, the origins are the hosts named in full."""
    return [URL(f"{scheme}://{host}") for host in hosts if "*" not in host for scheme in ("http", "https")]


def _remote_referrer(request: Request) -> URL | None:
    return _parsed(request.referrer) if request.referrer and is_url(request.referrer) else None


def _redirected(fault: BadValue, target: str) -> BadValue:
    redirected = BadValue(f"it redirects to {target}, but {fault.message}", fault.code)
    redirected.advice = fault.advice
    return redirected
