"""Serves the listing pages on loopback, in a process of its own."""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def server(script: str, *arguments: object) -> Iterator[str]:
    """Runs a script that prints its port, and gives its origin."""
    command = [sys.executable, script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


@contextmanager
def serving(folder: Path, pages: int, links: int, latency: float = 0) -> Iterator[str]:
    """The first page's URL. Each page links to the `links` after it, and answers after `latency` seconds."""
    with server(__file__, folder, pages, links, latency) as origin:
        yield f"{origin}/page/1"


async def _serve(folder: Path, pages: int, links: int, latency: float) -> None:
    halves = [
        re.split(rb'(?<=<nav class="pager">).*(?=</nav>)', f.read_bytes()) for f in sorted(folder.iterdir())
    ]

    def page(number: int) -> bytes:
        lap, place = divmod(number - 1, len(halves))
        head, foot = halves[place]
        following = range(number + 1, min(number + links, pages) + 1)
        pager = b"".join(b'<a class="next" href="/page/%d">%d</a>' % (n, n) for n in following)
        # Past the saved pages come the same ones with other product numbers.
        return (head.replace(b'sku="HH', b'sku="H%d' % lap) if lap else head) + pager + foot

    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self._transport, self._received = transport, b""

        def data_received(self, data: bytes) -> None:
            *requests, self._received = (self._received + data).split(b"\r\n\r\n")
            for request in requests:
                asked = re.match(rb"GET /page/(\d+)", request)
                status, body = (b"200 OK", page(int(asked[1]))) if asked else (b"404 Not Found", b"")
                head = b"HTTP/1.1 %b\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
                loop.call_later(latency, self._transport.write, head % (status, len(body)) + body)  # type: ignore[attr-defined]

    loop = asyncio.get_running_loop()
    server = await loop.create_server(Connection, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4])))
