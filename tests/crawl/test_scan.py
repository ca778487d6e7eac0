"""The scan for `next`: apart from the run, once for each page, and overlapping the next fetch."""

import subprocess
import sys

import pytest

from scrapeflow.crawl.listing import prefetch

PLUGIN = """
import os, re, scrapeflow

class Faulty(scrapeflow.HtmlReader):
    def fix_text(self, html):
        if "crash" in html:
            os.kill(os.getpid(), 9)
        if "hang" in html:
            re.match("(a+)+b", "a" * 60)
        with open("calls", "a") as calls:
            calls.write("t")
        return html.replace("teh", "the")

class Wrapping(Faulty):
    def fix_dom(self, soup):
        with open("calls", "a") as calls:
            calls.write("d")
        soup.tr.wrap(soup.new_tag("div"))
"""


@pytest.mark.parametrize(("fault", "jobs"), [("crash", []), ("hang", []), ("hang", ["--jobs", 1])])
def test_a_page_that_crashes_or_hangs_the_parser_is_one_bad_input(serve, shell, fault, jobs):
    pages = {f"/{n}": f"<li>{fault if n == 2 else n}" for n in range(1, 5)}
    site = serve(pages | {"/": "".join(f"<a href={path}></a>" for path in pages)})
    config = {"find": "li", "get": {"n": "."}, "next": "a", "rejects": "r.jsonl", "limits": {"seconds": 0.5}}
    shell.write("p.py", PLUGIN), shell.write("c.json", config | {"reader": "p.py:Faulty"})
    outcome = shell.process("c.json", site.url, *jobs)
    assert (outcome.status, [record["n"] for record in outcome.data]) == (3, ["1", "3", "4"])
    [reject] = shell.lines("r.jsonl")
    assert (reject["source"], reject["code"]) == (f"{site.url}/2", fault.replace("hang", "timeout"))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("reader", "path", "calls"), [("Faulty", "tr", "tt"), ("Wrapping", "div > tr", "tdtd")]
)
def test_repairs_run_once(serve, shell, jobs, reader, path, calls):
    site = serve({"/": "<a href=2></a><table><tr><td>teh 1", "/2": "<table><tr><td>teh 2"})
    config = {
        "reader": f"{shell.write('p.py', PLUGIN)}:{reader}",
        "find": path,
        "get": {"n": "."},
        "next": "a",
    }
    assert shell.run(config, site.url, "--jobs", jobs).data == [{"n": "the 1"}, {"n": "the 2"}]
    assert shell.read("calls") == calls


@pytest.mark.parametrize(("keys", "most"), [({}, 42), ({"max_requests": 99}, 41)])
def test_a_link_that_was_foreseen_wrongly_is_not_read(serve, crawl, keys, most):
    def page(number):
        link = '<a class="next" href="/?n={}&amp;s=1"></a>'.format
        if number == 30:
            return f'<li>30</li>{link(77)}<nav><a href="/?n=31&amp;s=1"></a></nav>'
        return f"<li>{number}</li><nav>{link(number + 1) if number < 40 else ''}</nav>"

    site = serve({"/": lambda asked: page(int(asked.query["n"]))})
    assert crawl(f"{site.url}/?n=0", next="nav a", **keys).names == list(map(str, range(41)))
    assert len(site.asked) == most


@pytest.mark.parametrize(
    "last", ['<a class="b" href="/logout">Out</a>', '<!-- <a class="b" href="/?n=31"> -->']
)
def test_only_a_live_link_to_another_number_is_foreseen(serve, crawl, last):
    pages = {f"/?n={n}": f'<li>{n}</li><!-- x --><a class="b" href="/?n={n + 1}">Next</a>' for n in range(30)}
    site = serve(pages | {"/?n=30": f"<li>30</li>{last}"})
    assert len(crawl(f"{site.url}/?n=0", next="//a[.='Next']").names) == 31
    assert site.asked == list(site.pages)


def test_a_quick_server_is_asked_further_ahead_and_nothing_past_the_end_is_read(serve, crawl, monkeypatch):
    monkeypatch.setattr(prefetch, "SECONDS_OF_A_QUICK_REPLY", 10)

    def page(asked):
        number = int(asked.query["n"])
        return f'<li>{number}</li><a class="next" href="/?n={number + 1}">{number < 100}</a>'

    site = serve({"/": page})
    assert crawl(f"{site.url}/?n=0", next="//a[.='True']").names == list(map(str, range(101)))
    assert 101 + 1 < len(site.asked) <= 101 + 100 // 16


FORKING = """
import os, time
from scrapeflow.http.access import Access
from scrapeflow.http.background import BackgroundClient

loop = BackgroundClient(Access([]))._loop
loop.call_soon_threadsafe(loop.run_in_executor, None, int)
time.sleep(0.1)
loop.call_soon_threadsafe(lambda: (time.sleep(0.1), loop.run_in_executor(None, int)))
os.fork()
os._exit(0)
"""


def test_workers_can_start_while_a_name_is_being_looked_up():
    assert subprocess.run([sys.executable, "-c", FORKING], timeout=20).returncode == 0
