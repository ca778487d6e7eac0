"""One example is enough for a listing, and still means one record on a page about one thing."""

import pytest

GOODS = [("Tisch", 43), ("Lampe", 9), ("Teppich", 65), ("Vase", 12), ("Regal", 80), ("Stuhl", 31)]
WANTED = [{"name": name, "preis": price} for name, price in GOODS]


def cards(goods, heading="h3"):
    card = "<div class=karte><{0} class=name>{1}</{0}><span class=preis>{2},00 €</span></div>"
    return "".join(card.format(heading, *own) for own in goods)


LISTINGS = {
    "rows of a grid": f"<div class=reihe>{cards(GOODS[:3])}</div><div class=reihe>{cards(GOODS[3:])}</div>",
    "a wrapper each": "<ul>" + "".join(f"<li>{cards([own])}" for own in GOODS) + "</ul>",
    "a search for the example": f"<title>Tisch</title><h1>Tisch</h1><main>{cards(GOODS)}</main>",
    "a main heading each": cards(GOODS, "h1"),
    "also shown as a tip": f"<aside>{cards(GOODS[:1])}</aside><main>{cards(GOODS)}</main>",
}


@pytest.mark.parametrize("page", LISTINGS.values(), ids=LISTINGS)
def test_the_listing_around_an_example_is_found(learn, apply, page):
    learnt = learn((page, WANTED[0]))
    assert apply(learnt, page) == WANTED, learnt.out
    assert not learnt.err


@pytest.mark.parametrize("field", ["name", "preis"])
def test_one_field_is_enough(learn, apply, field):
    learnt = learn((cards(GOODS), {field: WANTED[1][field]}))
    assert apply(learnt, cards(GOODS)) == [{field: record[field]} for record in WANTED]


DETAIL_PAGES = {
    "related items below": lambda own, rest: f"{cards([own], 'h1')}<section>{cards(rest)}</section>",
    "related items as siblings": lambda own, rest: cards([own], "h1") + cards(rest),
    "no main heading": lambda own, rest: cards([own], "h2") + cards(rest, "h4"),
    "the same template": lambda own, rest: f"<main>{cards([own])}</main><div class=mehr>{cards(rest)}</div>",
    "itself among them": lambda own, rest: (
        f"<h1>{own[0]}</h1><p class=betrag>{own[1]},00 €</p><div>{cards([*rest, own])}</div>"
    ),
    "sections": lambda own, rest: "".join(
        f"<div class=box><h2>{title}</h2><p>{text}</p><span>{number},00 €</span></div>"
        for title, (text, number) in zip(
            ["Angebot", "Versand", "Pflege", "Montage"], [own, *rest], strict=False
        )
    ),
    "rows of a layout": lambda own, rest: (
        f"<div class=zeile><b id=name>{own[0]}</b><i id=preis>{own[1]},00 €</i></div>"
        + "<div class=zeile><b></b><i></i></div>" * 4
    ),
    "a table of facts": lambda own, rest: (
        f"<table><tr><td>Name<td>{own[0]}<tr><td>Preis<td>{own[1]},00 €<tr><td>Farbe<td>rot</table>"
    ),
}


@pytest.mark.parametrize("page", DETAIL_PAGES.values(), ids=DETAIL_PAGES)
def test_a_page_about_one_thing_stays_one_record(learn, apply, page):
    learnt = learn((page(GOODS[0], GOODS[2:]), WANTED[0]))
    assert apply(learnt, page(GOODS[1], GOODS[2:])) == [WANTED[1]], learnt.out


def test_a_list_of_one_item_is_not_cut_to_one_elsewhere(learn, apply):
    films = {"Alien": ["Scott"], "Fargo": ["Joel", "Ethan"], "Heat": ["Mann"], "Matrix": ["Lana", "Lilly"]}
    page = "".join(
        f"<article><h3>{title}</h3><p>Regie: {', '.join(f'<a>{name}</a>' for name in names)}</p></article>"
        for title, names in films.items()
    )
    wanted = [{"title": title, "by": names} for title, names in films.items()]
    assert apply(learn((page, wanted[0])), page) == wanted


def test_a_number_is_read_from_its_own_element(learn, apply):
    page = "<div class=i><h3>{}</h3><p>1,200円</p></div><div class=i><h3>椅子</h3><p>800円</p></div>".format
    learnt = learn((page("机"), {"name": "机", "yen": 1200}))
    assert apply(learnt, page("机2台")) == [{"name": "机2台", "yen": 1200}, {"name": "椅子", "yen": 800}]


def test_a_minor_list_is_pointed_out(learn):
    text = "<p>" + "Ein langer Bericht über Möbel. " * 20
    learnt = learn((f"{text}<div>{cards(GOODS)}</div>", {"name": "Tisch"}))
    assert "each" not in learnt.data
    assert "stands in a list of 6" in learnt.err


def test_two_sections_of_a_page_are_no_listing(learn):
    page = (
        "<div class=part><h2>Oak desk</h2><p class=about>Oiled oak, with two drawers</p></div>"
        "<div class=part><h2>Care</h2><p></p>Oil it once a year, and keep it out of the sun</div>"
    )
    assert "each" not in learn((page, {"name": "Oak desk", "about": "Oiled oak, with two drawers"})).data


PAGER = "<div class=pages><b>1</b> <a href='?p=2'>2</a> <a href='?p=3'>3</a></div>"
ITEMS = {
    "beside its like": "<div class=w><a href=/{1}><h3><span class=marke>M{1}</span> "
    "<span class=titel>{0}</span></h3><p>{1},00 €</p></a></div>",
    "a plain cell": "<tr><th>A/{1}<td>{0}<td>{1},00 €<td>{1} Stück",
    "a link in a cell": "<tr><td>{1}<td><div><a href=/{1}>{0}</a>{2}</div><td>{1},00 €<td>{1} Stück",
}


@pytest.mark.parametrize("item", ITEMS.values(), ids=ITEMS)
def test_a_title_alone_gives_the_pages_main_listing(learn, apply, item):
    page = "".join(item.format(name, n, " <span>neu</span>" * (n > 50)) for name, n in GOODS)
    if item.startswith("<tr>"):
        page = f"<table><tr><th>Nr.<th>Ware<th>Preis<th>Lager{page}</table>"
    page = f"<div>{page}</div>{PAGER}"
    assert apply(learn((page, {"titel": "Lampe"})), page) == [{"titel": name} for name, _ in GOODS]


def test_the_example_may_be_a_leading_item_with_a_higher_heading(learn, apply):
    story = "<article class=story><{0} class=head><a href=/{2}>{1}</a></{0}><p>Seite {2}</p></article>"
    page = "".join(story.format("h3" if n else "h2", *own) for n, own in enumerate(GOODS))
    page = f"<div>{page}</div>{PAGER}"
    assert apply(learn((page, {"name": "Tisch"})), page) == [{"name": name} for name, _ in GOODS]


def test_another_example_is_no_label(learn, apply):
    page = "<h1>Bericht</h1><div><span>von {}</span> <span>{}</span></div>".format
    learnt = learn((page("Eva Roth", "Bonn"), {"wer": "Eva Roth", "wo": "Bonn"}))
    assert "Eva" not in learnt.out


def test_each_title_is_that_of_the_term_before_its_descriptions(learn, apply):
    records = [
        {"title": name, "city": f"Bad {name}stadt", "host": f"Wirt Nr. {count}"} for name, count in GOODS
    ]
    form = "<dt><a href=/p>{title}</a></dt><dd class=place>{city}</dd><dd class=host>{host}</dd>"
    page = f"<a href=/>Start</a><dl>{''.join(form.format(**record) for record in records)}</dl>"
    assert apply(learn((page, records[1])), page) == records
