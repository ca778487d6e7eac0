"""A listing that goes on where `next` finds nothing, and an error that looks like its end."""

import pytest

import scrapeflow

ITEMS = {"each": "css:li", "key": ["name"], "imports": {"name": [".", "one"]}}
ROWS = {"each": "rows", "key": ["name"], "imports": {"name": "@"}}
CURSOR = {"param": "at", "value": "cursor"}
FIRST, SECOND = "<meta charset=utf-8><li>a<li>b<li id=4711>c</li>", "<meta charset=utf-8><li>d<li>e</li>"


@pytest.fixture
def second_run(serve, shell):
    """Stores the records "x" and "a". Then runs the config on these pages, of which the first starts."""

    def run(pages, config, output="out.db"):
        arguments = ["-o", output, "--mode", "sync" if output == "out.db" else "replace"]
        assert shell.run(ITEMS, shell.write("old.html", "<li>x<li>a"), *arguments).status == 0
        site = serve(pages)
        outcome = shell.run(config, site.url + next(iter(pages)), *arguments)
        outcome.asked, outcome.has_removed = site.asked, "1 removed" in outcome.err
        return outcome

    return run


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/l", "/l?sida=2"),
        ("/l?q=7&p=1", "/l?q=7&p=2"),
        ("/l?p=0", "/l?p=1"),
        ("/l?q=x", "/l?q=x&ab=3"),
        ("/l/", "/l/pagina/2/"),
        ("/l/index.html", "/l/seite-2.html"),
        ("/liste.html", "/liste_2.html"),
        ("/l", "/l/%D9%A2"),
        ("/l?q=x", "/l?q=x&efter=Zm9v"),
        ("/l", "/l?efter=4711"),
    ],
)
def test_a_dead_next_removes_nothing(second_run, first, second):
    pages = {
        first: f"<h1>Vin</h1>{FIRST}<a href={second}><img alt=次へ></a>",
        second: f"<link rel=canonical href={second}><h1>Vin, sida 2</h1>{SECOND}",
    }
    outcome = second_run(pages, ITEMS | {"next": "a.next"})
    assert (outcome.status, outcome.has_removed, f"{second} has further" in outcome.err) == (0, False, True)


@pytest.mark.parametrize(
    ("how", "beside", "second"),
    [
        ("next", {"links": {"weiter": "/l?at=Zm9v"}}, "/l?at=Zm9v"),
        (CURSOR, {"id": "r-0001", "nextCursor": "c2"}, "/l?at=c2"),
        (CURSOR, {"nästa": 2}, "/l?at=2"),
    ],
)
@pytest.mark.parametrize("output", ["out.db", "out.json"])
def test_a_dead_next_in_json_removes_nothing(second_run, how, beside, second, output):
    pages = {"/l": {"rows": ["a"]} | beside, second: {"rows": ["b"]}}
    outcome = second_run(pages, ROWS | {"next": how}, output)
    assert (outcome.status, outcome.has_removed) == (int(output == "out.json"), False)


@pytest.mark.parametrize(
    ("link", "other", "probes"),
    [
        ("<a href=?sort=2>Prix</a>", "<li>c<li>b<li>a", 1),
        ("<a href=?color=2>Rot</a>", "<li>b", 1),
        ("<a href=?cat=2>Öl</a>", f"{SECOND}<a href=?q=x&cat=2>Öl</a>", 1),
        ("<h1>Vin</h1><a href=?cat=2>→</a>", f"<h1>Öl</h1>{SECOND}", 1),
        ("<a class=off href=?p=2>→</a>", "Inga träffar", 1),
        ("<a class=off href=?p=2>→</a>", (404, ""), 1),
        ("<a class=disabled href=?p=2>→</a>", SECOND, 0),
        ("<li><a href=?köp=2>d</a></li>", SECOND, 0),
        ("<a href=?logout=1>Ut</a><a href=?dag=2030-01-02>→</a><a href=?id=17>17</a>", SECOND, 0),
    ],
)
def test_a_listing_may_shrink_to_one_page(second_run, link, other, probes):
    pages = {"/l?q=x": FIRST + link.replace("=?", "=?q=x&"), "/l": other}
    outcome = second_run(pages, ITEMS | {"next": "a.next"})
    assert (outcome.status, outcome.has_removed, len(outcome.asked)) == (0, True, 1 + probes)


@pytest.mark.parametrize("output", ["out.db", "out.json"])
@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("last", ["<li>f", "Nichts"])
def test_a_next_that_dies_on_a_later_page(second_run, output, step, last):
    """The path may be meant to stop there, so a file is still replaced."""
    pages = {
        "/l": f"{FIRST}<a class=next href=?at=3></a>",
        "/l?at=3": f"{SECOND}<a href=?at={3 + step}>Далее</a>",
        f"/l?at={3 + step}": last,
    }
    outcome = second_run(pages, ITEMS | {"next": "a.next"}, output)
    assert (outcome.status, "has further records" in outcome.err) == (0, last != "Nichts")
    assert outcome.has_removed == ((output, last) == ("out.db", "Nichts"))


def test_the_last_page_in_another_order_is_no_further_page(second_run):
    pages = {
        "/l?sort=1": f"{FIRST}<a class=next href=?sort=1&p=2></a>",
        "/l?sort=1&p=2": f"{SECOND}<a href=?sort=2&p=2>Prix</a><a href=?sort=1&p=2&dir=toLow>↓</a>",
        "/l": "<li>b<li>a",
    }
    outcome = second_run(pages, ITEMS | {"next": "a.next"})
    assert (outcome.has_removed, len(outcome.asked)) == (True, 2)


@pytest.mark.parametrize(("heading", "status"), [("Stol", 1), ("Bord", 0)])
def test_a_dead_next_behind_a_link(second_run, heading, status):
    pages = {
        "/": "<li><a href=/p>a</a>",
        "/p": "<h1>Stol</h1><p>bra<p>fin</p><a rel=next href=/q></a>",
        "/q": f"<h1>{heading}</h1><p>ful",
    }
    inner = {"follow": ["a", "one"], "next": "a.next", "each": "css:p", "imports": {"text": [".", "one"]}}
    config = ITEMS | {"imports": ITEMS["imports"] | {"reviews": inner}}
    assert second_run(pages, config, "out.json").status == status


def test_many_listings_of_one_page_cost_few_probes(serve, shell):
    site = serve(
        {"/l": lambda asked: f"<li>{asked.query['q']}</li><a href=?q={asked.query['q']}&sort=2></a>"}
    )
    config = ITEMS | {"next": "a.next", "start": [f"{site.url}/l?q=k{n}" for n in range(30)]}
    assert [shell.run(config, "-o", "out.json", "--mode", "replace").status for _ in range(2)] == [0, 0]
    assert len(site.asked) == 30 + 30 + 20


def api(good, reply, sizes=(2, 2)):
    """Pages of these sizes with the keys of `good`, and then the reply, however often it is asked for."""
    pages = {"/l": {"rows": [], **reply}}
    for number, size in enumerate(sizes, 1):
        rows = ["a", "b"][:size] if number == 1 else [f"{number}-{n}" for n in range(size)]
        pages[f"/l?at={number}"] = {"rows": rows, "cursor": number + 1, "link": f"?at={number + 1}", **good}
    return {"/l?at=1": pages["/l?at=1"]} | pages


NO_CURSOR = {"cursor": None, "link": None}


@pytest.mark.parametrize("how", [CURSOR, "link", {"param": "at"}], ids=str)
@pytest.mark.parametrize(
    ("good", "reply"),
    [
        ({"ok": True}, {"ok": False}),
        ({"ok": True}, {"ok": False} | NO_CURSOR),
        ({"ok": True}, {}),
        ({"meta": {"状态": "成功"}}, {"meta": {"状态": "失败"}}),
        ({"melding": "alles goed"}, {"melding": "limiet bereikt"}),
        ({"ok": True, "has_more": True}, {"ok": False, "has_more": False}),
        ({"code": 0}, {"code": 429}),
        ({"code": 1}, {"code": 0}),
    ],
    ids=str,
)
def test_a_lasting_reply_unlike_the_good_pages_removes_nothing(second_run, how, good, reply):
    outcome = second_run(api(good, reply), ROWS | {"next": how})
    assert (outcome.status, outcome.has_removed, "differs from the pages" in outcome.err) == (0, False, True)


@pytest.mark.parametrize(
    ("good", "reply", "sizes", "keys"),
    [
        ({"ok": True}, {"ok": True}, (2, 2), {}),
        ({"count": 2, "total": 4}, {"count": 0, "total": 0}, (2, 2), {}),
        ({"has_more": True}, {"has_more": False}, (2, 2), {}),
        ({"info": {"hasNextPage": True}}, {"info": {"hasNextPage": False}}, (2, 2), {}),
        ({"page": 1}, {"page": 2}, (2,), {}),
        ({"mer": True}, {"mer": False}, (2, 2), {"end_text": '"mer": false'}),
        ({"ok": True}, {"ok": False}, (2, 1), {"next": {"param": "at"}}),
        ({}, {"meldung": "Keine weiteren Seiten"}, (2, 2), {"next": {"param": "at"}}),
    ],
    ids=str,
)
def test_an_end_that_is_proven_removes(second_run, good, reply, sizes, keys):
    assert second_run(api(good, reply, sizes), ROWS | {"next": CURSOR} | keys).has_removed


@pytest.mark.parametrize(
    ("reply", "sizes", "status"),
    [
        ({"ok": False}, (2, 2), 1),
        ({"ok": False}, (2,), 1),
        ({"ok": False}, (2, 1), 0),
        (NO_CURSOR | {"ok": False}, (2, 2), 0),
    ],
    ids=str,
)
def test_replace_fails_unless_many_a_listing_ends_so(second_run, reply, sizes, status):
    assert second_run(api({"ok": True}, reply, sizes), ROWS | {"next": CURSOR}, "out.json").status == status


def test_the_report_calls_a_likely_end_unproven(serve, shell):
    site = serve(api({"mer": True}, {"mer": False} | NO_CURSOR))
    report = scrapeflow.run(ROWS | {"next": CURSOR}, [f"{site.url}/l?at=1"], output="out.json")
    assert (report.written, report.end_is_proven) == (4, False)


@pytest.mark.parametrize(("address", "status"), [("?p=2", 1), ("/basket/add/2", 0)])
def test_a_dead_next_beside_a_button_that_loads_more(second_run, address, status):
    pages = {"/l": f"{FIRST}<button data-url={address}>More</button>"}
    assert second_run(pages, ITEMS | {"next": "a.next"}, "out.csv").status == status
