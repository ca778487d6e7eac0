"""`learn` with no examples, on pages."""

import json
import sqlite3

import pytest

GOODS = [
    ("Oak desk", "1,249.00"),
    ("Pine shelf for the hall", "85.50"),
    ("Steel reading lamp", "48.00"),
    ("Wool rug, hand woven", "310.00"),
    ("Cane garden chair", "72.25"),
    ("Slate kitchen table", "999.99"),
]
MENU = (
    "<nav><ul>"
    + "".join(f"<li><a href=/c/{n}>Department {n} of the shop</a>" for n in "abcdefghijkl")
    + "</ul></nav>"
)


def card(number):
    name, price = GOODS[number % 6]
    return (
        f"<article class='product-card'><a href='/p/{number}'><img src='/i/{number}.jpg'></a>"
        f"<h3><a href='/p/{number}'>{name} {'ABCDEF'[number // 6]}</a></h3>"
        f"<p class='product-card__price'>£{price}</p>"
        f"<span class=reviews>{number + 2} reviews</span><button>Add to basket</button></article>"
    )


def shop(page=0, pager="", cards=None):
    cards = cards or "".join(card(n) for n in range(6 * page, 6 * page + 6))
    return f"<!doctype html><meta charset=utf-8>{MENU}<main><div class=grid>{cards}</div>{pager}</main>"


def learnt(shell, markup, *options):
    """The command's outcome, and the records of its config on that page."""
    done = shell.command("learn", shell.write("page.html", markup), *options)
    assert done.status == 0, done.err
    run = shell.run(done.data, "page.html", "-o", "-")
    assert run.status == 0, run.err + done.out
    return done, run.data


def test_two_commands_lead_from_an_address_to_a_table(shell, serve):
    link = "<a class=weiter href='/list?seite={}'>Weiter</a>".format
    site = serve({"/list": shop(0, link(2)), "/list?seite=2": shop(1, link(3)), "/list?seite=3": shop(2)})
    done = shell.command("learn", f"{site.url}/list")
    assert (done.data["start"], done.data["each"], done.data["key"]) == (
        f"{site.url}/list",
        "css:article.product-card",
        ["url"],
    )
    assert site.asked == ["/list", "/list?seite=2"]
    shell.write("shop.json", done.out)
    for _ in range(2):
        assert shell.command("shop.json", "-o", "shop.db", "--mode", "upsert").status == 0
    database = sqlite3.connect("shop.db")
    rows = database.execute("SELECT title, url, image, price + 0, reviews FROM shop").fetchall()
    database.close()
    assert len(rows) == 18
    assert ("Oak desk C", f"{site.url}/p/12", f"{site.url}/i/12.jpg", 1249, 14) in rows


def test_an_address_that_fails_is_named(shell, serve):
    site = serve({"/robots.txt": (200, "User-agent: *\nDisallow: /closed"), "/closed": shop()})
    for path, cause in (("/gone", "404"), ("/closed", "robots.txt")):
        done = shell.command("learn", site.url + path)
        assert (done.status, done.out) == (1, "")
        assert site.url + path in done.err
        assert cause in done.err


def test_a_next_page_that_fails_is_told(shell, serve):
    site = serve({"/list": shop(0, "<a rel=next href=/more>…</a>")})
    assert 'check "next"' in shell.command("learn", f"{site.url}/list").err


def test_a_page_gives_its_listing_and_not_its_menu(shell):
    done, records = learnt(shell, shop())
    assert records[0] == {
        "title": "Oak desk A",
        "url": "/p/0",
        "image": "/i/0.jpg",
        "price": 1249,
        "reviews": 2,
    }
    assert len(records) == 6
    assert "next" not in done.data


def test_the_rows_of_a_grid_are_one_listing_without_its_adverts(shell):
    advert = "<div class=promo><a href=/ad><b>Win a holiday in the sun</b></a> Enter today</div>"
    rows = [card(0) + card(1) + advert, card(2) + card(3) + card(4), card(5) + card(6)]
    _, records = learnt(shell, shop(cards="".join(f"<div class=row>{row}</div>" for row in rows)))
    assert [record["url"] for record in records] == [f"/p/{n}" for n in range(7)]


def test_another_listing_can_be_picked(shell):
    news = "".join(
        f"<li><a href=/n/{n}>Our branch in {n} opens</a> <time>2025-03-1{len(n)}</time>"
        for n in ("Ely", "York", "Leeds")
    )
    page = shop(pager=f"<ul class=news>{news}</ul>")
    assert "2. 3 records in <li>" in learnt(shell, page)[0].err
    _, records = learnt(shell, page, "--listing", "2")
    assert records[1] == {"title": "Our branch in York opens", "url": "/n/York", "date": "2025-03-14"}
    refused = shell.command("learn", "page.html", "--listing", "9")
    assert refused.status == 2
    assert "1. 6 records" in refused.err


@pytest.mark.parametrize(
    "form",
    [
        "<dt>{}</dt><dd>{}</dd>",
        "<p><b>{}:</b> {}</p>",
        "<p>{}: {}</p>",
        "<div class=fact><span>{}</span><span>{}</span></div>",
    ],
)
def test_labels_name_values_and_a_missing_one_is_null(shell, form):
    flats = [
        ("Altbau am Park", 3, "Nord"),
        ("Dachgeschoss mit Blick", None, "Mitte"),
        ("Haus im Grünen", 5, "Süd"),
        ("Loft am Hafen", 2, "West"),
    ]
    items = "".join(
        f"<li class=objekt><h2><a href=/o/{area}>{title}</a></h2><div>"
        + (form.format("Zimmer", rooms) if rooms else "")
        + f"{form.format('Lage', area)}</div></li>"
        for title, rooms, area in flats
    )
    _, records = learnt(shell, f"<meta charset=utf-8><ul>{items}</ul>")
    assert [(r["title"], r["zimmer"], r["lage"]) for r in records] == flats


def test_a_page_is_read_in_its_own_language(shell):
    goods = [("杉の机", "12,800", 3), ("檜の本棚", "9,500", 14), ("鉄の読書灯", "4,200", 25)]
    items = "".join(
        f"<li><a href=/i/{day}>{name}</a><span>{price}円</span><p>発売日：2025年3月{day}日</p>"
        for name, price, day in goods
    )
    _, records = learnt(shell, f"<html lang=ja><meta charset=utf-8><ul>{items}</ul>")
    assert records[1] == {"title": "檜の本棚", "url": "/i/14", "price": 9500, "発売日": "2025-03-14"}


def test_records_of_several_siblings(shell):
    rows = "".join(
        f"<tr class=story><td><a href=/s/{n}>{name}</a><tr><td><span class=score>{n + 5} points</span>"
        + f" by <a class=user href=/u/{n}>{name[:3]}</a>" * (n != 2)
        for n, (name, _) in enumerate(GOODS)
    )
    _, records = learnt(shell, f"<table>{rows}</table>")
    assert [(r["title"], r["score"], r["user"]) for r in records[1:3]] == [
        (GOODS[1][0], 6, "Pin"),
        (GOODS[2][0], 7, None),
    ]
    assert len(records) == 6


def test_lists_highlights_and_shortened_titles(shell):
    items = "".join(
        f"<div class=hit data-id=k{n}><h3><a href=/h/{n} title='{name}'>{name[:6]}...</a></h3>"
        f"<p class=summary>{name} is <em>furniture</em> that lasts</p><div class=tags>"
        + "".join(f"<a class=tag href=/t/{word}>{word}</a>" for word in name.split())
        + f"</div><span class=votes>({n + 1})</span></div>"
        for n, (name, _) in enumerate(GOODS)
    )
    done, records = learnt(shell, items)
    assert records[0] == {
        "title": "Oak desk",
        "url": "/h/0",
        "summary": "Oak desk is furniture that lasts",
        "tag": ["Oak", "desk"],
        "votes": 1,
        "id": "k0",
    }
    assert done.data["key"] == ["id"]


def test_a_value_in_a_class_and_one_that_only_its_order_marks(shell):
    items = "".join(
        f"<li><a href=/b/{n}>{name}</a><p class='rating {('One', 'Two', 'Six')[n % 3]}'></p>"
        + "<span class=new>New</span>" * (n % 2)
        + f"<span class=small>{name[:3]}</span><span class=small>2025-03-1{n}</span>"
        for n, (name, _) in enumerate(GOODS)
    )
    _, records = learnt(shell, f"<ul>{items}</ul>")
    assert [(r["rating"], r["date"]) for r in records[:2]] == [("One", "2025-03-10"), ("Two", "2025-03-11")]


def test_a_later_page_with_another_unit_is_refused_and_one_without_a_price_is_not(shell):
    done, _ = learnt(shell, shop())
    later = shop(1).replace("£85.50", "Sold out").replace("8 reviews", "1 review")
    records = shell.run(done.data, shell.write("2.html", later), "-o", "-").data
    assert (records[0]["reviews"], records[1]["price"]) == (1, None)
    assert (
        shell.run(done.data, shell.write("3.html", later.replace("9 reviews", "9 sold")), "-o", "-").status
        == 1
    )


def test_a_table_is_read_by_its_header_with_its_links_and_pages(shell, serve):
    def table(first, link=""):
        rows = "".join(f"<tr><td><a href=/t/{n}>Town {n}</a><td>{n}00" for n in range(first, first + 4))
        return f"{MENU}<table><tr><th>Town<th>People{rows}</table>{link}"

    site = serve({"/t": table(1, "<a href='/t?p=2'>›</a>"), "/t?p=2": table(5)})
    records = shell.run(shell.command("learn", f"{site.url}/t").data, "-o", "-").data
    assert (len(records), records[-1]) == (8, {"Town": "Town 8", "People": 800, "url": f"{site.url}/t/8"})


def test_a_product_page_gives_its_structured_data(shell):
    def page(name, offers):
        product = {
            "@type": "Product",
            "name": name,
            "sku": "007",
            "brand": {"name": "Mill"},
            "offers": offers,
        }
        return f"<script type=application/ld+json>{json.dumps(product)}</script><h1>{name}</h1>{shop()}"

    done, records = learnt(shell, page("Elm stool", {"price": "20", "priceCurrency": "GBP"}))
    assert records == [
        {"name": "Elm stool", "sku": "007", "brand": "Mill", "price": 20, "price_currency": "GBP"}
    ]
    other = shell.write("other.html", page("Ash stool", [{"price": 9.5, "priceCurrency": "EUR"}]))
    assert shell.run(done.data, other, "-o", "-").data[0]["price"] == 9.5
    assert len(learnt(shell, shell.read("page.html"), "--listing", "2")[1]) == 6


def test_an_article_is_one_record(shell):
    texts = [
        f"The {name.lower()} was made in the old mill by the river, "
        "where the <a href=/w>work</a> goes on as it has for a hundred years and more."
        for name, _ in GOODS
    ]
    page = f"{MENU}<article><h1>The mill</h1>{''.join(f'<p>{text}</p>' for text in texts)}</article>"
    _, (record,) = learnt(shell, page)
    assert record["title"] == "The mill"
    assert "slate kitchen table" in record["text"]
    assert "Department" not in record["text"]


def test_a_page_that_scripts_fill_says_so(shell):
    page = "<meta property=og:type content=article><div id=app></div><script src=app.js></script>"
    done = shell.command("learn", shell.write("app.html", page))
    assert done.status == 1
    assert '"render"' in done.err


def test_a_broken_canonical_address_is_passed_over(shell):
    pager = "<link rel=canonical href='http://[x'><a class=next href='?p=2'>›</a>"
    assert learnt(shell, shop(pager=pager))[0].data["next"] == "a.next"
