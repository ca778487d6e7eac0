"""Sites on loopback, and a resolver that knows no other address."""

import json
import socket
import struct
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from scrapeflow.http import resolver, retries

# The guard is told that this loopback address is public, so that no test leaves the machine.
PUBLIC = "127.0.0.2"


@dataclass
class Asked:
    method: str
    target: str
    headers: object
    body: bytes
    at: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def form(self):
        return parse_qsl(self.body.decode(), keep_blank_values=True)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, self.path, self.headers, body, time.monotonic())
        site.log.append(asked)
        reply = site.pages.get(self.path, site.pages.get(asked.path, (404, "<li>not found</li>")))
        reply = reply(asked) if callable(reply) else reply
        if reply is site.RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            # Closing alone does nothing while a forked worker has a copy of the socket.
            self.connection.shutdown(socket.SHUT_RDWR)
            self.close_connection = True
            return
        status, content, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        kind = "text/html"
        if isinstance(content, dict | list):
            content, kind = json.dumps(content), "application/json"
        content = content.encode() if isinstance(content, str) else content
        sized = {"Content-Length": len(content)} if isinstance(content, bytes) else {"Connection": "close"}
        self.send_response(status)
        for name, value in ({"Content-Type": kind} | sized | headers).items():
            self.send_header(name, value)
        self.end_headers()
        for block in [content] if isinstance(content, bytes) else content:
            self.wfile.write(block)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to text, JSON, `(status, content, headers)`, or a function that gives one."""

    RESET = object()
    request_queue_size = 128

    def __init__(self, pages, address, name, tls):
        super().__init__((address, 0), Handler)
        self.pages, self.log = pages, []
        self.url = f"{'https' if tls else 'http'}://{name or address}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    @property
    def asked(self):
        return [asked.target for asked in self.log if asked.path != "/robots.txt"]

    def handle_error(self, *_):
        """Clients hang up on purpose."""


@pytest.fixture
def dns(monkeypatch):
    """Names and their addresses; a list gives its addresses one look-up after the other."""
    names, real = {"localhost": "127.0.0.1"}, socket.getaddrinfo

    def resolve(host, *arguments, **options):
        address = names.get(host, host)
        if isinstance(address, list):
            address = address.pop(0) if len(address) > 1 else address[0]
        if not address.startswith("127.0.0."):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(address, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(
        resolver, "is_public", lambda address, real=resolver.is_public: address == PUBLIC or real(address)
    )
    return names


@pytest.fixture
def serve(dns, monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.005)
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    sites = []

    def start(pages, *, public=False, name=None, tls=None):
        address = PUBLIC if public else "127.0.0.1"
        if name:
            dns[name] = address
        sites.append(Site(pages, address, name, tls))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def crawl(shell):
    """Runs a config that reads each <li>, and adds the texts to the outcome as `names`."""

    def run(start, *arguments, **keys):
        config = {"start": start, "each": "css:li", "imports": {"name": [".", "one"]}, **keys}
        outcome = shell.run(config, "-o", "-", *arguments)
        outcome.names = [record.get("name") for record in outcome.data] if outcome.status in (0, 3) else None
        return outcome

    return run
