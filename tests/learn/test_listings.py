import pytest

ITEMS = [
    ("Oak desk", "S00", "£1,249.00", "3 May 2025"),
    ("Pine shelf", "S10", "£35.50", "14 June 2025"),
    ("Steel lamp", "S20", "£35.50", "2 July 2025"),
    ("Wool rug", "S30", None, "9 March 2025"),
    ("Glass vase", "S40", "£8.00", "1 May 2025"),
]
RECORDS = [
    {"name": name, "sku": sku, "price": price, "added": added, "url": f"/p/{sku}", "section": "Furniture"}
    for (name, sku, *_), price, added in zip(
        ITEMS,
        [1249, 35.5, 35.5, None, 8],
        ["2025-05-03", "2025-06-14", "2025-07-02", "2025-03-09", "2025-05-01"],
        strict=True,
    )
]
MENU = (
    "<nav><ul>"
    + "".join(f"<li><a href=/{n}>{n}</a>" for n in "Home Desks Lamps Rugs Sale".split())
    + "</ul></nav>"
)
LINK = "<a href=/p/{sku}>{name}</a>"

# What goes around the items, one item, and its price if it has one.
BUILDS = {
    "cards": (
        "<main><div class=ad>Buy now</div>{}</main><aside><div class=card><h3>Seen before</h3></div></aside>",
        f"<div class='card css-1x9k2' data-sku={{sku}}><h3>{LINK}</h3>{{price}}<p>Added {{added}}</div>",
        "<p class=price>{}</p>",
    ),
    "table": (
        "<table><tr><th>SKU<th>Name<th>Price<th>Added{}</table>",
        f"<tr class={{stripe}}><td>{{sku}}<td>{LINK}<td>{{price}}<td>{{added}}",
        "{}",
    ),
    "table with a total": (
        "<table><tr><th>SKU<th>Name<th>Price<th>Added{}<tr><td colspan=4>That is all</table>",
        f"<tr><td>{{sku}}<td>{LINK}<td>{{price}}<td>{{added}}",
        "{}",
    ),
    "terms": ("<dl>{}</dl>", f"<dt id={{sku}}>{LINK}<dd>{{price}}Added: {{added}}", "Price: {}<br>"),
    "two rows each": (
        "<table><tr><td><table>{}</table></table>",
        f"<tr class=thing id={{sku}}><td><td class=title>{LINK}"
        "<tr><td><td>{price} on <span>{added}</span><tr>",
        "<span class=cost>{}</span>",
    ),
    "bare items": (
        "<div><ul>{}</ul></div>",
        f"<li>{LINK} ({{sku}}) {{price}} <i>{{added}}</i>",
        "- <b>{}</b>",
    ),
    "no wrappers": (
        "<div>{}</div>",
        f"<h3>{LINK}</h3><p>{{sku}} | {{added}}</p>{{price}}",
        "<p><b>Price:</b> {}",
    ),
}


def listing(build, items):
    around, item, price = BUILDS[build]
    rows = [
        item.format(
            name=name, sku=sku, price=price.format(cost) if cost else "", added=added, stripe=f"r{n % 2}"
        )
        for n, (name, sku, cost, added) in enumerate(items)
    ]
    return f"{MENU}<h1>Furniture</h1>" + around.format("".join(rows))


@pytest.mark.parametrize("shown", [(0,), (4,), (0, 1), (0, 4), (1, 2), (2, 3)], ids=str)
@pytest.mark.parametrize("build", BUILDS)
def test_one_or_two_records_are_enough(learn, apply, build, shown):
    learnt = learn((listing(build, ITEMS), [RECORDS[number] for number in shown]))
    assert apply(learnt, listing(build, ITEMS[::-1])) == RECORDS[::-1], learnt.out


def test_a_table_is_read_by_its_header_so_columns_may_move(learn, apply):
    records = [{"name": "Desk", "price": 5.5}, {"name": "Lamp", "price": 7}]
    learnt = learn(("<table><tr><th>Name<th>Price<tr><td>Desk<td>5.50<tr><td>Lamp<td>7.00</table>", records))
    moved = "<table><tr><th>Stock<th>Price<th>Name<tr><td>3<td>9.25<td>Rug</table>"
    assert apply(learnt, moved) == [{"name": "Rug", "price": 9.25}]


def test_records_in_every_section_are_found_with_their_heading(learn, apply):
    def menu(**sections):
        lists = {name: "".join(f"<li>{dish}" for dish in dishes) for name, dishes in sections.items()}
        return "".join(f"<section><h2>{name}</h2><ul>{items}</ul></section>" for name, items in lists.items())

    records = [{"dish": "Leek", "course": "Soup"}, {"dish": "Pea", "course": "Soup"}]
    learnt = learn((menu(Soup=["Leek", "Pea"], Cake=["Plum"]), records))
    assert apply(learnt, menu(Fish=["Cod"], Pie=["Pork"])) == [
        {"dish": "Cod", "course": "Fish"},
        {"dish": "Pork", "course": "Pie"},
    ]


def test_lists_inside_records_and_a_second_page_of_examples(learn, apply):
    def quotes(*pairs):
        tags = ["".join(f"<a class=tag>{tag}</a>" for tag in own) for _, own in pairs]
        return "".join(
            f"<div class=quote><q>{text}</q>{t}</div>" for (text, _), t in zip(pairs, tags, strict=True)
        )

    learnt = learn(
        (quotes(("Be brief", "ab"), ("Be kind", "b")), [{"text": "Be brief"}, {"text": "Be kind"}]),
        (quotes(("Go", "x"), ("Stay", "yz")), {"text": "Stay", "tags": ["y", "z"]}),
    )
    assert apply(learnt, quotes(("Run", ""), ("Walk", "pqr"))) == [
        {"text": "Run", "tags": []},
        {"text": "Walk", "tags": ["p", "q", "r"]},
    ]
