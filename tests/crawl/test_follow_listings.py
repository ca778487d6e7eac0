import json
import shutil

import pytest

HITS = {"tea": ["t1", "t2", "t3"], "Käse & Brot": ["k1"], "茶": ["c1", "c2", "c3", "c4", "c5"]}
TERMS = "Term\n" + "".join(f"{term}\n" for term in HITS)
EACH = {"each": "css:li", "imports": {"name": [".", "one"]}}


def search(asked):
    """Two hits to a page."""
    query = asked.query | dict(asked.form)
    number, hits = int(query.get("page", 1)), HITS.get(query["q"], [])
    more = f'<a rel=next href="?q={query["q"]}&page={number + 1}">' * (2 * number < len(hits))
    page = "<ul>" + "".join(f"<li>{hit}" for hit in hits[2 * number - 2 : 2 * number]) + f"</ul>{more}"
    return 200, page, {"Content-Type": "text/html; charset=utf-8"}


@pytest.fixture
def ask(shell):
    def run(url, block, *arguments, terms=TERMS, **keys):
        hits = {"follow": {"value": url}, "send": {"params": {"q": "Term"}}, **EACH, **block}
        config = {"imports": {"term": "Term", "hits": hits}, **keys}
        outcome = shell.run(config, shell.write("terms.csv", terms), "-o", "-", *arguments)
        if outcome.status in (0, 3):
            outcome.hits = {row["term"]: [hit["name"] for hit in row["hits"]] for row in outcome.data}
        return outcome

    return run


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "block",
    [
        {"next": "a[rel=next]"},
        {"next": {"param": "page"}},
        {"next": {"param": "page"}, "send": {"data": {"q": "Term", "page": {"value": 1}}}},
    ],
)
def test_terms_drive_paged_searches(serve, ask, block, jobs):
    site = serve({"/s": search})
    outcome = ask(f"{site.url}/s?q=old&lang=de", block, "--jobs", jobs)
    assert (outcome.status, outcome.hits) == (0, HITS) and "warning" not in outcome.err
    assert "3 read, 3 written, 0 skipped" in outcome.err
    assert {asked.method for asked in site.log[1:]} == {"POST" if "send" in block else "GET"}


def graphql(asked):
    variables = json.loads(asked.body)["variables"]
    hits, at = HITS.get(variables["q"], []), int(variables.get("after") or 0)
    nodes = [{"name": hit} for hit in hits[at : at + 2]]
    return {"data": {"nodes": nodes, "cursor": str(at + 2) if at + 2 < len(hits) else None}}


GRAPHQL = {
    "send": {"json": {"query": {"value": "query($q: String)"}, "variables.q": "Term"}},
    "next": {"param": "variables.after", "value": "data.cursor"},
    "each": "data.nodes",
    "imports": {"name": "name"},
}


def test_graphql_with_a_cursor_and_the_runs_credentials(serve, ask):
    site = serve({"/": graphql})
    outcome = ask(site.url, GRAPHQL, terms=TERMS + "none\n", http={"auth": {"bearer": "secret"}})
    assert outcome.hits == HITS | {"none": []} and "warning" not in outcome.err
    assert len(site.asked) == 7
    assert {asked.headers["Authorization"] for asked in site.log[1:]} == {"Bearer secret"}


def test_an_error_in_the_place_of_a_page_makes_its_record_bad(serve, ask, shell):
    site = serve({"/": lambda asked: {"errors": ["x"]} if b'"after": "4"' in asked.body else graphql(asked)})
    outcome = ask(site.url, GRAPHQL, rejects="bad.jsonl", http={"retries": 1})
    assert (outcome.status, list(outcome.hits)) == (3, ["tea", "Käse & Brot"])
    assert [reject["code"] for reject in shell.lines("bad.jsonl")] == ["error_page"]


@pytest.mark.parametrize("next_page", ["a[rel=next]", {"param": "page"}])
@pytest.mark.parametrize("answer", [(500, ""), (404, ""), "<p>Wartung"])
def test_a_gap_is_no_end(serve, ask, next_page, answer):
    site = serve({"/": lambda asked: answer if asked.query.get("page") == "2" else search(asked)})
    outcome = ask(site.url, {"next": next_page}, terms="Term\n茶\n", http={"retries": 0})
    assert outcome.status == 1 and "page=2" in outcome.err


def test_a_page_without_hits_needs_end_text_to_be_sure(serve, ask):
    site = serve({"/": lambda asked: "<p>Keine Treffer" if asked.query["q"] == "none" else search(asked)})
    block, terms = {"next": "a[rel=next]"}, "Term\nnone\ntea\n"
    unsure, sure = ask(site.url, block, terms=terms), ask(site.url, block, terms=terms, end_text="Keine")
    assert unsure.hits == sure.hits == {"none": [], "tea": HITS["tea"]}
    assert '"end_text"' in unsure.err and "warning" not in sure.err


def test_a_limit_ends_the_paging(serve, ask):
    site = serve({"/": search})
    assert ask(site.url, {"next": "a[rel=next]", "limit": 3}, terms="Term\n茶\n").hits == {
        "茶": HITS["茶"][:3]
    }
    assert len(site.asked) == 2


@pytest.mark.parametrize(("most", "terms"), [(1, 0), (2, 1), (3, 2), (5, 2), (6, 3)])
def test_max_requests_leaves_no_listing_half_read(serve, ask, most, terms):
    site = serve({"/": search})
    # The file of terms is the start page.
    outcome = ask(site.url, {"next": "a[rel=next]"}, max_requests=1 + most)
    assert outcome.hits == dict(list(HITS.items())[:terms]) and len(site.asked) <= most
    assert outcome.status == (0 if terms == 3 else 3)


def test_a_fault_names_its_page_and_a_wrong_next_is_told(serve, ask):
    site = serve({"/": lambda asked: search(asked)[1].replace("c3", "<b>").replace("<li>c", "<li>")})
    outcome = ask(
        site.url, {"next": {"param": "page"}, "imports": {"n": ["text()", "one"]}}, terms="Term\n茶\n"
    )
    assert outcome.status == 1 and "page=2: " in outcome.err
    assert '"hits.next" matched nothing' in ask(site.url, {"next": "a.typo"}).err


def test_a_listing_inside_a_listing_whose_rows_have_links(serve, crawl):
    pages = {
        "/": '<li><a href="/a">',
        "/a": '<p><a href="/1"></a></p><link href="/a2">',
        "/a2": '<p><a href="/2">',
    }
    site = serve(pages | {"/1": "<b>1</b>", "/2": "<b>2</b>"})
    detail = {"follow": "css:a", "inline": True, "imports": {"n": ["css:b", "one", "int"]}}
    rows = {"follow": "css:a", "next": "link", "each": "css:p", "imports": {"detail": detail}}
    assert crawl(site.url, imports={"rows": rows}).data == [{"rows": [{"n": 1}, {"n": 2}]}]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_only_the_pages_behind_the_link_are_rendered(serve, crawl):
    def drawn(markup):
        return f"<body><script>document.body.innerHTML += {json.dumps(markup)}</script>"

    pages = {"/": '<li><a href="/1"></a></li>' + drawn("<li>"), "/1": drawn("<b>1</b><a href=2></a>")}
    site = serve(pages | {"/2": drawn("<b>2</b>")})
    rows = {"follow": "css:a", "render": True, "next": "a", "imports": {"n": ["css:b", "one", "int"]}}
    assert crawl(site.url, imports={"rows": rows}).data == [{"rows": [{"n": 1}, {"n": 2}]}]


def test_values_keep_their_types_and_stay_text(serve, shell):
    site = serve({"/": lambda asked: {"sent": json.loads(asked.body), "key": asked.headers["X-Key"]}})
    send = {
        "json": {"a.id": "calc:id + 1", "a.day": ["Day", "date"], "price": [{"value": "1.5"}, "decimal"]},
        "headers": {"x-key": "Key"},
    }
    echo = {
        "follow": {"value": site.url},
        "send": send,
        "inline": True,
        "imports": {"sent": "sent", "key": "key"},
    }
    shell.write("in.csv", 'Id,Day,Key\n1,2025-03-04,a\n1,2025-03-04,b\n1,2025-03-04,"c\r\nX: y"\n')
    config = {"imports": {"echo": echo, "id": ["Id", "int"]}, "omit": ["id"], "rejects": "bad.jsonl"}
    sent = {"a": {"id": 2, "day": "2025-03-04"}, "price": 1.5}
    assert shell.run(config, "in.csv", "-o", "-").data == [{"sent": sent, "key": key} for key in "ab"]
    assert "line break" in shell.lines("bad.jsonl")[0]["message"] and len(site.asked) == 2


def test_send_fills_in_a_form_in_its_pages_encoding(serve, crawl):
    form = '<li>茶</li><form method=post action=/s><input name=token value=t><input name=q value=""></form>'
    site = serve(
        {"/": (200, form.encode("sjis"), {"Content-Type": "text/html; charset=shift_jis"}), "/s": "<b>1"}
    )
    found = {"follow": "//form", "send": {"data": {"q": [".", "one"]}}, "imports": {"n": ["css:b", "one"]}}
    assert crawl(site.url, imports={"found": found}).data == [{"found": {"n": "1"}}]
    assert site.log[-1].body == b"token=t&q=%92%83"


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"follow": None}, 'hits.send: it belongs in a block with "follow"'),
        ({"send": {"data": {}, "json": {}}}, "one body"),
        ({"send": {"json": {"a": "Term", "a.b": "Term"}}}, "makes it an object"),
        ({"send": {"headers": {"a b": "Term"}}}, "no name of a header"),
        ({"render": {"step": []}}, "hits.render: unknown key"),
    ],
)
def test_config_faults(ask, block, message):
    outcome = ask("http://127.0.0.1:1/", block)
    assert outcome.status == 2 and message in outcome.err
