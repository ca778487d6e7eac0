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


@pytest.mark.parametrize("nothing", [{}, False, ""], ids=repr)
def test_other_spellings_of_no_records(serve, crawl, nothing):
    site = serve({"/?at=1": {"rows": [0, False]}, "/?at=2": {"rows": nothing}})
    assert crawl(site.url, next=COUNT, **ROWS).names == [0, False]
    assert crawl([f"{site.url}/?at=2", f"{site.url}/?at=1"], **ROWS).names == [0, False]


@pytest.mark.parametrize(
    ("reply", "names"),
    [({"message": "No more results"}, [1]), ({}, [1]), ({"n": 2}, [1, 2]), ({"message": "Warten"}, None)],
)
def test_an_object_where_an_array_was(serve, crawl, reply, names):
    site = serve({"/?at=1": [{"n": 1, "a": 0, "b": 0}], "/?at=2": reply})
    assert crawl(site.url, next=COUNT, each="@", imports={"name": "n"}).names == names


@pytest.mark.parametrize("last", [[], [4]])
def test_a_cursor_that_stays_the_same_goes_on_while_the_records_are_new(serve, shell, last):
    rows, clock = iter([[2], [3], [4]]), itertools.count()
    site = serve({"/": {"rows": [1], "cursor": "x"}})
    site.pages["/?at=x"] = lambda _: {"rows": next(rows, last), "cursor": "x", "took": next(clock)}
    config = ROWS | {"start": site.url, "next": CURSOR, "checkpoint": True, "max_requests": 3}
    assert [shell.run(config, "-o", "out.jsonl").status for _ in range(2)] == [3, 0]
    assert [record["name"] for record in shell.lines("out.jsonl")] == [1, 2, 3, 4]
    assert site.asked.count("/?at=x") == 4


def test_a_cursor_that_stays_the_same_ends_where_the_page_is_the_record(serve, crawl):
    clock = itertools.count()
    site = serve({"/": lambda _: {"page": {"took": next(clock)}, "cursor": "x"}})
    block = {"each": None, "main": "page", "imports": {"name": "took"}}
    assert crawl(site.url, next=CURSOR, max_depth=5, **block).names == [0, 1]


@pytest.mark.parametrize(("more", "names", "requests"), [(True, [1, 4], 14), (False, [1], 2)])
def test_an_empty_counted_page_that_says_there_is_more(serve, crawl, more, names, requests):
    site = serve({"/?at=1": {"rows": [1]}, "/?at=4": {"rows": [4]}, "/": {"rows": [], "has_more": more}})
    outcome = crawl(site.url, next=COUNT, **ROWS)
    assert (outcome.names, len(site.asked), "10 empty pages in a row" in outcome.err) == (
        names,
        requests,
        more,
    )


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ({"errors": [{"message": "No more requests allowed today"}]}, 1),
        ({"error": "No more credits"}, 1),
        ({"status": "OVER_QUERY_LIMIT", "rows": []}, 1),
        ({"rows": [], "timed_out": True}, 1),
        ({"status": "ok", "error": "Boom"}, 1),
        ((400, {"message": "Invalid key"}), 1),
        ({"error": "No more pages"}, 0),
        ({"status": "ZERO_RESULTS"}, 0),
        ({"status": "success", "message": "OK"}, 0),
        ("0", 0),
        ((416, ""), 0),
        ((400, {"code": "rest_post_invalid_page_number"}), 0),
        ((422, {"message": "page out of range"}), 0),
        ((400, {"message": "Fin"}), 0),
    ],
    ids=str,
)
def test_ends_and_errors_of_a_count_in_json(serve, crawl, reply, status):
    site = serve({"/?at=1": {"rows": [1]}, "/?at=2": reply})
    outcome = crawl(site.url, next=COUNT, end_text="Fin", **ROWS)
    assert (outcome.status, outcome.names) == (status, None if status else [1])


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("{}Something went wrong", 1),
        ("{}Fatal error: Allowed memory size exhausted", 1),
        ("{}Please verify you are human", 1),
        ("{}SQLSTATE[HY000] [1040] Too many connections", 1),
        ("{}Your session has expired. Please sign in.", 1),
        ("{}Search is temporarily unavailable", 1),
        ("<html><script>check()</script></html>", 1),
        ("<html><body></body></html>", 0),
        ("<p>Nothing to show</p>", 0),
        ("<p>Sorry, no posts matched your criteria.</p>", 0),
        ("<h1>404</h1>", 0),
        ("{}This site is protected by reCAPTCHA", 0),
    ],
)
def test_ends_and_errors_of_a_count_in_html(serve, crawl, reply, status):
    frame = FRAME.partition("<p>")[0]
    site = serve({"/?at=1": frame + "<li>a", "/?at=2": reply.format(frame)})
    outcome = crawl(site.url, next=COUNT)
    assert (outcome.status, outcome.names) == (status, None if status else ["a"])


@pytest.mark.parametrize(
    ("how", "target", "status"), [("a", "/login", 1), (COUNT, "/login", 1), ("a", "/", 1), (COUNT, "/", 0)]
)
def test_a_redirect_out_of_the_listing(serve, crawl, how, target, status):
    pages = {"/l?at=1": "<li>a<a href=?at=2></a>", "/l?at=2": (302, "", {"Location": target})}
    outcome = crawl(serve(pages | {target: "<p>Hello"}).url + "/l?at=1", next=how)
    assert (outcome.status, "it redirects to" in outcome.err) == (status, bool(status))


def test_a_listing_that_has_moved_still_ends(serve, crawl):
    pages = {"/old": lambda asked: (301, "", {"Location": f"/new?at={asked.query['at']}"})}
    site = serve(pages | {"/new?at=1": "<li>a", "/new": "<p>Hello"})
    assert crawl(f"{site.url}/old", next=COUNT).names == ["a"]


HEAD = "<table><thead><tr><th>n<th>m<tbody>"
TABLE = {"reader": "table", "each": None, "imports": {"name": ["n", "int"]}}
TABLE_ROWS = {"each": "css:tbody tr", "imports": {"name": ["css:td", "first", "int"]}}


@pytest.mark.parametrize(
    ("block", "reply", "names"),
    [
        (TABLE, "<p>Nichts gefunden", [1]),
        (TABLE | {"reader": {"type": "table", "table": "css:table"}}, "<p>Nichts gefunden", [1]),
        (TABLE, "<p>Something went wrong", None),
        (TABLE, "<table><tr><th>x<tr><td>2</table>", None),
        (TABLE, HEAD + "<tr><td colspan=2>Leer &amp; aus</table>", [1]),
        (TABLE_ROWS, HEAD + "<tr><td colspan=2>Leer &amp; aus</table>", [1]),
        (TABLE_ROWS, HEAD + "<tr><td>2<td>b</table><p hidden>Leer & aus", [1, 2]),
    ],
)
def test_the_end_of_a_table(serve, crawl, block, reply, names):
    site = serve({"/?at=1": HEAD + "<tr><td>1<td>a</table>", "/?at=2": reply})
    assert crawl(site.url, next=COUNT, end_text="Leer & aus", **block).names == names
