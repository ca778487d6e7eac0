import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress

import pytest

PAGES, PER_PAGE = 6, 40
EAGER_IMPORT = """import sys
from scrapeflow.outputs import checkpointer
from scrapeflow.http import retries
from scrapeflow.cli.main import main
checkpointer._SECONDS_BETWEEN_CHECKPOINTS = checkpointer._WORK_PER_CHECKPOINT = retries.FIRST_WAIT = 0
sys.exit(main(sys.argv[1:]))"""


@pytest.fixture
def site(serve):
    """Needs a login, redirects, asks for retries, drops connections, and links in circles."""
    tries = Counter()

    def unkindly(page):
        def answer(asked):
            site.on_request(asked)
            if asked.headers["Cookie"] != "id=7":
                return 302, "", {"Location": "/login"}
            number = int(asked.query["n"])
            tries[asked.target] += 1
            if tries[asked.target] % 2 and number % 7 in (2, 3):
                return site.RESET if number % 7 == 2 else (502, "", {"Retry-After": 0})
            return page(number)

        return answer

    def listing(number):
        items = range(number * PER_PAGE, (number + 1) * PER_PAGE)
        pager = (0, number, min(number + 1, PAGES - 1), max(number - 1, 0))
        rows = "".join(f'<li><a href="/item?n={n}">{n}</a></li>' for n in items)
        return rows + "".join(f'<link href="/go?n={n}#top">' for n in pager)

    site = serve(
        {
            "/login": "<form method=post action=in><input type=password name=pass></form>",
            "/in": (200, "<h1>Hello</h1>", {"Set-Cookie": "id=7"}),
            "/go": lambda asked: (302, "", {"Location": f"/list?n={asked.query['n']}"}),
            "/list": unkindly(listing),
            "/item": unkindly(lambda number: f"<b>{number}a</b><b>{number}b</b>"),
        }
    )
    site.on_request = lambda asked: None
    site.config = {
        "start": f"{site.url}/list?n=0",
        "login": {"url": f"{site.url}/login", "fields": {"pass": "x"}, "check": "h1"},
        "next": "link",
        "each": "css:li",
        "imports": {
            "n": [".", "one", "int"],
            "parts": {"follow": "css:a", "each": "css:b", "imports": {"b": [".", "one"]}},
        },
        "checkpoint": True,
    }
    return site


def table(path):
    with closing(sqlite3.connect(path)) as database:
        return [database.execute(f"select * from {name}").fetchall() for name in ("config", "config_parts")]


def wait_for_rows(path, count):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        with suppress(sqlite3.OperationalError):
            if len(table(path)[0]) >= count:
                return
        time.sleep(0.02)


def test_a_killed_crawl_resumes_to_the_same_table(site, shell):
    site.config["writer"] = {"type": "sql", "key": ["n"]}
    assert shell.run(site.config, "-o", "whole.db").status == 0
    assert [row[0] for row in table("whole.db")[0]] == list(range(PAGES * PER_PAGE))
    stored, processes = [], []
    for fatal in ("/item?n=100", "/item?n=170", "/item?n=235"):
        reached = threading.Event()

        def stall(asked, fatal=fatal, reached=reached):
            if asked.target == fatal:
                wait_for_rows("killed.db", max(stored, default=0) + 1)
                processes[-1].kill()
                reached.set()

        site.on_request = stall
        processes.append(
            subprocess.Popen([sys.executable, "-c", EAGER_IMPORT, "config.json", "-o", "killed.db"])
        )
        assert processes[-1].wait(30) == -9
        assert reached.wait(5)
        stored.append(len(table("killed.db")[0]))
    assert 0 < stored[0] < stored[1] < stored[2] < PAGES * PER_PAGE
    site.on_request = lambda asked: None
    site.log.clear()
    assert shell.run(site.config, "-o", "killed.db").status == 0
    assert table("killed.db") == table("whole.db")
    asked = [int(asked.query["n"]) for asked in site.log if asked.path == "/item"]
    assert set(asked) == set(range(stored[-1], PAGES * PER_PAGE))


def test_a_crawl_in_instalments_adds_each_record_once(site, shell):
    statuses = [shell.run(site.config | {"max_requests": 70}, "-o", "out.jsonl").status for _ in range(4)]
    assert statuses == [3, 3, 3, 0]
    again = shell.run(site.config, "-o", "out.jsonl")
    assert "this crawl is finished" in again.err
    assert [record["n"] for record in shell.lines("out.jsonl")] == list(range(PAGES * PER_PAGE))


def test_a_list_of_urls_in_instalments(serve, shell):
    site = serve({"/": lambda asked: f"<b>{asked.query['n']}</b>"})
    shell.write("urls.csv", "url;x\n" + "".join(f"{site.url}/?n={n};\n" for n in range(25)))
    page = {"follow": "url", "inline": True, "imports": {"n": ["css:b", "one", "int"]}}
    config = {
        "imports": {"page": page},
        "http": {"allow_hosts": "127.0.0.1"},
        "checkpoint": True,
        "max_requests": 11,
    }
    assert [shell.run(config, "urls.csv", "-o", "out.jsonl").status for _ in range(4)] == [3, 3, 0, 0]
    assert (shell.lines("out.jsonl"), len(site.asked)) == ([{"n": n} for n in range(25)], 25)


@pytest.mark.parametrize("keys", [{}, {"rejects": "bad.jsonl"}])
def test_a_page_that_failed_is_asked_for_again(serve, shell, keys):
    site = serve({"/?p=1": "<li>a", "/?p=2": (500, ""), "/?p=3": "<li>c"})
    config = {
        "start": f"{site.url}/",
        "next": {"param": "p"},
        "find": "li",
        "get": {"n": "."},
        "checkpoint": True,
    } | keys
    config["reader"] = "html"
    assert shell.run(config, "-o", "out.jsonl").status == (3 if keys else 1)
    site.pages["/?p=2"] = "<li>b"
    assert shell.run(config, "-o", "out.jsonl").status == 0
    assert [record["n"] for record in shell.lines("out.jsonl")] == list("acb" if keys else "abc")
    assert site.asked.count("/?p=1") == 1


def test_with_upsert_a_finished_crawl_starts_afresh(serve, shell):
    site = serve({})
    writer = {"type": "sql", "mode": "upsert", "key": ["id"]}
    config = {
        "start": site.url,
        "find": "li",
        "get": {"id": "@id", "n": "."},
        "checkpoint": True,
        "writer": writer,
    }
    for text in ("old", "new"):
        site.pages["/"] = f"<li id=1>{text}"
        shell.run(config, "-o", "out.db")
    with closing(sqlite3.connect("out.db")) as database:
        assert database.execute("select n from config").fetchall() == [("new",)]


def test_a_list_of_urls_that_grows_between_instalments(serve, shell):
    site = serve({"/": lambda asked: f"<b>{asked.query['n']}</b>"})
    page = {"follow": "url", "inline": True, "imports": {"n": ["css:b", "one", "int"]}}
    config = {"imports": {"page": page}, "http": {"allow_hosts": "*"}, "checkpoint": True, "max_requests": 6}
    for count in (8, 12, 13, 17):
        shell.write("urls.csv", "url;x\n" + "".join(f"{site.url}/?n={n};\n" for n in range(count)))
        shell.run(config, "urls.csv", "-o", "out.jsonl")
    assert shell.lines("out.jsonl") == [{"n": n} for n in range(17)]


DETAIL = {"inline": True, "imports": {"n": ["css:b", "one", "int"]}}
RETRYING = {"checkpoint": True, "rejects": "bad.jsonl", "http": {"allow_hosts": "*", "retries": 0}}


@pytest.fixture
def patchy(serve):
    """The pages in `down` answer with that status."""

    def item(asked):
        number = int(asked.query["n"])
        return site.down.get(number, 200), f"<b>{number}</b>"

    site = serve({"/item": item})
    site.down = {}
    return site


def numbers(shell):
    return [record["n"] for record in shell.lines("out.jsonl")]


@pytest.mark.parametrize("budget", [0, 3])
def test_a_failed_link_of_a_growing_list_is_tried_until_it_answers(patchy, shell, monkeypatch, budget):
    def run(count):
        shell.write("urls.csv", "url;x\n" + "".join(f"{patchy.url}/item?n={n};\n" for n in range(count)))
        patchy.log.clear()
        for _ in range(3 if budget else 1):
            outcome = shell.run(config, "urls.csv", "-o", "out.jsonl")
        return outcome.status

    config = RETRYING | {"imports": {"d": {"follow": "url", **DETAIL}}, "max_requests": budget}
    config["expect"] = {"min_records": 2}
    patchy.down = {1: 404, 2: 503, 5: 429}
    shell.write("urls.csv", "url;x\n" + "".join(f"{patchy.url}/item?n={n};\n" for n in range(6)))
    assert shell.run(config | {"max_requests": 0}, "urls.csv", "-o", "out.jsonl").status == 3
    del patchy.down[2]
    assert (run(8), numbers(shell)) == (3, [0, 3, 4, 2, 6, 7])
    patchy.down.clear()
    moved = shell.folder.rename(f"{shell.folder}-moved")
    monkeypatch.setattr(shell, "folder", moved)
    assert (run(8), numbers(shell), patchy.asked) == (0, [0, 3, 4, 2, 6, 7, 5], ["/item?n=5"])
    assert (run(8), patchy.asked, len(shell.lines("bad.jsonl"))) == (0, [], 3)


@pytest.mark.parametrize(("later", "stored"), [((0, 1, 2), [0, 2, 3, 1]), ((9, 0, 1, 2), [0, 2, 3])])
def test_a_failed_link_of_a_listing_is_tried_again_unless_its_records_have_moved(
    patchy, shell, later, stored
):
    def listing(*numbers):
        return f"<p>{time.time_ns()}" + "".join(f"<li><a href='/item?n={n}'></a></li>" for n in numbers)

    config = RETRYING | {"next": "link", "each": "css:li", "imports": {"d": {"follow": "css:a", **DETAIL}}}
    patchy.pages |= {"/": listing(0, 1, 2) + "<link href=/2>", "/2": listing(3)}
    patchy.down = {1: 503}
    assert shell.run(config, patchy.url, "-o", "out.jsonl").status == 3
    patchy.down, patchy.pages["/"] = {}, listing(*later) + "<link href=/2>"
    second, third = (shell.run(config, patchy.url, "-o", "out.jsonl") for _ in range(2))
    assert (second.status, numbers(shell), "is finished" in third.err) == (0, stored, True)
    assert ("1 reject not tried again" in second.err) == (1 not in stored)


def test_a_start_page_that_is_done_takes_nothing_from_the_budget(serve, shell):
    """Without a reader in the config, each run must see that page to choose one."""
    site = serve({"/": lambda asked: {"rows": [{"id": asked.query["day"]}]}})
    config = {
        "start": site.url,
        "each": "rows",
        "imports": {"id": "id"},
        "next": {"param": "day", "from": 10},
    }
    for _ in range(3):
        assert shell.run(config | {"checkpoint": True, "max_requests": 1}, "-o", "out.jsonl").status == 3
    assert [record["id"] for record in shell.lines("out.jsonl")] == ["10", "11", "12"]
