"""Counts, prices, dates and the insides of attributes, from one example in a listing."""

import json

import pytest


def learnt_from_first(learn, apply, markup, shown, wanted):
    page = "".join(
        f"<div class=row><h3>Item {name}</h3>{markup.replace('{}', own)}</div>"
        for name, own in zip("ABC", shown, strict=True)
    )
    learnt = learn((page, {"name": "Item A", "x": wanted[0]}))
    assert [record["x"] for record in apply(learnt, page)] == wanted, learnt.out
    return json.dumps(learnt.data["imports"]["x"])


@pytest.mark.parametrize(
    "shown",
    [
        ("43", "1", "653"),
        ("43 friends", "1 friend", "653 friends"),
        ("43 Bewertungen", "1 Bewertung", "653 Bewertungen"),
        ("43 отзыва", "1 отзыв", "653 отзыва"),
        ("口コミ43件", "口コミ1件", "口コミ653件"),
        ("(43)", "(1)", "(653)"),
    ],
    ids=lambda shown: shown[0],
)
def test_a_count_is_an_int(learn, apply, shown):
    assert '"int"' in learnt_from_first(learn, apply, "<p class=n>{}</p>", shown, [43, 1, 653])


@pytest.mark.parametrize(
    "price",
    ["${}", "{} kr", "{} zł", "CHF {}.-", "{},- €", "{}円", "ab {} EUR", "<b>{}</b><i>Kč</i>", "{} €*"],
)
def test_a_whole_price_is_a_decimal(learn, apply, price):
    chain = learnt_from_first(learn, apply, f"<p class=n>{price}</p>", ("43", "1", "653"), [43, 1, 653])
    assert '"decimal"' in chain


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        (("1.249,50 €", "ab 7,00 €", "Preis auf Anfrage"), [1249.5, 7, None]),
        (("R$ 1.249,50", "R$ 7,00", "R$ 2.000"), [1249.5, 7, 2000]),
        (("¥1,249（税込）", "¥700（税込）", "¥12,000（税込）"), [1249, 700, 12000]),
        (("CHF 1'249.50", "CHF 7.00", "CHF 2'000.00"), [1249.5, 7, 2000]),
        (("$12.50/month", "$7/month", "$1,200/month"), [12.5, 7, 1200]),
        (("1.234 Stimmen", "7 Stimmen", "12.000 Stimmen"), [1234, 7, 12000]),
        (("23.07.2025", "01.02.2024", "4.7.2025"), ["2025-07-23", "2024-02-01", "2025-07-04"]),
        (("2025年7月23日", "2024年2月1日", "2025年12月4日"), ["2025-07-23", "2024-02-01", "2025-12-04"]),
        (("Wed, 23 Jul 2025", "Thu, 1 Feb 2024", "TBA"), ["2025-07-23", "2024-02-01", None]),
    ],
    ids=lambda own: str(own[0]),
)
def test_prices_and_dates(learn, apply, shown, wanted):
    learnt_from_first(learn, apply, "<p class=n>{}</p>", shown, wanted)


CLIPS = ["a1", "b-22", "c_3"]


@pytest.mark.parametrize(
    ("markup", "shown", "wanted"),
    [
        ("<button onclick=\"play('/m/{}.mp3', 'x')\">再生</button>", CLIPS, "/m/{}.mp3"),
        ("<button onclick=\"zeige('x', '{}', 7)\">Los</button>", CLIPS, "{}"),
        ("<i style='color:red;background:url(/i/{}.jpg) top'></i>", CLIPS, "/i/{}.jpg"),
        ("<i style=\"background:url('/i/{}.jpg')\"></i>", CLIPS, "https://shop.example/i/{}.jpg"),
        ("<img srcset='/s/{}.jpg 1x, /l/{}.jpg 2x'>", CLIPS, "/l/{}.jpg"),
        ('<p data-item=\'{"shop":7,"sku":"{}"}\'>Info</p>', CLIPS, "{}"),
        (r"""<p data-item='{"url":"\/m\u00fcsli\/{}"}'>Info</p>""", CLIPS, "/müsli/{}"),
        ("""<p data-item='{"stock":{"left":{}}}'>Info</p>""", ["4", "5", "1"], int),
        ("<p class='star-rating {}'></p>", ["Three", "One", "Five"], "{}"),
        ("<span class='stars stars-{}'></span>", ["4", "5", "1"], int),
        ("<span class=bar style='width:{}%'></span>", ["80", "100", "5"], int),
    ],
)
def test_a_value_inside_an_attribute(learn, apply, markup, shown, wanted):
    learnt_from_first(
        learn, apply, markup, shown, list(map(wanted if wanted is int else wanted.format, shown))
    )
