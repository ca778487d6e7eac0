import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from util import mirror

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
MODULES = {
    "writer": {"type": "sql", "table": "module", "key": ["name"]},
    "each": "css:table.modindextable tr:has(a[href] > code)",
    "imports": {
        "name": ["css:code", "one"],
        "summary": ["css:td:last-child em", "last"],
        "functions": {
            "follow": "css:a[href]",
            "each": "css:dl.py.function > dt[id]",
            "imports": {"name": ["@id", "one"], "signature": [".", "one", {"remove": "css:.headerlink"}]},
        },
    },
}


class Folder(dict):
    def get(self, path, default=None):
        file = PYTHON_DOCS / path.lstrip("/")
        return file.read_bytes() if file.is_file() else default


@pytest.mark.skipif(not PYTHON_DOCS.is_dir(), reason="Debian's python3.11-doc is not installed")
def test_the_python_documentation_into_sqlite(serve, shell):
    site = serve(Folder())
    outcome = shell.run(MODULES, f"{site.url}/py-modindex.html", "-o", "python.db")
    assert outcome.status == 0, outcome.err
    with closing(sqlite3.connect("python.db")) as database:
        modules = [name for (name,) in database.execute("select name from module order by name")]
        functions = database.execute("select * from module_functions order by 1, 2").fetchall()
    # The pages' own text, searched without a parser, is the witness.
    links = re.findall(
        r'<a href="([^"#]+)#module-[^"]+"><code class="xref">([^<]+)',
        (PYTHON_DOCS / "py-modindex.html").read_text(),
    )
    function = r'<dl class="py function">.*?<dd'
    expected = [
        (module, name)
        for page, module in sorted(links, key=lambda link: link[1])
        for head in re.findall(function, (PYTHON_DOCS / page).read_text(), re.S)
        for name in re.findall(r'<dt class="sig[^"]*" id="([^"]+)"', head)
    ]
    assert modules == sorted(module for _, module in links)
    assert [(row[0], row[2]) for row in functions] == expected
    assert len(modules) > 300
    assert ("math", "math.floor", "math.floor(x)") in [(row[0], *row[2:]) for row in functions]


def test_a_mirror_gives_what_the_site_gave(serve, crawl, capfd):
    latin = {"Content-Type": "text/html; charset=latin1"}
    site = serve(
        {
            "/shop/": '<base href="/shop/x/"><li><a href="../old#top">a</a></li>'
            '<a class=n href="../?p=2">n</a><a href="/out">o</a>',
            "/shop/?p=2": '<li><a href="/shop/%2e%2e%2f..%2fb">b</a></li>',
            "/shop/old": (301, "", {"Location": "/shop/item"}),
            "/shop/item": (200, b"<b>Cr\xe8me</b>", latin),
            "/shop/%2e%2e%2f..%2fb": "<b>two</b>",
        }
    )
    keys = {"next": "a.n", "imports": {"more": {"follow": "css:a", "imports": {"b": ["css:b", "one"]}}}}
    live = crawl(f"{site.url}/shop/", **keys).data
    assert mirror.main([f"{site.url}/shop/", "saved"]) == 0
    start = capfd.readouterr().out.strip()
    assert "/out" not in site.asked
    site.log.clear()
    assert crawl(start, **keys).data == live == [{"more": {"b": "Crème"}}, {"more": {"b": "two"}}]
    assert (site.log, sorted(path.name for path in Path().iterdir())) == ([], ["config.json", "saved"])


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_ocr_reads_remote_pictures_under_the_same_rules(serve, crawl, shell):
    picture = (Path(__file__).parents[1] / "files/code.jpg").read_bytes()
    imports = {"name": ["css:img", "one", "ocr"]}
    shell.write("code.jpg", picture)
    local = crawl(shell.write("a.html", '<li><img src="code.jpg">'), imports=imports).names
    links = ("/code.jpg", "http://other.test/a.jpg", (shell.folder / "code.jpg").as_uri())
    site = serve({"/": "".join(f'<li><img src="{link}">' for link in links), "/code.jpg": picture})
    assert crawl(site.url, imports=imports, rejects="bad.jsonl").names == local != [None]
    assert [line["code"] for line in shell.lines("bad.jsonl")] == ["other_host", "local_file"]


SPELLINGS = ["/a~é", "/a%7E%C3%A9", "/x/../a%7eé#top"]


def test_every_way_of_following_links_asks_for_a_page_once(serve, crawl, shell):
    start = "".join(f'<li><a href="{link}">1</a></li>' for link in SPELLINGS)
    site = serve({"/": (200, start, {"Content-Type": "text/html; charset=utf-8"}), "/a~%C3%A9": "<li>2"})
    ways = [
        lambda: crawl(site.url, next="a").status,
        lambda: crawl(site.url, imports={"more": {"follow": "css:a", "imports": {"n": "css:li"}}}).status,
        lambda: shell.command("query", site.url, "-f", "//a", "-e", "//li").status,
        lambda: mirror.main([site.url, "saved"]),
    ]
    for way in ways:
        site.log.clear()
        assert (way(), site.asked) == (0, ["/", "/a~%C3%A9"])


def test_a_mirror_keeps_to_its_budget(serve, shell):
    site = serve({"/": lambda asked: "".join(f'<a href="?{asked.target[2:]}{n}"></a>' for n in range(3))})
    assert (mirror.main([site.url, "saved", "--max-requests", "5"]), len(site.asked)) == (3, 5)
