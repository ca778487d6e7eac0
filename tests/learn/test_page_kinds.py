"""Whether `learn` takes a page for a listing or for one thing, and what it makes of a listing's parts."""

import json

import pytest

from tests.learn.test_discovery import GOODS, MENU, card, learnt

TEXT = "Die Werkstatt am Fluss baut seit hundert Jahren Tische und Stühle, und jedes Stück wird gut geölt. "
NAMES = [name for name, _ in GOODS]


def stated(kind, **fields):
    return f"<script type=application/ld+json>{json.dumps({'@type': kind, **fields})}</script>"


def posts(around="<div class=post id=p7100{n}>{}</div>"):
    return "".join(
        around.format(
            f"<div class=head><a class=username href=/u/{n % 3}>{'ABC'[n % 3]}nna</a>"
            f"<time datetime=2025-03-1{n}>{n + 1} March</time></div><div class=msg>"
            + f"<p>{name}. {TEXT}</p>" * (1 + n % 3)
            + "</div><a class=btn href=/reply/{n}>Reply</a>",
            n=n,
        )
        for n, name in enumerate(NAMES)
    )


@pytest.mark.parametrize(
    "rest",
    [
        "".join(f"<section><h2>{name}</h2><p>{TEXT * 3}</p></section>" for name in NAMES),
        f"<p>{TEXT * 9}</p><div id=comments>{posts()}</div>",
        f"<p>{TEXT * 9}</p>{''.join(map(card, range(4)))}<a class=next href=/blog/124>Nächster Beitrag ›</a>",
    ],
    ids=["sections", "comments", "teasers and the next article"],
)
def test_an_article_is_not_its_sections_comments_or_teasers(shell, rest):
    head = "<link rel=canonical href=http://a.example/blog/123><meta property=og:type content=article>"
    done, (record,) = learnt(shell, f"<meta charset=utf-8>{head}{MENU}<article><h1>Holz</h1>{rest}</article>")
    assert (record["title"], "next" in done.data) == ("Holz", False)


@pytest.mark.parametrize("around", ["{}", "<noscript>{}</noscript>"])
def test_a_thread_gives_its_posts_each_with_its_whole_text(shell, around):
    data = stated("DiscussionForumPosting", headline="Holz", text=TEXT, url="/t/1", dateCreated="2025-03-10")
    done, records = learnt(shell, f"<meta charset=utf-8>{data}{MENU}<h1>Holz</h1>{around.format(posts())}")
    assert [record["description"].count("Werkstatt") for record in records] == [1, 2, 3, 1, 2, 3]
    assert (records[1]["username"], records[1]["date"], done.data["key"]) == ("Bnna", "2025-03-11", ["id"])
    assert "Reply" not in records[1].values()


def test_a_category_that_is_marked_up_as_a_product_is_known_by_its_page_numbers(shell):
    data = stated("Product", name="Tische", sku="7", brand="Mill", offers={"lowPrice": 48})
    pager = "<p><b>1</b> <a href=?p=2>2</a> <a href=?p=3>3</a></p>"
    assert (
        len(learnt(shell, f"{data}<h1>Tische</h1><div>{''.join(map(card, range(12)))}</div>{pager}")[1]) == 12
    )


def test_a_category_with_much_text_is_known_by_the_prices_under_its_headline(shell):
    page = f"<h1>Tische</h1><p>{TEXT * 6}</p><div>{''.join(map(card, range(6)))}</div><p>{TEXT * 12}</p>"
    assert len(learnt(shell, f"<meta charset=utf-8><meta property=og:type content=article>{page}")[1]) == 6


@pytest.mark.parametrize(
    ("many", "one"), [("replies", "reply"), ("Bewertungen", "Bewertung"), ("отзывов", "отзыв")]
)
def test_a_count_may_be_singular_on_a_later_page(shell, many, one):
    page = f"<meta charset=utf-8><div>{''.join(map(card, range(6)))}</div>".replace("reviews<", f"{many}<")
    config = learnt(shell, page)[0].data
    later = shell.run(config, shell.write("later.html", page.replace(f"2 {many}", f"1 {one}")))
    assert later.data[0]["reviews"] == 1


def test_the_firm_behind_the_site_is_not_an_articles_subject(shell):
    data = stated("FurnitureStore", name="Mühle GmbH", telephone="040 1", url="/", priceRange="€€")
    _, (record,) = learnt(shell, f"<meta charset=utf-8>{data}<h1>Holz ölen</h1><p>{TEXT * 5}</p>")
    assert record["title"] == "Holz ölen"


def test_a_menu_without_a_name_does_not_win(shell):
    def links(n):
        return "".join(f"<li><a href=/c/{n}/{name[:3]}>{name} {'uvwxyz'[n]}</a>" for name in NAMES)

    menu = "".join(
        f"<div><a href=/c/{n}>Abteilung {'uvwxyz'[n]}</a><ul>{links(n)}</ul></div>" for n in range(6)
    )
    _, records = learnt(shell, f"<div>{menu}</div><section>{''.join(map(card, range(6)))}</section>")
    assert [record["url"] for record in records] == [f"/p/{n}" for n in range(6)]


def test_a_directory_gives_its_entries_and_not_its_letters(shell):
    groups = "".join(
        f"<div><h3>{letter}</h3><ul>"
        + "".join(f"<li><a href=/{letter}/{name[:3]}>{letter} {name}</a>" for name in NAMES[:count])
        + "</ul></div>"
        for letter, count in zip("ABCDE", (4, 2, 5, 3, 4), strict=True)
    )
    assert len(learnt(shell, groups)[1]) == 18


def test_a_price_with_two_builds_is_one_field_and_a_rare_record_keeps_its_values(shell):
    def item(n):
        price = f"<em class=x1>£{n}5</em>" if n % 2 else f"<span class=y2>£{n}5</span>"
        title = f"<a class=title href=/p/{n}>{NAMES[n % 6]} {'AB'[n // 6]}</a>"
        title = f"<div class={'usual' if n != 3 else 'pinned'}>{title}</div>"
        return f"<li>{title}{price}<span class=sr-only>Preis: £{n}5</span>"

    _, records = learnt(shell, f"<meta charset=utf-8><ul>{''.join(map(item, range(1, 12)))}</ul>")
    assert records[1:3] == [
        {"title": f"{NAMES[2]} A", "url": "/p/2", "price": 25},
        {"title": f"{NAMES[3]} A", "url": "/p/3", "price": 35},
    ]


FACTS = {
    "table": ("<table>{}</table>", "<tr><th>{}<td>{}"),
    "cells with colons": ("<table>{}</table>", "<tr><td>{}:<td>{}"),
    "definitions": ("<dl>{}</dl>", "<dt>{}<dd>{}"),
    "spans": ("<div>{}</div>", "<div><span>{}:</span><span>{}</span></div>"),
    "lines": ("<ul>{}</ul>", "<li><b>{}:</b> {}"),
}


def product(name, price, facts, markup=FACTS["table"]):
    around, row = markup
    rows = "".join(row.format(*fact) for fact in facts.items())
    return (
        f"<html lang=de><meta charset=utf-8>{MENU}<main><h1>{name}</h1><p class=preis>{price}</p>"
        f"{around.format(rows)}"
        f"<h2>Zuletzt gesehen</h2><div>{''.join(map(card, range(4)))}</div></main>"
    )


@pytest.mark.parametrize("markup", FACTS.values(), ids=FACTS)
def test_a_product_without_structured_data_gives_its_price_and_labelled_values(shell, markup):
    facts = {"Holzart": "Eiche", "Größe": "42", "Herkunft": "Polen", "Versand": "4,95 €"}
    done, (record,) = learnt(shell, product("Tisch", "249,00 €", facts, markup))
    assert (record["title"], record["price"], record["größe"]) == ("Tisch", 249, "42")
    later = {"Größe": "XL", "Versand": "9,50 €", "Holzart": "Kiefer"}
    page = product("Regal", "<del>1.400,00 €</del> 1.089,50 €", later, markup)
    record = shell.run(done.data | {"expect": {}}, shell.write("later.html", page)).data
    assert record == {
        "title": "Regal",
        "price": 1089.5,
        "holzart": "Kiefer",
        "größe": "XL",
        "herkunft": None,
        "versand": 9.5,
    }


def test_a_products_order_form_is_no_listing(shell):
    form = "".join(
        f"<div class=group><label>{name}</label><input name={name}><p class=help>nötig</p></div>"
        for name in ("Menge", "Farbe", "Länge")
    )
    _, (record,) = learnt(shell, f"<meta charset=utf-8><h1>Tisch</h1><b>249,00 €</b><form>{form}</form>")
    assert (record["title"], record["price"]) == ("Tisch", 249)


def test_labelled_values_of_one_kind_are_a_listing(shell):
    rows = "".join(f"<tr><th>{name}<td>{n}5" for n, name in enumerate(NAMES, 1))
    assert len(learnt(shell, f"<meta charset=utf-8><h1>Bestand</h1><table>{rows}</table>")[1]) == len(NAMES)


def test_a_short_post_is_not_its_tags(shell):
    terms = "<div class=terms><a href=/c/1>暮らし</a></div><div class=terms><a href=/t/2>家族</a></div>"
    text = "朝から雨が降っていたので、庭の手入れはやめにして、台所で豆を煮ながら古い本を読み返した。"
    _, (record,) = learnt(shell, f"<meta charset=utf-8><h1>雨の日</h1><p>{text}</p><div>{terms}</div>")
    assert record["title"] == "雨の日"
