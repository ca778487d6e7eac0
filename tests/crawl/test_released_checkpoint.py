"""Crawls that release 0.1 left half done, in tests/files/released/crawl."""

import itertools
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

STORED = Path(__file__).parents[1] / "files/released/crawl"
LINKS = ["/a b", "/crème", "/crème|brûlée", "/go?to=x", "/last", "/page/1"]
BLOCK = {"each": "css:li", "imports": {"n": [".", "one"]}, "checkpoint": True}
DETAIL = {"follow": "@data-href", "inline": True, "imports": {"n": ["css:b", "one"]}}
CONFIGS = {
    "links": BLOCK | {"start": "http://shop.test/", "next": "a"},
    "count": BLOCK | {"start": "http://shop.test/list", "next": {"param": "p"}, "imports": {"more": DETAIL}},
}
EXPECTED = {
    "links": [f"{path} {n}" for path in ("/", *LINKS[:3], "/x", "/last") for n in (1, 2)],
    "count": [f"{page}-{n}" for page in (1, 2, 3) for n in (1, 2, 3)],
}


@pytest.fixture
def shop(serve, monkeypatch):
    """A checkpoint knows pages by their URLs, so the site stands behind a proxy and needs no fixed port."""
    clock = itertools.count()

    def linked(asked):
        path = unquote(asked.path).replace("/page/1", "/")
        links = {"/": LINKS[:5], "/last": [*LINKS, "/x"]}.get(path, LINKS[:2])
        text = f"<p>{next(clock)}<li>{path} 1</li><li>{path} 2</li>" + "".join(
            f'<a href="{n}"></a>' for n in links
        )
        return 200, text, {"Content-Type": "text/html; charset=utf-8"}

    def counted(asked):
        page = int(asked.query["p"])
        return "<ul>" + "".join(f'<li data-href="/item?n={page}-{n}">' for n in (1, 2, 3) if page < 4)

    paths = ["/", "/a%20b", "/cr%C3%A8me", "/x", "/last", "/page/1"]
    paths += [f"/cr%C3%A8me{bar}br%C3%BBl%C3%A9e" for bar in ("|", "%7C")]
    pages = {"/go": (302, "", {"Location": "/x"}), "/item": lambda asked: f"<b>{asked.query['n']}</b>"}
    site = serve(dict.fromkeys(paths, linked) | pages | {"/list": counted})
    monkeypatch.setenv("HTTP_PROXY", site.url)
    return site


@pytest.mark.parametrize("name", CONFIGS)
def test_each_record_is_added_once(shop, shell, name):
    shutil.copytree(STORED / name, shell.folder, dirs_exist_ok=True)
    assert 0 < len(shell.lines("out.jsonl")) < len(EXPECTED[name])
    assert shell.run(CONFIGS[name], "-o", "out.jsonl").status == 0
    assert [record["n"] for record in shell.lines("out.jsonl")] == EXPECTED[name]
    assert "this crawl is finished" in shell.run(CONFIGS[name], "-o", "out.jsonl").err
