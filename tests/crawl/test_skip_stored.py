import json
import sqlite3
from contextlib import closing

import pytest

DETAIL = {"follow": "css:a", "inline": True, "imports": {"text": ["css:p", "one"], "tags": ["css:i"]}}
IMPORTS = {"sku": ["@id", "one"], "price": ["css:b", "one", "decimal"], "detail": DETAIL}
WRITER = {"type": "sql", "url": "sqlite:///shop.db", "table": "product", "key": ["sku"], "mode": "sync"}


class Shop:
    def __init__(self, serve, shell, count, per_page=5):
        self.shell, self.per_page = shell, per_page
        self.prices = dict.fromkeys(range(count), "9.50")
        self.site = serve({"/": self.listing, "/p": self.product})
        self.broken = set()

    def listing(self, asked):
        page, numbers = int(asked.query.get("page", 1)), list(self.prices)
        shown = numbers[(page - 1) * self.per_page : page * self.per_page]
        rows = "".join(f'<li id="s{n}"><b>{self.prices[n]}</b><a href="/p?n={n}"></a></li>' for n in shown)
        return rows + f'<a rel=next href="/?page={page + 1}">' * (page * self.per_page < len(numbers))

    def product(self, asked):
        n = int(asked.query["n"])
        return (500, "") if n in self.broken else f"<p>{n} at {self.prices[n]}</p><i>a</i><i>b</i>"

    def night(self, *arguments, **keys):
        self.site.log.clear()
        config = {"start": self.site.url, "next": "a[rel=next]", "each": "css:li", "imports": IMPORTS}
        config |= {"skip_stored": ["price"], "writer": WRITER} | keys
        config = {key: value for key, value in config.items() if value is not None}
        outcome = self.shell.run(config, "--report", "report.json", *arguments)
        outcome.report = json.loads(self.shell.read("report.json"))
        outcome.changes = [
            outcome.report.get(kind) for kind in ("inserted", "updated", "unchanged", "removed")
        ]
        outcome.fetched = sorted(int(asked.query["n"]) for asked in self.site.log if asked.path == "/p")
        return outcome

    def texts(self):
        with closing(sqlite3.connect("shop.db")) as database:
            return dict(database.execute("select sku, text from product"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_second_night_fetches_what_is_new_or_changed(serve, shell, jobs):
    shop = Shop(serve, shell, 100, per_page=50)
    assert shop.night("--jobs", jobs).changes == [100, 0, 0, 0]
    same = shop.night("--jobs", jobs, expect={"min_records": 100})
    assert (same.status, same.changes, same.fetched) == (0, [0, 0, 100, 0], [])
    assert "warning" not in same.err
    shop.prices |= dict.fromkeys(range(1, 100, 2), "8") | {0: "9.5", 100: "1"}
    del shop.prices[98]
    outcome = shop.night("--jobs", jobs)
    assert (outcome.changes, outcome.fetched) == ([1, 50, 49, 1], [*range(1, 100, 2), 100])
    assert outcome.report["read"] == outcome.report["written"] == 100
    assert len(shop.site.asked) == 2 + 51
    texts = shop.texts()
    assert (texts["s0"], texts["s1"], "s98" in texts) == ("0 at 9.50", "1 at 8", False)


def test_no_fields_fetch_new_keys_only(serve, shell):
    shop = Shop(serve, shell, 3)
    shop.night(skip_stored=[])
    shop.prices |= {1: "1", 3: "3"}
    outcome = shop.night(skip_stored=[])
    assert (outcome.changes, outcome.fetched) == ([1, 0, 3, 0], [3])


def test_a_change_whose_page_failed_is_fetched_on_the_next_night(serve, shell):
    shop = Shop(serve, shell, 3)
    keys = {"rejects": "bad.jsonl", "http": {"retries": 0}, "writer": WRITER | {"mode": "upsert"}}
    shop.night(**keys)
    shop.prices[1], shop.prices[2], shop.broken = "1", "free", {1}
    outcome = shop.night(**keys)
    assert (outcome.status, outcome.report["rejected"], outcome.report["written"]) == (3, 2, 1)
    shop.prices[2], shop.broken = "9.50", set()
    assert shop.night(**keys).fetched == [1] and shop.texts()["s1"] == "1 at 1"


def test_it_holds_for_a_block_of_pages_in_a_whole_site(serve, shell):
    shop = Shop(serve, shell, 7)
    pages = {"product": {"url": r"/$|\d$", "each": "css:li", "imports": IMPORTS, "skip_stored": ["price"]}}
    keys = dict.fromkeys(["next", "each", "imports", "skip_stored"]) | {
        "crawl": {"deny": r"/p\?"},
        "pages": pages,
    }
    shop.night(**keys)
    shop.prices[6] = "2"
    outcome = shop.night(**keys)
    assert (outcome.changes, outcome.fetched) == ([0, 1, 6, 0], [6])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"skip_stored": ["prize"]}, 'did you mean "price"'),
        ({"skip_stored": ["text"]}, "behind a link"),
        ({"skip_stored": ["tags"]}, "a list or a block"),
        ({"writer": WRITER | {"key": ["text"]}}, "behind a link"),
        ({"writer": WRITER | {"mode": "replace"}}, "it needs a database table"),
        ({"writer": "json"}, "it needs a database table"),
        ({"writer": [WRITER, {"type": "json", "file": "a.json"}]}, "one writer only"),
    ],
)
def test_config_faults(serve, shell, keys, message):
    outcome = Shop(serve, shell, 1).night(**keys)
    assert outcome.status == 2 and "skip_stored: " in outcome.err and message in outcome.err
