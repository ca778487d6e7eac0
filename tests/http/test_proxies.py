import select
import socket
import socketserver
import threading

import pytest

from tests.servers import free_port


class SocksHandler(socketserver.StreamRequestHandler):
    """SOCKS5 with a password. It takes every name for this machine's."""

    def handle(self):
        def counted():
            return self.rfile.read(self.rfile.read(1)[0])

        self.rfile.read(1), counted()
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        is_known = (counted(), counted()) == (b"ann", b"p@ss")
        self.wfile.write(b"\1\0" if is_known else b"\1\1")
        if not is_known:
            return
        assert self.rfile.read(4)[3] == 3, "the client has resolved the name itself"
        self.server.names.add(counted().decode())
        with socket.create_connection(("127.0.0.1", int.from_bytes(self.rfile.read(2)))) as site:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            others = {site: self.connection, self.connection: site}
            while block := (ready := select.select(list(others), [], [])[0][0]).recv(1 << 16):
                others[ready].sendall(block)


@pytest.fixture
def socks():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), SocksHandler) as server:
        server.names, server.daemon_threads = set(), True
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_socks_proxy_resolves_the_names(serve, crawl, socks):
    url = f"http://shop.test:{serve({'/': '<li>ok'}).server_port}/"
    assert crawl(url, http={"proxy": f"socks5://ann:p%40ss@{socks.address}"}).names == ["ok"]
    assert socks.names == {"shop.test"}
    refused = crawl(url, http={"proxy": f"socks5://ann:wrong-word@{socks.address}"})
    assert f"the proxy socks5://{socks.address} failed" in refused.err
    assert "wrong-word" not in refused.err


def test_proxies_take_turns(serve, crawl):
    proxies = [serve({"/p": f"<li>{name}"}) for name in "ab"]
    urls = [f"http://shop.test/p?{number}" for number in range(4)]
    http = {"proxy": [proxy.url for proxy in proxies], "robots": False}
    assert crawl(urls, http=http).names == list("abab")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_dead_proxy_costs_one_try(serve, crawl, scheme):
    http = {"proxy": [f"{scheme}://127.0.0.1:{free_port()}", serve({"/p": "<li>ok"}).url], "retries": 1}
    urls = [f"http://shop.test/p?{number}" for number in range(6)]
    assert crawl(urls, http=http | {"method": "POST"}).names == ["ok"] * 6


@pytest.mark.parametrize("proxy", [[], ["http://proxy.test", ""], "socks4://proxy.test"])
def test_a_list_never_falls_back_to_no_proxy(serve, crawl, proxy):
    site = serve({})
    assert (crawl(site.url, http={"proxy": proxy}).status, site.log) == (2, [])
