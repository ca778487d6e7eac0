"""The end of a listing, and what only looks like one."""

import itertools

import pytest

ROWS = {"each": "rows", "imports": {"name": "@"}}
CURSOR = {"param": "at", "value": "cursor"}
COUNT = {"param": "at"}
FRAME = "".join(f'<div class="frame-{n}"></div>' for n in range(12)) + "<p>Protected by reCAPTCHA</p>"


def api(serve, *pages, at=lambda number: f"c{number}"):
    """Each page gets the cursor of the one after it, and its link, unless it is an error."""
    replies = {}
    for number, page in enumerate(pages, 1):
        if isinstance(page, list):
            cursor = at(number + 1) if number < len(pages) else None
            page = {"rows": page, "cursor": cursor, "link": cursor and f"/?at={cursor}"}
        replies[f"/?at={at(number)}"] = page
    return serve(replies | {"/": next(iter(replies.values()))})


@pytest.mark.parametrize("how", [CURSOR, "link"])
@pytest.mark.parametrize("at", [str, lambda number: "x" * number])
def test_an_empty_page_with_a_new_cursor_is_not_the_end(serve, crawl, how, at):
    site = api(serve, [], [1], [], [], [2], [], at=at)
    outcome = crawl(site.url, next=how, **ROWS)
    assert (outcome.status, outcome.names, len(site.asked)) == (0, [1, 2], 6)


def test_a_cursor_in_a_link_of_html(serve, crawl):
    site = serve(
        {"/": "<li>a<a href=?after=x></a>", "/?after=x": "<a href=?after=y></a>", "/?after=y": "<li>b"}
    )
    assert crawl(site.url, next="a").names == ["a", "b"]


@pytest.mark.parametrize(
    ("cursor", "extra", "keys", "status", "requests"),
    [
        (str, {}, {}, 0, 11),
        (hex, {"has_more": False}, {}, 0, 2),
        (hex, {}, {"next": CURSOR | {"value": "rows && cursor"}}, 0, 2),
        (hex, {}, {"max_depth": 120}, 0, 121),
        (hex, {}, {}, 1, 101),
    ],
)
def test_cursors_without_end(serve, crawl, cursor, extra, keys, status, requests):
    numbers = itertools.count(1)
    site = serve(
        {"/": lambda asked: {"rows": [] if asked.query else [1], "cursor": cursor(next(numbers))} | extra}
    )
    outcome = crawl(site.url, **{"next": CURSOR} | ROWS | keys)
    assert (outcome.status, len(site.asked)) == (status, requests)
    assert '"rows && cursor"' in outcome.err if status else outcome.names == [1]


@pytest.mark.parametrize("how", [CURSOR, COUNT, "link"])
@pytest.mark.parametrize(
    "reply",
    [
        {"error": "rate limited"},
        {"Hinweis": "Bitte warten"},
        {"rows": None, "errors": [{"message": "Boom"}]},
        {"rows": [], "cursor": None, "ok": False},
        {"rows": [], "meta": {"code": 429}},
        {"error": "No more requests today; your quota is used up"},
    ],
    ids=str,
)
def test_an_error_with_status_200_is_not_the_end(serve, crawl, how, reply):
    outcome = crawl(api(serve, [1], reply, [3], at=str).url, next=how, **ROWS)
    assert (outcome.status, "/?at=2: it has no records, and " in outcome.err) == (1, True)


@pytest.mark.parametrize(
    "reply",
    [
        {},
        [],
        {"total": 0},
        {"rows": [], "error": None, "note": "x"},
        {"error": "No more results"},
        {"e": "Fin"},
    ],
    ids=str,
)
def test_ends_of_a_count_in_json(serve, crawl, reply):
    site = serve({"/?at=1": {"rows": [1]}, "/?at=2": reply})
    outcome = crawl(site.url, next=COUNT, end_text="Fin", **ROWS)
    assert (outcome.status, outcome.names) == (0, [1])


@pytest.mark.parametrize(
    ("first", "block"), [([{"n": 1}], {"each": "@"}), ({"n": 1, "error": "x"}, {"each": None})]
)
def test_an_error_is_no_record(serve, crawl, first, block):
    site = serve({"/?at=1": first, "/?at=2": {"fault": "busy"}})
    outcome = crawl(site.url, next=COUNT, imports={"name": "n"}, **block)
    assert (outcome.status, "fault=busy" in outcome.err) == (1, True)


@pytest.mark.parametrize("how", [COUNT, "a"])
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (FRAME + "Nichts gefunden", 0),
        ("<h1>Page not found</h1>", 0),
        (FRAME + "Too many requests", 1),
        ('<div class="challenge">Einen Moment</div>', 1),
    ],
)
def test_a_page_without_records_in_html(serve, crawl, how, reply, status):
    site = serve({"/?at=1": FRAME + "<li>a<a href=?at=2></a>", "/?at=2": reply})
    assert crawl(f"{site.url}/?at=1", next=how).status == status


def test_a_resumed_crawl_still_knows_what_its_pages_look_like(serve, shell):
    site = api(serve, [1], [], {"Hinweis": "Bitte warten"}, [4])
    config = ROWS | {"start": site.url, "next": CURSOR, "checkpoint": True}
    assert [shell.run(config, "-o", "out.jsonl").status for _ in range(2)] == [1, 1]
    site.pages["/?at=c3"] = {"rows": [3], "cursor": "c4"}
    assert shell.run(config, "-o", "out.jsonl").status == 0
    assert [record["name"] for record in shell.lines("out.jsonl")] == [1, 3, 4]
