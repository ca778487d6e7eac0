import json
import sqlite3
from contextlib import closing

import pytest

STOCK = [
    ("Oak writing desk", "249.00", "A-1001"),
    ("Pine shelf unit", "89.50", "A-1002"),
    ("Walnut side table", "120.00", "A-1003"),
    ("Birch stool", "35.99", "A-1004"),
    ("Ash dining chair", "74.25", "A-1005"),
    ("Elm bench", "180.00", "A-1006"),
]
LATER = [
    ("Cherry wardrobe", "310.00", "B-2001"),
    ("Maple coat stand", "45.50", "B-2002"),
    ("Teak garden table", "199.00", "B-2003"),
    ("Beech bookcase", "99.99", "B-2004"),
    ("Cedar chest", "140.25", "B-2005"),
]
MENU = "<nav><ul>" + "".join(f"<li><a href=/c/{n}>Living room {n}</a></li>" for n in range(5)) + "</ul></nav>"
CONFIG = """{
  // The shop's listing.
  "each": "css:div.card",
  "imports": {
    "name": ["css:h2", "one", "upper"], // the warehouse wants capitals
    "price": ["css:.price", /* just one */ "one", "decimal", {"range": {"min": 1}}],
    "code": ["css:.code", "one"],
    "double": "calc:price * 2",
  },
}
"""


def old_page(items, more=None):
    cards = "".join(
        f"<div class=card><h2><a href=/p/{code}>{name}</a></h2><p class=price>£{price}</p>"
        f"<p class=code>{code}</p></div>"
        for name, price, code in items
    )
    return f"{MENU}<main>{cards}</main>" + (f"<a class=next href={more}>Next</a>" if more else "")


def new_page(items, more=None, price="<b class=x3>£{}</b>"):
    tiles = "".join(
        f"<li class=tile><small class=x1>{code}</small><h3 class=x2><a href=/p/{code}>{name}</a></h3>"
        f"<i class=x4>£{3 + n % 2}.95</i>{price.format(own)}</li>"
        for n, (name, own, code) in enumerate(items)
    )
    pager = f"<div class=pages><span>1</span> <a href={more}>2</a></div>" if more else ""
    return f"{MENU}<main><ul class=grid>{tiles}</ul></main>{pager}"


def rows(shell, config, page):
    return shell.command(config, shell.write("page.html", page)).data


@pytest.fixture
def shop(shell):
    shell.write("shop.json", CONFIG)
    assert shell.command("shop.json", shell.write("old.html", old_page(STOCK)), "-o", "old.json").status == 0
    return shell


def repair(shell, page, *more, config="shop.json", earlier="old.json"):
    return shell.command("repair", config, shell.write("new.html", page), "--from", earlier, *more)


def test_from_an_address_to_a_table_through_a_redesign(shell, serve):
    def table():
        with closing(sqlite3.connect(shell.folder / "shop.db")) as database:
            return database.execute("select * from shop").fetchall()

    site = serve({"/": old_page(STOCK, "/?page=2"), "/?page=2": old_page(LATER)})
    shell.write("shop.json", shell.command("learn", site.url + "/").out)
    load = ("shop.json", "-o", "shop.db", "--mode", "replace")
    assert shell.command(*load).status == 0
    before = table()
    assert len(before) == 11

    site.pages |= {"/": new_page(STOCK, "/?page=2"), "/?page=2": new_page(LATER)}
    failed = shell.command(*load)
    assert (failed.status, table()) == (1, before)
    assert "scrapeflow repair shop.json" in failed.err

    repaired = shell.command("repair", "shop.json", "--from", "shop.db", "--write")
    assert (repaired.status, repaired.out) == (0, ""), repaired.err
    assert shell.command(*load).status == 0
    assert table() == before


def test_only_the_paths_change(shop):
    done = repair(shop, new_page(STOCK))
    assert (done.status, shop.read("shop.json")) == (0, CONFIG)
    paths = {"div.card": "li.tile", "css:h2": "css:h3", ".price": ".x3", ".code": ".x1"}
    assert [line.count('"') for line in done.out.split("\n")] == [
        line.count('"') for line in CONFIG.split("\n")
    ]
    assert all(old not in done.out for old in paths)
    assert all(
        kept in done.out for kept in ("// The shop's", "wants capitals", '/* just one */ "one", "decimal"')
    )
    assert rows(shop, shop.write("fixed.json", done.out), new_page(LATER)) == rows(
        shop, "shop.json", old_page(LATER)
    )
    assert 'old: ["css:.code", "one"]' in done.err
    assert "'A-1001', 'A-1002'" in done.err


@pytest.mark.parametrize(
    "items", [LATER, [*LATER, STOCK[0]], [(n, f"{float(p) + 2:.2f}", c) for n, p, c in STOCK]]
)
def test_content_that_has_moved_on(shop, items):
    done = repair(shop, new_page(items))
    assert done.status == 0, done.err
    assert rows(shop, shop.write("fixed.json", done.out), new_page(items)) == rows(
        shop, "shop.json", old_page(items)
    )


@pytest.mark.parametrize("items", [STOCK, LATER])
def test_a_field_that_is_gone_is_left_and_the_postage_does_not_take_its_place(shop, items):
    done = repair(shop, new_page(items, price=""))
    assert done.status == 3
    assert 'can\'t repair "price"' in done.err
    assert '"css:.price"' in done.out


def test_two_columns_that_would_both_do(shop):
    page = new_page(LATER, price="<b class=x3>£{0}</b><b class=x5>£{0}</b>")
    for _, price, _ in LATER:
        page = page.replace(f"x5>£{price}", f"x5>£{float(price) + 1:.2f}")
    done = repair(shop, page)
    assert (done.status, "it could be either" in done.err) == (3, True)


def test_a_page_without_the_listing_changes_nothing(shop):
    done = repair(shop, f"{MENU}<h1>Closed for the holidays</h1>", "--write")
    assert (done.status, shop.read("shop.json")) == (3, CONFIG)
    assert 'can\'t repair "each"' in done.err


def test_a_sale_is_no_redesign(shop):
    page = old_page(STOCK).replace("<p class=price>£", "<p class=price>£20.00</p><p class=was>£")
    done = repair(shop, page)
    assert (done.status, done.out, done.err) == (0, CONFIG, "nothing needs repair\n")


def test_a_path_that_now_finds_its_neighbour(shell):
    def page(order):
        return "".join(f"<p><span>{row[order[0]]}</span> <span>{row[order[1]]}</span></p>" for row in STOCK)

    config = {"each": "css:p", "imports": {"name": ["span[1]", "one"], "code": ["span[2]", "one"]}}
    before = shell.run(config, shell.write("old.html", page((0, 2)))).data
    shell.write("old.json", before)
    assert repair(shell, page((2, 0)), "--write", config="config.json").status == 0
    assert shell.command("config.json", "new.html").data == before


@pytest.mark.parametrize("output", ["out.json", "out.jsonl", "out.csv", "out.tsv", "out.db"])
def test_the_earlier_records_are_the_configs_own_output(shell, output):
    writer = {"type": output[4:].replace("tsv", "csv"), "file": output}
    writer = {"type": "sql", "url": "sqlite:///out.db"} if output == "out.db" else writer
    shell.write("shop.json", CONFIG.replace('"each"', f'"writer": {json.dumps(writer)}, "each"'))
    assert shell.command("shop.json", shell.write("old.html", old_page(STOCK))).status == 0
    before = shell.command("shop.json", "old.html", "-o", "-").data
    done = shell.command("repair", "shop.json", shell.write("new.html", new_page(STOCK)), "--write")
    assert (done.status, done.err.count("found by the same values")) == (0, 3)
    assert shell.command("shop.json", "new.html", "-o", "-").data == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "--from"),
        (["--from", "none.json"], 1, "can't read none.json"),
        (["--from", "none.db"], 1, "there is no database"),
        (["--from", "old.html"], 2, '--from "old.html"'),
        (["--from", "shop.json"], 1, "can't read shop.json as JSON"),
    ],
)
def test_without_earlier_records(shop, arguments, status, message):
    done = shop.command("repair", "shop.json", "old.html", *arguments)
    assert (done.status, message in done.err) == (status, True), done.err
    assert not (shop.folder / "none.db").exists()


def test_a_base_is_overridden_and_not_changed(shop):
    shop.write("north/child.json", '{\n  "extends": "../shop.json" // shared\n}\n')
    assert repair(shop, new_page(STOCK), "--write", config="north/child.json").status == 0
    assert shop.read("shop.json") == CONFIG
    assert '"../shop.json" // shared' in shop.read("north/child.json")
    assert shop.command("north/child.json", "new.html").data == json.loads(shop.read("old.json"))


@pytest.mark.parametrize(
    "config",
    [
        {"find": "div.card", "get": {"name": "h2", "link": ["h2 a", "one", {"attr": "href"}]}},
        {
            "each": "css:.card",
            "imports": {"name": ["css:h2", "one"], "sum": {"imports": {"code": ["css:.code", "one"]}}},
        },
        {
            "imports": {
                "items": {
                    "each": "css:.card",
                    "imports": {"name": ["css:h2", "one"], "code": ["css:.code", "one"]},
                }
            }
        },
        {"imports": {"names": ["css:h2"], "codes": ["css:.code", {"join": " "}]}},
        {
            "each": "css:.card",
            "imports": {"code": [{"any": [["css:.code", "first"], ["css:.sku", "first"]]}, "lower"]},
        },
        {
            "each": "css:.card",
            "imports": {"name": ["css:h2", "one"], "code": ["css:.code", "first", {"default": "?"}]},
        },
        {"pages": {"list": {"url": "html", "each": "css:.card", "imports": {"name": ["css:h2", "one"]}}}},
    ],
)
def test_every_spelling(shell, config):
    before = shell.run(config, shell.write("old.html", old_page(STOCK))).data
    shell.write("old.json", before)
    done = repair(shell, new_page(STOCK), "--write", config="config.json")
    assert done.status == 0, done.err
    assert shell.command("config.json", "new.html").data == before


@pytest.mark.parametrize("inline", [True, False])
def test_a_link_and_the_pages_behind_it(shell, serve, inline):
    def details(form):
        return {f"/p/{code}": form.format(name, price) for name, price, code in STOCK}

    site = serve({"/": old_page(STOCK), **details("<h1>{}</h1><p class=cost>£{}</p>")})
    block = {"follow": "css:h2 a", "inline": inline, "imports": {"price": ["css:.cost", "one", "decimal"]}}
    config = {
        "start": site.url + "/",
        "each": "css:.card",
        "imports": {"name": ["css:h2", "one"], "page": block},
    }
    before = shell.run(config).data
    assert shell.command("config.json", "-o", "old.csv").status == 0
    listing = new_page(STOCK, price="<a href=/buy>Buy</a>")
    site.pages |= {"/": listing, **details("<h1>{}</h1><i>£4.95</i><span class=amount>£{}</span>")}
    done = shell.command("repair", "config.json", "--from", "old.csv", "--write")
    assert done.status == 0, done.err
    assert shell.command("config.json").data == before
    assert "/buy" not in site.asked


def test_a_picture_has_no_text(shell):
    def page(form):
        return "".join(form.format(name, code) for name, _, code in STOCK)

    imports = {"name": ["css:h2", "one"], "picture": ["css:.photo", "one", {"attr": "src"}]}
    old = page("<div class=card><h2>{0}</h2><img class=photo src=/i/{1}.png></div>")
    before = shell.run({"each": "css:.card", "imports": imports}, shell.write("old.html", old)).data
    shell.write("old.json", before)
    new = page("<section><h3>{0}</h3><p><img src=/star.png></p><div><img src=/i/{1}.png></div></section>")
    assert repair(shell, new, "--write", config="config.json").status == 0
    assert shell.command("config.json", "new.html").data == before


def test_a_listing_that_has_moved_into_json(shop):
    items = [{"sku": code, "title": name, "cost": float(price), "tax": 20} for name, price, code in STOCK]
    page = f"{MENU}<script id=state type=application/json>{json.dumps({'shop': {'items': items}})}</script>"
    shop.write("shop.json", CONFIG.replace('.code", "one"', '.code", "one", {"regex": "^A.*"}'))
    done = repair(shop, page, "--write")
    assert done.status == 0, done.err
    assert shop.command("shop.json", "new.html").data == json.loads(shop.read("old.json"))


@pytest.mark.parametrize(("classes", "count"), [("tile", 6), ("'card sold'", 3)])
def test_an_each_that_finds_only_some_of_the_records(shop, classes, count):
    shop.write("shop.json", CONFIG.replace("div.card", "div.card:not(.sold)"))
    done = repair(shop, old_page(STOCK).replace("class=card", f"class={classes}", 3), "--write")
    assert done.status == 0, done.err
    assert shop.command("shop.json", "new.html").data == json.loads(shop.read("old.json"))[-count:]


@pytest.mark.parametrize("items", [STOCK, LATER])
def test_a_path_in_a_filter(shell, items):
    def page(items, badge):
        rows = (
            f"<li><h2>{name} <b class={badge}>-{price[0]}0%</b></h2><p class={badge}2>{code}</p>"
            for name, price, code in items
        )
        return f"<ul>{''.join(rows)}</ul>"

    imports = {"name": ["css:h2", "one", {"remove": "css:.sale"}, "trim"], "code": ["css:.sale2", "one"]}
    shell.run(
        {"each": "css:li", "imports": imports}, shell.write("old.html", page(STOCK, "sale")), "-o", "old.json"
    )
    done = repair(shell, page(items, "badge"), "--write", config="config.json")
    assert json.loads(shell.read("config.json"))["imports"]["name"][2] == {"remove": "css:.badge"}, done.err
    assert shell.command("config.json", "new.html").data == [{"name": n, "code": c} for n, _, c in items]
