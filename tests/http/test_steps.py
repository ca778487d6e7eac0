"""Steps, `capture` and the login, in a real browser."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")

NAMES = [f"Stück {number}" for number in range(25)]
HELPERS = """const $ = css => document.querySelector(css);
    const rows = names => names.map(n => `<li>${n}</li>`).join("");"""
SHOP = """<style>li {height: 100px} #wall {position: fixed; inset: 0}</style>
    <p id=count></p><ul></ul><button id=more>Mehr</button><div id=wall><button id=agree>OK</button></div>
    <script>HELPERS
    const token = localStorage.token + sessionStorage.more;
    let page = 0, isBusy = false, isDone = false;
    async function load() {
        if (isBusy || isDone) return;
        isBusy = true;
        const answer = await fetch(`/api?page=${page++}`, {headers: {Authorization: token}});
        const {names} = await answer.json();
        $("ul").insertAdjacentHTML("beforeend", rows(names));
        $("#count").textContent = `${$("ul").children.length} von 25`;
        if (page == 2) $("#more").remove();
        [isBusy, isDone] = [false, !names.length];
    }
    $("#agree").onclick = () => { $("#wall").remove(); load(); };
    $("#more").onclick = load;
    onscroll = () => page > 1 && innerHeight + scrollY > document.body.scrollHeight - 50 && load();
    </script>""".replace("HELPERS", HELPERS)
LOGIN = """<div><input name=user><input id=pw type=password><button>Los</button></div><script>
    document.querySelector("button").onclick = async () => {
        const answer = await fetch("/session", {method: "POST", body: pw.value});
        if (!answer.ok) return;
        [localStorage.token, sessionStorage.more] = await answer.text();
        location = "/welcome";
    }</script>"""
STEPS = [{"click": "#agree"}, {"click": "#more", "repeat": True}, {"scroll": "end"}]


@pytest.fixture(autouse=True)
def screenshots_stay_with_the_test(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(autouse=True)
def pages_come_to_rest(monkeypatch):
    """These pages wait only for requests and timers, so a wait that misses their end runs into `timeout`."""
    monkeypatch.setattr("scrapeflow.http.browser.tab._LONGEST_BUSY_SECONDS", 600)
    monkeypatch.setattr("scrapeflow.http.browser.steps._QUIET_AT_THE_END", 0.15)


@pytest.fixture
def shop(serve):
    def api(asked):
        start = 5 * int(asked.query["page"])
        return {"names": NAMES[start : start + 5]} if asked.headers["Authorization"] == "t0" else (401, "")

    def session(asked):
        return "t0" if asked.body == b"right" else (401, "")

    return serve({"/": SHOP, "/api": api, "/login": LOGIN, "/session": session, "/welcome": "Hallo"})


def login(site, password="right"):
    return {"url": f"{site.url}/login", "fields": {"user": "ann", "pw": password}, "render": True}


def page(script, body="<ul></ul><button>more</button>"):
    return f"<!doctype html>{body}<script>{HELPERS}{script}</script>"


def test_a_shop_gives_every_record_by_steps(shop, crawl):
    outcome = crawl(shop.url, login=login(shop), http={"render": {"steps": STEPS}})
    assert outcome.names == NAMES, outcome.err


def test_a_shop_gives_every_record_by_capture_and_from_the_cache(shop, crawl):
    http = {"render": {"steps": STEPS, "capture": r"/api\?"}, "cache": "kept"}
    keys = {"login": login(shop), "each": "names", "imports": {"name": "@", "index": "$index"}}
    expected = [{"name": name, "index": index} for index, name in enumerate(NAMES)]
    assert crawl(shop.url, http=http, **keys).data == expected
    assert crawl(shop.url, http=http | {"offline": True}, **keys).data == expected


def test_a_wrong_password_fails_the_run(shop, crawl):
    outcome = crawl(shop.url, login=login(shop, "wrong"), http={"render": True})
    assert outcome.status == 1
    assert "asks for a password again" in outcome.err
    assert "/" not in shop.asked


def test_pagers_give_each_record_once_and_keep_equal_rows(serve, crawl):
    pages = [["a", "b", "b"], ["b", "c", "d"], ["e"]]
    draw = f"const pages = {json.dumps(pages)}; let n = 0; $('button').onclick = () => draw(++n); draw(0);"
    ways = {
        "/redrawn": "$('ul').innerHTML = rows(pages[n]); $('button').disabled = n == 2",
        "/circle": "$('ul').innerHTML = rows(pages[n % 3])",
        "/growing": "$('ul').innerHTML = rows(pages.slice(0, n + 1).flat())",
        "/counting": "$('ul').innerHTML = rows(pages[n] ?? []); $('button').textContent = `Seite ${n}`",
        "/reused": """if (!n) $('ul').innerHTML = rows(pages[0]);
            [...$('ul').children].forEach(
                (li, i) => pages[n][i] ? li.textContent = pages[n][i] : li.remove())""",
    }
    site = serve({path: page(f"function draw(n) {{ {way} }} {draw}") for path, way in ways.items()})
    steps = [{"click": "button", "repeat": True}]
    outcome = crawl([site.url + path for path in ways], http={"render": {"steps": steps}})
    assert outcome.names == list("abbbcde") * len(ways), outcome.err


def test_a_list_that_drops_rows_as_it_scrolls(serve, crawl):
    names = ["same" if 8 <= number < 30 else f"row {number}" for number in range(40)]
    body = """<div style="height: 200px; overflow: auto">
        <ul style="height: 1600px; margin: 0; box-sizing: border-box"></ul></div>
        <style>li {height: 40px}</style>"""
    script = f"""($("div").onscroll = () => {{
        const first = Math.floor($("div").scrollTop / 40);
        $("ul").style.paddingTop = 40 * first + "px";
        $("ul").innerHTML = rows({json.dumps(names)}.slice(first, first + 6));
    }})()"""
    site = serve({"/": page(script, body)})
    assert crawl(site.url, http={"render": {"steps": [{"scroll": "end"}]}}).names == names


def test_rows_that_come_back_above_a_scrolled_list_are_not_new(serve, crawl):
    body = """<style>li {position: absolute; height: 40px}</style>
        <div style="height: 200px; overflow: auto">
        <ul style="height: 800px; position: relative"></ul></div>"""
    script = """const shown = new Map(); let timer;
        function draw(above) {
            const first = Math.max(Math.floor($("div").scrollTop / 40) - above, 0);
            for (const [n, li] of shown) if (n < first) { li.remove(); shown.delete(n); }
            for (let n = first; n < Math.min(first + above + 6, 20); n++) {
                if (!shown.has(n)) shown.set(n, document.createElement("li"));
                Object.assign(shown.get(n), {textContent: n, style: `top: ${40 * n}px`});
                $("ul").append(shown.get(n));
            }
        }
        $("div").onscroll = () => {
            draw(0);
            if ($("div").scrollTop > 590) timer ??= setTimeout(draw, 100, 8);
        };
        draw(0);"""
    site = serve({"/": page(script, body)})
    names = crawl(site.url, http={"render": {"steps": [{"scroll": "end"}]}}).names
    assert sorted(map(int, names)) == list(range(20))


def test_only_the_followed_pages_are_rendered(serve, crawl):
    script = "$('button').onclick = () => $('ul').innerHTML = rows(['b'])"
    site = serve(
        {
            "/": "<li><a href=/1></a><script src=/x.js></script>",
            "/1": page(script + ";$('ul').innerHTML = rows(['a'])"),
        }
    )
    render = {"steps": [{"click": "button"}]}
    block = {"follow": "css:a", "render": render, "each": "css:li", "imports": {"name": [".", "one"]}}
    assert crawl(site.url, imports={"tabs": block}).data == [{"tabs": [{"name": "a"}, {"name": "b"}]}]
    assert "/x.js" not in site.asked


def test_a_search_replaces_what_was_there_and_a_page_gathers_its_inner_list(serve, crawl):
    script = """$("ul").innerHTML = rows(["offer"]);
        $("input").onkeydown = e => e.key == "Enter" && ($("ul").innerHTML = rows([$("input").value]));
        $("button").onclick = () => $("ul").innerHTML = rows(["second"]);"""
    site = serve({"/": page(script, "<input><main><ul></ul></main><button>2</button>")})
    steps = [
        {"click": ".absent", "optional": True},
        {"fill": "input", "value": "お茶"},
        {"press": "Enter"},
        {"wait": "li"},
        {"click": "button"},
    ]
    imports = {"found": {"each": "css:li", "imports": {"name": [".", "one"]}}}
    outcome = crawl(site.url, http={"render": {"steps": steps}}, each=None, main="css:main", imports=imports)
    assert outcome.data == [{"found": [{"name": "お茶"}, {"name": "second"}]}]


def test_a_table_whose_last_page_is_empty(serve, crawl):
    script = """const pages = [["a", "b"], ["c"], []]; let n = 0;
        ($("button").onclick = () =>
            $("tbody").innerHTML = pages[n++].map(t => `<tr><td>${t}<td>1`).join(""))()"""
    site = serve({"/": page(script, "<table><thead><tr><th>Name<th>N<tbody></table><button>more</button>")})
    http = {"render": {"steps": [{"click": "button", "repeat": True}]}}
    outcome = crawl(site.url, http=http, reader="table", each=None, imports={"name": "Name"})
    assert outcome.names == ["a", "b", "c"], outcome.err


def test_what_cant_be_finished_is_a_bad_input_with_a_screenshot(serve, crawl, shell):
    more = "$('ul').insertAdjacentHTML('beforeend', rows([Math.random()]))"
    site = serve(
        {
            "/endless": page(f"$('button').onclick = () => {more}"),
            "/denied": page("$('button').onclick = () => fetch('/api')"),
            "/api": (403, ""),
            "/missing": "<li>a",
            "/scroll": page(
                f"onscroll = () => {more}; {more}", "<style>li {height: 900px}</style><ul></ul><p>"
            ),
        }
    )
    steps = [{"click": "button", "repeat": True}, {"scroll": "end"}, {"click": "#other"}]
    urls = [site.url + path for path in ("/endless", "/denied", "/missing", "/scroll")]
    crawl(urls, http={"render": {"steps": steps, "max_repeats": 2}}, timeout=4, rejects="bad.jsonl")
    messages = [json.dumps(line, ensure_ascii=False) for line in shell.lines("bad.jsonl")]
    causes = ["after 2 repeats", "403 Forbidden", "no such element appeared within 4 s", "after 2 repeats"]
    for message, cause in zip(messages, causes, strict=True):
        assert cause in message
        assert Path(re.search(r"screenshot (\S+\.png)", message)[1]).read_bytes().startswith(b"\x89PNG")


def test_a_page_finds_no_storage_of_the_page_before(serve, crawl):
    script = """$('ul').innerHTML = rows([localStorage.length + sessionStorage.length]);
        localStorage.a = sessionStorage.a = 1"""
    site = serve({"/1": page(script), "/2": page(script)})
    urls = [f"{site.url}/1", f"{site.url}/2", f"{site.url}/2#/route"]
    assert crawl(urls, http={"render": True, "concurrency": 1}).names == ["0"] * 3


@pytest.mark.parametrize(
    ("render", "message"),
    [
        ({"step": []}, 'did you mean "steps"'),
        ({"steps": [{"click": "a", "repaet": True}]}, 'steps[0]: unknown key "repaet"'),
        ({"steps": [{"fill": "input"}]}, '"fill" needs a "value"'),
        ({"steps": [{"scroll": 5}]}, '{"scroll": "end"}'),
        ({"capture": "("}, "not a valid regular expression"),
    ],
)
def test_faults_in_the_config(serve, crawl, render, message):
    outcome = crawl(serve({}).url, http={"render": render})
    assert outcome.status == 2
    assert message in outcome.err


def test_a_step_finds_a_button_by_its_text(serve, crawl):
    body = """<ul></ul><button>daha (2) "çok" 🛒</button><button><b>Daha (2) "çok" 🛒</b>!</button>"""
    script = 'document.querySelectorAll("button")[1].onclick = () => $("ul").innerHTML = rows(["çay"])'
    steps = [{"click": """button:contains('Daha (2) "çok" 🛒')"""}, {"wait": "li:contains(çay)"}]
    outcome = crawl(
        serve({"/": "<meta charset=utf-8>" + page(script, body)}).url, http={"render": {"steps": steps}}
    )
    assert outcome.names == ["çay"], outcome.err


@pytest.mark.parametrize(("is_optional", "removed"), [(False, 0), (True, 1)])
def test_a_button_that_no_page_has_removes_nothing(serve, shell, is_optional, removed):
    site = serve({"/": "<li>a<li>b"})
    config = {"start": site.url, "each": "css:li", "key": ["name"], "imports": {"name": [".", "one"]}}
    assert shell.run(config, "-o", "out.db", "--mode", "sync").status == 0
    site.pages["/"] = "<li>a</li><button id=renamed>More</button>"
    config["http"] = {"render": {"steps": [{"click": "#more", "repeat": True, "optional": is_optional}]}}
    assert f"{removed} removed" in shell.run(config, "-o", "out.db", "--mode", "sync").err
