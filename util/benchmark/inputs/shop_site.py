"""A whole shop on loopback, in a process of its own: a tree of categories, products, and sitemaps."""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PER_CATEGORY = 40
_PER_SITEMAP = 50_000
_SUBCATEGORIES = 8
_MENU = 60
_WORDS = "oak steel linen wool brass cedar glass stone cotton maple slate copper".split()


@contextmanager
def serving(products: int) -> Iterator[str]:
    """The home page's URL."""
    with subprocess.Popen(
        [sys.executable, __file__, str(products)], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/"
        finally:
            server.kill()


class Shop:
    """Each page has about 15 kB and 70 to 110 links, most of them the menu's."""

    def __init__(self, products: int) -> None:
        self.origin = ""
        self._products, self._categories = products, -(-products // PER_CATEGORY)
        menu = "".join(_link("c", number % self._categories) for number in range(_MENU))
        self._head = f'<!doctype html><title>Shop</title><nav><a href="/cart">Cart</a><ul>{menu}</ul></nav>'
        prose = "".join(f"<p>{' '.join((_WORDS[n % 12 :] + _WORDS) * 2)}</p>" for n in range(40))
        self._foot = f'<aside>{prose}</aside><a href="/#top">Home</a><a href="mailto:a@b.test">Mail</a>'

    def answer(self, path: str) -> tuple[str, str] | None:
        """The media type and the body."""
        kind, number = (found[1], int(found[2])) if (found := re.match(r"/(\w+)/(\d+)", path)) else (path, 0)
        if kind in ("/", "c", "p"):
            main = self._product(number) if kind == "p" else self._category(number)
            return "text/html; charset=utf-8", f"{self._head}<main>{main}</main>{self._foot}"
        if kind == "/sitemap.xml":
            maps = range(-(-self._products // _PER_SITEMAP))
            entries = "".join(f"<sitemap><loc>{self.origin}/map/{n}</loc></sitemap>" for n in maps)
            return "application/xml", f"<sitemapindex>{entries}</sitemapindex>"
        if kind == "map":
            numbers = range(self._products)[number * _PER_SITEMAP :][:_PER_SITEMAP]
            entries = "".join(f"<url><loc>{self.origin}{_path('p', n)}</loc></url>" for n in numbers)
            return "application/xml", f"<urlset>{entries}</urlset>"
        return None

    def _category(self, number: int) -> str:
        children = range(self._categories)[number * _SUBCATEGORIES + 1 :][:_SUBCATEGORIES]
        products = range(self._products)[number * PER_CATEGORY :][:PER_CATEGORY]
        return f"<ul>{''.join([_link('c', n) for n in children] + [_link('p', n) for n in products])}</ul>"

    def _product(self, number: int) -> str:
        related = "".join(_link("p", (number * 31 + step * 97) % self._products) for step in range(8))
        return (
            f'<article data-sku="S{number}"><h1>{_WORDS[number % 12]} {number}</h1>'
            f'<span class="price">{number % 900 + 10}</span></article><ul>{related}</ul>'
        )


def _path(kind: str, number: int) -> str:
    return f"/{kind}/{number}-{_WORDS[number % 12]}-{_WORDS[number % 7]}.html"


def _link(kind: str, number: int) -> str:
    return f'<li class="entry"><a href="{_path(kind, number)}">{_WORDS[number % 12]}</a></li>'


async def _serve(shop: Shop) -> None:
    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            assert isinstance(transport, asyncio.Transport)
            self._transport, self._received = transport, b""

        def data_received(self, data: bytes) -> None:
            *requests, self._received = (self._received + data).split(b"\r\n\r\n")
            for request in requests:
                answer = shop.answer(request.split()[1].decode())
                status, (kind, body) = ("200 OK", answer) if answer else ("404 Not Found", ("text/plain", ""))
                head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
                self._transport.write((head + body).encode())

    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0)
    port = server.sockets[0].getsockname()[1]
    shop.origin = f"http://127.0.0.1:{port}"
    print(port, flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(Shop(int(sys.argv[1]))))
