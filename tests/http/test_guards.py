"""Every server here is on loopback; see tests/sites.py for how one of them counts as public."""

import shutil
import ssl
import subprocess

import pytest

from scrapeflow.http.resolver import is_public

OK = "<li>ok</li>"
ANYWHERE = {"allow_hosts": ["*"]}
BEHIND_LINK = {"more": {"follow": "css:a", "imports": {"text": "$raw"}}}


def linking(*links):
    return "<li>start" + "".join(f'<a href="{link}"></a>' for link in links)


def moved(url, status=302):
    return status, "", {"Location": url}


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 "
    ":: ::1 fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1"]))


def test_links_stay_with_the_start_hosts(serve, crawl, dns):
    other, site = serve({"/": "<li>other"}, name="cdn.other.test"), serve({"/www": OK}, name="shop.test")
    dns["www.shop.test"] = "127.0.0.1"
    other_port = other.url.replace("cdn.other", "shop")
    site.pages |= {
        "/": linking(other.url, site.url.replace("//", "//www.") + "/www", "/out", other_port),
        "/out": moved(other.url),
    }
    outcome = crawl(site.url, next="a")
    assert (outcome.status, outcome.names, other.log) == (0, ["start", "ok"], [])
    assert "3 links to other hosts" in outcome.err
    assert crawl(site.url, next="a", http={"allow_hosts": ["*.other.test"]}).names == ["start", "other", "ok"]


def test_a_start_url_may_move_to_another_host(serve, crawl):
    new = serve({"/": linking("/2"), "/2": OK}, name="new.test")
    assert crawl(serve({"/": moved(new.url)}).url, next="a").names == ["start", "ok"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "intranet.test", "[::ffff:127.0.0.1]"])
def test_a_public_page_never_leads_to_a_private_address(serve, crawl, host):
    inside = serve({"/": OK}, name="intranet.test")
    url = inside.url.replace("intranet.test", host)
    site = serve(
        {"/": linking(url), "/via": linking("/out"), "/out": moved(url)}, public=True, name="shop.test"
    )
    for start in ("/", "/via"):
        assert "1 link to private addresses" in crawl(site.url + start, next="a", http=ANYWHERE).err
        assert "private address" in crawl(site.url + start, imports=BEHIND_LINK, http=ANYWHERE).err
    assert "private address" in crawl(f"{site.url}/out").err
    assert inside.log == []


def test_nor_does_its_robots_txt(serve, crawl):
    inside = serve({"/": OK})
    site = serve({"/": OK, "/robots.txt": moved(inside.url)}, public=True)
    assert (crawl(site.url).names, inside.log) == (["ok"], [])


def test_a_name_cant_turn_private_after_it_was_checked(serve, crawl, dns):
    inside = serve({"/": OK}, name="turns.test")
    dns["turns.test"] = ["127.0.0.2", "127.0.0.1"]
    outcome = crawl(serve({"/": linking(inside.url)}, public=True).url, next="a", http=ANYWHERE)
    assert (outcome.status, inside.log) == (1, [])
    assert "now leads to a private address" in outcome.err


def test_a_remote_page_never_leads_to_a_local_file(serve, crawl, shell):
    url = (shell.folder / shell.write("own.html", "<li>secret")).as_uri()
    based = f'<base href="{url}">{linking("own.html")}'
    site = serve({"/": linking(url), "/based": based, "/via": linking("/out"), "/out": moved(url)})
    for start in ("/", "/based", "/via"):
        assert crawl(site.url + start, next="a", http=ANYWHERE).names == ["start"]
        assert "can't lead to a local file" in crawl(site.url + start, imports=BEHIND_LINK).err


@pytest.mark.parametrize("link", ["../notes.csv", ".env", "../.private/a.html", "alias.txt"])
def test_a_saved_page_reaches_only_what_belongs_with_it(crawl, shell, link):
    for name in ("notes.csv", "site/.env", ".private/a.html"):
        shell.write(name, "secret")
    (shell.folder / "site/alias.txt").symlink_to("../notes.csv")
    outcome = crawl(shell.write("site/a.html", linking(link)), imports=BEHIND_LINK)
    assert outcome.status == 1
    assert "leads to no hidden file" in outcome.err


def test_a_saved_page_needs_allow_hosts_to_lead_out(serve, crawl, shell):
    site = serve({"/": OK})
    assert crawl(shell.write("a.html", linking(site.url)), next="a").names == ["start"]
    assert site.log == []


def test_credentials_stay_with_their_origin(serve, crawl):
    other = serve({"/1": "<li>1", "/2": "<li>2"})
    site = serve({"/": linking(f"{other.url}/1", "/out"), "/out": moved(f"{other.url}/2")})
    http = {"auth": {"bearer": "tok3n"}, "headers": {"X-Key": "k"}, "cookies": {"c": "1"}} | ANYWHERE
    assert crawl(site.url, next="a", http=http).names == ["start", "1", "2"]
    secret = {"Authorization", "X-Key", "Cookie"}
    assert all(secret <= set(asked.headers) for asked in site.log)
    assert all(secret.isdisjoint(asked.headers) and not asked.headers["Referer"] for asked in other.log)


def test_a_body_stays_with_its_origin(serve, crawl):
    other = serve({"/": OK})
    assert crawl(serve({"/": moved(other.url, 307)}).url, http={"data": "pin=1"}).status == 1
    assert other.asked == []


def test_tls_is_verified(serve, crawl):
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    subprocess.run(
        [*make.split(), "-subj", "/CN=shop.test", "-addext", "subjectAltName=DNS:shop.test"], check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    site = serve({"/": OK}, name="shop.test", tls=tls)
    assert "certificate is not trusted" in crawl(site.url).err
    assert (
        "not trusted" in crawl(site.url.replace("shop.test", "localhost"), http={"ca_file": "cert.pem"}).err
    )
    assert site.log == []
    assert crawl(site.url, http={"ca_file": "cert.pem"}).names == ["ok"]
