import json
import shutil
from pathlib import Path


def test_offline_replays_a_whole_crawl(serve, crawl):
    def listing(asked):
        return f'<li id={asked.query["p"]}><a href="/old">x</a>' if int(asked.query["p"]) < 3 else (404, "")

    site = serve({"/": listing, "/old": (301, "", {"Location": "/new"}), "/new": "<b>7</b>"})
    more = {"follow": "css:a", "imports": {"url": "$url", "b": ["css:b", "one"]}}
    keys = {"next": {"param": "p"}, "imports": {"more": more}}
    live = crawl(site.url, http={"cache": "kept"}, **keys).data
    site.log.clear()
    offline = {"cache": "kept", "offline": True}
    assert (
        crawl(site.url, http=offline, **keys).data
        == live
        == [{"more": {"url": f"{site.url}/new", "b": "7"}}] * 2
    )
    assert "it is not in the cache" in crawl(f"{site.url}/other", http=offline).err
    assert site.log == []


def test_the_cache_alone_never_gives_a_stale_page(serve, crawl):
    version = ["1"]

    def page(asked):
        return (
            (304, "")
            if asked.headers["If-None-Match"] == version[0]
            else (200, f"<li>{version[0]}", {"ETag": version[0]})
        )

    site = serve({"/": page})
    assert [crawl(site.url, http={"cache": True}).names for _ in range(2)] == [["1"], ["1"]]
    assert site.log[-1].headers["If-None-Match"] == "1"
    version[0] = "2"
    assert crawl(site.url, http={"cache": True}).names == ["2"]


def test_bodies_and_users_have_entries_of_their_own(serve, crawl):
    site = serve({"/": lambda asked: f"<li>{asked.body.decode()}{asked.headers['X-User']}"})
    asks = [{"data": data, "headers": {"X-User": user}, "cache": "c"} for data in "ab" for user in "12"]
    for offline in (False, True):
        assert [crawl(site.url, http=http | {"offline": offline}).names for http in asks] == [
            ["a1"],
            ["a2"],
            ["b1"],
            ["b2"],
        ]


def test_secrets_stay_out_of_caches_checkpoints_and_messages(serve, shell, monkeypatch):
    monkeypatch.setenv("KEY", "hush-hush")
    first = (
        200,
        '<li>a</li><a href="/2?key=hush-hush">x</a>',
        {"Set-Cookie": "id=c00kie", "Link": "<?hush-hush>"},
    )
    site = serve({"/": first, "/2": '<li>b</li><a href="/3?key=hush-hush">x</a>'})
    config = {
        "start": site.url + "/?key=${KEY}",
        "find": "li",
        "get": {"n": "."},
        "next": "a",
        "checkpoint": True,
    }
    for name, offline in (("live.jsonl", False), ("replay.jsonl", True)):
        outcome = shell.run(
            config | {"http": {"cache": "c", "offline": offline}, "rejects": "bad.jsonl"}, "-o", name
        )
        assert shell.lines(name) == [{"n": "a"}, {"n": "b"}]
        assert "/3?key=${KEY}" in outcome.err
    stored = b"".join(path.read_bytes() for path in shell.folder.rglob("*") if path.is_file())
    assert b"hush" not in stored
    assert b"c00kie" not in stored


def test_a_cache_of_version_1_replays(shell, monkeypatch):
    """Release 0.1.0 wrote it, through a redirect and with a secret in a URL and in a page."""
    shutil.copytree(Path(__file__).parents[1] / "files/released/cache", shell.folder, dirs_exist_ok=True)
    monkeypatch.setenv("SHOP_KEY", "k9-Zq81x")
    config = json.loads(shell.read("config.json"))
    config["http"]["offline"] = True
    assert [record["name"] for record in shell.run(config).data] == ["Crème", "Müsli k9-Zq81x", "Tee"]
