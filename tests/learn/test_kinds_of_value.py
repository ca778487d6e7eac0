import json

import pytest


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def product(**more):
    return ld({"@graph": [{"@type": "WebSite", "name": "Shop"}, {"@type": "Product", **more}]})


# A page with a gap; then what fills it, and the value wanted, for two example pages and an unseen one.
CASES = {
    "string stays a string": (
        "<p class=price>{}</p>",
        ("£5.00", "£5.00"),
        ("£7.50", "£7.50"),
        ("£1,000", "£1,000"),
    ),
    "leading zeros": ("<p>Code: {}</p>", ("0042", "0042"), ("0107", "0107"), ("0001", "0001")),
    "point": ("<p class=price>{}</p>", ("£1,249.50", 1249.5), ("£7.00", 7), ("£2,000", 2000)),
    "comma": ("<p class=price>{}</p>", ("1.249,50 €", 1249.5), ("7,00 €", 7), ("2.000 €", 2000)),
    "spaces": (
        "<p class=price>{}</p>",
        ("1\u00a0249,50 kr", 1249.5),
        ("7,00 kr", 7),
        ("12 000,25 kr", 12000.25),
    ),
    "whole price": ("<p class=price>{}</p>", ("$20", 20), ("$35", 35), ("$19.99", 19.99)),
    "split price": (
        "<p class=price>{}</p>",
        ("$<b>19</b><sup>.99</sup>", 19.99),
        ("$<b>5</b><sup>.50</sup>", 5.5),
        ("$<b>7</b><sup>.25</sup>", 7.25),
    ),
    "negative": ("<p class=change>{}</p>", ("4.5%", 4.5), ("1.25%", 1.25), ("−3.5%", -3.5)),
    "count in a text": (
        "<p class=stock>{}</p>",
        ("In stock (22 left)", 22),
        ("In stock (3 left)", 3),
        ("In stock (140 left)", 140),
    ),
    "second number": (
        "<p class=info>{}</p>",
        ("2 discs, 95 min", 95),
        ("3 discs, 120 min", 120),
        ("1 disc, 88 min", 88),
    ),
    "day first": (
        "<p>Added {}</p>",
        ("23/07/2025", "2025-07-23"),
        ("01/02/2024", "2024-02-01"),
        ("04/07/2025", "2025-07-04"),
    ),
    "month first": (
        "<p class=d>{}</p>",
        ("7/23/25", "2025-07-23"),
        ("2/1/24", "2024-02-01"),
        ("4/7/25", "2025-04-07"),
    ),
    "May": (
        "<p class=d>{}</p>",
        ("May 3, 2025", "2025-05-03"),
        ("May 9, 2024", "2024-05-09"),
        ("Oct 1, 2023", "2023-10-01"),
    ),
    "ordinal": (
        "<p>On Monday, {} by post</p>",
        ("3rd March 2025", "2025-03-03"),
        ("21st July 2025", "2025-07-21"),
        ("2nd June 2025", "2025-06-02"),
    ),
    "time element": (
        "<time datetime={}>lately</time>",
        ("2025-03-03T10:00:00Z", "2025-03-03"),
        ("2025-04-01T09:00:00Z", "2025-04-01"),
        ("2025-05-06T23:00:00Z", "2025-05-06"),
    ),
    "date and time": (
        "<p class=d>{}</p>",
        ("13.03.2025 18:30", "2025-03-13T18:30:00"),
        ("01.04.2025 09:05", "2025-04-01T09:05:00"),
        ("02.05.2025 07:00", "2025-05-02T07:00:00"),
    ),
    "before a mark": (
        "<title>{} - Shop</title>",
        ("Oak desk", "Oak desk"),
        ("Lamp", "Lamp"),
        ("Rug - red", "Rug - red"),
    ),
    "in brackets": (
        "<h1>{}</h1>",
        ("Alien (1979)", "1979"),
        ("Heat (1995)", "1995"),
        ("2001 (1968)", "1968"),
    ),
    "optional end": (
        "<h1>{}</h1>",
        ("Alien (1979)", "Alien"),
        ("Heat", "Heat"),
        ("Big Fish (2003)", "Big Fish"),
    ),
    "title with colon": (
        "<h1>{}</h1>",
        ("Alien: One", "Alien: One"),
        ("Alien: Two", "Alien: Two"),
        ("Heat", "Heat"),
    ),
    "lines as one": (
        "<address>{}</address>",
        ("Unit 4<br>Leeds", "Unit 4 Leeds"),
        ("9 Mill Lane<br>York", "9 Mill Lane York"),
        ("Kiln<br>Hull", "Kiln Hull"),
    ),
    "line by its form": (
        "<p class=contact>{}</p>",
        ("Mill Lane<br>(020) 555-0101", "(020) 555-0101"),
        ("Kiln Road<br>(030) 555-0102", "(030) 555-0102"),
        ("Unit 4<br>Oak Way<br>(040) 555-0103<br>Closed", "(040) 555-0103"),
    ),
    "capitals by style": ("<h1>{}</h1>", ("Oak desk", "OAK DESK"), ("Lamp", "LAMP"), ("Rug", "RUG")),
    "attribute": (
        "<img src=/logo.png><img class=photo src={}>",
        ("/i/1.jpg", "/i/1.jpg"),
        ("/i/2.jpg", "/i/2.jpg"),
        ("/i/3.jpg", "/i/3.jpg"),
    ),
    "part of attribute": (
        "<a class=buy href='/cart?id={}&n=1'>Buy</a>",
        ("A17", "A17"),
        ("B2", "B2"),
        ("C-300", "C-300"),
    ),
    "whole address": (
        "<a class=next href={}>Next</a>",
        ("/p/1", "https://shop.test/p/1"),
        ("/p/2", "https://shop.test/p/2"),
        ("/p/3", "https://shop.test/p/3"),
    ),
    "meta": (
        "<meta name=robots content=all><meta property=og:brand content='{}'>",
        ("Acme", "Acme"),
        ("Bolt", "Bolt"),
        ("Cog Ltd", "Cog Ltd"),
    ),
    "chosen option": (
        "<select>{}</select>",
        ("<option selected>S<option>M", "S"),
        ("<option>S<option selected>M", "M"),
        ("<option>S<option>M<option selected>L", "L"),
    ),
    "link or none": (
        "<dl><dt>Maker<dd>{}<dt>Size<dd><a href=/s>L</a></dl>",
        ("<a href=/a>Acme</a>", "Acme"),
        ("<a href=/b>Bolt</a>", "Bolt"),
        ("Cog", "Cog"),
    ),
    "plural label": (
        "<p>{}</p>",
        ("<b>Author:</b> Ann", "Ann"),
        ("<b>Author:</b> Bo", "Bo"),
        ("<b>Authors:</b> Cy and Di", "Cy and Di"),
    ),
    "under a header": (
        "<table>{}</table>",
        ("<tr><th>Age<th>Height<tr><td>31<td>6-5", "6-5"),
        ("<tr><th>Age<th>Height<tr><td>24<td>7-0", "7-0"),
        ("<tr><th>Age<th>Team<th>Height<tr><td>20<td>Hull<td>6-1", "6-1"),
    ),
    "hashed class": (
        "<span>New</span>{}",
        ("<span class=Card_colour__x8Hq2>red</span>", "red"),
        ("<span class=Card_colour__x8Hq2>blue</span>", "blue"),
        ("<span>Sale</span><span class=Card_colour__7Zk1p>green</span>", "green"),
    ),
    "list of links": (
        "<a href=/>Home</a><p class=tags>{}</p>",
        ("<a>oak</a> <a>desk</a>", ["oak", "desk"]),
        ("<a>lamp</a>", ["lamp"]),
        ("<a>a</a><a>b</a><a>c</a>", ["a", "b", "c"]),
    ),
    "list in a text": (
        "<p><b>Sizes:</b> {}</p>",
        ("S, M", ["S", "M"]),
        ("L", ["L"]),
        ("XS, One size, XL", ["XS", "One size", "XL"]),
    ),
    "list of numbers": (
        "<ul class=sizes>{}</ul>",
        ("<li>38<li>40", [38, 40]),
        ("<li>42", [42]),
        ("<li>1<li>2<li>3", [1, 2, 3]),
    ),
    "list of terms": (
        "<dl><dt>Cast{}<dt>Year<dd>1999</dl>",
        ("<dd>Ann<dd>Bo", ["Ann", "Bo"]),
        ("<dd>Cy", ["Cy"]),
        ("<dd>Di<dd>Ed<dd>Flo", ["Di", "Ed", "Flo"]),
    ),
    "JSON-LD": (
        "{}",
        (product(sku="A1"), "A1"),
        (product(sku="B2"), "B2"),
        (ld({"@type": "Product", "sku": 77}), "77"),
    ),
    "JSON-LD number": (
        "{}",
        (product(offers={"price": "9.50"}), 9.5),
        (product(offers=[{"price": 12}]), 12),
        (product(offers=[{"price": 3.25}]), 3.25),
    ),
    "JSON-LD list": (
        "{}",
        (product(by=[{"name": "Ann"}, {"name": "Bo"}]), ["Ann", "Bo"]),
        (product(by={"name": "Cy"}), ["Cy"]),
        (product(by=[{"name": "Di"}]), ["Di"]),
    ),
    "script data": (
        '<script id=state type=application/json>{{"item": {{"stock": {}}}}}</script>',
        ("14", 14),
        ("3", 3),
        ("250", 250),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_two_examples_carry_over_to_an_unseen_page(learn, apply, case):
    page, *pairs = CASES[case]
    first, second, unseen = (page.format(shown) for shown, _ in pairs)
    wanted = [value for _, value in pairs]
    learnt = learn((first, {"x": wanted[0]}), (second, {"x": wanted[1]}))
    nothing = [] if isinstance(wanted[0], list) else None
    assert apply(learnt, unseen, "<p>Gone") == [{"x": wanted[2]}, {"x": nothing}], learnt.out


def test_of_two_keys_with_one_value_the_one_with_the_name_of_the_field_wins(learn, apply):
    def page(keywords, publisher, modified, most):
        offers = {"highPrice": most, "price": "9.50"}
        data = {"keywords": keywords, "name": "Roses", "publisher": {"name": publisher}, "offers": offers}
        return product(**data, author={"name": "Ann"}, dateModified=modified, datePublished="2026-01-05")

    record = {"title": "Roses", "author": "Ann", "published": "2026-01-05", "price": "9.50"}
    assert apply(learn((page(*record.values()), record)), page("May", "Bo", "2026-02-01", "12.00")) == [
        record
    ]
